// The types and dimensions that vector ops imply.
#include "frontend/dialect/vector_hooks.h"

OpCode combining_op(CombiningKind kind, const Type *element) {
  static const struct {
    OpCode integer, real;
  } ops[] = {
      [COMBINE_ADD] = {OP_ARITH_ADDI, OP_ARITH_ADDF},
      [COMBINE_MUL] = {OP_ARITH_MULI, OP_ARITH_MULF},
      [COMBINE_MINUI] = {.integer = OP_ARITH_MINUI},
      [COMBINE_MINSI] = {.integer = OP_ARITH_MINSI},
      [COMBINE_MAXUI] = {.integer = OP_ARITH_MAXUI},
      [COMBINE_MAXSI] = {.integer = OP_ARITH_MAXSI},
      [COMBINE_AND] = {.integer = OP_ARITH_ANDI},
      [COMBINE_OR] = {.integer = OP_ARITH_ORI},
      [COMBINE_XOR] = {.integer = OP_ARITH_XORI},
      [COMBINE_MINNUMF] = {.real = OP_ARITH_MINNUMF},
      [COMBINE_MAXNUMF] = {.real = OP_ARITH_MAXNUMF},
      [COMBINE_MINIMUMF] = {.real = OP_ARITH_MINIMUMF},
      [COMBINE_MAXIMUMF] = {.real = OP_ARITH_MAXIMUMF},
  };
  return is_float(element) ? ops[kind].real : is_integral(element) ? ops[kind].integer : OP_NONE;
}

Ints int_range(Context *ctx, int64_t first, int64_t end) {
  Ints numbers = ZEROED(ctx, Ints, (int)MAX(0, end - first));
  for (int i = 0; i < numbers.count; i++)
    numbers.at[i] = first + i;
  return numbers;
}

Ints other_dims(Context *ctx, Ints dims, int count) {
  Ints others = {0};
  for (int dim = 0; dim < count; dim++)
    if (find_int(dims, dim) < 0)
      PUSH(ctx, others, dim);
  return others;
}

const Type *pick_dims(const Type *vector, Ints dims) {
  Type picked = {.kind = TYPE_VECTOR, .element = vector->element};
  FOR_EACH (dim, dims) {
    if (vector->scalable & dim_bit(dim))
      picked.scalable |= dim_bit(picked.shape.count);
    PUSH(vector->ctx, picked.shape, vector->shape.at[dim]);
  }
  return make_type(vector->ctx, picked);
}

const Type *vector_part_type(const Type *vector, int depth) {
  if (depth >= rank_of(vector))
    return vector->element;
  return pick_dims(vector, int_range(vector->ctx, depth, rank_of(vector)));
}

const Type *shuffled_type(const Type *source, int count) {
  Ints shape = INTS(count);
  APPEND(source->ctx, shape, DROP(source->shape, MIN(1, rank_of(source))));
  return vector_type(shape, element_of(source));
}

const Type *outer_product_type(const Type *lhs, const Type *rhs) {
  if (!is_vector(lhs) || !is_vector(rhs))
    return lhs;
  return make_type(lhs->ctx, (Type){.kind = TYPE_VECTOR,
                                    .element = lhs->element,
                                    .shape = INTS(row_length(lhs), row_length(rhs)),
                                    .scalable = (lhs->scalable & 1) | (rhs->scalable & 1) << 1});
}

static bool writes(const Op *op) { return find_slot(op->schema, "dest") >= 0; }

Value *accessed_base(const Op *op) { return op_value(op, writes(op) ? "dest" : "source"); }

const Type *accessed_vector(const Op *op) {
  return op_value(op, writes(op) ? "value" : "result")->type;
}

Ints result_dims(const Attr *map) {
  Ints dims = {0};
  FOR_EACH (expr, map->exprs)
    PUSH(map->ctx, dims, expr->kind == AFFINE_DIM ? expr->value : BROADCAST_DIM);
  return dims;
}

Ints in_memory_order(const Attr *map) {
  Ints results = {0};
  for (int dim = 0; dim < map->dim_count; dim++)
    if (result_of_dim(map, dim) >= 0)
      PUSH(map->ctx, results, result_of_dim(map, dim));
  return results;
}

const Type *transfer_mask_type(const Type *vector, const Attr *map) {
  Ints dims = in_memory_order(map);
  const Type *flag = bool_type(map->ctx);
  return dims.count ? with_element(pick_dims(vector, dims), flag) : vector_type(INTS(1), flag);
}
