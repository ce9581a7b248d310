// vector.contract and vector.outerproduct as sums of outer products. For each step of the
// reduction, each row of the result gains the product of a row or a broadcast element of each
// factor, fused if they are floats. Small ones are unrolled, and large ones loop over buffers.
#include "frontend/ir/verify.h"
#include "lower/legalize/vector.h"

enum { REGISTER_BYTES = 32, MOST_UNROLLED_STEPS = 512, MOST_CARRIED_REGISTERS = 16 };

typedef struct {
  Value *value; // a scalar, a vector, or a buffer that holds the vector; NULL if there is none
  Ints dims;    // the loop that each of its dimensions runs along
} Factor;

typedef struct {
  CombiningKind kind;
  Factor lhs, rhs, mask;
  Ints sizes;       // of the loops
  Ints result_dims; // the last runs along the lanes of a row
  Ints reduced_dims;
  Values indices; // of the loops, at the step at hand
  bool is_unrolled;
} Product;

static Ints sizes_of(Context *ctx, const Product *p, Ints dims) {
  Ints sizes = {0};
  FOR_EACH (dim, dims)
    PUSH(ctx, sizes, p->sizes.at[dim]);
  return sizes;
}

static void prepare_factor(Builder *b, const Product *p, Factor *factor) {
  if (!factor->value || !factor->dims.count)
    return;
  int lanes = find_int(factor->dims, LAST(p->result_dims));
  if (lanes >= 0) {
    Ints order = other_dims(b->ctx, INTS(lanes), factor->dims.count), dims = {0};
    PUSH(b->ctx, order, lanes);
    FOR_EACH (own, order)
      PUSH(b->ctx, dims, factor->dims.at[own]);
    *factor = (Factor){transpose_vector(b, factor->value, order), dims};
  }
  if (!p->is_unrolled)
    factor->value = readable_buffer(b, factor->value);
}

// The factor's lanes at the step at hand.
static Value *row_of(Builder *b, const Product *p, const Factor *factor) {
  Value *value = factor->value;
  int64_t lane_dim = LAST(p->result_dims);
  const Type *row = vector_type(INTS(p->sizes.at[lane_dim]), element_of(value->type));
  bool has_lanes = find_int(factor->dims, lane_dim) >= 0;
  Values at = {0};
  FOR_EACH (dim, factor->dims)
    PUSH(b->ctx, at, p->indices.at[dim]);
  if (is_memref(value->type))
    value = has_lanes ? load_vector(b, row, value, at, NULL) : load(b, value, at);
  else if (is_vector(value->type))
    value = vector_extract(b, value, known_ints(SLICE(at, 0, at.count - has_lanes)));
  return broadcast(b, value, row);
}

// `acc` may be NULL.
static Value *add_product(Builder *b, const Product *p, Value *acc) {
  Value *x = row_of(b, p, &p->lhs), *y = row_of(b, p, &p->rhs), *sum;
  if (acc && p->kind == COMBINE_ADD && is_float(acc->type->element))
    sum = BUILD_VALUE(b, OP_VECTOR_FMA, VALUES(x, y, acc));
  else
    sum = acc ? combine(b, p->kind, acc, combine(b, COMBINE_MUL, x, y))
              : combine(b, COMBINE_MUL, x, y);
  return acc && p->mask.value ? choose(b, row_of(b, p, &p->mask), sum, acc) : sum;
}

static void go_to_row(Builder *b, const Product *p, Value *row) {
  for (int i = p->result_dims.count - 2; i >= 0; i--) {
    Value *size = idx(b, p->sizes.at[p->result_dims.at[i]]);
    p->indices.at[p->result_dims.at[i]] = i ? binary(b, OP_ARITH_REMUI, row, size) : row;
    row = i ? binary(b, OP_ARITH_DIVUI, row, size) : row;
  }
}

// Runs the reduction loops from `depth` on, for the rows from `first_row` on.
static Values accumulate(Builder *b, const Product *p, int depth, Value *first_row, Values rows) {
  if (depth == p->reduced_dims.count) {
    Values sums = {0};
    FOR_EACH (row, rows) {
      go_to_row(b, p, add(b, first_row, idx(b, sums.count)));
      PUSH(b->ctx, sums, add_product(b, p, row));
    }
    return sums;
  }
  int64_t dim = p->reduced_dims.at[depth], size = p->sizes.at[dim];
  if (!p->is_unrolled) {
    Loop loop = for_begin(b, idx(b, 0), idx(b, size), idx(b, 1), rows);
    p->indices.at[dim] = loop.index;
    return for_end(b, &loop, accumulate(b, p, depth + 1, first_row, loop.carried));
  }
  for (int64_t i = 0; i < size; i++) {
    p->indices.at[dim] = idx(b, i);
    rows = accumulate(b, p, depth + 1, first_row, rows);
  }
  return rows;
}

