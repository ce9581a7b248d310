// Around the loops of a kernel: how its output starts and ends, vectors, and threads.
#include "lower/sparsify/kernel.h"

#include "frontend/ir/layout.h"
#include "lower/emit/structured.h"
#include "lower/heat/heat.h"
#include "lower/sparsify/nest.h"

enum { NO_LOOP = -1 };

static const Op *generic_of(const Nest *n) { return n->plan.body.generic; }

static Value *operand_dim(Builder *b, const Nest *n, int operand, int dim) {
  Storage storage = storage_of(n, operand);
  return is_sparse(storage.type) ? dim_sizes(storage).at[dim]
                                 : dim_of(b, storage.fields.at[0], dim);
}

static void find_sizes(Builder *b, Nest *n) {
  const Plan *plan = &n->plan;
  Attrs maps = indexing_maps(generic_of(n));
  Ints known = static_loop_sizes(generic_of(n));
  n->sizes = ZEROED(b->ctx, Values, plan->loop_count);
  for (int loop = 0; loop < known.count; loop++) {
    int operand = 0;
    while (result_of_dim(maps.at[operand], loop) < 0)
      operand++;
    Value *size = known.at[loop] != DYNAMIC
                      ? idx(b, known.at[loop])
                      : operand_dim(b, n, operand, result_of_dim(maps.at[operand], loop));
    PUSH(b->ctx, n->whole_sizes, size);
    n->sizes.at[loop] = ceil_divide(b, size, idx(b, MAX(plan->blocks[loop], 1)));
    if (plan->blocks[loop])
      n->sizes.at[plan->inner[loop]] = idx(b, plan->blocks[loop]);
  }
}

static LoopSet loops_of(const Plan *plan, int operand) {
  return loops_in(plan->subscripts[operand]);
}

static LoopSet outer_loops(const Plan *plan, int depth) {
  LoopSet loops = 0;
  FOR_EACH (loop, SLICE(plan->order, 0, depth))
    loops |= dim_bit(loop);
  return loops;
}

// The depth at which all of these loops are open.
static int depth_of(const Plan *plan, LoopSet loops) {
  int depth = 0;
  while (loops & ~outer_loops(plan, depth))
    depth++;
  return depth;
}

// Whether the kernel turns each value of one tensor into another, wherever that lies.
static bool only_maps_values(const Plan *plan) {
  const Op *generic = plan->body.generic;
  if (plan->kind != OUTPUT_PATTERN || plan->walked != dim_bit(plan->pattern) ||
      plan->body.lattice.count != 1 || plan->body.lattice.at[0] != plan->walked ||
      !is_permutation(LAST(indexing_maps(generic))) || is_blocked(result_type(generic)) ||
      has_gaps(result_type(generic)))
    return false;
  for (int operand = 0; operand < plan->output; operand++)
    if (operand != plan->pattern && loops_of(plan, operand) &&
        op_body(generic, 0)->args.at[operand]->uses)
      return false;
  FOR_EACH_OP (op, op_body(generic, 0))
    if (op->code == OP_LINALG_INDEX)
      return false;
  return true;
}

// ---- Vectors

// Whether only dense operands use the loop, and only to step through their rows.
static bool runs_along_rows(const Nest *n, int loop) {
  for (int operand = 0; operand <= n->plan.output; operand++) {
    AffineExprs subscripts = n->plan.subscripts[operand];
    if (!(loops_of(&n->plan, operand) & dim_bit(loop)))
      continue;
    if (is_sparse(storage_of(n, operand).type) || LAST(subscripts)->kind != AFFINE_DIM ||
        LAST(strides_of(n->fields.at[operand].at[0]->type).strides) != 1)
      return false;
    FOR_EACH (subscript, SLICE(subscripts, 0, subscripts.count - 1))
      if (subscript->dims & dim_bit(loop))
        return false;
  }
  return true;
}

// Moves the loop along the output's rows outside the reductions that follow its other loops.
static void hold_rows_in_registers(Nest *n, Target target) {
  Plan *plan = &n->plan;
  AffineExprs output = plan->subscripts[plan->output];
  if (plan->kind != OUTPUT_DENSE || output.count < 2 || LAST(output)->kind != AFFINE_DIM ||
      !is_vectorizable(&plan->body) || !runs_along_rows(n, (int)LAST(output)->value))
    return;
  int loop = (int)LAST(output)->value, from = find_int(plan->order, loop);
  int to = depth_of(plan, loops_of(plan, plan->output) & ~dim_bit(loop));
  if (!to || from < to || to + 1 == plan->order.count)
    return;
  memmove(plan->order.at + to + 1, plan->order.at + to, sizeof(int64_t) * (size_t)(from - to));
  plan->order.at[to] = n->vector_loop = loop;
  n->lanes = MAX(target.vector_bytes / storage_size(n->dest->type->element), 1);
  n->most_lanes = n->lanes * MIN(target.vector_registers / 2, 8);
}

