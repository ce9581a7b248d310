#include "lower/loops/tiling.h"

#include "lower/loops/dependence.h"
#include "lower/loops/linear.h"
#include "lower/loops/lockstep.h"

enum {
  LARGEST_KERNEL = 320, // ops, in all copies
  MOST_ROWS = 5,
  MOST_COLUMNS = 4, // vectors or scalars
  STREAMS = 8,      // rows of memory that a prefetcher follows at once
};

static Op *head_of(const Tiling *t) { return t->band->loops.at[0]; }

static bool can_jam(const Op *loop, const Op *head) {
  return known_int(op_value(loop, "step")) == 1 && (uint64_t)known_trips(loop) > 1 &&
         can_run_in_lockstep(head, loop_index(loop));
}

bool is_stencil(const Band *band) {
  return !band->tied.count && !has_inner_loop(LAST(band->loops));
}

// Whether `second` reads now what `first` will read in the next iteration of `loop`.
static bool reads_ahead(const Op *first, const Op *second, const Op *loop) {
  if (first == second || is_write(first) || is_write(second) ||
      accessed_memref(first) != accessed_memref(second))
    return false;
  Values own = op_group(first, "indices"), other = op_group(second, "indices");
  for (int i = 0; i < own.count; i++) {
    Linear form = linear_form(own.at[i]), ahead = linear_form(other.at[i]);
    if (!same_terms(form, ahead) ||
        size_add(form.constant, factor_of(form, loop_index(loop))) != ahead.constant)
      return false;
  }
  return true;
}

// The rows of a tile should share as many of the columns' loads as can be.
static void choose_rows(Tiling *t) {
  Map by_column = values_varying_with(head_of(t), loop_index(t->columns));
  int most = 1;
  FOR_EACH (loop, all_but(t->band->free, t->columns, NULL)) {
    Map by_row = values_varying_with(head_of(t), loop_index(loop));
    int shared = 0;
    Ops accesses = accesses_in(head_of(t));
    FOR_EACH (access, accesses) {
      if (is_write(access) || !map_get(&by_column, op_result(access)))
        continue;
      if (!is_stencil(t->band))
        shared += !map_get(&by_row, op_result(access));
      else if (map_get(&by_row, op_result(access)))
        FOR_EACH (other, accesses)
          shared += reads_ahead(access, other, loop);
    }
    if (shared >= most && can_jam(loop, head_of(t))) {
      t->rows = loop;
      most = shared;
    }
  }
}

// Scalar columns pay only where the innermost loop waits for its own last iteration, or jumps.
static bool pays_as_scalars(const Band *band) {
  if (is_stencil(band))
    return false;
  const Op *innermost = LAST(band->loops);
  Map varying = values_varying_with(innermost, loop_index(innermost));
  FOR_EACH (access, accesses_in(innermost))
    if (motion_of(access, loop_index(innermost), &varying) == JUMPS)
      return true;
  return has_inner_loop(innermost) || LAST(band->tied) == innermost;
}

// Vectors come first, and then the innermost loop.
static Tiling choose_loops(const Band *band, const Target *target) {
  Tiling best = {.band = band};
  FOR_EACH (loop, band->free) {
    Tiling t = {.band = band, .columns = loop, .indices = scratch_map(loop->ctx)};
    if (!can_jam(loop, head_of(&t)))
      continue;
    choose_rows(&t);
    t.panels = find_panels(band, t.rows, loop);
    Map packed = scratch_map(loop->ctx);
    FOR_EACH (panel, t.panels)
      map_add(&packed, panel.load);
    int64_t size = lane_size(head_of(&t), loop_index(loop), &packed);
    t.lanes = size ? target->vector_bytes / size : 0;
    if (t.lanes < 2 || (uint64_t)known_trips(loop) < (uint64_t)t.lanes) {
      t.lanes = 0;
      t.panels = (Panels){0};
    }
    if (t.lanes || (!best.lanes && pays_as_scalars(band)))
      best = t;
  }
  return best;
}

// Without a panel, arithmetic on what only a row reads is done in scalars, for each row of a tile.
static bool has_costly_rows(const Tiling *t) {
  if (t->row_panels.count)
    return false;
  Map by_row = values_varying_with(head_of(t), loop_index(t->rows));
  Map by_column = values_varying_with(head_of(t), loop_index(t->columns));
  WALK (op, head_of(t))
    if (has_trait(op, ELEMENTWISE) && is_float(result_type(op)) &&
        map_get(&by_row, op_result(op)) && !map_get(&by_column, op_result(op)))
      return true;
  return false;
}

// Sums get enough registers to hide their latency. The rest hold operands and products.
static void choose_sizes(Tiling *t, const Target *target) {
  Ops ops = nested_ops(head_of(t));
  Map written = scratch_map(head_of(t)->ctx);
  int64_t stored = 0, carried = 1;
  FOR_EACH (op, ops) {
    stored += op->code == OP_MEMREF_STORE && map_add(&written, accessed_memref(op));
    carried = MAX(carried, op->code == OP_SCF_FOR ? op->results.count : 0);
  }
  int64_t sums = target->vector_registers * 5 / 8;
  int64_t copies = MAX(MIN(sums / MAX(stored, carried), LARGEST_KERNEL / ops.count), 1);
  t->tile_rows = t->rows ? MAX(MIN(copies / (has_costly_rows(t) ? 4 : 2), MOST_ROWS), 1) : 1;
  t->tile_columns = is_stencil(t->band) ? 1 : MIN(copies / t->tile_rows, MOST_COLUMNS);
  if (t->rows && known_trips(t->rows) != DYNAMIC)
    t->tile_rows = MIN(t->tile_rows, known_trips(t->rows));
  if (known_trips(t->columns) != DYNAMIC)
    t->tile_columns = MIN(t->tile_columns, known_trips(t->columns) / width_of(t));

  // A tile of columns reads a panel, which the next rows should find in the cache.
  int64_t panel_rows = target->l1_bytes / 2 / (t->tile_columns * target->vector_bytes);
  if (t->lanes && t->band->tied.count == 1 && !has_inner_loop(LAST(t->band->loops)))
    t->tied_block = t->rows ? panel_rows : STREAMS;
  if (t->tied_block && (uint64_t)known_trips(t->band->tied.at[0]) <=
                           (uint64_t)(t->rows ? 1 : 2) * (uint64_t)t->tied_block)
    t->tied_block = 0;
}

Tiling choose_tiling(const Band *band, const Target *target) {
  Tiling none = {0};
  if (nested_ops(band->loops.at[0]).count > LARGEST_KERNEL)
    return none;
  Tiling t = choose_loops(band, target);
  if (!t.columns || (is_stencil(band) && !t.rows))
    return none;
  if (t.lanes)
    t.row_panels = find_row_panels(band, t.rows, t.columns);
  choose_sizes(&t, target);
  return t.lanes || t.tile_rows * t.tile_columns > 1 ? t : none;
}
