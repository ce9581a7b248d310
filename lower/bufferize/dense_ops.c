// What each op on dense tensors does to their buffers.
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/ownership.h"
#include "lower/emit/structured.h"

// The same op, or its memref counterpart, on the operands' buffers.
static Op *on_buffers(Builder *b, const Lowering *l, OpCode code, Types results) {
  OpParts parts = op_parts(l->op);
  int operand = 0;
  FOR_EACH (group, parts.groups)
    for (int i = 0; i < group.count; i++)
      group.at[i] = buffer_of(l, operand++);
  parts.types = results;
  return build(b, code, parts);
}

static Values lower_read(Builder *b, const Lowering *l) {
  OpCode code = l->op->code == OP_TENSOR_EXTRACT ? OP_MEMREF_LOAD
                : l->op->code == OP_TENSOR_DIM   ? OP_MEMREF_DIM
                                                 : l->op->code;
  return on_buffers(b, l, code, types_of(l->op->results))->results;
}

static Values lower_insert(Builder *b, const Lowering *l) {
  on_buffers(b, l, OP_MEMREF_STORE, NO_TYPES);
  return l->fields.at[1];
}

static Values lower_generic(Builder *b, const Lowering *l) {
  return op_group(on_buffers(b, l, OP_LINALG_GENERIC, NO_TYPES), "outputs");
}

static Values lower_dealloc(Builder *b, const Lowering *l) {
  deallocate(b, buffer_of(l, 0));
  return NO_VALUES;
}

static Values lower_constant(Builder *b, const Lowering *l) {
  return one_value(constant_buffer(b, densify(op_attr(l->op, "value"))));
}

static Value *clone_buffer(Builder *b, Value *source, const Type *tensor) {
  Value *copy = allocate(b, buffer_type(tensor), dims_of(b, source));
  copy_buffer(b, source, copy);
  return copy;
}

static bool is_read(const Value *tensor) {
  FOR_EACH_USE (use, tensor)
    if (use->user->code == OP_TENSOR_CAST ? is_read(op_result(use->user)) : !ignores_contents(use))
      return true;
  return false;
}

// A new tensor reads as zeros.
static Values lower_empty(Builder *b, const Lowering *l) {
  const Op *op = l->op;
  if (op->code == OP_BUFFERIZATION_ALLOC_TENSOR && op_value(op, "copy"))
    return one_value(clone_buffer(b, buffer_of(l, 0), result_type(op)));
  const Type *type = buffer_type(result_type(op));
  Value *buffer = allocate(b, type, all_sizes(type, op_group(op, "sizes")));
  if (is_read(op_result(op)))
    fill(b, zero_of(type->element), buffer);
  return one_value(buffer);
}

static Values lower_from_elements(Builder *b, const Lowering *l) {
  const Type *type = buffer_type(result_type(l->op));
  Value *buffer = allocate(b, type, all_sizes(type, NO_VALUES));
  Ints strides = row_major_strides(b->ctx, type->shape);
  for (int i = 0; i < l->op->operands.count; i++) {
    Values indices = {0};
    for (int dim = 0; dim < strides.count; dim++)
      PUSH(b->ctx, indices, idx(b, i / strides.at[dim] % type->shape.at[dim]));
    store(b, l->op->operands.at[i], buffer, indices);
  }
  return one_value(buffer);
}

static Values lower_cast(Builder *b, const Lowering *l) {
  Value *source = buffer_of(l, 0);
  const Type *type = buffer_type(result_type(l->op));
  if (!is_unranked(type))
    type = with_layout(type, source->type->layout);
  return one_value(cast(b, OP_MEMREF_CAST, source, type));
}

static Values lower_reshape(Builder *b, const Lowering *l) {
  bool expands = l->op->code == OP_TENSOR_EXPAND_SHAPE;
  return on_buffers(b, l, expands ? OP_MEMREF_EXPAND_SHAPE : OP_MEMREF_COLLAPSE_SHAPE,
                    TYPES(buffer_type(result_type(l->op))))
      ->results;
}

static Value *slice_of(Builder *b, const Op *op, Value *whole, const Type *part) {
  Value *view = subview(b, whole, op_mixed(op, "offsets"), op_mixed(op, "sizes"),
                        op_mixed(op, "strides"), dropped_dims(op));
  return cast(b, OP_MEMREF_CAST, view, with_shape(view->type, part->shape));
}

static Values lower_extract_slice(Builder *b, const Lowering *l) {
  return one_value(slice_of(b, l->op, buffer_of(l, 0), result_type(l->op)));
}

static Values lower_insert_slice(Builder *b, const Lowering *l) {
  copy_buffer(b, buffer_of(l, 0), slice_of(b, l->op, buffer_of(l, 1), operand_type(l->op, 0)));
  return l->fields.at[1];
}

static Values lower_materialize(Builder *b, const Lowering *l) {
  copy_buffer(b, buffer_of(l, 0), buffer_of(l, 1));
  return l->op->results.count ? l->fields.at[1] : NO_VALUES;
}

static Values lower_to_tensor(Builder *b, const Lowering *l) {
  if (op_attr(l->op, "restrict"))
    return l->fields.at[0];
  REQUIRE(l->op, !is_unranked(result_type(l->op)), "needs 'restrict' for an unranked memref");
  return one_value(clone_buffer(b, buffer_of(l, 0), result_type(l->op)));
}

static Values lower_to_buffer(Builder *b, const Lowering *l) {
  return one_value(cast(b, OP_MEMREF_CAST, buffer_of(l, 0), result_type(l->op)));
}

LowerOp *const dense_lowerings[OP_COUNT] = {
    [OP_ARITH_CONSTANT] = lower_constant,
    [OP_BUFFERIZATION_ALLOC_TENSOR] = lower_empty,
    [OP_BUFFERIZATION_DEALLOC_TENSOR] = lower_dealloc,
    [OP_BUFFERIZATION_MATERIALIZE] = lower_materialize,
    [OP_BUFFERIZATION_TO_BUFFER] = lower_to_buffer,
    [OP_BUFFERIZATION_TO_TENSOR] = lower_to_tensor,
    [OP_LINALG_GENERIC] = lower_generic,
    [OP_TENSOR_CAST] = lower_cast,
    [OP_TENSOR_COLLAPSE_SHAPE] = lower_reshape,
    [OP_TENSOR_DIM] = lower_read,
    [OP_TENSOR_EMPTY] = lower_empty,
    [OP_TENSOR_EXPAND_SHAPE] = lower_reshape,
    [OP_TENSOR_EXTRACT] = lower_read,
    [OP_TENSOR_EXTRACT_SLICE] = lower_extract_slice,
    [OP_TENSOR_FROM_ELEMENTS] = lower_from_elements,
    [OP_TENSOR_INSERT] = lower_insert,
    [OP_TENSOR_INSERT_SLICE] = lower_insert_slice,
    [OP_VECTOR_TRANSFER_READ] = lower_read,
};
