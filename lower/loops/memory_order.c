// The loop along which most accesses step by one element goes innermost. If others still jump, as
// in a transposition, that loop and theirs are tiled, so that each cache line is fetched once.
#include "lower/emit/control.h"
#include "lower/loops/band.h"
#include "lower/loops/dependence.h"

// A tile is short along the inner loop, which crosses that many rows at once.
enum { TILE_LENGTH = 256, TILE_WIDTH = 32 };

// The free loop along which most of `accesses` step by one; the innermost if none is better.
static Op *most_contiguous(const Band *band, Ops accesses, int *best_score) {
  Op *best = NULL;
  *best_score = 0;
  FOR_EACH (loop, band->free) {
    Map varying = values_varying_with(band->loops.at[0], loop_index(loop));
    int score = 0;
    FOR_EACH (access, accesses)
      if (motion_of(access, loop_index(loop), &varying) == STEPS_BY_ONE)
        score += is_write(access) ? 3 : 2;
    if (score >= *best_score) {
      best = loop;
      *best_score = score;
    }
  }
  return best;
}

static Ops jumping_accesses(const Band *band, const Op *loop) {
  Map varying = values_varying_with(band->loops.at[0], loop_index(loop));
  Ops jumping = {0};
  FOR_EACH (access, accesses_in(band->loops.at[0]))
    if (motion_of(access, loop_index(loop), &varying) == JUMPS)
      PUSH(loop->ctx, jumping, access);
  return jumping;
}

static void emit_tiled(Builder *b, const Band *band, Op *outer, Op *inner) {
  Map indices = scratch_map(b->ctx);
  Op *tiled[] = {outer, inner};
  Ints sizes = INTS(TILE_LENGTH, TILE_WIDTH);
  Values firsts =
      parallel_begin(b, all_but(band->free, outer, inner), (Ops){tiled, 2, 0}, sizes, &indices);
  Loop loops[2];
  for (int i = 0; i < 2; i++) {
    Value *end = block_end(b, tiled[i], firsts.at[i], sizes.at[i]);
    loops[i] = for_begin(b, firsts.at[i], end, op_value(tiled[i], "step"), NO_VALUES);
    map_put(&indices, loop_index(tiled[i]), loops[i].index);
  }
  emit_band_body(b, band, band->loops.count, &indices);
  loop_end(b, &loops[1]);
  loop_end(b, &loops[0]);
  parallel_end(b);
}

const char *emit_in_memory_order(Builder *b, const Band *band) {
  if (band->tied.count || band->free.count < 2 || has_inner_loop(LAST(band->loops)))
    return NULL;
  int score;
  Op *inner = most_contiguous(band, accesses_in(band->loops.at[0]), &score);
  Op *across = most_contiguous(band, jumping_accesses(band, inner), &score);
  if (score && (uint64_t)known_trips(inner) > TILE_WIDTH) {
    emit_tiled(b, band, across, inner);
    return "tiled, as it crosses the rows of a memref";
  }
  if (inner == LAST(band->loops))
    return NULL;
  Ops order = all_but(band->free, inner, NULL);
  PUSH(b->ctx, order, inner);
  Map indices = scratch_map(b->ctx);
  parallel_begin(b, order, (Ops){0}, (Ints){0}, &indices);
  emit_band_body(b, band, band->loops.count, &indices);
  parallel_end(b);
  return "interchanged to follow memory";
}
