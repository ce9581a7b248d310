#include "lower/emit/vector.h"

#include <math.h>

Value *reshape_vector(Builder *b, Value *vector, Ints shape) {
  return cast(b, OP_VECTOR_SHAPE_CAST, vector, vector_type(shape, vector->type->element));
}

Value *transpose_vector(Builder *b, Value *vector, Ints order) {
  return BUILD_VALUE(b, OP_VECTOR_TRANSPOSE, VALUES(vector),
                     .attrs = NAMED({"permutation", i64_array_attr(b->ctx, order)}));
}

Value *spread_vector(Builder *b, Value *vector, Ints dims, Ints shape) {
  Ints order = {0}, padded = {0};
  for (int dim = 0; dim < shape.count; dim++) {
    int own = find_int(dims, dim);
    if (own >= 0)
      PUSH(b->ctx, order, own);
    PUSH(b->ctx, padded, own >= 0 ? shape.at[dim] : 1);
  }
  vector = reshape_vector(b, transpose_vector(b, vector, order), padded);
  return broadcast(b, vector, vector_type(shape, vector->type->element));
}

Value *shuffle_vectors(Builder *b, Value *lhs, Value *rhs, Ints mask) {
  return BUILD_VALUE(b, OP_VECTOR_SHUFFLE, VALUES(lhs, rhs),
                     .attrs = NAMED({"mask", i64_array_attr(b->ctx, mask)}));
}

Value *reduce_vector(Builder *b, CombiningKind kind, Value *vector, Value *acc, FastMath flags) {
  return BUILD_VALUE(b, OP_VECTOR_REDUCTION, acc ? VALUES(vector, acc) : VALUES(vector),
                     .attrs = NAMED({"kind", enum_attr(b->ctx, find_enum("combining_kind"), kind)},
                                    {"fastmath", enum_attr(b->ctx, find_enum("fastmath"), flags)}));
}

static Value *largest_signed(Builder *b, const Type *type) {
  if (element_of(type)->width == 1)
    return zero_of(type);
  return binary(b, OP_ARITH_SHRUI, number_of(type, -1), number_of(type, 1));
}

Value *combining_identity(Builder *b, CombiningKind kind, const Type *type) {
  switch (kind) {
  case COMBINE_ADD:
    return is_float(element_of(type)) ? constant(float_attr(type, -0.0)) : zero_of(type);
  case COMBINE_MUL: return number_of(type, 1);
  case COMBINE_AND:
  case COMBINE_MINUI: return number_of(type, -1);
  case COMBINE_MINSI: return largest_signed(b, type);
  case COMBINE_MAXSI: return binary(b, OP_ARITH_XORI, largest_signed(b, type), number_of(type, -1));
  case COMBINE_MINNUMF:
  case COMBINE_MAXNUMF: return constant(float_attr(type, NAN));
  case COMBINE_MINIMUMF: return constant(float_attr(type, INFINITY));
  case COMBINE_MAXIMUMF: return constant(float_attr(type, -INFINITY));
  default: return zero_of(type);
  }
}

// A read's mask, which is in the order of memory, for each lane of its result.
static Value *mask_of_lanes(Builder *b, const Op *read, Value *mask) {
  const Type *lanes = with_element(result_type(read), mask->type->element);
  const Attr *map = op_attr(read, "permutation_map");
  Ints order = in_memory_order(map), natural = int_range(b->ctx, 0, rank_of(lanes));
  if (order.count && SAME_LIST(order, natural))
    return mask;
  mask = cast(b, OP_VECTOR_BITCAST, mask, vector_type(mask->type->shape, lanes->element));
  mask = order.count ? mask : reshape_vector(b, mask, order);
  return cast(b, OP_VECTOR_BITCAST, spread_vector(b, mask, order, lanes->shape), lanes);
}

bool unmask_access(Builder *b, Op *op) {
  Block *body = op_body(op, 0);
  Op *masked = body->first;
  Value *mask = op_value(op, "mask"), *passthru = op_value(op, "passthru");
  if (masked != body->last) {
    if (find_slot(masked->schema, "mask") < 0)
      return false;
    Value *own = op_value(masked, "mask");
    Value *both = own ? binary(b, OP_ARITH_ANDI, mask, own) : mask;
    op_set_group(masked, "mask", VALUES(both));
  }
  Values results = inline_body(b, body, NO_VALUES);
  if (passthru && masked->code == OP_VECTOR_TRANSFER_READ)
    mask = mask_of_lanes(b, masked, mask);
  if (passthru && with_element(passthru->type, mask->type->element) == mask->type)
    results.at[0] = choose(b, mask, results.at[0], passthru);
  op_replace(op, results);
  return true;
}
