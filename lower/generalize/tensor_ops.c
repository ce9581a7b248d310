// The tensor ops that compute or rearrange elements.
#include "frontend/ir/encoding.h"
#include "lower/generalize/decompose.h"

// A generic with no inputs that sets each element of a new tensor.
static Generic generate_begin(Builder *b, const Type *type, Values sizes) {
  return generic_begin(b, NO_VALUES, empty_tensor(b, type, sizes),
                       ATTRS(identity_map(b->ctx, sizes.count)));
}

Value *decompose_generate(Builder *b, Op *op) {
  Generic each = generate_begin(b, result_type(op), all_sizes(result_type(op), op->operands));
  return generic_end(&each, inline_body(&each.body, op_body(op, 0), generic_indices(&each)).at[0]);
}

Value *decompose_splat(Builder *b, Op *op) {
  Values sizes = all_sizes(result_type(op), op_group(op, "sizes"));
  return op_result(fill(b, op->operands.at[0], empty_tensor(b, result_type(op), sizes)));
}

Value *pad_with(Builder *b, Value *source, Value *padding, const Type *type, Values offsets,
                Values sizes) {
  Value *whole = empty_tensor(b, type, sizes);
  if (!is_sparse(type) || !constant_of(padding) || !is_zero_attr(constant_of(padding)))
    whole = op_result(fill(b, padding, whole));
  return insert_slice(b, source, whole, dense_window(b->ctx, offsets, dims_of(b, source)));
}

// The body runs only for the padding, since it may not be defined elsewhere.
static Value *pad_by_position(Builder *b, Op *op, Values sizes) {
  Value *source = op->operands.at[0], *is_inside = number_of(bool_type(b->ctx), 1);
  Values inner_sizes = dims_of(b, source), inner = {0};
  Generic each = generate_begin(b, result_type(op), sizes);
  Builder *body = &each.body;
  Values indices = generic_indices(&each);
  for (int dim = 0; dim < indices.count; dim++) {
    PUSH(b->ctx, inner, sub(body, indices.at[dim], op_mixed(op, "low").at[dim]));
    is_inside = mul(body, is_inside, compare(body, CMP_ULT, LAST(inner), inner_sizes.at[dim]));
  }
  Branch branch = if_begin(body, is_inside);
  if_else(body, &branch, VALUES(extract_element(body, source, inner)));
  return generic_end(&each,
                     if_end(body, &branch, inline_body(body, op_body(op, 0), indices)).at[0]);
}

Value *decompose_pad(Builder *b, Op *op) {
  Values low = op_mixed(op, "low"), high = op_mixed(op, "high");
  Values sizes = dims_of(b, op->operands.at[0]);
  bool is_uniform = has_only_effects(op, 0);
  for (int dim = 0; dim < sizes.count; dim++) {
    sizes.at[dim] = add(b, add(b, sizes.at[dim], low.at[dim]), high.at[dim]);
    is_uniform &= !op_body(op, 0)->args.at[dim]->uses;
  }
  if (!is_uniform)
    return pad_by_position(b, op, sizes);
  Value *padding = inline_body(b, op_body(op, 0), low).at[0];
  return pad_with(b, op->operands.at[0], padding,
                  with_shape(result_type(op), shape_for(b->ctx, sizes)), low, sizes);
}

Value *decompose_concat(Builder *b, Op *op) {
  int along = (int)op_int(op, "dim");
  Values sizes = dims_of(b, op->operands.at[0]), ends = {0};
  FOR_EACH (input, op->operands) {
    Value *length = dim_of(b, input, along);
    PUSH(b->ctx, ends, ends.count ? add(b, LAST(ends), length) : length);
    for (int dim = 0; dim < sizes.count; dim++)
      if (input->type->shape.at[dim] != DYNAMIC)
        sizes.at[dim] = idx(b, input->type->shape.at[dim]);
  }
  sizes.at[along] = LAST(ends);
  Value *whole = empty_tensor(b, with_shape(result_type(op), shape_for(b->ctx, sizes)), sizes);
  op_set_attr(whole->op, OVERWRITTEN, unit_attr(b->ctx));
  Window window = leading_window(b->ctx, sizes);
  for (int i = 0; i < ends.count; i++) {
    window.sizes.at[along] = dim_of(b, op->operands.at[i], along);
    whole = insert_slice(b, op->operands.at[i], whole, window);
    window.offsets.at[along] = ends.at[i];
  }
  return whole;
}

// Where in the whole tensor a gather or scatter has the element at `place` of its parts.
static Values place_in_whole(Builder *b, const Op *op, Ints dims, int rank, Values place) {
  Value *lists = op_value(op, "indices");
  int batch_rank = rank_of(lists->type) - 1, next = batch_rank;
  bool keeps_unit_dims = place.count == batch_rank + rank;
  Values indices = {0};
  for (int dim = 0; dim < rank; dim++) {
    if (find_int(dims, dim) < 0) {
      PUSH(b->ctx, indices, place.at[next++]);
      continue;
    }
    Values entry = SLICE(place, 0, batch_rank);
    PUSH(b->ctx, entry, idx(b, find_int(dims, dim)));
    Value *coordinate = extract_element(b, lists, entry);
    PUSH(b->ctx, indices, convert(b, coordinate, index_type(b->ctx), AS_SIGNED));
    next += keeps_unit_dims;
  }
  return indices;
}

