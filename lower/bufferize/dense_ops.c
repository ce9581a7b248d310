// What each op on dense tensors does to their buffers.
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/structured.h"

static const OpCode memref_twins[OP_COUNT] = {
    [OP_TENSOR_COLLAPSE_SHAPE] = OP_MEMREF_COLLAPSE_SHAPE,
    [OP_TENSOR_DIM] = OP_MEMREF_DIM,
    [OP_TENSOR_EXPAND_SHAPE] = OP_MEMREF_EXPAND_SHAPE,
    [OP_TENSOR_EXTRACT] = OP_MEMREF_LOAD,
    [OP_TENSOR_INSERT] = OP_MEMREF_STORE,
    [OP_TENSOR_RANK] = OP_MEMREF_RANK,
};

// The same op, or its memref counterpart, on the operands' buffers.
static Op *on_buffers(Builder *b, const Lowering *l, Types results) {
  OpParts parts = op_parts(l->op);
  int operand = 0;
  FOR_EACH (group, parts.groups)
    for (int i = 0; i < group.count; i++)
      group.at[i] = buffer_of(l, operand++);
  parts.types = results;
  return build(b, memref_twins[l->op->code] ? memref_twins[l->op->code] : l->op->code, parts);
}

static Values lower_read(Builder *b, const Lowering *l) {
  return on_buffers(b, l, types_of(l->op->results))->results;
}

static Values lower_update(Builder *b, const Lowering *l) {
  return op_group(on_buffers(b, l, NO_TYPES), info_of(l->op)->destination);
}

static Values lower_dealloc(Builder *b, const Lowering *l) {
  deallocate(b, buffer_of(l, 0));
  return NO_VALUES;
}

static Values lower_constant(Builder *b, const Lowering *l) {
  return one_value(constant_buffer(b, densify(op_attr(l->op, "value"))));
}

static Values lower_empty(Builder *b, const Lowering *l) {
  const Type *type = buffer_type(result_type(l->op));
  return one_value(allocate(b, type, all_sizes(type, l->op->operands)));
}

