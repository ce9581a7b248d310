// The ops of the bufferization dialect that work on memrefs.
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/lowering.h"
#include "lower/emit/tensor.h"

bool always_has_layout(const Type *buffer, const Type *wanted) {
  Strides has, wants;
  if (buffer->memory_space != wanted->memory_space)
    return false;
  if (is_unranked(wanted) || is_unranked(buffer) || buffer->layout == wanted->layout)
    return true;
  if (!find_strides(buffer, &has) || !find_strides(wanted, &wants))
    return false;
  if (!wanted->layout)
    return !has.offset && find_int(has.strides, DYNAMIC) < 0 &&
           SAME_LIST(has.strides, wants.strides);
  for (int dim = 0; dim < rank_of(wanted); dim++)
    if (wants.strides.at[dim] != DYNAMIC && wants.strides.at[dim] != has.strides.at[dim])
      return false;
  return wants.offset == DYNAMIC || wants.offset == has.offset;
}

static Value *allocate_unranked(Builder *b, Value *model, const Type *type) {
  Type flat = *array_type(type->element);
  flat.memory_space = type->memory_space;
  Value *elements = allocate(b, make_type(b->ctx, flat), VALUES(size_of(b, model)));
  Value *rank = rank_value(b, model), *shape = allocate_array(b, index_type(b->ctx), rank);
  Loop dims = count_begin(b, rank);
  store(b, binary(b, OP_MEMREF_DIM, model, dims.index), shape, VALUES(dims.index));
  loop_end(b, &dims);
  Value *buffer = BUILD_VALUE(b, OP_MEMREF_RESHAPE, VALUES(elements, shape), .types = TYPES(type));
  deallocate(b, shape);
  return buffer;
}

// A dense buffer if that has the layout that `type` asks for, and otherwise one with its gaps.
static Value *allocate_like(Builder *b, Value *model, const Type *type) {
  Type shaped = is_unranked(type) ? *model->type : *type;
  shaped.layout = NULL;
  shaped.memory_space = type->memory_space;
  const Type *plain = make_type(b->ctx, shaped);
  if (is_unranked(plain))
    return allocate_unranked(b, model, type);
  Values sizes = {0};
  while (sizes.count < rank_of(plain))
    PUSH(b->ctx, sizes, dim_of(b, model, sizes.count));
  if (always_has_layout(plain, type))
    return cast(b, OP_MEMREF_CAST, allocate(b, plain, sizes), type);
  Strides strides;
  if (!find_strides(type, &strides) || strides.offset == DYNAMIC ||
      find_int(strides.strides, DYNAMIC) >= 0)
    error_at(b->ctx, b->loc, "mlirc cannot make a buffer with the layout of %s", type_text(type));
  return allocate(b, type, sizes);
}

// As a generic, a large copy with gaps gets vectors and threads from the schedule. For a small one,
// or one of unknown size, they would cost more time to compile than they are likely to save.
void copy_contents(Builder *b, Value *from, Value *to) {
  enum { SMALLEST_SCHEDULED = 65536 };
  bool is_ranked = !is_unranked(from->type) && !is_unranked(to->type);
  if (!is_ranked || (is_contiguous(from->type) && is_contiguous(to->type)) ||
      !shapes_compatible(from->type, to->type) || element_count(to->type) < SMALLEST_SCHEDULED) {
    copy_buffer(b, from, to);
    return;
  }
  const Attr *map = identity_map(b->ctx, rank_of(to->type));
  Generic each = generic_begin(b, VALUES(from), to, ATTRS(map, map));
  generic_end(&each, each.args.at[0]);
}

Value *clone_buffer(Builder *b, Value *source, const Type *type) {
  Value *copy = allocate_like(b, source, type);
  copy_contents(b, source, copy);
  return copy;
}

static Values pointers_of(Builder *b, Values memrefs) {
  Values pointers = {0};
  FOR_EACH (memref, memrefs)
    PUSH(b->ctx, pointers, unary(b, OP_MEMREF_EXTRACT_POINTER, memref));
  return pointers;
}

// Frees each buffer whose condition holds, once, unless it is retained. Each result tells whether
// that happened to a retained one.
static void lower_dealloc(Builder *b, Op *op) {
  Values memrefs = op_group(op, "memrefs"), conditions = op_group(op, "conditions"), owned = {0};
  Values pointers = pointers_of(b, memrefs), retained = pointers_of(b, op_group(op, "retained"));
  Value *no = zero_of(bool_type(b->ctx));
  while (owned.count < retained.count)
    PUSH(b->ctx, owned, no);
  for (int i = 0; i < memrefs.count; i++) {
    Value *spared = no;
    for (int k = 0; k < retained.count; k++) {
      Value *same = compare(b, CMP_EQ, pointers.at[i], retained.at[k]);
      owned.at[k] = add(b, owned.at[k], mul(b, same, conditions.at[i]));
      spared = add(b, spared, same);
    }
    for (int j = 0; j < i; j++)
      spared = add(b, spared,
                   mul(b, compare(b, CMP_EQ, pointers.at[i], pointers.at[j]), conditions.at[j]));
    Branch branch = if_begin(b, choose(b, spared, no, conditions.at[i]));
    deallocate(b, memrefs.at[i]);
    if_end(b, &branch, NO_VALUES);
  }
  op_replace(op, owned);
}

void lower_buffer_ops(const Op *module) {
  WALK (op, module) {
    Builder b = builder_before(op);
    if (op->code == OP_BUFFERIZATION_CLONE)
      op_replace(op, VALUES(clone_buffer(&b, op->operands.at[0], result_type(op))));
    else if (op->code == OP_BUFFERIZATION_DEALLOC)
      lower_dealloc(&b, op);
  }
}
