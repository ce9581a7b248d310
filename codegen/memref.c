// Descriptors, the addresses of elements, and the ops that make views.
#include "codegen/memref.h"

#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"

enum { WORDS_BEFORE_SIZES = 3 };

static Descriptor descriptor_from(Parts parts) {
  int rank = (parts.count - 3) / 2;
  return (Descriptor){parts.at[0], parts.at[1], parts.at[2], SLICE(parts, 3, rank),
                      SLICE(parts, 3 + rank, rank)};
}

// For an unranked memref, only the pointers and the offset.
Descriptor descriptor_of(Generator *g, const Value *memref) {
  Parts parts = parts_of(g, memref);
  if (!is_unranked(memref->type))
    return descriptor_from(parts);
  const Type *head = memref_type((Ints){0}, memref->type->element);
  return descriptor_from(
      unpack(g, head, LLVMBuildLoad2(g->b, llvm_type(g, head), parts.at[1], "")));
}

void bind_descriptor(Generator *g, const Value *memref, Descriptor d) {
  Parts parts = PARTS(d.allocated, d.aligned, d.offset);
  APPEND(g->ctx, parts, d.sizes);
  APPEND(g->ctx, parts, d.strides);
  bind_parts(g, memref, parts);
}

static LLVMValueRef linear_index(Generator *g, Descriptor d, Values indices) {
  LLVMValueRef index = d.offset;
  for (int i = 0; i < indices.count; i++)
    index = index_add(g, index, index_mul(g, scalar(g, indices.at[i]), d.strides.at[i]));
  return index;
}

LLVMValueRef element_address(Generator *g, const Value *memref, Values indices) {
  Descriptor d = descriptor_of(g, memref);
  LLVMValueRef index = linear_index(g, d, indices);
  if (LLVMIsNull(index))
    return d.aligned;
  return LLVMBuildGEPWithNoWrapFlags(g->b, llvm_type(g, memref->type->element), d.aligned, &index,
                                     1, "", LLVMGEPFlagNUSW);
}

// A buffer of vectors may come from malloc, which aligns only for their elements.
unsigned element_alignment(Generator *g, const Type *element) {
  return LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(g->module),
                                llvm_type(g, is_vector(element) ? element->element : element));
}

Descriptor contiguous_descriptor(Generator *g, const Type *type, Values dynamic_sizes) {
  Descriptor d = descriptor_from(part_templates(g, with_layout(type, NULL)));
  for (int i = 0; i < d.sizes.count; i++)
    if (type->shape.at[i] == DYNAMIC)
      d.sizes.at[i] = scalar(g, *dynamic_sizes.at++);
  for (int i = d.sizes.count - 2; i >= 0; i--)
    d.strides.at[i] = index_mul(g, d.strides.at[i + 1], d.sizes.at[i + 1]);
  return d;
}

static LLVMValueRef word_address(Generator *g, LLVMValueRef words, LLVMValueRef index) {
  return LLVMBuildGEP2(g->b, g->i64, words, &index, 1, "");
}

static void emit_rank(Generator *g, const Op *op) {
  const Value *memref = op->operands.at[0];
  bind_parts(g, op_result(op),
             PARTS(is_unranked(memref->type) ? parts_of(g, memref).at[0]
                                             : int64(g, rank_of(memref->type))));
}

static void emit_dim(Generator *g, const Op *op) {
  const Value *memref = op->operands.at[0];
  LLVMValueRef dim = scalar(g, op->operands.at[1]), size = LLVMGetPoison(g->i64);
  if (is_unranked(memref->type)) {
    LLVMValueRef word = index_add(g, dim, int64(g, WORDS_BEFORE_SIZES));
    size = LLVMBuildLoad2(g->b, g->i64, word_address(g, parts_of(g, memref).at[1], word), "");
  }
  for (int i = 0; i < rank_of(memref->type); i++) {
    LLVMValueRef wanted = LLVMBuildICmp(g->b, LLVMIntEQ, dim, int64(g, i), "");
    LLVMValueRef own = descriptor_of(g, memref).sizes.at[i];
    if (!LLVMIsNull(wanted))
      size = LLVMIsConstant(wanted) ? own : LLVMBuildSelect(g->b, wanted, own, size, "");
  }
  bind_parts(g, op_result(op), PARTS(size));
}

static void emit_cast(Generator *g, const Op *op) {
  const Value *source = op->operands.at[0];
  const Type *to = result_type(op);
  if (is_unranked(source->type) == is_unranked(to)) {
    bind_parts(g, op_result(op), parts_of(g, source));
  } else if (is_unranked(to)) {
    LLVMValueRef slot = stack_room(g, op_result(op), llvm_type(g, source->type), int64(g, 1));
    LLVMBuildStore(g->b, packed_value(g, source), slot);
    bind_parts(g, op_result(op), PARTS(int64(g, rank_of(source->type)), slot));
  } else {
    bind_packed(g, op_result(op),
                LLVMBuildLoad2(g->b, llvm_type(g, to), parts_of(g, source).at[1], ""));
  }
}

