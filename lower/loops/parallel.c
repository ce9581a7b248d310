// scf.parallel and scf.forall become plain loops, in tasks for the thread pool where that pays.
//
// A reduction gives the bits of the plain loops. If its terms may be regrouped, each task reduces
// its own share. If not, the tasks only compute the terms, and one thread combines them in order.
#include "frontend/ir/verify.h"
#include "lower/emit/memory.h"
#include "lower/heat/heat.h"
#include "lower/loops/passes.h"
#include "lower/loops/reduction.h"
#include "lower/loops/work.h"

enum {
  ENOUGH_ITERATIONS = 32,  // to share evenly
  TERM_WORK = 24,          // below this, computing a term costs less than passing it on
  TERMS_AT_ONCE = 1 << 16, // bounds the memory for terms that wait to be combined
};

typedef struct {
  Builder b;
  Op *op, *reduce;
  Values lower, upper, step;
  Values counts; // of the leading loops, which are shared as one
} Parallel;

// An iteration is done with its stack slots when it ends, so all can use the same ones.
static void hoist_stack_slots(const Builder *b, Block *body) {
  FOR_EACH_OP (op, body) {
    bool is_fixed = op->code == OP_MEMREF_ALLOCA
                        ? !op->operands.count
                        : op->code == OP_LLVM_ALLOCA && is_floating(op->operands.at[0]);
    if (is_fixed)
      op_insert(op, frame_entry(b), frame_entry(b)->first);
  }
}

static Values emit_body(Parallel *p, Values indices) {
  hoist_stack_slots(&p->b, op_body(p->op, 0));
  return inline_body(&p->b, op_body(p->op, 0), indices);
}

// Emits the loops that `indices` does not fix yet.
static Values emit_nest(Parallel *p, Values indices, Values sums) {
  int dim = indices.count;
  if (dim == p->step.count)
    return apply_combiners(&p->b, p->reduce, sums, emit_body(p, indices));
  Loop loop = for_begin(&p->b, p->lower.at[dim], p->upper.at[dim], p->step.at[dim], sums);
  PUSH(p->b.ctx, indices, loop.index);
  return for_end(&p->b, &loop, emit_nest(p, indices, loop.carried));
}

// Takes leading loops until they have enough iterations, and returns how many that is.
static Value *collapse_leading_loops(Parallel *p, bool takes_all) {
  Value *total = idx(&p->b, 1);
  for (int i = 0; i < p->step.count; i++) {
    int64_t known = known_int(total);
    if (i && !takes_all && (known == DYNAMIC ? i + 1 == p->step.count : known >= ENOUGH_ITERATIONS))
      break;
    PUSH(p->b.ctx, p->counts, trip_count(&p->b, p->lower.at[i], p->upper.at[i], p->step.at[i]));
    total = mul(&p->b, total, LAST(p->counts));
  }
  return total;
}

static Values leading_indices(Parallel *p, Value *number) {
  Builder *b = &p->b;
  Values indices = ZEROED(b->ctx, Values, p->counts.count);
  for (int i = p->counts.count - 1; i >= 0; i--) {
    Value *own = i ? binary(b, OP_ARITH_REMUI, number, p->counts.at[i]) : number;
    indices.at[i] = add(b, mul(b, own, p->step.at[i]), p->lower.at[i]);
    number = i ? binary(b, OP_ARITH_DIVUI, number, p->counts.at[i]) : NULL;
  }
  return indices;
}

static Values allocate_terms(Parallel *p, Value *count) {
  Values buffers = {0};
  FOR_EACH (result, p->op->results)
    PUSH(p->b.ctx, buffers, allocate_array(&p->b, result->type, count));
  return buffers;
}

static void store_terms(Builder *b, Values terms, Values buffers, Value *position) {
  for (int i = 0; i < terms.count; i++)
    store(b, terms.at[i], buffers.at[i], VALUES(position));
}

// Also frees the buffers.
static Values combine_terms(Parallel *p, Values sums, Values buffers, Value *count) {
  Builder *b = &p->b;
  if (!sums.count)
    return sums;
  Loop loop = for_begin(b, idx(b, 0), count, idx(b, 1), sums);
  Values terms = {0};
  FOR_EACH (buffer, buffers)
    PUSH(b->ctx, terms, load(b, buffer, VALUES(loop.index)));
  sums = for_end(b, &loop, apply_combiners(b, p->reduce, loop.carried, terms));
  FOR_EACH (buffer, buffers)
    deallocate(b, buffer);
  return sums;
}

