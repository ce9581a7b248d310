#include "lower/emit/tensor.h"

#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"

static Values repeated(Context *ctx, int64_t value, int count) {
  Values values = {0};
  while (values.count < count)
    PUSH(ctx, values, index_constant(ctx, value));
  return values;
}

Window window_of(const Op *slice) {
  return (Window){op_mixed(slice, "offsets"), op_mixed(slice, "sizes"), op_mixed(slice, "strides")};
}

Window dense_window(Context *ctx, Values offsets, Values sizes) {
  return (Window){offsets, sizes, repeated(ctx, 1, sizes.count)};
}

Window leading_window(Context *ctx, Values sizes) {
  return dense_window(ctx, repeated(ctx, 0, sizes.count), sizes);
}

Values slice_sizes(const Op *slice) {
  Values all = op_mixed(slice, "sizes"), kept = {0};
  uint64_t dropped = dropped_dims(slice);
  for (int dim = 0; dim < all.count; dim++)
    if (!(dropped & dim_bit(dim)))
      PUSH(slice->ctx, kept, all.at[dim]);
  return kept;
}

Ints shape_for(Context *ctx, Values sizes) {
  Ints shape = {0};
  FOR_EACH (size, known_ints(sizes))
    PUSH(ctx, shape, size < 0 ? DYNAMIC : size);
  return shape;
}

Value *extract_slice(Builder *b, Value *source, Window window) {
  return BUILD_VALUE(b, OP_TENSOR_EXTRACT_SLICE,
                     .groups = GROUPS(VALUES(source), window.offsets, window.sizes, window.steps),
                     .types = TYPES(with_shape(source->type, known_ints(window.sizes))));
}

Value *insert_slice(Builder *b, Value *source, Value *dest, Window window) {
  source = cast(b, OP_TENSOR_CAST, source, with_shape(source->type, known_ints(window.sizes)));
  return BUILD_VALUE(
      b, OP_TENSOR_INSERT_SLICE,
      .groups = GROUPS(VALUES(source), VALUES(dest), window.offsets, window.sizes, window.steps));
}

Value *extract_element(Builder *b, Value *source, Values indices) {
  return BUILD_VALUE(b, OP_TENSOR_EXTRACT, .groups = GROUPS(VALUES(source), indices));
}

Value *insert_element(Builder *b, Value *element, Value *dest, Values indices) {
  return BUILD_VALUE(b, OP_TENSOR_INSERT, .groups = GROUPS(VALUES(element), VALUES(dest), indices));
}

static const Attr *reassociation(Context *ctx, Ints lengths) {
  Attrs groups = {0};
  int64_t next = 0;
  FOR_EACH (length, lengths) {
    Ints dims = {0};
    while (dims.count < length)
      PUSH(ctx, dims, next++);
    PUSH(ctx, groups, int_list_attr(ctx, dims));
  }
  return array_attr(ctx, groups);
}

Value *collapse_tensor(Builder *b, Value *source, Ints lengths) {
  if (lengths.count == rank_of(source->type))
    return source;
  const Attr *groups = reassociation(b->ctx, lengths);
  return BUILD_VALUE(b, OP_TENSOR_COLLAPSE_SHAPE, VALUES(source),
                     .types =
                         TYPES(with_shape(source->type, collapsed_shape(source->type, groups))),
                     .attrs = NAMED({"reassociation", groups}));
}

Value *expand_tensor(Builder *b, Value *source, Ints lengths, Values sizes) {
  const Attr *groups = reassociation(b->ctx, lengths);
  const Type *wide = with_shape(source->type, shape_for(b->ctx, sizes));
  source = cast(b, OP_TENSOR_CAST, source, with_shape(wide, collapsed_shape(wide, groups)));
  if (lengths.count == sizes.count)
    return source;
  return BUILD_VALUE(b, OP_TENSOR_EXPAND_SHAPE,
                     .groups = GROUPS(VALUES(source), dynamic_sizes(wide, sizes)),
                     .types = TYPES(wide),
                     .attrs = NAMED({"reassociation", groups},
                                    {"static_output_shape", i64_array_attr(b->ctx, wide->shape)}));
}

Generic generic_begin(Builder *b, Values inputs, Value *output, Attrs maps) {
  Op *op = build_generic(b, inputs, VALUES(output), maps, ~map_dims(LAST(maps)), NULL);
  return (Generic){op, builder_at_end(op_body(op, 0), b->loc), op_body(op, 0)->args};
}

Value *generic_end(Generic *generic, Value *yield) {
  BUILD(&generic->body, OP_LINALG_YIELD, VALUES(yield));
  return generic->op->results.count ? op_result(generic->op) : LAST(generic->op->operands);
}

Values generic_indices(Generic *generic) {
  Values indices = {0};
  while (indices.count < loop_count(generic->op))
    PUSH(generic->op->ctx, indices, loop_index(&generic->body, indices.count));
  return indices;
}
