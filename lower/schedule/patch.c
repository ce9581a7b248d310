#include "lower/schedule/patch.h"

#include "lower/schedule/lanes.h"

enum {
  SMALL_BODY = 24, // values; a larger one is not repeated for several rows
  SHARING_ROWS = 4,
  MOST_WRITTEN_OUT = 3,
  MOST_REGISTERS = 4, // for one value of one row
  LEAST_SHARING_WORK = 1 << 14,
  LEAST_LARGE_TRANSPOSE = 1 << 15,
  FOLD_COST = 12, // of combining the lanes of a register
};

Combiner combiner_of(const Nest *nest, Sum sum) {
  const Op *op = step_of(nest, sum.next);
  Combiner none = {COMBINE_ADD, NULL};
  if (!op || op->operands.count != 2 || !has_one_use(sum.carried) ||
      sum.carried->uses->user != op || (is_float(sum.next->type) && nest->options->strict_fp) ||
      (is_integral(sum.next->type) && find_attr_slot(op->schema, "overflowFlags") &&
       op_int(op, "overflowFlags")))
    return none;
  FOR_EACH_USE (use, sum.next)
    if (use->user->block == op->block && use->user != op->block->last)
      return none;
  for (CombiningKind kind = COMBINE_ADD; kind <= COMBINE_MAXIMUMF; kind++)
    if (combining_op(kind, sum.next->type) == op->code)
      return (Combiner){kind, op->operands.at[op->operands.at[0] == sum.carried]};
  return none;
}

static bool sums_commute(const Nest *nest) {
  FOR_EACH (sum, nest->sums)
    if (!combiner_of(nest, sum).term)
      return false;
  return true;
}

static Accesses all_accesses(const Nest *nest) {
  Accesses all = COPY(nest->ctx, nest->reads);
  APPEND(nest->ctx, all, nest->writes);
  return all;
}

static bool is_scattered(Flat flat, int loop) {
  return stride_along(flat, loop) && !is_adjacent(flat, loop);
}

static double likely_iterations(const Nest *nest, bool reduces) {
  double product = 1;
  FOR_EACH (loop, loops_of_kind(nest, reduces))
    product *= likely_count(nest->loops.at[loop]);
  return product;
}

// Roughly the instructions for each iteration, if the lanes lie along this loop.
static double cost_along(const Nest *nest, int loop, int lanes, int body) {
  Extent extent = nest->loops.at[loop];
  double depth = likely_iterations(nest, true), used = MIN(lanes, likely_count(extent));
  double cost = body + (extent.reduces ? FOLD_COST * used / depth : 0);
  Accesses all = all_accesses(nest);
  for (int i = 0; i < all.count; i++) {
    Flat flat = all.at[i].flat;
    bool repeats = false, written = i >= nest->reads.count;
    FOR_EACH (reduction, loops_of_kind(nest, true))
      repeats |= stride_along(flat, (int)reduction) != 0;
    double each = !is_scattered(flat, loop)       ? 1
                  : written                       ? 3 * used
                  : stride_along(flat, loop) == 2 ? 3
                                                  : 2 * used;
    cost += repeats ? each : each / depth;
  }
  return cost / used;
}

static int cheapest_loop(const Nest *nest, int lanes, int body) {
  Ints candidates = loops_of_kind(nest, false);
  if (sums_commute(nest))
    APPEND(nest->ctx, candidates, loops_of_kind(nest, true));
  int best = -1;
  FOR_EACH (loop, candidates)
    if (best < 0 || cost_along(nest, (int)loop, lanes, body) <= cost_along(nest, best, lanes, body))
      best = (int)loop;
  return best;
}

bool reads_across(const Patch *patch, Flat flat) {
  return patch->rows == patch->lanes && patch->width % patch->lanes == 0 && patch->across >= 0 &&
         is_scattered(flat, patch->along) && is_adjacent(flat, patch->across);
}

// The innermost loop along which a scattered read is adjacent, or -1.
static int transposing_loop(const Nest *nest, const Patch *patch) {
  int found = -1;
  FOR_EACH (loop, loops_of_kind(nest, false))
    FOR_EACH (read, nest->reads)
      if (read.flat.array && is_scattered(read.flat, patch->along) &&
          is_adjacent(read.flat, (int)loop) && likely_count(nest->loops.at[loop]) >= patch->lanes)
        found = (int)loop;
  return found;
}

// The innermost loop whose iterations would load the same vectors, or -1.
static int sharing_loop(const Nest *nest, const Patch *patch) {
  int found = -1;
  FOR_EACH (loop, loops_of_kind(nest, false))
    FOR_EACH (read, nest->reads)
      if (loop != patch->along && read.flat.array && !stride_along(read.flat, (int)loop) &&
          stride_along(read.flat, (int)LAST(loops_of_kind(nest, true))) &&
          likely_count(nest->loops.at[loop]) >= SHARING_ROWS)
        found = (int)loop;
  return found;
}