// Segments are mostly too short to pay for the gathers that LLVM would sum them with. A scalar sum
// waits less for an addition than for a fused multiply-add.
static void relax_body(const Nest *n) {
  const Plan *plan = &n->plan;
  int depth = plan->order.count - 1;
  if (depth < 0 || !driving_operands(plan, outer_loops(plan, depth), (int)plan->order.at[depth])) {
    relax_float_ops(generic_of(n));
    return;
  }
  if (n->vector_loop == NO_LOOP)
    return;
  FOR_EACH_OP (op, op_body(generic_of(n), 0))
    if (op->code == OP_ARITH_ADDF || op->code == OP_ARITH_SUBF || op->code == OP_ARITH_MULF)
      op_set_attr(
          op, "fastmath",
          enum_attr(op->ctx, find_enum("fastmath"), op_int(op, "fastmath") | FAST_CONTRACT));
}

// ---- The output

// Whether the loops come to each element of the output just once.
static bool covers_output(const Nest *n) {
  const Plan *plan = &n->plan;
  LoopSet outer = outer_loops(plan, n->output_depth);
  if (outer != loops_of(plan, plan->output) || !plan->body.lattice.count || is_split(plan) ||
      !is_projected_permutation(LAST(indexing_maps(generic_of(n)))))
    return false;
  if (plan->kind == OUTPUT_PATTERN || visits_everything(plan->body.lattice))
    return true;
  FOR_EACH_MEMBER(operand, plan->walked)
  for (int level = 0; level < known_levels(plan, operand, outer); level++)
    if (!is_full(level_of(storage_of(n, operand).type, level)))
      return false;
  return true;
}

// Takes over the fill of a buffer that nothing else has touched, and gives its value.
static Value *absorb_fill(const Builder *b, const Value *buffer) {
  Op *found = NULL;
  FOR_EACH_USE (use, buffer) {
    if (use->user->code == OP_MEMREF_DIM)
      continue;
    if (found || use->user->block != b->block || !filled_value(use->user))
      return NULL;
    found = use->user;
  }
  if (!found || !defined_by(buffer, OP_MEMREF_ALLOC))
    return NULL;
  Value *value = filled_value(found);
  op_erase(found);
  return value;
}

static void start_dest(Builder *b, Nest *n) {
  const Body *body = &n->plan.body;
  if (body->start == START_ENTRIES)
    return;
  Value *filler = absorb_fill(b, n->dest);
  n->start = body->identity ? body->identity
             : body->zeros_the_rest || n->plan.kind == OUTPUT_PATTERN
                 ? zero_of(n->dest->type->element)
                 : filler;
  if (n->start && !covers_output(n)) {
    fill(b, n->start, n->dest);
    n->start = NULL;
  }
}

// New buffers for the pattern's positions and coordinates, and for as many values.
static Values allocate_like_pattern(Builder *b, const Nest *n) {
  Storage pattern = storage_of(n, n->plan.pattern);
  Values fields = dim_sizes(pattern);
  FOR_EACH (element, buffer_elements(result_type(generic_of(n)))) {
    Value *length = dim_of(b, pattern.fields.at[fields.count], 0);
    PUSH(b->ctx, fields, allocate_array(b, element, length));
  }
  return fields;
}

// Each task copies a share of the positions and coordinates.
static void copy_pattern(Builder *b, const Nest *n, Values fields, Value *task, Value *count) {
  Storage pattern = storage_of(n, n->plan.pattern);
  for (int field = rank_of(pattern.type); field + 1 < fields.count; field++) {
    Value *from = pattern.fields.at[field], *to = fields.at[field];
    if (known_int(count) != 1) {
      Range share = share_of(b, dim_of(b, from, 0), task, count);
      Value *length = sub(b, share.end, share.begin);
      from = subview(b, from, VALUES(share.begin), VALUES(length), VALUES(idx(b, 1)), 0);
      to = subview(b, to, VALUES(share.begin), VALUES(length), VALUES(idx(b, 1)), 0);
    }
    copy_buffer(b, from, to);
  }
}

// ---- Threads

static Value *stored_entries(Builder *b, const Nest *n) {
  Value *entries = idx(b, 0);
  FOR_EACH_MEMBER(operand, n->plan.walked)
  entries = add(b, entries, dim_of(b, values_of(storage_of(n, operand)), 0));
  return entries;
}

// The stored entries, times the loops that run along no sparse operand.
static Value *work_of(Builder *b, const Nest *n) {
  if (visits_everything(n->plan.body.lattice))
    return product_of(b, n->sizes);
  Values factors = COPY(b->ctx, n->sizes);
  FOR_EACH_MEMBER(operand, n->plan.walked)
  FOR_EACH_MEMBER(loop, loops_of(&n->plan, operand))
  factors.at[loop] = idx(b, 1);
  PUSH(b->ctx, factors, stored_entries(b, n));
  return product_of(b, factors);
}

