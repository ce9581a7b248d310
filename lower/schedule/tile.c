// Each step loads one row of B, and broadcasts one element for each row of A. Every sum adds its
// products in the order of the depth, so the bits do not depend on how the work is cut.
#include "lower/schedule/tile.h"

#include "lower/schedule/lanes.h"

enum {
  UNROLL = 4,
  MOST_UNROLLED_STEPS = 9,
  MOST_ROWS = 8, // each takes an address register
  MOST_VECTORS = 4,
  ISSUE_WIDTH = 2, // loads in a cycle, and multiply-adds
  LATENCY = 4,
};

static double pieces(Extent extent, int size) {
  if (extent.most == DYNAMIC)
    return likely_count(extent) / size + 0.5;
  int64_t count = (extent.most + size - 1) / size;
  return (double)count;
}

// Loads are never quite free, and those of B come from further away.
double cycles_per_step(const TileShape *tile, Extent rows, Extent columns) {
  double busiest = MAX(tile->rows * tile->vectors, tile->rows + tile->vectors);
  double cycles = MAX(busiest / ISSUE_WIDTH, LATENCY) + 0.02 * tile->rows + 0.08 * tile->vectors;
  return cycles * pieces(rows, tile->rows) * pieces(columns, tile_columns(tile));
}

TileShape choose_tile(const Target *target, const Type *sum, Extent rows, Extent columns) {
  TileShape tile = {.lanes = target->vector_bytes * 8 / sum->width,
                    .sum = sum,
                    .fused = target->has_fma && is_float(sum)};
  while (tile.lanes > 2 && tile.lanes >= 2 * likely_count(columns))
    tile.lanes /= 2;
  TileShape best = {0};
  for (tile.vectors = 1; tile.vectors <= MOST_VECTORS; tile.vectors++) {
    // The other registers hold a row of B, an element of A and perhaps a product.
    int room = (target->vector_registers - tile.vectors - 1 - !tile.fused) / tile.vectors;
    for (tile.rows = 1; tile.rows <= MIN(room, MOST_ROWS); tile.rows++)
      if (!best.rows ||
          cycles_per_step(&tile, rows, columns) < cycles_per_step(&best, rows, columns))
        best = tile;
  }
  return best;
}

typedef struct {
  Value *a, *b; // offsets from the start
} Place;

static const Type *register_type(const TileShape *tile) {
  return vector_type(INTS(tile->lanes), tile->sum);
}

static Value *load_column(Builder *b, const TileShape *tile, Value *array, Value *offset) {
  if (!tile->paired)
    return broadcast(b, load(b, array, VALUES(offset)), register_type(tile));
  const Type *half = array->type->element;
  Value *pair = load_vector(b, vector_type(INTS(2), half), array, VALUES(offset), NULL);
  pair = cast(b, OP_VECTOR_BITCAST, pair, vector_type(INTS(1), tile->sum));
  Value *all = broadcast(b, vector_extract(b, pair, INTS(0)), register_type(tile));
  all = cast(b, OP_VECTOR_BITCAST, all, vector_type(INTS(2L * tile->lanes), half));
  return convert(b, all, tile->sum, AS_SIGNED);
}

// LLVM knows the paired form as one instruction, where the target has it.
static Value *multiply_add(Builder *b, const TileShape *tile, Value *x, Value *y, Value *sum) {
  if (tile->fused)
    return BUILD_VALUE(b, OP_VECTOR_FMA, VALUES(x, y, sum));
  Value *product = mul(b, x, y);
  if (!tile->paired)
    return add(b, sum, product);
  Ints even = {0}, odd = {0};
  for (int64_t lane = 0; lane < tile->lanes; lane++) {
    PUSH(b->ctx, even, 2 * lane);
    PUSH(b->ctx, odd, 2 * lane + 1);
  }
  Value *first = shuffle_vectors(b, product, product, even);
  return add(b, sum, add(b, first, shuffle_vectors(b, product, product, odd)));
}

static Values emit_step(Builder *b, const TileShape *tile, const TileWork *work, Place at,
                        Values sums) {
  int64_t width = tile->paired ? 2 * tile->lanes : tile->lanes;
  const Type *stored = vector_type(INTS(width), work->b->type->element);
  Value *b_row = add(b, work->b_start, at.b);
  Values factors = {0}, updated = {0};
  for (int64_t v = 0; v < tile->vectors; v++) {
    Value *factor = load_vector(b, stored, work->b, VALUES(add(b, b_row, idx(b, v * width))), NULL);
    PUSH(b->ctx, factors, convert(b, factor, tile->sum, work->b_signedness));
  }
  FOR_EACH (a_row, work->a_rows) {
    Value *a = load_column(b, tile, work->a, add(b, a_row, at.a));
    FOR_EACH (factor, factors)
      PUSH(b->ctx, updated, multiply_add(b, tile, a, factor, sums.at[updated.count]));
  }
  return updated;
}