// Long runs of lanes suit the prefetcher better than many rows do.
static bool sums_are_wide(const Nest *nest, const Patch *patch) {
  Extent extent = nest->loops.at[patch->along];
  return !extent.reduces && likely_count(extent) > 2 * patch->lanes;
}

bool is_written_out(Extent extent) { return !extent.unit && extent.rest <= MOST_WRITTEN_OUT; }

// The other loop along which a small window slides, so that its steps load the same vectors, or -1.
static int sliding_loop(const Nest *nest, const Patch *patch) {
  Ints reductions = loops_of_kind(nest, true);
  if (reductions.count != 2 || !is_written_out(nest->loops.at[reductions.at[0]]) ||
      !is_written_out(nest->loops.at[reductions.at[1]]))
    return -1;
  FOR_EACH (loop, loops_of_kind(nest, false))
    FOR_EACH (read, nest->reads)
      if (loop != patch->along && loop != patch->across && is_multiple(nest->loops.at[loop], 2) &&
          stride_along(read.flat, (int)loop) &&
          read.flat.strides.at[loop] == read.flat.strides.at[reductions.at[0]])
        return (int)loop;
  return -1;
}

static void choose_rows(const Nest *nest, Patch *patch, bool scattered) {
  bool reduces = loops_of_kind(nest, true).count;
  double work = likely_iterations(nest, false) * likely_iterations(nest, true);
  if (!reduces && scattered && patch->lanes <= 16)
    patch->across = transposing_loop(nest, patch);
  else if (reduces && !scattered && work >= LEAST_SHARING_WORK)
    patch->across = sharing_loop(nest, patch);
  if (patch->across >= 0)
    patch->rows = !reduces                     ? patch->lanes
                  : sums_are_wide(nest, patch) ? SHARING_ROWS / 2
                                               : SHARING_ROWS;
  if (patch->across >= 0 && reduces && sums_are_wide(nest, patch))
    patch->down = sliding_loop(nest, patch);
  patch->lines = patch->down >= 0 ? 2 : 1;
}

int patch_size(Patch patch, int loop) {
  return loop == patch.along    ? MAX(patch.width, 1)
         : loop == patch.across ? patch.rows
         : loop == patch.down   ? patch.lines
                                : 1;
}

static bool has_math(const Nest *nest) {
  FOR_EACH (value, needs_of(nest).values)
    if (step_of(nest, value) && dialect_of(value->op->code) == dialect_of(OP_MATH_EXP))
      return true;
  return false;
}

// A large transpose writes whole cache lines, which may be gone before it comes back to them.
static int squares_in_patch(const Nest *nest, const Patch *patch, int64_t element_size) {
  return patch->rows > 1 && patch->lanes * element_size < CACHE_LINE &&
                 likely_iterations(nest, false) >= LEAST_LARGE_TRANSPOSE
             ? 2
             : 1;
}

// Several registers hide the latency of a chain of operations: a sum, or a polynomial.
static int registers_for_value(const Nest *nest, const Patch *patch, int64_t element_size) {
  if (nest->sums.count)
    return nest->sums.count == 1 && patch->rows * patch->lines < SHARING_ROWS ? MOST_REGISTERS : 2;
  return element_size >= 4 && has_math(nest) ? MOST_REGISTERS : 2;
}

// A short loop, such as a row of a tile. LLVM would move three whole registers lane by lane.
static bool is_one_vector(Extent extent, int lanes) {
  return extent.most != DYNAMIC && extent.most <= (int64_t)MOST_REGISTERS * lanes &&
         extent.most != 3L * lanes && (extent.unit == 1 || extent.unit % extent.most == 0);
}

Patch choose_patch(const Nest *nest) {
  int64_t widest = 1, narrowest = INT64_MAX;
  FOR_EACH (access, all_accesses(nest)) {
    if (access.flat.array) {
      widest = MAX(widest, storage_size(access.flat.array->type->element));
      narrowest = MIN(narrowest, storage_size(access.flat.array->type->element));
    }
  }
  int body = needs_of(nest).values.count;
  Patch patch = scalar_patch;
  patch.lanes = (int)(nest->options->target.vector_bytes / widest);
  patch.along = cheapest_loop(nest, patch.lanes, body - nest->reads.count);
  if (patch.along < 0)
    return scalar_patch;
  Extent extent = nest->loops.at[patch.along];
  bool scattered = false;
  FOR_EACH (access, all_accesses(nest))
    scattered |= is_scattered(access.flat, patch.along);
  if (scattered)
    patch.lanes = MIN(patch.lanes, 16);
  patch.can_mask = !scattered && narrowest >= 4;
  if (body <= SMALL_BODY)
    choose_rows(nest, &patch, scattered);

  if (!scattered && is_one_vector(extent, patch.lanes)) {
    patch.width = (int)extent.most;
    return patch;
  }
  patch.width = patch.lanes * (scattered ? squares_in_patch(nest, &patch, widest)
                                         : registers_for_value(nest, &patch, widest));
  while (patch.width > patch.lanes &&
         (patch.width > likely_count(extent) || (extent.unit > 1 && extent.unit % patch.width)))
    patch.width /= 2;
  return patch;
}
