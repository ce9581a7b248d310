// The parallel loops go outside, in order, and the patch's two innermost among them. If its lanes
// lie along a parallel loop, each lane makes one sum, in source order:
//
//   for rows: for lanes: { start; for reductions: step; write }
//
// If they lie along a reduction, they make partial sums:
//
//   for rows: { for other reductions: for lanes: step; combine the lanes; write }
#include "lower/schedule/vectorize.h"

#include "lower/schedule/keys.h"

typedef struct {
  const Nest *nest;
  Patch patch;
  Needs needs;
  Ints reductions; // other than the patch's loop
  Combiner keyed;  // see keys.h
} Emitter;

// A part of the patch's loop that has one width.
typedef struct {
  Range range;
  int width;
  bool masked;
} Stretch;

typedef LIST(Stretch) Stretches;

static Stretches stretches_of(Builder *b, const Emitter *e) {
  Patch patch = e->patch;
  Extent extent = e->nest->loops.at[patch.along];
  Value *end = end_of(b, extent), *middle = extent.first;
  Stretches all = {0};
  if (likely_count(extent) >= patch.width) {
    middle = sub(b, end, binary(b, OP_ARITH_REMUI, extent.count, idx(b, patch.width)));
    PUSH(b->ctx, all, (Stretch){{extent.first, middle}, patch.width, false});
  }
  if (extent.unit % patch.width)
    PUSH(b->ctx, all, (Stretch){{middle, end}, patch.can_mask ? patch.lanes : 1, patch.can_mask});
  else if (extent.rest % patch.width)
    PUSH(b->ctx, all, (Stretch){{middle, end}, (int)(extent.rest % patch.width), false});
  return all;
}

static Scopes rows_at(Scopes rows, int loop, Value *index) {
  Scopes inner = {0};
  FOR_EACH (row, rows)
    PUSH(row->nest->ctx, inner, scope_at(row, loop, index));
  return inner;
}

static Scopes rows_in_lanes(Builder *b, Scopes rows, Stretch stretch, Value *index) {
  Lanes lanes = {rows.at[0]->lanes.loop, stretch.width, NULL};
  if (stretch.masked)
    lanes.mask = lane_mask(b, sub(b, stretch.range.end, index), stretch.width);
  rows = rows_at(rows, lanes.loop, index);
  FOR_EACH (row, rows)
    row->lanes = lanes;
  return rows;
}

static Loop stretch_begin(Builder *b, Stretch stretch, Values sums) {
  return for_begin(b, stretch.range.begin, stretch.range.end, idx(b, stretch.width), sums);
}

// ---- Sums. A list of them has those of each row in turn.

static Values emit_step(Builder *b, const Emitter *e, Scopes rows, Values sums) {
  Values next = {0};
  FOR_EACH (row, rows) {
    for (int i = 0; i < e->nest->sums.count; i++)
      map_put(&row->values, e->nest->sums.at[i].carried, sums.at[next.count + i]);
    FOR_EACH (sum, e->nest->sums) {
      Value *old = sums.at[next.count];
      Value *value = e->keyed.term ? keyed_step(b, e->keyed, row, old) : evaluate(b, row, sum.next);
      if (is_vector(old->type))
        value = in_lanes(b, value, row->lanes.width);
      if (row->lanes.mask && e->nest->loops.at[e->patch.along].reduces)
        value = choose(b, row->lanes.mask, value, old);
      PUSH(b->ctx, next, value);
    }
  }
  return next;
}

// Each stretch has sums of its own.
static Values emit_partial_steps(Builder *b, const Emitter *e, Scopes rows, Stretches stretches,
                                 Values sums) {
  Values next = {0};
  FOR_EACH (stretch, stretches) {
    Loop loop = stretch_begin(b, stretch, SLICE(sums, next.count, sums.count / stretches.count));
    Values stepped = emit_step(b, e, rows_in_lanes(b, rows, stretch, loop.index), loop.carried);
    APPEND(b->ctx, next, for_end(b, &loop, stepped));
  }
  return next;
}

static Values emit_reductions(Builder *b, const Emitter *e, Scopes rows, Ints loops,
                              Stretches stretches, Values sums) {
  if (!loops.count)
    return stretches.count ? emit_partial_steps(b, e, rows, stretches, sums)
                           : emit_step(b, e, rows, sums);
  int along = (int)loops.at[0];
  Extent extent = e->nest->loops.at[along];
  bool shares = loops.count == 1 || e->patch.lines > 1;
  if (shares && !stretches.count && is_written_out(extent)) {
    for (int i = 0; i < extent.rest; i++)
      sums = emit_reductions(b, e, rows_at(rows, along, add(b, extent.first, idx(b, i))),
                             DROP(loops, 1), stretches, sums);
    return sums;
  }
  Loop loop = for_begin(b, extent.first, end_of(b, extent), idx(b, 1), sums);
  Scopes inner = rows_at(rows, along, loop.index);
  return for_end(b, &loop, emit_reductions(b, e, inner, DROP(loops, 1), stretches, loop.carried));
}

