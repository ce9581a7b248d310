// Each loop runs over every coordinate, over one operand's entries, or as a merge of several. An
// operand carries a condition that tells whether it has entries at the coordinates so far. Where it
// has none its segments are empty and its value is zero, so one copy of the inner loops serves
// every point of the lattice, and a merge needs no branches.
#include "lower/sparsify/nest.h"

#include "frontend/dialect/linalg.h"

static void emit_inner(Builder *b, Nest *n, Cursor at);

static Value *evaluate(Builder *b, const Cursor *at, const AffineExpr *expr) {
  return apply_affine_expr(b, expr, at->indices, NO_VALUES);
}

static Values evaluate_all(Builder *b, const Cursor *at, AffineExprs exprs) {
  Values values = {0};
  FOR_EACH (expr, exprs)
    PUSH(b->ctx, values, evaluate(b, at, expr));
  return values;
}

// Whether the operands that are present make up a point of the lattice.
static Value *is_visited(Builder *b, const Nest *n, Value *const *present) {
  Value *any = truth(b, false);
  FOR_EACH (point, n->plan.body.lattice) {
    Value *all = truth(b, true);
    FOR_EACH_MEMBER(operand, point)
    all = both(b, all, present[operand]);
    any = either(b, any, all);
  }
  return any;
}

// Likewise, if of the `drivers` just those in `there` were.
static Value *is_visited_with(Builder *b, const Nest *n, Cursor at, OperandSet drivers,
                              OperandSet there) {
  FOR_EACH_MEMBER(operand, drivers)
  at.present[operand] = truth(b, there >> operand & 1);
  return is_visited(b, n, at.present);
}

// ---- Elements

static Value *load_dense(Builder *b, const Nest *n, const Cursor *at, int operand, Value *memref) {
  AffineExprs subscripts = n->plan.subscripts[operand];
  Values where = evaluate_all(b, at, subscripts);
  if (!at->lanes || !subscripts.count || !(LAST(subscripts)->dims & dim_bit(n->vector_loop)))
    return load(b, memref, where);
  return load_vector(b, vector_type(INTS(at->lanes), memref->type->element), memref, where,
                     at->mask);
}

Term read_input(Builder *b, const Nest *n, const Cursor *at, int operand) {
  const Value *arg = op_body(n->plan.body.generic, 0)->args.at[operand];
  Value *field = n->fields.at[operand].at[0], *present = at->present[operand];
  if (!arg->uses)
    return (Term){field, truth(b, false)};
  if (n->plan.walked & dim_bit(operand)) {
    Value *position = at->places[operand].positions.begin;
    return (Term){load_or_zero(b, present, values_of(storage_of(n, operand)), position), present};
  }
  return (Term){is_memref(field->type) ? load_dense(b, n, at, operand, field) : field, present};
}

static Value *in_lanes(Builder *b, const Cursor *at, Value *value) {
  return at->lanes && !is_vector(value->type)
             ? broadcast(b, value, vector_type(INTS(at->lanes), value->type))
             : value;
}

static void emit_body(Builder *b, const Nest *n, const Cursor *at) {
  const Plan *plan = &n->plan;
  Term args[MOST_OPERANDS];
  for (int operand = 0; operand < plan->output; operand++)
    args[operand] = read_input(b, n, at, operand);
  Value *column = n->has_workspace ? evaluate(b, at, LAST(plan->subscripts[plan->output])) : NULL;
  bool is_blank = plan->body.start == START_ZERO && !reduction_loops(plan->body.generic);
  args[plan->output] = (Term){column ? workspace_load(b, &n->assembler, column) : get(b, at->sum),
                              truth(b, !is_blank)};
  Term result = emit_sparse_body(b, &plan->body, args, evaluate_all(b, at, plan->indices));
  Branch present = guard_begin(b, result.is_present);
  if (column)
    workspace_store(b, &n->assembler, column, result.value);
  else
    set(b, at->sum, in_lanes(b, at, result.value));
  if (at->visited)
    set(b, at->visited, truth(b, true));
  guard_end(b, &present);
}

// ---- Levels

static Segment next_segment(Builder *b, const Nest *n, const Cursor *at, int operand) {
  Place place = at->places[operand];
  return segment_under(b, storage_of(n, operand), place.levels, place.positions,
                       at->present[operand]);
}

static void descend(Cursor *at, int operand, Range positions, Value *present) {
  at->places[operand] = (Place){at->places[operand].levels + 1, positions};
  at->present[operand] = present;
}