static Place moved(Builder *b, Place at, DepthLoop loop, Value *steps) {
  at.a = add(b, at.a, mul(b, steps, loop.a_stride));
  at.b = add(b, at.b, mul(b, steps, loop.b_stride));
  return at;
}

static bool is_short(DepthLoops loops) {
  int64_t steps = 1;
  FOR_EACH (loop, loops)
    steps = size_multiply(steps, known_int(loop.count));
  return (uint64_t)steps <= MOST_UNROLLED_STEPS;
}

// Fetches one of the lines that `count` elements from this place take up.
static void prefetch_in_turn(Builder *b, const TileWork *work, Place at, int64_t count) {

  int64_t line = CACHE_LINE / storage_size(work->b->type->element);
  Value *turn = binary(b, OP_ARITH_REMUI, work->turn, idx(b, (count + line - 1) / line));
  Value *start = add(b, work->later_b, mul(b, turn, idx(b, line)));
  prefetch(b, work->b, add(b, start, at.b));
}

static Values emit_steps(Builder *b, const TileShape *tile, const TileWork *work, DepthLoops loops,
                         Place at, Values sums);

static Values emit_unrolled(Builder *b, const TileShape *tile, const TileWork *work,
                            DepthLoops loops, Place at, int64_t count, Values sums) {
  for (int64_t i = 0; i < count; i++)
    sums = emit_steps(b, tile, work, DROP(loops, 1), moved(b, at, loops.at[0], idx(b, i)), sums);
  return sums;
}

static Values emit_steps(Builder *b, const TileShape *tile, const TileWork *work, DepthLoops loops,
                         Place at, Values sums) {
  if (!loops.count)
    return emit_step(b, tile, work, at, sums);
  DepthLoop outer = loops.at[0];
  if (is_short(loops))
    return emit_unrolled(b, tile, work, loops, at, known_int(outer.count), sums);
  // Unrolled integer sums would be regrouped by LLVM, and no longer fit the registers.
  int64_t unroll = loops.count == 1 && is_float(tile->sum) ? UNROLL : 1;
  Range range = {idx(b, 0), binary(b, OP_ARITH_ANDI, outer.count, idx(b, -unroll))};
  for (;; unroll = 1) {
    Loop loop = for_begin(b, range.begin, range.end, idx(b, unroll), sums);
    Place inner = moved(b, at, outer, loop.index);
    if (work->later_b && is_short(DROP(loops, 1)))
      prefetch_in_turn(b, work, inner, unroll * known_int(outer.b_stride));
    sums = for_end(b, &loop, emit_unrolled(b, tile, work, loops, inner, unroll, loop.carried));
    if (unroll == 1 || range.end == outer.count)
      return sums;
    range = (Range){range.end, outer.count};
  }
}

void emit_tile(Builder *b, const TileShape *tile, const TileWork *work) {
  const Type *vector = register_type(tile);
  Values places = {0}, sums = {0}, kept = {0};
  for (int row = 0; row < tile->rows; row++) {
    Value *start = add(b, work->sums_start, mul(b, work->sums_stride, idx(b, row)));
    for (int64_t v = 0; v < tile->vectors; v++) {
      PUSH(b->ctx, places, add(b, start, idx(b, v * tile->lanes)));
      PUSH(b->ctx, sums, is_float(tile->sum) ? float_of(vector, -0.0) : zero_of(vector));
    }
  }
  if (known_int(work->resumes)) {
    Branch resume = if_begin(b, work->resumes);
    FOR_EACH (place, places)
      PUSH(b->ctx, kept, load_vector(b, vector, work->sums, VALUES(place), NULL));
    if_else(b, &resume, kept);
    sums = if_end(b, &resume, sums);
  }
  sums = emit_steps(b, tile, work, work->depth, (Place){idx(b, 0), idx(b, 0)}, sums);
  for (int i = 0; i < sums.count; i++)
    store_vector(b, sums.at[i], work->sums, SLICE(places, i, 1), NULL);
}
