// Each step loads one row of the packed panel and broadcasts one column of A. A tile at the lower
// edge repeats the last row, so only the right edge needs masks, and only when C is updated.
#include "lower/schedule/tile.h"

enum { UNROLL = 4 };

TileShape choose_tile(const Target *target, const Type *element, int64_t rows, int64_t columns) {
  TileShape tile = {.lanes = target->vector_bytes * 8 / element->width,
                    .vectors = target->vector_registers / 8,
                    .fused = target->has_fma && is_float(element)};
  if (columns != DYNAMIC)
    tile.vectors = (int)MIN(tile.vectors, (columns + tile.lanes - 1) / tile.lanes);
  // The other registers hold a row of B, an element of A and a product.
  tile.rows = MIN(8, (target->vector_registers - tile.vectors - 2) / tile.vectors);
  if (rows != DYNAMIC)
    tile.rows = (int)MIN(tile.rows, rows);
  tile.vector = vector_type(INTS(tile.lanes), element);
  return tile;
}

static Values row_offsets(Builder *b, const TileShape *tile, const TileWork *work, Flat flat) {
  Value *last = sub(b, work->rows, idx(b, 1));
  Values offsets = {0};
  for (int row = 0; row < tile->rows; row++)
    PUSH(b->ctx, offsets,
         advanced(b, flat, work->m, row ? min_index(b, idx(b, row), last) : idx(b, 0)).offset);
  return offsets;
}

static Values emit_step(Builder *b, const TileShape *tile, const TileWork *work, Values a_rows,
                        Value *step, Values sums) {
  Value *b_row = add(b, work->panel_start, mul(b, step, idx(b, tile_columns(tile))));
  Value *a_column = mul(b, step, work->a.strides.at[work->k]);
  Values factors = {0}, updated = {0};
  for (int64_t v = 0; v < tile->vectors; v++)
    PUSH(b->ctx, factors,
         load_vector(b, tile->vector, work->panel, VALUES(add(b, b_row, idx(b, v * tile->lanes))),
                     NULL));
  FOR_EACH (a_row, a_rows) {
    Value *element = load(b, work->a.array, VALUES(add(b, a_row, a_column)));
    Value *a = broadcast(b, cast(b, work->widen, element, tile->vector->element), tile->vector);
    FOR_EACH (factor, factors) {
      Value *sum = sums.at[updated.count];
      PUSH(b->ctx, updated,
           tile->fused ? BUILD_VALUE(b, OP_VECTOR_FMA, VALUES(a, factor, sum))
                       : add(b, sum, mul(b, a, factor)));
    }
  }
  return updated;
}

static Values emit_steps(Builder *b, const TileShape *tile, const TileWork *work, Values a_rows,
                         Range range, int unroll, Values sums) {
  Loop loop = for_begin(b, range.begin, range.end, idx(b, unroll), sums);
  sums = loop.carried;
  for (int i = 0; i < unroll; i++)
    sums = emit_step(b, tile, work, a_rows, add(b, loop.index, idx(b, i)), sums);
  return for_end(b, &loop, sums);
}

// Repeated rows must get equal values, so all of C is read before any is written.
static void update_output(Builder *b, const TileShape *tile, const TileWork *work, Values sums,
                          bool masked) {
  Values places = {0}, masks = {0}, loaded = {0}, initial = {0};
  for (int64_t v = 0; v < tile->vectors; v++)
    PUSH(b->ctx, masks,
         masked ? lane_mask(b, sub(b, work->columns, idx(b, v * tile->lanes)), tile->lanes) : NULL);
  FOR_EACH (row, row_offsets(b, tile, work, work->c))
    for (int64_t v = 0; v < tile->vectors; v++)
      PUSH(b->ctx, places, add(b, row, idx(b, v * tile->lanes)));

  Branch fresh = if_begin(b, work->use_initial);
  FOR_EACH (sum, sums)
    PUSH(b->ctx, initial, add(b, broadcast(b, work->initial, tile->vector), sum));
  if_else(b, &fresh, initial);
  for (int i = 0; i < sums.count; i++) {
    Value *old =
        load_vector(b, tile->vector, work->c.array, SLICE(places, i, 1), masks.at[i % masks.count]);
    PUSH(b->ctx, loaded, add(b, old, sums.at[i]));
  }
  sums = if_end(b, &fresh, loaded);
  for (int i = 0; i < sums.count; i++)
    store_vector(b, sums.at[i], work->c.array, SLICE(places, i, 1), masks.at[i % masks.count]);
}

void emit_tile(Builder *b, const TileShape *tile, const TileWork *work) {
  const Type *element = tile->vector->element;
  Value *nothing =
      constant(is_float(element) ? float_attr(tile->vector, -0.0) : zero_attr(tile->vector));
  Values sums = {0}, a_rows = row_offsets(b, tile, work, work->a);
  for (int i = 0; i < tile->rows * tile->vectors; i++)
    PUSH(b->ctx, sums, nothing);
  Value *unrolled = binary(b, OP_ARITH_ANDI, work->depth, idx(b, -UNROLL));
  sums = emit_steps(b, tile, work, a_rows, (Range){idx(b, 0), unrolled}, UNROLL, sums);
  sums = emit_steps(b, tile, work, a_rows, (Range){unrolled, work->depth}, 1, sums);

  Branch whole = if_begin(b, compare(b, CMP_SGE, work->columns, idx(b, tile_columns(tile))));
  update_output(b, tile, work, sums, false);
  if_else(b, &whole, NO_VALUES);
  update_output(b, tile, work, sums, true);
  if_end(b, &whole, NO_VALUES);
}