static Values initial_sums(Builder *b, const Emitter *e, Scopes rows) {
  Values sums = {0};
  FOR_EACH (row, rows)
    FOR_EACH (sum, e->nest->sums)
      PUSH(b->ctx, sums, read_lanes(b, row, *source_of(e->nest, sum.carried), sum.carried->type));
  for (int i = 0; e->keyed.term && i < sums.count; i++)
    sums.at[i] = to_key(b, e->keyed, sums.at[i]);
  return sums;
}

// All is computed before anything is written, since an output may also be an input.
static void emit_writes(Builder *b, const Emitter *e, Scopes rows, Values sums) {
  sums = COPY(b->ctx, sums);
  for (int i = 0; e->keyed.term && i < sums.count; i++)
    sums.at[i] = from_key(b, e->keyed, sums.at[i]);
  FOR_EACH (row, rows) {
    Values values = {0};
    for (int i = 0; i < e->nest->sums.count; i++)
      map_put(&row->values, e->nest->sums.at[i].next, sums.at[i]);
    for (int i = 0; i < e->nest->writes.count; i++) {
      Access write = e->nest->writes.at[i];
      bool is_sum = i < e->nest->sums.count && e->nest->sums.at[i].next == write.value;
      PUSH(b->ctx, values, is_sum ? sums.at[i] : evaluate(b, row, write.value));
    }
    for (int i = 0; i < values.count; i++)
      write_lanes(b, row, e->nest->writes.at[i].flat, values.at[i]);
    sums = DROP(sums, e->nest->sums.count);
  }
}

// ---- The patch

static CombiningKind kind_of(const Emitter *e, int sum) {
  return e->keyed.term ? key_kind(e->keyed)
                       : combiner_of(e->nest, e->nest->sums.at[sum % e->nest->sums.count]).kind;
}

// Partial sums with no terms yet, for each of `totals`.
static Values empty_sums(Builder *b, const Emitter *e, Values totals, Stretch stretch) {
  Values partial = {0};
  for (int i = 0; i < totals.count; i++) {
    const Type *type = vector_type(INTS(stretch.width), totals.at[i]->type);
    PUSH(b->ctx, partial, combining_identity(b, kind_of(e, i), type));
  }
  return partial;
}

static void fold_lanes(Builder *b, const Emitter *e, Values totals, Values partial) {
  for (int i = 0; i < partial.count; i++) {
    Value **total = &totals.at[i % totals.count];
    Value *folded = reduce_vector(b, kind_of(e, i), partial.at[i], NULL, FAST_REASSOC);
    *total = binary(b, combining_op(kind_of(e, i), folded->type), *total, folded);
  }
}

static void emit_sums_across_lanes(Builder *b, const Emitter *e, Scopes rows) {
  Stretches stretches = stretches_of(b, e);
  Values totals = initial_sums(b, e, rows), partial = {0};
  FOR_EACH (stretch, stretches)
    APPEND(b->ctx, partial, empty_sums(b, e, totals, stretch));
  fold_lanes(b, e, totals, emit_reductions(b, e, rows, e->reductions, stretches, partial));
  emit_writes(b, e, rows, totals);
}

static void emit_sums_in_lanes(Builder *b, const Emitter *e, Scopes rows) {
  FOR_EACH (stretch, stretches_of(b, e)) {
    Loop loop = stretch_begin(b, stretch, NO_VALUES);
    Scopes inner = rows_in_lanes(b, rows, stretch, loop.index);
    FOR_EACH (read, e->nest->reads)
      if (rows.count > 1 && !e->nest->sums.count && read.flat.array &&
          reads_across(&e->patch, read.flat))
        read_transposed(b, inner, read, e->patch.across);
    Values sums = initial_sums(b, e, inner);
    for (int i = 0; i < sums.count; i++)
      sums.at[i] = in_lanes(b, sums.at[i], stretch.width);
    if (sums.count)
      sums = emit_reductions(b, e, rows_at(inner, e->patch.along, loop.index), e->reductions,
                             (Stretches){0}, sums);
    emit_writes(b, e, inner, sums);
    loop_end(b, &loop);
  }
}

// LLVM cannot hoist what stays the same, since it cannot tell that the stores leave it alone.
static void emit_invariants(Builder *b, const Emitter *e, Scopes rows) {
  uint64_t inner = dim_bit(e->patch.along);
  FOR_EACH (loop, e->reductions)
    inner |= dim_bit(loop);
  FOR_EACH (row, rows)
    FOR_EACH (value, e->needs.values)
      if (!(varies_in(&e->needs, value) & inner))
        evaluate(b, row, value);
}

static void emit_rows(Builder *b, const Emitter *e, Scopes rows) {
  emit_invariants(b, e, rows);
  if (!e->patch.width) {
    Values sums = initial_sums(b, e, rows);
    if (sums.count)
      sums = emit_reductions(b, e, rows, e->reductions, (Stretches){0}, sums);
    emit_writes(b, e, rows, sums);
  } else if (e->nest->loops.at[e->patch.along].reduces) {
    emit_sums_across_lanes(b, e, rows);
  } else {
    emit_sums_in_lanes(b, e, rows);
  }
}

