// Allocating memrefs, addressing their elements, and making views of them.
#include "codegen/generator.h"
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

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

static void bind_descriptor(Generator *g, const Value *memref, Descriptor d) {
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

static void emit_load(Generator *g, const Op *op) {
  LLVMValueRef address = element_address(g, op->operands.at[0], op_group(op, "indices"));
  LLVMValueRef value = LLVMBuildLoad2(g->b, llvm_type(g, result_type(op)), address, "");
  LLVMSetAlignment(value, element_alignment(g, result_type(op)));
  bind_packed(g, op_result(op), value);
}

static void emit_store(Generator *g, const Op *op) {
  LLVMValueRef address = element_address(g, op->operands.at[1], op_group(op, "indices"));
  LLVMValueRef store = LLVMBuildStore(g->b, packed_value(g, op->operands.at[0]), address);
  LLVMSetAlignment(store, element_alignment(g, operand_type(op, 0)));
}

// Saturates, so that a size that overflows fails to allocate.
static LLVMValueRef checked_product(Generator *g, LLVMValueRef a, LLVMValueRef b) {
  if (LLVMIsAConstantInt(a) && LLVMIsAConstantInt(b)) {
    int64_t product = size_multiply(LLVMConstIntGetSExtValue(a), LLVMConstIntGetSExtValue(b));
    return int64(g, product < 0 ? -1 : product);
  }
  LLVMValueRef pair = call_intrinsic(g, "llvm.umul.with.overflow", OVERLOADS(g->i64), PARTS(a, b));
  LLVMValueRef product = LLVMBuildExtractValue(g->b, pair, 0, "");
  return LLVMBuildSelect(g->b, LLVMBuildExtractValue(g->b, pair, 1, ""), int64(g, -1), product, "");
}

static LLVMValueRef byte_count(Generator *g, const Type *memref, Parts sizes) {
  LLVMValueRef bytes = int64(g, storage_size(memref->element));
  FOR_EACH (size, sizes)
    bytes = checked_product(g, bytes, size);
  return bytes;
}

// A row-major descriptor of this type, with no pointers yet.
static Descriptor contiguous_descriptor(Generator *g, const Type *type, Values dynamic_sizes) {
  Descriptor d = descriptor_from(part_templates(g, with_layout(type, NULL)));
  for (int i = 0; i < d.sizes.count; i++)
    if (type->shape.at[i] == DYNAMIC)
      d.sizes.at[i] = scalar(g, *dynamic_sizes.at++);
  for (int i = d.sizes.count - 2; i >= 0; i--)
    d.strides.at[i] = index_mul(g, d.strides.at[i + 1], d.sizes.at[i + 1]);
  return d;
}

static Descriptor descriptor_to_allocate(Generator *g, const Op *op) {
  REQUIRE(op, !result_type(op)->layout, "is supported only with the default layout");
  return contiguous_descriptor(g, result_type(op), op_group(op, "sizes"));
}

static int64_t wanted_alignment(Generator *g, const Op *op, const Type *memref) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(g->module);
  return MAX(op_int(op, "alignment"),
             LLVMABIAlignmentOfType(layout, llvm_type(g, memref->element)));
}

// The block comes from malloc with room to align, so `free` releases it.
static Descriptor allocate_on_heap(Generator *g, const Op *op) {
  enum { MALLOC_ALIGNMENT = 16 };
  Descriptor d = descriptor_to_allocate(g, op);
  int64_t alignment = wanted_alignment(g, op, result_type(op));
  int64_t slack = alignment > MALLOC_ALIGNMENT ? alignment - 1 : 0;
  LLVMValueRef bytes = byte_count(g, result_type(op), d.sizes);
  d.allocated = d.aligned =
      call_external(g, "mlirc_allocate", g->ptr, PARTS(bytes, int64(g, slack), location_string(g)));
  LLVMAddCallSiteAttribute(d.allocated, LLVMAttributeReturnIndex, enum_attribute(g, "noalias", 0));
  if (slack) {
    LLVMValueRef step = int64(g, slack);
    LLVMValueRef beyond =
        LLVMBuildGEP2(g->b, LLVMInt8TypeInContext(g->llvm), d.allocated, &step, 1, "");
    d.aligned = call_intrinsic(g, "llvm.ptrmask", OVERLOADS(g->ptr, g->i64),
                               PARTS(beyond, int64(g, ~slack)));
  }
  return d;
}

static void emit_alloc(Generator *g, const Op *op) {
  bind_descriptor(g, op_result(op), allocate_on_heap(g, op));
}