static Values lower_copy(Builder *b, const Lowering *l) {
  return one_value(clone_buffer(b, buffer_of(l, 0), buffer_type(result_type(l->op))));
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

static bool can_collapse(const Type *source, const Attr *groups) {
  Ints strides = strides_of(source).strides;
  FOR_EACH (group, is_contiguous(source) ? (Attrs){0} : groups->elements) {
    int64_t outer = -1;
    FOR_EACH (dim, attr_ints(group)) {
      if (source->shape.at[dim] == 1)
        continue;
      if (outer >= 0 &&
          (strides.at[outer] == DYNAMIC ||
           strides.at[outer] != size_multiply(strides.at[dim], source->shape.at[dim])))
        return false;
      outer = dim;
    }
  }
  return true;
}

static const Type *slice_type(const Op *op, const Type *whole) {
  const Type *type = subview_type(whole, op_static(op, "offsets"), op_static(op, "sizes"),
                                  op_static(op, "strides"));
  Strides layout = strides_of(type);
  layout.strides = without_dims(op->ctx, layout.strides, dropped_dims(op));
  return with_strides(with_shape(type, without_dims(op->ctx, type->shape, dropped_dims(op))),
                      layout);
}

static const Type *exact_view_type(const Op *view, const Type *source) {
  const Type *plain = buffer_type(result_type(view));
  const Attr *groups = op_attr(view, "reassociation");
  switch (view->code) {
  case OP_TENSOR_EXTRACT_SLICE: return slice_type(view, source);
  case OP_TENSOR_EXPAND_SHAPE: return expanded_type(source, groups, plain->shape);
  case OP_TENSOR_COLLAPSE_SHAPE:
    return can_collapse(source, groups) ? collapsed_type(source, groups) : NULL;
  case OP_TENSOR_RESHAPE: return plain;
  default: return is_unranked(plain) ? plain : with_layout(plain, source->layout);
  }
}

// A layout that says what the plain one does is dropped, so that later ops see the plain one.
const Type *view_type(const Op *view, const Type *source) {
  const Type *type = exact_view_type(view, source), *plain = type ? with_layout(type, NULL) : NULL;
  return type && always_has_layout(type, plain) ? plain : type;
}

static Values as_view(Builder *b, const Lowering *l, Value *exact) {
  return one_value(cast(b, OP_MEMREF_CAST, exact, view_type(l->op, buffer_of(l, 0)->type)));
}

static Values lower_cast(Builder *b, const Lowering *l) { return as_view(b, l, buffer_of(l, 0)); }

static Values lower_regrouping(Builder *b, const Lowering *l) {
  return as_view(b, l,
                 op_result(on_buffers(b, l, TYPES(exact_view_type(l->op, buffer_of(l, 0)->type)))));
}

static Values lower_reshape(Builder *b, const Lowering *l) {
  Values operands = {0};
  FOR_EACH (tensor, l->op->operands)
    PUSH(b->ctx, operands,
         cast(b, OP_MEMREF_CAST, buffer_of(l, operands.count), buffer_type(tensor->type)));
  return BUILD(b, OP_MEMREF_RESHAPE, operands, .types = TYPES(buffer_type(result_type(l->op))))
      ->results;
}

static Value *slice_of(Builder *b, const Op *op, Value *whole) {
  Groups window = DROP(op_parts(op).groups, inserts_slice(op) ? 2 : 1);
  return BUILD_VALUE(b, OP_MEMREF_SUBVIEW,
                     .groups = GROUPS(VALUES(whole), window.at[0], window.at[1], window.at[2]),
                     .types = TYPES(slice_type(op, whole->type)), .attrs = op->attrs);
}

static Values lower_extract_slice(Builder *b, const Lowering *l) {
  return as_view(b, l, slice_of(b, l->op, buffer_of(l, 0)));
}

static Values lower_store(Builder *b, const Lowering *l) {
  if (!op_attr(l->op, IN_PLACE))
    copy_contents(b, buffer_of(l, 0),
                  inserts_slice(l->op) ? slice_of(b, l->op, buffer_of(l, 1)) : buffer_of(l, 1));
  return l->op->results.count ? l->fields.at[1] : NO_VALUES;
}

static Values lower_to_tensor(Builder *b, const Lowering *l) {
  return is_view(l->op) ? l->fields.at[0] : lower_copy(b, l);
}

static Values lower_to_buffer(Builder *b, const Lowering *l) {
  Value *buffer = buffer_of(l, 0);
  if (always_has_layout(buffer->type, result_type(l->op)))
    return one_value(cast(b, OP_MEMREF_CAST, buffer, result_type(l->op)));
  Value *moved = clone_buffer(b, buffer, result_type(l->op));
  deallocate(b, buffer);
  return one_value(moved);
}

LowerOp *const dense_lowerings[OP_COUNT] = {
    [OP_ARITH_CONSTANT] = lower_constant,
    [OP_BUFFERIZATION_ALLOC_TENSOR] = lower_copy,
    [OP_BUFFERIZATION_DEALLOC_TENSOR] = lower_dealloc,
    [OP_BUFFERIZATION_MATERIALIZE] = lower_store,
    [OP_BUFFERIZATION_TO_BUFFER] = lower_to_buffer,
    [OP_BUFFERIZATION_TO_TENSOR] = lower_to_tensor,
    [OP_LINALG_GENERIC] = lower_update,
    [OP_TENSOR_CAST] = lower_cast,
    [OP_TENSOR_COLLAPSE_SHAPE] = lower_regrouping,
    [OP_TENSOR_DIM] = lower_read,
    [OP_TENSOR_EMPTY] = lower_empty,
    [OP_TENSOR_EXPAND_SHAPE] = lower_regrouping,
    [OP_TENSOR_EXTRACT] = lower_read,
    [OP_TENSOR_EXTRACT_SLICE] = lower_extract_slice,
    [OP_TENSOR_FROM_ELEMENTS] = lower_from_elements,
    [OP_TENSOR_INSERT] = lower_update,
    [OP_TENSOR_INSERT_SLICE] = lower_store,
    [OP_TENSOR_PARALLEL_INSERT_SLICE] = lower_store,
    [OP_TENSOR_RANK] = lower_read,
    [OP_TENSOR_RESHAPE] = lower_reshape,
    [OP_VECTOR_GATHER] = lower_read,
    [OP_VECTOR_SCATTER] = lower_update,
    [OP_VECTOR_TRANSFER_READ] = lower_read,
    [OP_VECTOR_TRANSFER_WRITE] = lower_update,
};