static Value *count_tasks(Builder *b, const Nest *n) {
  const Plan *plan = &n->plan;
  const Op *op = generic_of(n);
  if (!n->output_depth || !(loops_of(plan, plan->output) & dim_bit(plan->order.at[0])) ||
      !is_projected_permutation(LAST(indexing_maps(op))) || is_in_task(op))
    return idx(b, 1);
  FOR_EACH_OP (inner, op_body(op, 0))
    if (!has_only_effects(inner, READS))
      return idx(b, 1);
  Value *work = work_of(b, n);
  if (!pays_for_threads(work))
    return idx(b, 1);
  if (n->is_flat)
    return task_count(b, work, work);
  Value *count = task_count(b, n->sizes.at[plan->order.at[0]], work);
  Value *threads = call_for_index(b, "mlirc_thread_count", (Records){0}, NO_VALUES);
  // Every part but the first is copied, so there are no more than needed.
  Value *helpers =
      mul(b, sub(b, threads, idx(b, 1)), idx(b, plan->kind == OUTPUT_ASSEMBLED ? 1 : 15));
  return min_index(b, count, add(b, helpers, idx(b, 1)));
}

// The address of the operand by whose entries the outermost loop is divided, or NULL.
static Value *leading_operand(Builder *b, const Nest *n) {
  if (!visits_everything(n->plan.body.lattice) && !n->is_flat)
    FOR_EACH_MEMBER(operand, n->plan.walked)
  if (n->plan.subscripts[operand].at[0] == affine_dim(b->ctx, (int)n->plan.order.at[0]))
    return record_address(b, source_record(b, storage_of(n, operand)));
  return NULL;
}

static Range share_of_task(Builder *b, const Nest *n, Value *leader, Value *task, Value *count) {
  if (known_int(count) == 1)
    return (Range){0};
  if (n->is_flat)
    return share_of(b, dim_of(b, n->dest, 0), task, count);
  if (!leader)
    return share_of(b, n->sizes.at[n->plan.order.at[0]], task, count);
  Values bounds = COPY(b->ctx, VALUES(task, add(b, task, idx(b, 1))));
  for (int i = 0; i < bounds.count; i++)
    bounds.at[i] =
        call_for_index(b, "mlirc_sparse_split", (Records){0}, VALUES(leader, bounds.at[i], count));
  return (Range){bounds.at[0], bounds.at[1]};
}

// Gives the fields of the result, which are `fields` unless it is assembled.
static Values emit_tasks(Builder *b, Nest *n, Values fields, Value *count) {
  bool assembles = n->plan.kind == OUTPUT_ASSEMBLED;
  Storage output = storage_of(n, n->plan.output);
  Values sizes = assembles ? dim_sizes(output) : NO_VALUES;
  Record parts =
      assembles ? parts_begin(b, output.type, sizes, count, stored_entries(b, n)) : (Record){0};
  Value *leader = known_int(count) == 1 ? NULL : leading_operand(b, n);
  Loop task = tasks_begin(b, count);
  if (assembles)
    n->assembler =
        assembler_begin(b, parts, sizes, task.index, count, n->has_workspace ? n->start : NULL);
  if (n->plan.kind == OUTPUT_PATTERN && n->plan.body.start == START_ZERO)
    copy_pattern(b, n, fields, task.index, count);
  emit_sparse_nest(b, n, share_of_task(b, n, leader, task.index, count));
  if (assembles)
    assembler_end(b, &n->assembler);
  loop_end(b, &task);
  return assembles ? parts_end(b, parts, sizes, count).fields : fields;
}

Values lower_sparse_kernel(Builder *b, const Lowering *l) {
  Values result = LAST(l->fields);
  Start start = !is_sparse(result_type(l->op)) ? START_ANYTHING
                : LAST(result)                 ? START_ENTRIES
                                               : START_ZERO;
  Nest n = {plan_kernel(l->op, start, AS_STORED), l->fields, .vector_loop = NO_LOOP};
  n.is_hot = l->options->optimize && !is_cold(l->op, l->options);
  n.is_flat = l->options->optimize && only_maps_values(&n.plan);
  find_sizes(b, &n);
  if (n.plan.kind == OUTPUT_PATTERN && start == START_ZERO)
    result = allocate_like_pattern(b, &n);
  if (n.plan.kind != OUTPUT_ASSEMBLED)
    n.dest = n.plan.kind == OUTPUT_DENSE ? result.at[0]
                                         : values_of((Storage){result_type(l->op), result});
  if (n.is_hot && l->options->target.vector_bytes)
    hold_rows_in_registers(&n, l->options->target);
  n.may_reorder = n.is_hot && !l->options->strict_fp;
  if (n.may_reorder)
    relax_body(&n);
  n.output_depth = depth_of(&n.plan, loops_of(&n.plan, n.plan.output));
  if (n.dest) {
    start_dest(b, &n);
  } else {
    int levels = level_count(result_type(l->op));
    n.start = n.plan.body.identity ? n.plan.body.identity : zero_of(result_type(l->op)->element);
    n.has_workspace = n.output_depth > levels;
    n.output_depth = levels - n.has_workspace;
  }
  return emit_tasks(b, &n, result, n.is_hot ? count_tasks(b, &n) : idx(b, 1));
}