// Tells whether that took a search, which may fail.
static bool locate_level(Builder *b, const Nest *n, Cursor *at, int operand) {
  Segment segment = next_segment(b, n, at, operand);
  Value *coordinate = evaluate(b, at, n->plan.subscripts[operand].at[segment.level]);
  if (is_full(level_of(segment.storage.type, segment.level))) {
    descend(at, operand, single_position(b, add(b, segment.span.begin, coordinate)),
            at->present[operand]);
    return false;
  }
  Value *position = lower_bound(b, segment, coordinate);
  Value *found = compare(b, CMP_EQ, peek_coordinate(b, segment, position), coordinate);
  descend(at, operand, (Range){position, step_past(b, segment, position, coordinate, found)},
          found);
  return true;
}

// A last block may reach past the end of its dimension.
static Value *is_in_bounds(Builder *b, const Nest *n, const Cursor *at, LoopSet opened) {
  Value *inside = truth(b, true);
  for (int loop = 0; loop < n->whole_sizes.count; loop++) {
    const AffineExpr *index = n->plan.indices.at[loop];
    int64_t size = known_int(n->whole_sizes.at[loop]), block = n->plan.blocks[loop];
    if (block && index->dims & opened && !(index->dims & ~at->open) &&
        (size == DYNAMIC || size % block))
      inside =
          both(b, inside, compare(b, CMP_SLT, evaluate(b, at, index), n->whole_sizes.at[loop]));
  }
  return inside;
}

// Locates what can be, and goes on inwards if the body may yet run. That is known if `is_sure`.
static void enter(Builder *b, Nest *n, Cursor at, LoopSet opened, bool is_sure) {
  at.open |= opened;
  FOR_EACH_MEMBER(operand, n->plan.walked)
  while (at.places[operand].levels < known_levels(&n->plan, operand, at.open))
    is_sure &= !locate_level(b, n, &at, operand);
  Value *inside = is_in_bounds(b, n, &at, opened);
  Branch guard = guard_begin(b, is_sure ? inside : both(b, inside, is_visited(b, n, at.present)));
  FOR_EACH_MEMBER(operand, n->plan.walked & implied_operands(n->plan.body.lattice, 0))
  at.present[operand] = truth(b, true);
  AffineExprs levels = n->plan.subscripts[n->plan.output];
  bool has_children = n->plan.kind == OUTPUT_ASSEMBLED && at.depth && at.depth < levels.count;
  Value *begin = has_children ? children_begin(b, &n->assembler, at.depth - 1) : NULL;
  emit_inner(b, n, at);
  if (has_children)
    children_end(b, &n->assembler, evaluate_all(b, &at, SLICE(levels, 0, at.depth)), begin);
  guard_end(b, &guard);
}

static void enter_at(Builder *b, Nest *n, Cursor at, Value *coordinate, bool is_sure) {
  int64_t loop = n->plan.order.at[at.depth++];
  at.indices.at[loop] = coordinate;
  enter(b, n, at, dim_bit(loop), is_sure);
}

// ---- Loops

// The entries that an operand has along a loop: those at `offset + stride * index`.
typedef struct {
  int operand;
  Segment segment;
  Value *offset;
  int64_t stride;
} Stream;

typedef LIST(Stream) Streams;

static Stream stream_of(Builder *b, const Nest *n, Cursor at, int operand, Range range) {
  int loop = (int)n->plan.order.at[at.depth];
  Segment segment = next_segment(b, n, &at, operand);
  const AffineExpr *subscript = n->plan.subscripts[operand].at[segment.level];
  at.indices.at[loop] = idx(b, 0);
  Stream stream = {operand, segment, evaluate(b, &at, subscript), coefficient_of(subscript, loop)};
  if (subscript->kind != AFFINE_DIM || (!at.depth && at.share.end)) {
    Value *stride = idx(b, stream.stride);
    stream.segment.span.begin =
        lower_bound(b, segment, add(b, stream.offset, mul(b, range.begin, stride)));
    stream.segment.span.end =
        lower_bound(b, stream.segment, add(b, stream.offset, mul(b, range.end, stride)));
  }
  return stream;
}

static Progress progress_of(Builder *b, const Nest *n, const Cursor *at) {
  if (!at->depth)
    return (Progress){idx(b, 0), idx(b, 1)};
  int64_t loop = n->plan.order.at[0];
  Range all = at->share.end ? at->share : (Range){idx(b, 0), n->sizes.at[loop]};
  Value *done = sub(b, at->indices.at[loop], all.begin);
  return (Progress){done, sub(b, all.end, all.begin)};
}

