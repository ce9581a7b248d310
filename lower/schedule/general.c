// The strategy for every nest that is no contraction: elementwise ops, transposes, reductions,
// pooling and depthwise convolutions. It adds tasks and cache blocks to the vector loops.
#include "lower/schedule/lanes.h"
#include "lower/schedule/schedule.h"
#include "lower/schedule/tasks.h"
#include "lower/schedule/vectorize.h"

enum {
  LEAST_SHARED_WORK = 1 << 18, // iterations times values
  ENOUGH_TASKS = 32,
  MOST_CUT_LOOPS = 3,
  SLAB_ROWS = 8,
  LEAST_SLABBED_DEPTH = 64,
  MOST_SPLIT_SUMS = 4096,
  LEAST_SPLIT_DEPTH = 256,
  TRANSPOSED_ROWS = 512,
  TRANSPOSED_LOOKAHEAD = 64,
};

// ---- Cache blocks

// Sums down long columns would take a little from each of many rows, which defeats prefetching.
static bool wants_slabs(const Nest *nest, Patch patch) {
  Ints reductions = loops_of_kind(nest, true);
  return nest->sums.count == 1 && patch.width && !nest->loops.at[patch.along].reduces &&
         patch.rows == 1 && likely_count(nest->loops.at[patch.along]) > 2 * patch.width &&
         likely_count(nest->loops.at[reductions.at[0]]) >= LEAST_SLABBED_DEPTH;
}

// Adds a few whole rows at a time to a buffer of sums.
static void emit_slabs(Builder *b, Nest nest, Patch patch) {
  Sum sum = nest.sums.at[0];
  Ints parallel = loops_of_kind(&nest, false), order = {0};
  FOR_EACH (loop, parallel)
    if (loop != patch.along)
      PUSH(b->ctx, order, loop);
  PUSH(b->ctx, order, patch.along);
  Value *array = scratch_begin(b, sum.next->type, iterations_of(b, &nest, parallel));
  Flat sums = dense_flat(b, &nest, order, array, idx(b, 1));
  emit_nest(b, with_write(without_sums(b, nest), sum.carried, sums));

  int down = (int)loops_of_kind(&nest, true).at[0];
  Pieces slab = pieces_begin(b, nest.loops.at[down], idx(b, SLAB_ROWS), SLAB_ROWS);
  Nest adding = with_write(with_read(nest, sum.carried, sums), sum.next, sums);
  adding = with_loop(adding, down, slab.piece);
  emit_patches(b, &adding, patch);
  loop_end(b, &slab.loop);

  emit_nest(b, with_read(without_sums(b, nest), sum.next, sums));
  scratch_end(b, array);
}

// Patches follow the input, for the prefetcher, but only so far that the output rows stay in cache.
static void emit_transpose_blocks(Builder *b, Nest nest, Patch patch) {
  Pieces rows =
      pieces_begin(b, nest.loops.at[patch.across], idx(b, TRANSPOSED_ROWS), TRANSPOSED_ROWS);
  Pieces lanes = pieces_begin(b, nest.loops.at[patch.along], idx(b, patch.width), patch.width);
  nest = with_loop(with_loop(nest, patch.across, rows.piece), patch.along, lanes.piece);
  nest = with_prefetch(b, nest, patch.along, patch.across, TRANSPOSED_LOOKAHEAD);
  emit_patches(b, &nest, patch);
  loop_end(b, &lanes.loop);
  loop_end(b, &rows.loop);
}

static bool transposes(const Nest *nest, Patch patch) {
  return patch.rows > 1 && !nest->sums.count;
}

static void emit_blocks(Builder *b, Nest nest, Patch patch) {
  if (wants_slabs(&nest, patch))
    emit_slabs(b, nest, patch);
  else if (transposes(&nest, patch))
    emit_transpose_blocks(b, nest, patch);
  else
    emit_patches(b, &nest, patch);
}

// ---- Tasks

// Cuts the outer loops until there are enough pieces, between whole patches.
static void emit_tasks(Builder *b, Nest nest, Patch patch, Value *work) {
  Value *threads = threads_for(b, work, LEAST_SHARED_WORK);
  // A transpose needs long pieces of rows on both sides, so it gets the fewest tasks.
  Value *wanted =
      wants_slabs(&nest, patch)
          ? threads
          : tasks_for(b, threads, transposes(&nest, patch) ? idx(b, 0) : work, LEAST_SHARED_WORK);
  Ints loops = {0}, units = {0};
  Values parts = {0};
  int64_t certain = 1;
  FOR_EACH (loop, known_int(threads) == 1 ? (Ints){0} : loops_of_kind(&nest, false)) {
    Extent extent = nest.loops.at[loop];
    int64_t unit = patch_size(patch, (int)loop);
    if (certain >= ENOUGH_TASKS || loops.count == MOST_CUT_LOOPS)
      break;
    certain *= extent.unit ? 1 : MAX(extent.rest / unit, 1);
    PUSH(b->ctx, loops, loop);
    PUSH(b->ctx, units, unit);
    PUSH(b->ctx, parts, min_index(b, wanted, ceil_divide(b, extent.count, idx(b, unit))));
    wanted = ceil_divide(b, wanted, at_least_one(b, LAST(parts)));
  }
  Loop tasks = tasks_begin(b, product_of(b, parts));
  Value *task = tasks.index;
  for (int i = loops.count - 1; i >= 0; i--) {
    Extent share = take_share(b, &task, nest.loops.at[loops.at[i]], parts.at[i], units.at[i]);
    nest = with_loop(nest, (int)loops.at[i], share);
  }
  emit_blocks(b, nest, patch);
  loop_end(b, &tasks);
}

