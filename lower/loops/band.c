#include "lower/loops/band.h"

#include "lower/emit/control.h"
#include "lower/loops/dependence.h"

bool is_repeatable(const Op *op, Ops accesses_of_nest) {
  const Value *memref = accessed_memref(op);
  return memref ? !is_written(accesses_of_nest, memref) : !op->regions.count;
}

// The one loop in the body of `outer`, if it can join the band of `head`.
static Op *next_loop(const Op *outer, const Op *head, Ops accesses) {
  Op *inner = NULL;
  FOR_EACH_OP (op, op_body(outer, 0)) {
    if (is_repeatable(op, accesses))
      continue;
    if (inner || !is_plain_loop(op))
      return NULL;
    inner = op;
  }
  FOR_EACH (bound, inner ? inner->operands : NO_VALUES)
    if (is_defined_inside(bound, head))
      return NULL;
  return inner;
}

Band band_from(Op *head) {
  enum { DEEPEST_BAND = 12 };
  Band band = {0};
  Ops accesses = accesses_in(head);
  for (Op *loop = head; loop && band.loops.count < DEEPEST_BAND;
       loop = next_loop(loop, head, accesses)) {
    Ops *kind = is_free_in(loop, head) ? &band.free : &band.tied;
    PUSH(head->ctx, band.loops, loop);
    PUSH(head->ctx, *kind, loop);
  }
  return band;
}

void emit_band_body(Builder *b, const Band *band, int depth, Map *indices) {
  for (int level = 0; level < depth; level++) {
    const Block *body = op_body(band->loops.at[level], 0);
    const Op *end = level + 1 < depth ? band->loops.at[level + 1] : body->last;
    for (const Op *op = body->first; op != end; op = op->next)
      clone_op(b, op, indices);
  }
}

Values parallel_begin(Builder *b, Ops loops, Ops blocked, Ints sizes, Map *indices) {
  Values lower = {0}, upper = {0}, steps = {0};
  for (int i = 0; i < loops.count + blocked.count; i++) {
    const Op *loop = i < loops.count ? loops.at[i] : blocked.at[i - loops.count];
    PUSH(b->ctx, lower, op_value(loop, "lower"));
    PUSH(b->ctx, upper, op_value(loop, "upper"));
    PUSH(b->ctx, steps,
         mul(b, op_value(loop, "step"), idx(b, i < loops.count ? 1 : sizes.at[i - loops.count])));
  }
  Op *op = BUILD(b, OP_SCF_PARALLEL, .groups = GROUPS(lower, upper, steps, NO_VALUES));
  Block *body = region_add_block(op->regions.at[0], block_create(b->ctx, types_of(steps)));
  *b = builder_at_end(body, b->loc);
  for (int i = 0; i < loops.count; i++)
    map_put(indices, loop_index(loops.at[i]), body->args.at[i]);
  return DROP(body->args, loops.count);
}

void parallel_end(Builder *b) { loop_end(b, &(Loop){.op = block_owner(b->block)}); }

Value *block_end(Builder *b, const Op *loop, Value *first, int64_t size) {
  int64_t trips = known_trips(loop);
  Value *end = add(b, first, mul(b, op_value(loop, "step"), idx(b, size)));
  return trips != DYNAMIC && trips % size == 0
             ? end
             : binary(b, OP_ARITH_MINSI, end, op_value(loop, "upper"));
}

void keep_long_loops_rolled(Op *nest) {
  enum { LONGEST_UNROLLED = 16 };
  Ops ops = nested_ops(nest);
  PUSH(nest->ctx, ops, nest);
  FOR_EACH (op, ops)
    if (op->code == OP_SCF_FOR && (uint64_t)known_trips(op) > LONGEST_UNROLLED)
      keep_rolled(op);
}

Ops all_but(Ops ops, const Op *a, const Op *b) {
  Ops rest = {0};
  FOR_EACH (op, ops)
    if (op != a && op != b)
      PUSH(op->ctx, rest, op);
  return rest;
}
