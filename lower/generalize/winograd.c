// The Winograd transforms of a 2-D convolution. Each multiplies a tile by one matrix from the left
// and by its transpose from the right, which is a single sum over the tile:
//
//   dest[i, j] += matrix[i, p] * matrix[j, q] * source[p, q]
#include "frontend/ir/verify.h"
#include "lower/generalize/decompose.h"

enum { LARGEST_SPAN = 6 };

// Small integers over one divisor. The scales are upstream's, so that transformed tensors agree.
typedef struct {
  int divisor;
  int8_t rows[LARGEST_SPAN][LARGEST_SPAN];
} Matrix;

// clang-format off
static const struct { Matrix filter, input, output; } matrices[] = {
    [WINOGRAD_2_3] = {
        {2, {{-2, 0, 0}, {1, -1, 1}, {1, 1, 1}, {0, 0, 2}}},
        {1, {{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}}},
        {1, {{1, 1, 1, 0}, {0, -1, 1, 1}}}},
    [WINOGRAD_4_3] = {
        {12, {{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4}, {1, -2, 4}, {1, 2, 4}, {0, 0, 12}}},
        {16, {{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -4, -4, 1, 1, 0},
              {0, 4, -2, -4, 2, 0}, {0, -4, -2, 4, 2, 0}, {0, 4, 0, -5, 0, 1}}},
        {1, {{4, 8, 8, 4, 4, 0}, {0, -8, 8, -8, 8, 0}, {0, 8, 8, 16, 16, 0},
             {0, -8, 8, -32, 32, 16}}}},
    [WINOGRAD_2_5] = {
        {60, {{60, 0, 0, 0, 0}, {10, -10, 10, -10, 10}, {-10, -10, -10, -10, -10},
              {-16, 8, -4, 2, -1}, {1, 2, 4, 8, 16}, {0, 0, 0, 0, 60}}},
        {16, {{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0}, {0, -2, -5, -1, 2, 0},
              {0, 4, -2, -4, 2, 0}, {0, -2, -4, 2, 4, 0}, {0, 2, 3, -4, -3, 2}}},
        {1, {{8, 16, 16, 32, 16, 0}, {0, -16, 16, -16, 32, 8}}}},
};
// clang-format on

// A side of size 1 is not transformed.
static Value *matrix_for(Builder *b, const Op *op, bool is_unit) {
  static const Matrix unit = {1, {{1}}};
  WinogradTile tile = winograd_tile(op);
  int64_t kind = op_int(op, "fmr"), span = tile.outputs + tile.taps - 1;
  const Matrix *matrix = is_unit                                 ? &unit
                         : op->code == OP_LINALG_WINOGRAD_FILTER ? &matrices[kind].filter
                         : op->code == OP_LINALG_WINOGRAD_INPUT  ? &matrices[kind].input
                                                                 : &matrices[kind].output;
  int64_t rows = op->code == OP_LINALG_WINOGRAD_OUTPUT ? tile.outputs : span;
  int64_t columns = op->code == OP_LINALG_WINOGRAD_FILTER ? tile.taps : span;
  const Type *type =
      tensor_type(is_unit ? INTS(1, 1) : INTS(rows, columns), result_type(op)->element);
  Text bytes = scratch_text(b->ctx);
  for (int row = 0; row < type->shape.at[0]; row++)
    for (int column = 0; column < type->shape.at[1]; column++)
      append_scalar(&bytes,
                    float_attr(type->element, (double)matrix->rows[row][column] / matrix->divisor));
  const Attr *elements = dense_attr(type, (Bytes){text_string(&bytes), bytes.size});
  return op_result(BUILD(b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", elements})));
}

// The filter transform has only the loops before TILE_Y.
enum { ROW, COLUMN, BATCH, CHANNEL, P, Q, TILE_Y, TILE_X, ALL_LOOPS };

static Value *transform(Builder *b, const Op *op, const Attr *source_map, Value *dest,
                        Ints dest_loops) {
  Ints spans = operand_type(op, op->code != OP_LINALG_WINOGRAD_OUTPUT)->shape;
  Value *left = matrix_for(b, op, spans.at[0] == 1), *right = matrix_for(b, op, spans.at[1] == 1);
  int loops = source_map->dim_count;
  Generic sum = generic_begin(b, VALUES(left, right, op->operands.at[0]), dest,
                              ATTRS(projection_map(b->ctx, loops, INTS(ROW, P)),
                                    projection_map(b->ctx, loops, INTS(COLUMN, Q)), source_map,
                                    projection_map(b->ctx, loops, dest_loops)));
  Value *term = mul(&sum.body, mul(&sum.body, sum.args.at[0], sum.args.at[1]), sum.args.at[2]);
  return generic_end(&sum, add(&sum.body, sum.args.at[3], term));
}

// This one adds to what its destination holds.
static Value *transform_output(Builder *b, const Op *op) {
  Value *source = op->operands.at[0], *dest = op->operands.at[1];
  Values sizes = COPY(b->ctx, VALUES(dim_of(b, dest, 0)));
  for (int side = 0; side < 2; side++) {
    PUSH(b->ctx, sizes, dim_of(b, source, 2 + side));
    PUSH(b->ctx, sizes, idx(b, source->type->shape.at[side] == 1 ? 1 : winograd_tile(op).outputs));
  }
  PUSH(b->ctx, sizes, dim_of(b, dest, 3));
  Ints lengths = INTS(1, 2, 2, 1);
  Value *tiles = transform(
      b, op, projection_map(b->ctx, ALL_LOOPS, INTS(P, Q, TILE_Y, TILE_X, BATCH, CHANNEL)),
      expand_tensor(b, dest, lengths, sizes), INTS(BATCH, TILE_Y, ROW, TILE_X, COLUMN, CHANNEL));
  return collapse_tensor(b, tiles, lengths);
}

Value *decompose_winograd(Builder *b, Op *op) {
  Context *ctx = b->ctx;
  const Type *element = result_type(op)->element;
  REQUIRE(op, is_float(element) && operand_type(op, 0)->element == element,
          "needs operands with elements of one float type");
  if (op->code == OP_LINALG_WINOGRAD_OUTPUT)
    return transform_output(b, op);
  Value *zeros = op_result(fill(b, zero_of(element), op->operands.at[1]));
  if (op->code == OP_LINALG_WINOGRAD_FILTER)
    return transform(b, op, projection_map(ctx, TILE_Y, INTS(BATCH, P, Q, CHANNEL)), zeros,
                     INTS(ROW, COLUMN, CHANNEL, BATCH));
  int step = winograd_tile(op).outputs;
  const AffineExpr *y = affine_add(affine_scale(affine_dim(ctx, TILE_Y), step), affine_dim(ctx, P));
  const AffineExpr *x = affine_add(affine_scale(affine_dim(ctx, TILE_X), step), affine_dim(ctx, Q));
  return transform(
      b, op,
      affine_map(ctx, ALL_LOOPS, 0, EXPRS(affine_dim(ctx, BATCH), y, x, affine_dim(ctx, CHANNEL))),
      zeros, INTS(ROW, COLUMN, TILE_Y, TILE_X, BATCH, CHANNEL));
}