// With `is_full`, the loop also visits the coordinates that no stream has.
static void make_room(Builder *b, Nest *n, const Cursor *at, Range range, Streams streams,
                      Value *is_full) {
  if (n->plan.kind != OUTPUT_ASSEMBLED || at->depth >= n->output_depth)
    return;
  Value *entries = idx(b, 0);
  FOR_EACH (stream, streams)
    entries = add(b, entries, sub(b, stream.segment.span.end, stream.segment.span.begin));
  Value *count = choose(b, is_full, sub(b, range.end, range.begin), entries);
  reserve(b, &n->assembler, at->depth, count, progress_of(b, n, at));
}

static void emit_dense_loop(Builder *b, Nest *n, Cursor at, Range range, int64_t step) {
  if (known_int(range.begin) != DYNAMIC && range.begin == range.end)
    return;
  Loop loop = for_begin(b, range.begin, range.end, idx(b, step), NO_VALUES);
  if (at.mask)
    at.mask = lane_mask(b, sub(b, range.end, loop.index), step);
  enter_at(b, n, at, loop.index, true);
  loop_end(b, &loop);
}

// As many lanes as the registers hold, and then the rest: at once if it is known, or with a mask.
static void emit_vector_loops(Builder *b, Nest *n, Cursor at, Value *size) {
  Value *rest = binary(b, OP_ARITH_REMUI, size, idx(b, n->most_lanes)),
        *middle = sub(b, size, rest);
  at.lanes = n->most_lanes;
  emit_dense_loop(b, n, at, (Range){idx(b, 0), middle}, at.lanes);
  at.lanes = known_int(rest) == DYNAMIC ? 2 * n->lanes : known_int(rest);
  at.mask = known_int(rest) == DYNAMIC ? truth(b, true) : NULL;
  emit_dense_loop(b, n, at, (Range){middle, size}, at.lanes);
}

// Segments are mostly short, and an unrolled loop would end in two branches that are hard to
// predict.
static void emit_entry_loop(Builder *b, Nest *n, Cursor at, Stream stream) {
  Loop loop =
      for_begin(b, stream.segment.span.begin, stream.segment.span.end, idx(b, 1), NO_VALUES);
  keep_rolled(loop.op);
  prefetch_rows(b, n, &at, stream.operand, stream.segment, loop.index);
  Value *distance = sub(b, coordinate_at(b, stream.segment, loop.index), stream.offset);
  Value *index = binary(b, OP_ARITH_DIVUI, distance, idx(b, stream.stride));
  Value *hits = stream.stride == 1
                    ? truth(b, true)
                    : compare(b, CMP_EQ, mul(b, index, idx(b, stream.stride)), distance);
  descend(&at, stream.operand, single_position(b, loop.index), hits);
  enter_at(b, n, at, index, is_always(is_visited(b, n, at.present)));
  loop_end(b, &loop);
}

static void emit_entries(Builder *b, Nest *n, Cursor at, Stream stream) {
  Value *in_chunks = takes_chunks(b, n, &at, stream.operand, stream.segment);
  if (is_never(in_chunks)) {
    emit_entry_loop(b, n, at, stream);
    return;
  }
  Branch branch = if_begin(b, in_chunks);
  sum_in_chunks(b, n, &at, stream.segment);
  if_else(b, &branch, NO_VALUES);
  emit_entry_loop(b, n, at, stream);
  if_end(b, &branch, NO_VALUES);
}

// A merge carries each stream's position and the coordinate there, and last the lowest index not
// yet visited. A coordinate is loaded a step ahead, so that the next comparison need not wait.
typedef struct {
  Streams streams;
  OperandSet drivers;
  Value *is_full, *end;
  bool has_margin; // the buffers go on past the segments, so that loads need no guard
} Merge;

static Value *lowest_index(Builder *b, const Merge *m, Values state) {
  Value *lowest = NULL;
  for (int i = 0; i < m->streams.count; i++) {
    Value *own = sub(b, state.at[2L * i + 1], m->streams.at[i].offset);
    lowest = i ? binary(b, OP_ARITH_MINUI, lowest, own) : own;
  }
  return lowest;
}

static bool is_union(Builder *b, const Nest *n, Cursor at, OperandSet drivers) {
  FOR_EACH_MEMBER(operand, drivers)
  if (!is_always(is_visited_with(b, n, at, drivers, dim_bit(operand))))
    return false;
  return true;
}