static void emit_subview(Generator *g, const Op *op) {
  Descriptor source = descriptor_of(g, op->operands.at[0]);
  Descriptor view = {source.allocated, source.aligned,
                     .offset = linear_index(g, source, op_mixed(op, "offsets"))};
  Parts sizes = all_parts(g, op_mixed(op, "sizes")), steps = all_parts(g, op_mixed(op, "strides"));
  uint64_t dropped = dropped_dims(op);
  for (int i = 0; i < sizes.count; i++) {
    if (!(dropped & dim_bit(i))) {
      PUSH(g->ctx, view.sizes, sizes.at[i]);
      PUSH(g->ctx, view.strides, index_mul(g, source.strides.at[i], steps.at[i]));
    }
  }
  bind_descriptor(g, op_result(op), view);
}

static void emit_reinterpret_cast(Generator *g, const Op *op) {
  Descriptor view = descriptor_of(g, op->operands.at[0]);
  view.offset = scalar(g, op_mixed(op, "offsets").at[0]);
  view.sizes = all_parts(g, op_mixed(op, "sizes"));
  view.strides = all_parts(g, op_mixed(op, "strides"));
  bind_descriptor(g, op_result(op), view);
}

// A group has the stride of its innermost dimension whose size is not 1.
static void emit_collapse_shape(Generator *g, const Op *op) {
  Descriptor source = descriptor_of(g, op->operands.at[0]), view = source;
  view.sizes = view.strides = (Parts){0};
  FOR_EACH (group, op_attr(op, "reassociation")->elements) {
    LLVMValueRef size = int64(g, 1), stride = NULL;
    FOR_EACH (dim, attr_ints(group)) {
      size = index_mul(g, size, source.sizes.at[dim]);
      LLVMValueRef is_unit = LLVMBuildICmp(g->b, LLVMIntEQ, source.sizes.at[dim], int64(g, 1), "");
      if (!stride || LLVMIsNull(is_unit))
        stride = source.strides.at[dim];
      else if (!LLVMIsConstant(is_unit))
        stride = LLVMBuildSelect(g->b, is_unit, stride, source.strides.at[dim], "");
    }
    PUSH(g->ctx, view.sizes, size);
    PUSH(g->ctx, view.strides, stride);
  }
  bind_descriptor(g, op_result(op), view);
}

static void emit_expand_shape(Generator *g, const Op *op) {
  Descriptor source = descriptor_of(g, op->operands.at[0]), view = source;
  Attrs groups = op_attr(op, "reassociation")->elements;
  view.sizes = all_parts(g, op_mixed(op, "output_shape"));
  view.strides = COPY(g->ctx, view.sizes); // from rank 0, all of these are 1
  for (int i = 0; i < groups.count; i++) {
    Ints dims = attr_ints(groups.at[i]);
    view.strides.at[LAST(dims)] = source.strides.at[i];
    for (int64_t dim = LAST(dims); dim > dims.at[0]; dim--)
      view.strides.at[dim - 1] = index_mul(g, view.strides.at[dim], view.sizes.at[dim]);
  }
  bind_descriptor(g, op_result(op), view);
}

static void emit_extract_strided_metadata(Generator *g, const Op *op) {
  Parts parts = parts_of(g, op->operands.at[0]);
  bind_parts(g, op_result(op), SLICE(parts, 0, 3));
  for (int i = 1; i < op->results.count; i++)
    bind_parts(g, op->results.at[i], SLICE(parts, i + 1, 1));
}

static void emit_extract_pointer(Generator *g, const Op *op) {
  LLVMValueRef pointer = descriptor_of(g, op->operands.at[0]).aligned;
  bind_parts(g, op_result(op), PARTS(LLVMBuildPtrToInt(g->b, pointer, g->i64, "")));
}

static void emit_transpose(Generator *g, const Op *op) {
  Descriptor source = descriptor_of(g, op->operands.at[0]), view = source;
  view.sizes = view.strides = (Parts){0};
  FOR_EACH (dim, op_attr(op, "permutation")->exprs) {
    PUSH(g->ctx, view.sizes, source.sizes.at[dim->value]);
    PUSH(g->ctx, view.strides, source.strides.at[dim->value]);
  }
  bind_descriptor(g, op_result(op), view);
}

static void emit_view(Generator *g, const Op *op) {
  Descriptor view = contiguous_descriptor(g, result_type(op), op_group(op, "sizes"));
  view.allocated = descriptor_of(g, op->operands.at[0]).allocated;
  view.aligned = element_address(g, op->operands.at[0], op_group(op, "byte_shift"));
  bind_descriptor(g, op_result(op), view);
}