static Values emit_in_shares(Parallel *p, Values starts, Value *work) {
  Builder *b = &p->b;
  Value *total = collapse_leading_loops(p, false), *parts = task_count(b, total, work);
  Values buffers = allocate_terms(p, parts);
  Loop tasks = tasks_begin(b, parts);
  Range share = share_of(b, total, tasks.index, parts);
  Loop loop = for_begin(b, share.begin, share.end, idx(b, 1), starts);
  Values sums = for_end(b, &loop, emit_nest(p, leading_indices(p, loop.index), loop.carried));
  store_terms(b, sums, buffers, tasks.index);
  loop_end(b, &tasks);
  return combine_terms(p, op_group(p->op, "inits"), buffers, parts);
}

static Values emit_in_order(Parallel *p, Value *term_work) {
  Builder *b = &p->b;
  Value *total = collapse_leading_loops(p, true), *most = idx(b, TERMS_AT_ONCE);
  Loop round = for_begin(b, idx(b, 0), total, most, op_group(p->op, "inits"));
  Value *count = min_index(b, sub(b, total, round.index), most);
  Values buffers = allocate_terms(p, count);
  SharedLoop loop = shared_begin(b, (Range){idx(b, 0), count}, mul(b, count, term_work));
  Values terms = emit_body(p, leading_indices(p, add(b, round.index, loop.index)));
  store_terms(b, terms, buffers, loop.index);
  shared_end(b, &loop);
  return for_end(b, &round, combine_terms(p, round.carried, buffers, count));
}

// Empty unless every reduction may be regrouped.
static Values regrouping_starts(const Parallel *p, const LowerOptions *options) {
  Values starts = {0};
  for (int i = 0; i < p->op->results.count; i++) {
    PUSH(p->b.ctx, starts, regrouping_start(op_body(p->reduce, i)));
    if (!LAST(starts) || (options->strict_fp && is_float(element_of(LAST(starts)->type))))
      return NO_VALUES;
  }
  return starts;
}

// Why the loop stays on one thread, or NULL.
static const char *find_obstacle(const Parallel *p, const LowerOptions *options) {
  Op *op = p->op;
  if (is_in_task(op))
    return "it is in a loop that runs on threads";
  const Op *ordered = find_ordered_op(op);
  if (ordered)
    return format(op->ctx, "the effects of '%s' must keep their order", op_name(ordered));
  if (is_cold(op, options) || !pays_for_threads(loop_work(op)))
    return "it does too little work";
  FOR_EACH (result, op->results)
    if (!is_integral(element_of(result->type)) && !is_float(element_of(result->type)) &&
        !is_complex(result->type))
      return format(op->ctx, "it reduces values of type %s", type_text(result->type));
  if (regrouping_starts(p, options).count < op->results.count &&
      (uint64_t)known_int(iteration_work(op)) < TERM_WORK)
    return "its reduction must keep its order, and there is little else to do";
  return NULL;
}

static void lower_loop(Op *op, const LowerOptions *options) {
  Parallel p = {builder_before(op),       op,
                op_body(op, 0)->last,     loop_bounds(op, "lower"),
                loop_bounds(op, "upper"), .step = loop_bounds(op, "step")};
  const char *obstacle = options->optimize ? find_obstacle(&p, options) : "of -O0";
  if (options->remarks)
    report(op->ctx, SEVERITY_REMARK, op->loc, "this loop %s%s",
           obstacle ? "stays on one thread because " : "runs on threads", obstacle ? obstacle : "");
  Values starts = regrouping_starts(&p, options);
  op_replace(op, obstacle ? emit_nest(&p, NO_VALUES, op_group(op, "inits"))
                 : starts.count == op->results.count ? emit_in_shares(&p, starts, loop_work(op))
                                                     : emit_in_order(&p, iteration_work(op)));
}

void lower_parallel_loops(Op *module, const LowerOptions *options) {
  WALK (op, module) {
    bool is_user_loop = op->code == OP_SCF_PARALLEL
                            ? !is_task_loop(op) || !options->optimize
                            : op->code == OP_SCF_FORALL && !op->results.count;
    if (is_user_loop)
      lower_loop(op, options);
  }
}