// Threads could share the sums out only by cutting across the rows in memory, if at all.
static bool has_few_long_sums(const Nest *nest, Patch patch) {
  Ints parallel = loops_of_kind(nest, false), reductions = loops_of_kind(nest, true);
  if (nest->sums.count != 1 || !reductions.count)
    return false;
  Extent depth = nest->loops.at[reductions.at[0]];
  bool runs_down = parallel.count == 1 && patch.along == parallel.at[0] && patch.rows == 1 &&
                   (uint64_t)known_int(nest->loops.at[patch.along].count) <= MOST_SPLIT_SUMS &&
                   (uint64_t)depth.most >= 2L * LEAST_SPLIT_DEPTH;
  const Value *term = combiner_of(nest, nest->sums.at[0]).term;
  return (!parallel.count || runs_down) && term && (step_of(nest, term) || source_of(nest, term));
}

// The number of partial sums depends on the sizes alone.
static void emit_partial_sums(Builder *b, Nest nest, Patch patch, Value *work) {
  Sum sum = nest.sums.at[0];
  Combiner combiner = combiner_of(&nest, sum);
  Ints parallel = loops_of_kind(&nest, false);
  int cut = (int)loops_of_kind(&nest, true).at[0];
  int64_t unit = cut == patch.along ? patch.width : parallel.count ? SLAB_ROWS : 1;
  Value *parts = binary(b, OP_ARITH_DIVUI, work, idx(b, LEAST_SHARED_WORK / 2));
  parts = min_index(
      b, parts,
      ceil_divide(b, nest.loops.at[cut].count, idx(b, parallel.count ? LEAST_SPLIT_DEPTH : unit)));
  parts = at_least_one(b, min_index(b, parts, idx(b, ENOUGH_TASKS)));
  Value *sums = iterations_of(b, &nest, parallel);
  Value *partial = scratch_begin(b, sum.next->type, mul(b, sums, idx(b, ENOUGH_TASKS)));
  Value *nothing = combining_identity(b, combiner.kind, sum.next->type);

  Loop tasks = tasks_begin(b, parts);
  Value *task = tasks.index;
  Nest share = with_loop(nest, cut, take_share(b, &task, nest.loops.at[cut], parts, unit));
  Flat own = dense_flat(b, &share, parallel, partial, idx(b, 1));
  own.offset = add(b, own.offset, mul(b, tasks.index, sums));
  share = with_read(share, sum.carried, fixed_flat(b, NULL, nothing, nest.loops.count));
  emit_blocks(b, with_write(share, sum.next, own), patch);
  loop_end(b, &tasks);

  Nest total = with_loop(without_sums(b, nest), cut, whole_extent(b, parts));
  total.sums = nest.sums;
  Ints order = COPY(b->ctx, INTS(cut));
  APPEND(b->ctx, order, parallel);
  total = with_read(total, combiner.term, dense_flat(b, &total, order, partial, idx(b, 1)));
  emit_patches(b, &total, parallel.count ? patch : scalar_patch);
  scratch_end(b, partial);
}

static const char *describe(const Nest *nest, Patch patch) {
  if (!patch.width)
    return "scalar loops, since its sums must keep their order";
  return format(nest->ctx, "%d lanes along a %s loop%s", patch.width,
                nest->loops.at[patch.along].reduces ? "reduction" : "parallel",
                transposes(nest, patch) ? ", transposed in registers"
                : patch.rows > 1
                    ? format(nest->ctx, ", for %d rows at once", patch.rows * patch.lines)
                    : "");
}

const char *schedule_general(Builder *b, Nest nest) {
  Patch patch = choose_patch(&nest);
  Value *work = iterations_of(b, &nest, int_range(b->ctx, 0, nest.loops.count));
  work = mul(b, work, idx(b, needs_of(&nest).values.count + 1));
  if (has_few_long_sums(&nest, patch) && !stays_on_one_thread(b, work, LEAST_SHARED_WORK))
    emit_partial_sums(b, nest, patch, work);
  else
    emit_tasks(b, nest, patch, work);
  return describe(&nest, patch);
}