// A loop whose iterations are taken `count` at a time. Each of `rows` becomes that many.
static Loop groups_begin(Builder *b, Scopes *rows, int along, Range range, int count) {
  Loop loop = for_begin(b, range.begin, range.end, idx(b, count), NO_VALUES);
  Scopes inner = {0};
  FOR_EACH (row, *rows)
    for (int i = 0; i < count; i++)
      PUSH(b->ctx, inner, scope_at(row, along, add(b, loop.index, idx(b, i))));
  *rows = inner;
  return loop;
}

static void emit_row_groups(Builder *b, const Emitter *e, Scopes rows, Range range, int count) {
  Loop loop = groups_begin(b, &rows, e->patch.across, range, count);
  emit_rows(b, e, rows);
  loop_end(b, &loop);
}

static void emit_across(Builder *b, const Emitter *e, Scopes lines) {
  int rows = e->patch.rows;
  if (rows == 1) {
    emit_rows(b, e, lines);
    return;
  }
  Extent extent = e->nest->loops.at[e->patch.across];
  Value *middle = add(b, extent.first, binary(b, OP_ARITH_ANDI, extent.count, idx(b, -rows)));
  emit_row_groups(b, e, lines, (Range){extent.first, middle}, rows);
  if (!is_multiple(extent, rows))
    emit_row_groups(b, e, lines, (Range){middle, end_of(b, extent)}, 1);
}

static void emit_outer(Builder *b, const Emitter *e, Scopes lines, Ints loops) {
  while (loops.count && (loops.at[0] == e->patch.along || loops.at[0] == e->patch.across))
    loops = DROP(loops, 1);
  if (!loops.count) {
    emit_across(b, e, lines);
    return;
  }
  int outer = (int)loops.at[0];
  Extent extent = e->nest->loops.at[outer];
  Loop loop = groups_begin(b, &lines, outer, (Range){extent.first, end_of(b, extent)},
                           patch_size(e->patch, outer));
  emit_outer(b, e, lines, DROP(loops, 1));
  loop_end(b, &loop);
}

static Emitter emitter_of(const Nest *nest, Patch patch) {
  Emitter e = {nest, patch, needs_of(nest), {0}, keyed_combiner(nest, patch)};
  FOR_EACH (loop, loops_of_kind(nest, true))
    if (loop != patch.along || !patch.width)
      PUSH(nest->ctx, e.reductions, loop);
  return e;
}

static Scopes root_rows(const Emitter *e) {
  return COPY(e->nest->ctx, LIST_OF(Scopes, Scope *, root_scope(e->nest, e->patch.along)));
}

void emit_patches(Builder *b, const Nest *nest, Patch patch) {
  Emitter e = emitter_of(nest, patch);
  emit_outer(b, &e, root_rows(&e), loops_of_kind(nest, false));
}

void emit_nest(Builder *b, Nest nest) {
  nest = simplified(b, nest);
  emit_patches(b, &nest, choose_patch(&nest));
}

// ---- Several nests in one loop

typedef struct {
  Emitter e;
  Scopes row;
  Values totals;
} Strand;

typedef LIST(Strand) Strands;

static void emit_shared_stretch(Builder *b, Strands strands, Stretch stretch) {
  Values partial = {0}, next = {0};
  FOR_EACH (strand, strands)
    APPEND(b->ctx, partial, empty_sums(b, &strand.e, strand.totals, stretch));
  Loop loop = stretch_begin(b, stretch, partial);
  FOR_EACH (strand, strands) {
    Scopes row = rows_in_lanes(b, strand.row, stretch, loop.index);
    Values sums = SLICE(loop.carried, next.count, strand.totals.count);
    if (sums.count)
      APPEND(b->ctx, next, emit_step(b, &strand.e, row, sums));
    else
      emit_writes(b, &strand.e, row, sums);
  }
  partial = for_end(b, &loop, next);
  keep_rolled(loop.op);
  FOR_EACH (strand, strands) {
    fold_lanes(b, &strand.e, strand.totals, SLICE(partial, 0, strand.totals.count));
    partial = DROP(partial, strand.totals.count);
  }
}

void emit_side_by_side(Builder *b, Nests nests, int width) {
  Strands strands = {0};
  for (int i = 0; i < nests.count; i++) {
    Patch patch = choose_patch(&nests.at[i]);
    patch.width = width;
    Strand strand = {.e = emitter_of(&nests.at[i], patch)};
    strand.row = root_rows(&strand.e);
    emit_invariants(b, &strand.e, strand.row);
    strand.totals = initial_sums(b, &strand.e, strand.row);
    PUSH(b->ctx, strands, strand);
  }
  FOR_EACH (stretch, stretches_of(b, &strands.at[0].e))
    emit_shared_stretch(b, strands, stretch);
  FOR_EACH (strand, strands)
    if (strand.totals.count)
      emit_writes(b, &strand.e, strand.row, strand.totals);
}
