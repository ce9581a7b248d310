// The linalg ops that stand for several generics: softmax, pack and unpack.
#include <math.h>

#include "frontend/ir/verify.h"
#include "lower/generalize/decompose.h"

// One element for each row of `source` along `dim`, all set to `initial`.
static Value *row_totals(Builder *b, Value *source, int dim, double initial) {
  Values sizes = {0};
  for (int other = 0; other < rank_of(source->type); other++)
    if (other != dim)
      PUSH(b->ctx, sizes, dim_of(b, source, other));
  const Type *element = source->type->element;
  Ints shape = shape_for(b->ctx, sizes);
  Value *totals = is_tensor(source->type) ? empty_tensor(b, tensor_type(shape, element), sizes)
                                          : allocate(b, memref_type(shape, element), sizes);
  Op *filled = fill(b, constant(float_attr(element, initial)), totals);
  return filled->results.count ? op_result(filled) : totals;
}

// exp(x - max(x)) / sum(exp(x - max(x))), where the maximum keeps exp from overflowing.
Value *decompose_softmax(Builder *b, Op *op) {
  Value *source = op->operands.at[0], *dest = op->operands.at[1];
  REQUIRE(op, is_float(source->type->element) && source->type->element == dest->type->element,
          "needs operands with elements of one float type");
  int rank = rank_of(source->type), dim = (int)op_int(op, "dimension");
  const Attr *all = identity_map(b->ctx, rank), *row = map_without_dims(b->ctx, rank, INTS(dim));

  Generic g =
      generic_begin(b, VALUES(source), row_totals(b, source, dim, -INFINITY), ATTRS(all, row));
  Value *largest = generic_end(&g, binary(&g.body, OP_ARITH_MAXIMUMF, g.args.at[1], g.args.at[0]));

  Value *scratch = is_tensor(dest->type) ? empty_tensor(b, dest->type, dims_of(b, dest)) : dest;
  g = generic_begin(b, VALUES(source, largest), scratch, ATTRS(all, row, all));
  Value *powers =
      generic_end(&g, unary(&g.body, OP_MATH_EXP, sub(&g.body, g.args.at[0], g.args.at[1])));

  g = generic_begin(b, VALUES(powers), row_totals(b, source, dim, 0), ATTRS(all, row));
  Value *sums = generic_end(&g, add(&g.body, g.args.at[1], g.args.at[0]));

  g = generic_begin(b, VALUES(powers, sums), dest, ATTRS(all, row, all));
  Value *result = generic_end(&g, binary(&g.body, OP_ARITH_DIVF, g.args.at[0], g.args.at[1]));
  FOR_EACH (totals, is_memref(dest->type) ? VALUES(largest, sums) : NO_VALUES)
    deallocate(b, totals);
  return result;
}

// The plain tensor with each tiled dimension split in two, which is a transpose of the packed one.
typedef struct {
  Ints lengths;   // for each plain dimension, 1 or 2
  Ints places;    // for each split dimension, the packed one that it is
  Values sizes;   // of the split dimensions
  Values rounded; // the plain sizes, rounded up to whole tiles
} Tiling;

static Tiling tiling_of(Builder *b, const Op *op, Value *packed) {
  Ints tiled = op_ints(op, "inner_dims_pos"), order = op_ints(op, "outer_dims_perm");
  int rank = rank_of(packed->type) - tiled.count;
  Tiling tiling = {0};
  for (int dim = 0; dim < rank; dim++) {
    int first = tiling.places.count, tile = find_int(tiled, dim);
    PUSH(b->ctx, tiling.lengths, tile < 0 ? 1 : 2);
    PUSH(b->ctx, tiling.places, order.count ? find_int(order, dim) : dim);
    if (tile >= 0)
      PUSH(b->ctx, tiling.places, rank + tile);
    FOR_EACH (place, DROP(tiling.places, first))
      PUSH(b->ctx, tiling.sizes, dim_of(b, packed, (int)place));
    PUSH(b->ctx, tiling.rounded, product_of(b, DROP(tiling.sizes, first)));
  }
  return tiling;
}

static Value *copy_through(Builder *b, Value *source, const Attr *map, Value *dest) {
  Generic each =
      generic_begin(b, VALUES(source), dest, ATTRS(map, identity_map(b->ctx, map->dim_count)));
  return generic_end(&each, each.args.at[0]);
}

Value *decompose_pack(Builder *b, Op *op) {
  Value *source = op->operands.at[0], *dest = op->operands.at[1];
  Tiling tiling = tiling_of(b, op, dest);
  Values sizes = dims_of(b, source);
  if (op_value(op, "padding") && !SAME_LIST(sizes, tiling.rounded))
    source = pad_with(b, source, op_value(op, "padding"),
                      with_shape(source->type, shape_for(b->ctx, tiling.rounded)),
                      leading_window(b->ctx, sizes).offsets, tiling.rounded);
  return copy_through(b, expand_tensor(b, source, tiling.lengths, tiling.sizes),
                      projection_map(b->ctx, tiling.places.count, tiling.places), dest);
}

Value *decompose_unpack(Builder *b, Op *op) {
  Value *source = op->operands.at[0], *dest = op->operands.at[1];
  Tiling tiling = tiling_of(b, op, source);
  for (int dim = 0; dim < tiling.lengths.count; dim++)
    check_agreement(b, compare(b, tiling.lengths.at[dim] == 1 ? CMP_EQ : CMP_SLE,
                               dim_of(b, dest, dim), tiling.rounded.at[dim]));
  const Type *split = tensor_type(shape_for(b->ctx, tiling.sizes), source->type->element);
  const Attr *map = inverse_permutation(projection_map(b->ctx, tiling.places.count, tiling.places));
  Value *whole = collapse_tensor(
      b, copy_through(b, source, map, empty_tensor(b, split, tiling.sizes)), tiling.lengths);
  if (whole->type == dest->type && has_static_shape(dest->type))
    return whole;
  Value *part = extract_slice(b, whole, leading_window(b->ctx, dims_of(b, dest)));
  return copy_through(b, part, identity_map(b->ctx, rank_of(dest->type)), dest);
}