// The coordinate `steps` entries on.
static Value *look_ahead(Builder *b, const Merge *m, Segment segment, Value *position, int steps) {
  Value *ahead = add(b, position, idx(b, steps));
  if (!m->has_margin)
    return peek_coordinate(b, segment, ahead);
  Value *is_there = compare(b, CMP_SLT, position, sub(b, segment.span.end, idx(b, steps)));
  return choose_without_branch(b, is_there, coordinate_at(b, segment, ahead), idx(b, INT64_MAX));
}

static Values merge_step(Builder *b, Nest *n, Cursor at, const Merge *m, Values state) {
  Value *index = choose(b, m->is_full, LAST(state), lowest_index(b, m, state));
  Values next = COPY(b->ctx, state);
  LAST(next) = add(b, index, idx(b, 1));
  for (int i = 0; i < m->streams.count; i++) {
    Stream stream = m->streams.at[i];
    Value *position = state.at[2L * i], *coordinate = state.at[2L * i + 1];
    Value *wanted = add(b, index, stream.offset), *matches = compare(b, CMP_EQ, coordinate, wanted);
    bool unique = is_unique(level_of(stream.segment.storage.type, stream.segment.level));
    Value *after = step_past(b, stream.segment, position, wanted, matches);
    Value *ahead = look_ahead(b, m, stream.segment, unique ? position : after, unique);
    next.at[2L * i] = after;
    next.at[2L * i + 1] = choose_without_branch(b, matches, ahead, coordinate);
    descend(&at, stream.operand, (Range){position, after}, matches);
  }
  // One zero counts for a minimum or maximum as much as a run of them.
  LoopSet loop = dim_bit(n->plan.order.at[at.depth]);
  if (m->drivers == n->plan.body.extremum_of &&
      !(loops_in(n->plan.subscripts[n->plan.output]) & loop))
    LAST(next) = binary(b, OP_ARITH_MAXSI, LAST(next), lowest_index(b, m, state));
  enter_at(b, n, at, index, is_union(b, n, at, m->drivers));
  return next;
}

// A union ends on one test, so that only one branch is hard to predict.
static Value *goes_on(Builder *b, const Nest *n, Cursor at, const Merge *m, Values state) {
  if (is_never(m->is_full) && is_union(b, n, at, m->drivers))
    return compare(b, CMP_SLT, lowest_index(b, m, state), m->end);
  for (int i = 0; i < m->streams.count; i++)
    at.present[m->streams.at[i].operand] =
        compare(b, CMP_SLT, state.at[2L * i], m->streams.at[i].segment.span.end);
  Value *any = is_visited(b, n, at.present);
  return is_never(m->is_full) ? any : both(b, any, compare(b, CMP_SLT, LAST(state), m->end));
}

static void emit_merge(Builder *b, Nest *n, Cursor at, const Merge *m, Value *begin) {
  Values state = {0};
  FOR_EACH (stream, m->streams) {
    PUSH(b->ctx, state, stream.segment.span.begin);
    PUSH(b->ctx, state, look_ahead(b, m, stream.segment, stream.segment.span.begin, 0));
  }
  PUSH(b->ctx, state, begin);
  Loop loop = while_begin(b, state);
  while_do(b, &loop, goes_on(b, n, at, m, loop.carried));
  while_end(b, &loop, merge_step(b, n, at, m, loop.carried));
}

// All but the last few segments of a tensor have a margin. Only an innermost loop is worth a copy.
static Value *have_margins(Builder *b, const Nest *n, const Cursor *at, Streams streams) {
  Value *all = truth(b, n->is_hot && at->depth + 1 == n->plan.order.count);
  FOR_EACH (stream, streams) {
    Storage storage = stream.segment.storage;
    if (is_never(all) || stream.segment.level + 1 != level_count(storage.type))
      return truth(b, false);
    Value *beyond = add(b, stream.segment.span.end, idx(b, 1));
    all = both(b, all, compare(b, CMP_SLT, beyond, dim_of(b, values_of(storage), 0)));
  }
  return all;
}

static void emit_merge_loop(Builder *b, Nest *n, Cursor at, Merge m, Value *begin) {
  Value *margins = have_margins(b, n, &at, m.streams);
  if (is_never(margins)) {
    emit_merge(b, n, at, &m, begin);
    return;
  }
  Branch branch = if_begin(b, margins);
  m.has_margin = true;
  emit_merge(b, n, at, &m, begin);
  if_else(b, &branch, NO_VALUES);
  m.has_margin = false;
  emit_merge(b, n, at, &m, begin);
  if_end(b, &branch, NO_VALUES);
}