static void emit_alloca(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  Descriptor d = descriptor_to_allocate(g, op);
  LLVMTypeRef element = llvm_type(g, type->element);
  LLVMValueRef count = d.sizes.count ? index_mul(g, d.sizes.at[0], d.strides.at[0]) : int64(g, 1);
  d.allocated = d.aligned =
      op->block == g->entry && has_static_shape(type)
          ? entry_alloca(g, LLVMArrayType2(element, (uint64_t)element_count(type)))
          : LLVMBuildArrayAlloca(g->b, element, count, "");
  LLVMSetAlignment(d.allocated, (unsigned)wanted_alignment(g, op, type));
  bind_descriptor(g, op_result(op), d);
}

static void emit_dealloc(Generator *g, const Op *op) {
  call_external(g, "free", NULL, PARTS(descriptor_of(g, op->operands.at[0]).allocated));
}

static void emit_realloc(Generator *g, const Op *op) {
  Descriptor old = descriptor_of(g, op->operands.at[0]), grown = allocate_on_heap(g, op);
  LLVMValueRef kept =
      call_intrinsic(g, "llvm.umin", OVERLOADS(g->i64), PARTS(old.sizes.at[0], grown.sizes.at[0]));
  LLVMBuildMemCpy(g->b, grown.aligned, 1, old.aligned, 1,
                  byte_count(g, result_type(op), PARTS(kept)));
  emit_dealloc(g, op);
  bind_descriptor(g, op_result(op), grown);
}

// Legalization leaves only copies between contiguous memrefs.
static void emit_copy(Generator *g, const Op *op) {
  const Value *source = op->operands.at[0];
  LLVMValueRef from = element_address(g, source, NO_VALUES);
  LLVMValueRef to = element_address(g, op->operands.at[1], NO_VALUES);
  LLVMBuildMemMove(g->b, to, 1, from, 1,
                   byte_count(g, source->type, descriptor_of(g, source).sizes));
}

static void emit_dim(Generator *g, const Op *op) {
  enum { WORDS_BEFORE_SIZES = 3 };
  const Value *memref = op->operands.at[0];
  LLVMValueRef dim = scalar(g, op->operands.at[1]), size = LLVMGetPoison(g->i64);
  if (is_unranked(memref->type)) {
    LLVMValueRef word = index_add(g, dim, int64(g, WORDS_BEFORE_SIZES));
    size = LLVMBuildLoad2(g->b, g->i64,
                          LLVMBuildGEP2(g->b, g->i64, parts_of(g, memref).at[1], &word, 1, ""), "");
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
    LLVMValueRef slot = entry_alloca(g, llvm_type(g, source->type));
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
      if (!stride || operand_type(op, 0)->shape.at[dim] != 1)
        stride = source.strides.at[dim];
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
  view.strides = COPY(g->ctx, view.sizes);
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

void declare_memref_global(Generator *g, const Op *op) {
  const Type *type = op_attr(op, "type")->type;
  const Attr *value = op_attr(op, "initial_value");
  LLVMTypeRef array = LLVMArrayType2(llvm_type(g, type->element), (uint64_t)element_count(type));
  LLVMValueRef global = LLVMAddGlobal(g->module, array, symbol_name(op));
  if (value) {
    LLVMSetInitializer(global, value->kind == ATTR_UNIT ? LLVMConstNull(array)
                                                        : llvm_constant(g, value, array));
    LLVMSetLinkage(global, linkage_of(op));
  }
  LLVMSetGlobalConstant(global, op_attr(op, "constant") != NULL);
  LLVMSetAlignment(global, (unsigned)wanted_alignment(g, op, type));
  map_put(&g->symbols, op, global);
}

static void emit_get_global(Generator *g, const Op *op) {
  Descriptor d = contiguous_descriptor(g, result_type(op), NO_VALUES);
  d.allocated = d.aligned = map_get(&g->symbols, referenced_symbol(op, "name"));
  bind_descriptor(g, op_result(op), d);
}

Emitter *const memref_emitters[OP_COUNT] = {
    [OP_MEMREF_ALLOC] = emit_alloc,
    [OP_MEMREF_ALLOCA] = emit_alloca,
    [OP_MEMREF_CAST] = emit_cast,
    [OP_MEMREF_COLLAPSE_SHAPE] = emit_collapse_shape,
    [OP_MEMREF_COPY] = emit_copy,
    [OP_MEMREF_DEALLOC] = emit_dealloc,
    [OP_MEMREF_DIM] = emit_dim,
    [OP_MEMREF_EXPAND_SHAPE] = emit_expand_shape,
    [OP_MEMREF_EXTRACT_POINTER] = emit_extract_pointer,
    [OP_MEMREF_EXTRACT_STRIDED_METADATA] = emit_extract_strided_metadata,
    [OP_MEMREF_GET_GLOBAL] = emit_get_global,
    [OP_MEMREF_LOAD] = emit_load,
    [OP_MEMREF_REALLOC] = emit_realloc,
    [OP_MEMREF_REINTERPRET_CAST] = emit_reinterpret_cast,
    [OP_MEMREF_STORE] = emit_store,
    [OP_MEMREF_SUBVIEW] = emit_subview,
};