// Of the parts that a gather or scatter takes from `whole`, as one tensor of `type`.
static Values sizes_of_parts(Builder *b, const Op *op, Value *whole, Ints dims, const Type *type) {
  Values sizes = dims_of(b, op_value(op, "indices"));
  sizes.count--;
  int rank = rank_of(whole->type);
  bool keeps_unit_dims = rank_of(type) == sizes.count + rank;
  for (int dim = 0; dim < rank; dim++)
    if (find_int(dims, dim) < 0 || keeps_unit_dims)
      PUSH(b->ctx, sizes, find_int(dims, dim) < 0 ? dim_of(b, whole, dim) : idx(b, 1));
  return sizes;
}

Value *decompose_gather(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  Ints dims = op_ints(op, "gather_dims");
  int rank = rank_of(source->type);
  Values sizes = sizes_of_parts(b, op, source, dims, result_type(op));
  Generic each = generate_begin(b, result_type(op), sizes);
  Values indices = place_in_whole(&each.body, op, dims, rank, generic_indices(&each));
  return generic_end(&each, extract_element(&each.body, source, indices));
}

// The loops for the source's dimensions past those in `place`.
static Value *scatter_rest(Builder *b, const Op *op, Value *dest, Values place) {
  Value *source = op->operands.at[0];
  if (place.count == rank_of(source->type)) {
    Values indices = place_in_whole(b, op, op_ints(op, "scatter_dims"), rank_of(dest->type), place);
    return insert_element(b, extract_element(b, source, place), dest, indices);
  }
  Loop loop = for_begin(b, idx(b, 0), dim_of(b, source, place.count), idx(b, 1), VALUES(dest));
  PUSH(b->ctx, place, loop.index);
  return for_end(b, &loop, VALUES(scatter_rest(b, op, loop.carried.at[0], place))).at[0];
}

Value *decompose_scatter(Builder *b, Op *op) {
  Value *source = op->operands.at[0], *dest = op_value(op, "dest");
  Values wanted = sizes_of_parts(b, op, dest, op_ints(op, "scatter_dims"), source->type);
  check_agreement(b, all_equal(b, dims_of(b, source), wanted));
  return scatter_rest(b, op, dest, NO_VALUES);
}

Value *flatten_unranked(Builder *b, Value *tensor) {
  Value *shape = BUILD_VALUE(b, OP_TENSOR_FROM_ELEMENTS, VALUES(size_of(b, tensor)),
                             .types = TYPES(tensor_type(INTS(1), index_type(b->ctx))));
  return BUILD_VALUE(b, OP_TENSOR_RESHAPE, VALUES(tensor, shape),
                     .types = TYPES(tensor_type(INTS(DYNAMIC), tensor->type->element)));
}

Value *shape_like(Builder *b, Value *flat, Value *model) {
  const Type *sizes = tensor_type(INTS(DYNAMIC), index_type(b->ctx));
  Generic each = generate_begin(b, sizes, VALUES(rank_value(b, model)));
  Value *shape =
      generic_end(&each, binary(&each.body, OP_TENSOR_DIM, model, loop_index(&each.body, 0)));
  return BUILD_VALUE(b, OP_TENSOR_RESHAPE, VALUES(flat, shape),
                     .types = TYPES(with_element(model->type, flat->type->element)));
}

// arith.bitcast takes no signed or unsigned integers.
static const Type *signless(const Type *type) {
  return is_integer(type) ? integer_type(type->ctx, type->width) : type;
}

Value *decompose_bitcast(Builder *b, Op *op) {
  Value *given = op->operands.at[0];
  Value *source = is_unranked(given->type) ? flatten_unranked(b, given) : given;
  const Type *element = result_type(op)->element;
  const Attr *map = identity_map(b->ctx, rank_of(source->type));
  Value *dest = empty_tensor(b, with_element(source->type, element), dims_of(b, source));
  Generic each = generic_begin(b, VALUES(source), dest, ATTRS(map, map));
  Value *bits = each.args.at[0];
  bits = cast(&each.body, OP_BUILTIN_UNREALIZED_CAST, bits, signless(bits->type));
  bits = cast(&each.body, OP_ARITH_BITCAST, bits, signless(element));
  Value *result = generic_end(&each, cast(&each.body, OP_BUILTIN_UNREALIZED_CAST, bits, element));
  return source == given ? result : shape_like(b, result, given);
}

// Between ranked tensors, by way of one dimension.
Value *decompose_reshape(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Type *type = result_type(op);
  if (is_unranked(source->type) || is_unranked(type) || source->type->encoding || type->encoding)
    return NULL;
  Values sizes = {0};
  FOR_EACH (size, type->shape) {
    Value *given = size == DYNAMIC
                       ? extract_element(b, op->operands.at[1], VALUES(idx(b, sizes.count)))
                       : idx(b, size);
    PUSH(b->ctx, sizes, convert(b, given, index_type(b->ctx), AS_SIGNED));
  }
  Value *flat = rank_of(source->type) ? collapse_tensor(b, source, INTS(rank_of(source->type)))
                                      : expand_tensor(b, source, (Ints){0}, VALUES(idx(b, 1)));
  if (sizes.count)
    return expand_tensor(b, flat, INTS(sizes.count), sizes);
  return collapse_tensor(b, expand_tensor(b, flat, INTS(1), VALUES(idx(b, 1))), (Ints){0});
}