static Value *accumulate_in_registers(Builder *b, const Product *p, const Type *matrix,
                                      Value *acc) {
  Values rows = {0};
  while (rows.count < matrix->shape.at[0])
    PUSH(b->ctx, rows, acc ? vector_extract(b, acc, INTS(rows.count)) : NULL);
  rows = accumulate(b, p, 0, idx(b, 0), rows);
  Value *result = zero_of(matrix);
  for (int i = 0; i < rows.count; i++)
    result = vector_insert(b, rows.at[i], result, INTS(i));
  return result;
}

static Value *accumulate_in_buffer(Builder *b, const Product *p, const Type *matrix, Value *acc) {
  Value *buffer = acc ? stored_in_buffer(b, acc) : buffer_for(b, matrix);
  Loop rows = count_begin(b, idx(b, matrix->shape.at[0]));
  Values at = VALUES(rows.index, idx(b, 0));
  Value *row = acc ? load_vector(b, vector_part_type(matrix, 1), buffer, at, NULL) : NULL;
  store_vector(b, accumulate(b, p, 0, rows.index, VALUES(row)).at[0], buffer, at, NULL);
  loop_end(b, &rows);
  return load_buffer(b, buffer);
}

static Value *multiply(Builder *b, Product *p, Value *acc) {
  Ints shape = sizes_of(b->ctx, p, p->result_dims);
  const Type *element = element_of(p->lhs.value->type);
  int64_t rows = shape_size(shape) / LAST(shape);
  int64_t registers = rows * (1 + (LAST(shape) * storage_size(element) - 1) / REGISTER_BYTES);
  int64_t steps = shape_size(sizes_of(b->ctx, p, p->reduced_dims));
  p->is_unrolled =
      shape_size(shape) <= MOST_LANES_IN_REGISTERS && registers * steps <= MOST_UNROLLED_STEPS;
  while (p->indices.count < p->sizes.count)
    PUSH(b->ctx, p->indices, idx(b, 0));
  prepare_factor(b, p, &p->lhs);
  prepare_factor(b, p, &p->rhs);
  prepare_factor(b, p, &p->mask);
  const Type *matrix = vector_type(INTS(rows, LAST(shape)), element);
  acc = acc ? reshape_vector(b, acc, matrix->shape) : NULL;
  Value *result = p->is_unrolled || registers <= MOST_CARRIED_REGISTERS
                      ? accumulate_in_registers(b, p, matrix, acc)
                      : accumulate_in_buffer(b, p, matrix, acc);
  return reshape_vector(b, result, shape);
}

// A scalar result has no lanes to fill, so the products are made all at once.
static Value *dot_product(Builder *b, const Product *p, Value *acc) {
  Value *x = spread_vector(b, p->lhs.value, p->lhs.dims, p->sizes);
  Value *y = spread_vector(b, p->rhs.value, p->rhs.dims, p->sizes);
  return reduce_dims(b, p->kind, combine(b, COMBINE_MUL, x, y), acc, p->reduced_dims,
                     p->mask.value);
}

static Factor contraction_factor(Builder *b, const Op *op, int side, Ints sizes) {
  const Type *element = element_of(result_type(op));
  Factor factor = {convert(b, fixed(b, op->operands.at[side]), element, AS_SIGNED),
                   result_dims(op_attr(op, "indexing_maps")->elements.at[side])};
  REQUIRE(op, factor.value, "cannot convert the elements of %s to %s",
          type_text(operand_type(op, side)), type_text(element));
  for (int i = 0; i < factor.dims.count; i++)
    sizes.at[factor.dims.at[i]] = factor.value->type->shape.at[i];
  return factor;
}

Value *lower_contract(Builder *b, const Op *op, Value *mask) {
  const Attr *result_map = LAST(op_attr(op, "indexing_maps")->elements);
  int loops = result_map->dim_count;
  Product p = {(CombiningKind)op_int(op, "kind"), .mask = {mask, int_range(b->ctx, 0, loops)},
               .sizes = ZEROED(b->ctx, Ints, loops), .result_dims = result_dims(result_map)};
  p.reduced_dims = other_dims(b->ctx, p.result_dims, loops);
  p.lhs = contraction_factor(b, op, 0, p.sizes);
  p.rhs = contraction_factor(b, op, 1, p.sizes);
  Value *acc = fixed(b, op_value(op, "acc"));
  return p.result_dims.count ? multiply(b, &p, acc) : dot_product(b, &p, acc);
}

Value *lower_outerproduct(Builder *b, const Op *op, Value *mask) {
  Ints dims = int_range(b->ctx, 0, rank_of(result_type(op)));
  Product p = {(CombiningKind)op_int(op, "kind"), .mask = {mask, dims},
               .sizes = result_type(op)->shape, .result_dims = dims};
  p.lhs = (Factor){fixed(b, op_value(op, "lhs")), SLICE(dims, 0, 1)};
  p.rhs = (Factor){fixed(b, op_value(op, "rhs")), DROP(dims, 1)};
  return multiply(b, &p, fixed(b, op_value(op, "acc")));
}