// Fills in the sizes and strides of an unranked descriptor, from the last dimension to the first.
static void store_shape(Generator *g, LLVMValueRef words, const Value *shape, LLVMValueRef rank) {
  LLVMBasicBlockRef before = LLVMGetInsertBlock(g->b), loop = new_block(g), done = new_block(g);
  LLVMBuildCondBr(g->b, LLVMBuildIsNull(g->b, rank, ""), done, loop);
  continue_in(g, loop);
  LLVMValueRef left = LLVMBuildPhi(g->b, g->i64, ""), stride = LLVMBuildPhi(g->b, g->i64, "");
  LLVMValueRef dim = index_add(g, left, int64(g, -1));
  Descriptor d = descriptor_of(g, shape);
  LLVMTypeRef element = llvm_type(g, shape->type->element);
  LLVMValueRef position = index_add(g, d.offset, index_mul(g, dim, d.strides.at[0]));
  LLVMValueRef size =
      LLVMBuildLoad2(g->b, element, LLVMBuildGEP2(g->b, element, d.aligned, &position, 1, ""), "");
  size = LLVMBuildIntCast2(g->b, size, g->i64, true, "");
  LLVMValueRef slot = word_address(g, words, index_add(g, dim, int64(g, WORDS_BEFORE_SIZES)));
  LLVMBuildStore(g->b, size, slot);
  LLVMBuildStore(g->b, stride, word_address(g, slot, rank));
  LLVMBasicBlockRef from[] = {before, loop};
  LLVMAddIncoming(left, PARTS(rank, dim).at, from, 2);
  LLVMAddIncoming(stride, PARTS(int64(g, 1), index_mul(g, stride, size)).at, from, 2);
  LLVMBuildCondBr(g->b, LLVMBuildIsNull(g->b, dim, ""), done, loop);
  continue_in(g, done);
}

// Legalization leaves only those with an unranked result.
static void emit_reshape(Generator *g, const Op *op) {
  Descriptor source = descriptor_of(g, op_value(op, "source"));
  LLVMValueRef rank = descriptor_of(g, op_value(op, "shape")).sizes.at[0];
  LLVMValueRef count = index_add(g, index_add(g, rank, rank), int64(g, WORDS_BEFORE_SIZES));
  LLVMValueRef words = stack_room(g, op_result(op), g->i64, count);
  Parts head = PARTS(source.allocated, source.aligned, int64(g, 0));
  for (int i = 0; i < head.count; i++)
    LLVMBuildStore(g->b, head.at[i], word_address(g, words, int64(g, i)));
  store_shape(g, words, op_value(op, "shape"), rank);
  bind_parts(g, op_result(op), PARTS(rank, words));
}

Emitter *const memref_emitters[OP_COUNT] = {
    [OP_MEMREF_ALLOCA] = emit_alloca,
    [OP_MEMREF_ALLOC] = emit_alloc,
    [OP_MEMREF_ASSUME_ALIGNMENT] = emit_assume_alignment,
    [OP_MEMREF_ATOMIC_RMW] = emit_atomic_rmw,
    [OP_MEMREF_CAST] = emit_cast,
    [OP_MEMREF_COLLAPSE_SHAPE] = emit_collapse_shape,
    [OP_MEMREF_COPY] = emit_copy,
    [OP_MEMREF_DEALLOC] = emit_dealloc,
    [OP_MEMREF_DIM] = emit_dim,
    [OP_MEMREF_DISTINCT_OBJECTS] = emit_distinct_objects,
    [OP_MEMREF_EXPAND_SHAPE] = emit_expand_shape,
    [OP_MEMREF_EXTRACT_POINTER] = emit_extract_pointer,
    [OP_MEMREF_EXTRACT_STRIDED_METADATA] = emit_extract_strided_metadata,
    [OP_MEMREF_GENERIC_ATOMIC_RMW] = emit_generic_atomic_rmw,
    [OP_MEMREF_GET_GLOBAL] = emit_get_global,
    [OP_MEMREF_LOAD] = emit_load,
    [OP_MEMREF_MEMORY_SPACE_CAST] = emit_cast,
    [OP_MEMREF_PREFETCH] = emit_prefetch,
    [OP_MEMREF_RANK] = emit_rank,
    [OP_MEMREF_REALLOC] = emit_realloc,
    [OP_MEMREF_REINTERPRET_CAST] = emit_reinterpret_cast,
    [OP_MEMREF_RESHAPE] = emit_reshape,
    [OP_MEMREF_STORE] = emit_store,
    [OP_MEMREF_SUBVIEW] = emit_subview,
    [OP_MEMREF_TRANSPOSE] = emit_transpose,
    [OP_MEMREF_VIEW] = emit_view,
};