// The entries of a non-unique level can be taken one by one, if all that is done belongs to one.
static bool needs_no_merge(const Nest *n, Stream stream) {
  return is_unique(level_of(stream.segment.storage.type, stream.segment.level)) ||
         (n->plan.kind != OUTPUT_ASSEMBLED && n->plan.walked == dim_bit(stream.operand));
}

static void emit_loop(Builder *b, Nest *n, Cursor at) {
  if (at.depth == n->plan.order.count) {
    emit_body(b, n, &at);
    return;
  }
  int loop = (int)n->plan.order.at[at.depth];
  Range range = !at.depth && at.share.end ? at.share : (Range){idx(b, 0), n->sizes.at[loop]};
  OperandSet drivers = driving_operands(&n->plan, at.open, loop);
  Streams streams = {0};
  FOR_EACH_MEMBER(operand, drivers)
  PUSH(b->ctx, streams, stream_of(b, n, at, operand, range));
  Value *is_full = drivers ? is_visited_with(b, n, at, drivers, 0) : truth(b, true);
  make_room(b, n, &at, range, streams, is_full);
  if (loop == n->vector_loop)
    emit_vector_loops(b, n, at, range.end);
  else if (!drivers)
    emit_dense_loop(b, n, at, range, 1);
  else if (streams.count == 1 && is_never(is_full) && needs_no_merge(n, streams.at[0]))
    emit_entries(b, n, at, streams.at[0]);
  else
    emit_merge_loop(b, n, at, (Merge){streams, drivers, is_full, range.end, false}, range.begin);
}

// ---- The output

static void emit_stored_element(Builder *b, Nest *n, Cursor at) {
  const Plan *plan = &n->plan;
  Values where = plan->kind == OUTPUT_PATTERN
                     ? COPY(b->ctx, VALUES(at.places[plan->pattern].positions.begin))
                     : evaluate_all(b, &at, plan->subscripts[plan->output]);
  at.sum = variable(b, n->start   ? in_lanes(b, &at, n->start)
                       : at.lanes ? load_dense(b, n, &at, plan->output, n->dest)
                                  : load(b, n->dest, where));
  emit_loop(b, n, at);
  if (at.lanes)
    store_vector(b, get(b, at.sum), n->dest, where, at.mask);
  else
    store(b, get(b, at.sum), n->dest, where);
}

static void emit_appended_element(Builder *b, Nest *n, Cursor at) {
  at.sum = variable(b, n->start);
  at.visited = variable(b, truth(b, false));
  emit_loop(b, n, at);
  Branch visited = if_begin(b, get(b, at.visited));
  Value *column = evaluate(b, &at, LAST(n->plan.subscripts[n->plan.output]));
  append_value(b, &n->assembler, column, get(b, at.sum));
  if_end(b, &visited, NO_VALUES);
}

static void emit_inner(Builder *b, Nest *n, Cursor at) {
  if (at.depth != n->output_depth) {
    emit_loop(b, n, at);
  } else if (n->has_workspace) {
    emit_loop(b, n, at);
    workspace_flush(b, &n->assembler, progress_of(b, n, &at));
  } else {
    (n->plan.kind == OUTPUT_ASSEMBLED ? emit_appended_element : emit_stored_element)(b, n, at);
  }
}

static void emit_flat_loop(Builder *b, Nest *n, Cursor at) {
  Range range = at.share.end ? at.share : (Range){idx(b, 0), dim_of(b, n->dest, 0)};
  Loop loop = for_begin(b, range.begin, range.end, idx(b, 1), NO_VALUES);
  at.places[n->plan.pattern].positions = single_position(b, loop.index);
  while (at.depth < at.indices.count)
    at.indices.at[at.depth++] = idx(b, 0);
  emit_stored_element(b, n, at);
  loop_end(b, &loop);
}

void emit_sparse_nest(Builder *b, Nest *n, Range share) {
  Cursor start = {.share = share, .indices = ZEROED(b->ctx, Values, n->plan.loop_count)};
  for (int operand = 0; operand <= n->plan.output; operand++) {
    start.places[operand].positions = single_position(b, idx(b, 0));
    start.present[operand] = truth(b, true);
  }
  if (n->is_flat)
    emit_flat_loop(b, n, start);
  else if (n->plan.body.lattice.count)
    enter(b, n, start, 0, true);
}
