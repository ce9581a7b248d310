// Splits an innermost loop where its transfers first run out of bounds, so that the main part has
// no masks or tests:
//
//   for i = 0 to n step 8          for i = 0 to min(n, stop) step 8 { load x[i] }
//     transfer_read x[i]     =>    for i = stop to n step 8 { maskedload x[i] }
#include "lower/legalize/vector.h"

enum { MOST_COPIED_OPS = 256, DEEPEST_EXPRESSION = 8, STEEPEST_SLOPE = 1 << 20 };

// A value in the loop as first + slope * (index - lower bound). `first` is NULL if it is no such
// thing.
typedef struct {
  Value *first;
  int64_t slope;
} Line;

typedef struct {
  Op *loop;
  Builder ahead; // of the loop
  Value *stop;   // the first iteration that may be out of bounds, or else the upper bound or more
} Split;

// The arithmetic that an affine.apply or affine.min stands for; any other value itself.
static Value *spelled_out(Value *value) {
  Op *op = value->op;
  if (!op || (op->code != OP_AFFINE_APPLY && op->code != OP_AFFINE_MIN))
    return value;
  Builder b = builder_before(op);
  Values terms = apply_affine_map(&b, op_attr(op, "map"), op->operands);
  Value *least = terms.at[0];
  FOR_EACH (term, DROP(terms, 1))
    least = binary(&b, OP_ARITH_MINSI, least, term);
  return least;
}

static int64_t slope_of(OpCode code, const Line *operands) {
  switch (code) {
  case OP_ARITH_ADDI: return operands[0].slope + operands[1].slope;
  case OP_ARITH_SUBI: return operands[0].slope - operands[1].slope;
  case OP_ARITH_MULI:
    for (int i = 0; i < 2; i++)
      if (!operands[i].slope)
        return size_multiply(known_int(operands[i].first), operands[!i].slope);
    return DYNAMIC;
  default: return DYNAMIC;
  }
}

static bool can_run_ahead(const Op *op) {
  if (op->code == OP_MEMREF_DIM)
    return (uint64_t)known_int(op->operands.at[1]) < (uint64_t)rank_of(operand_type(op, 0));
  return has_trait(op, PURE) && !has_trait(op, MAY_TRAP) && !op->regions.count;
}

static Line line_of(Split *s, Value *value, int depth) {
  value = is_defined_inside(value, s->loop) ? spelled_out(value) : value;
  if (!is_defined_inside(value, s->loop))
    return (Line){value, 0};
  if (value == op_body(s->loop, 0)->args.at[0])
    return (Line){op_value(s->loop, "lower"), 1};
  const Op *op = value->op;
  if (!op || depth > DEEPEST_EXPRESSION || !can_run_ahead(op) || op->operands.count > 2)
    return (Line){0};
  Line operands[2] = {0};
  Map firsts = scratch_map(op->ctx);
  for (int i = 0; i < op->operands.count; i++) {
    operands[i] = line_of(s, op->operands.at[i], depth + 1);
    if (!operands[i].first)
      return (Line){0};
    map_put(&firsts, op->operands.at[i], operands[i].first);
  }
  int64_t slope = operands[0].slope || operands[1].slope ? slope_of(meaning_of(op), operands) : 0;
  if (slope < -STEEPEST_SLOPE || slope > STEEPEST_SLOPE)
    return (Line){0};
  return (Line){clone_op(&s->ahead, op, &firsts)->results.at[value->index], slope};
}

// Brings the stop forward to where `room` falls below `size`, if that can be told.
static bool stop_before_edge(Split *s, Value *room, int64_t size, int depth) {
  room = is_defined_inside(room, s->loop) ? spelled_out(room) : room;
  const Op *least = defined_by(room, OP_ARITH_MINSI);
  if (least && depth < DEEPEST_EXPRESSION)
    return stop_before_edge(s, least->operands.at[0], size, depth + 1) &&
           stop_before_edge(s, least->operands.at[1], size, depth + 1);
  Line line = line_of(s, room, 0);
  if (!line.first || line.slope > 0)
    return false;
  Builder *b = &s->ahead;
  Value *lower = op_value(s->loop, "lower"), *step = op_value(s->loop, "step");
  Value *fits = compare(b, CMP_SGE, line.first, idx(b, size)), *stop = s->stop;
  if (line.slope) {
    Value *margin = sub(b, line.first, idx(b, size));
    Value *more = binary(b, OP_ARITH_DIVUI, margin, mul(b, step, idx(b, -line.slope)));
    stop = add(b, lower, mul(b, add(b, more, idx(b, 1)), step));
    // A stop that overflows lies beyond the upper bound.
    stop = choose(b, compare(b, CMP_SGT, stop, lower), stop, s->stop);
  }
  s->stop = binary(b, OP_ARITH_MINSI, s->stop, choose(b, fits, stop, lower));
  return true;
}

static bool stop_before_edges(Split *s, Op *transfer) {
  Builder b = builder_before(transfer);
  Limits limits = transfer_limits(&b, transfer);
  Value *stop = s->stop;
  FOR_EACH (limit, limits) {
    if (!stop_before_edge(s, limit.room, limit.size, 0)) {
      s->stop = stop;
      return false;
    }
  }
  return limits.count;
}

static bool is_transfer(const Op *op) {
  return (op->code == OP_VECTOR_TRANSFER_READ || op->code == OP_VECTOR_TRANSFER_WRITE) &&
         op_parent(op)->code != OP_VECTOR_MASK;
}

// Counts down from `budget`, so that deep nests are not walked again for each loop.
static bool is_small_and_flat(const Op *outer, int *budget) {
  FOR_EACH (region, outer->regions)
    FOR_EACH (block, region->blocks)
      FOR_EACH_OP (op, block)
        if (--*budget < 0 || has_trait(op, LOOP) || !is_small_and_flat(op, budget))
          return false;
  return true;
}

static void lower_marked_transfers(Ops ops, Ints marked, Fit fit) {
  FOR_EACH (i, marked) {
    Builder b = builder_before(ops.at[i]);
    lower_transfer(&b, ops.at[i], fit);
  }
}

static Ops transfers_in(const Op *loop) {
  Ops transfers = {0};
  WALK (op, loop)
    if (is_transfer(op))
      PUSH(loop->ctx, transfers, op);
  return transfers;
}

void split_at_edges(Builder *b, Op *op) {
  int budget = MOST_COPIED_OPS;
  if (!is_index(operand_type(op, 0)) || op_attr(op, "unsignedCmp") ||
      !is_small_and_flat(op, &budget))
    return;
  Ops transfers = transfers_in(op);
  Split s = {op, *b, op_value(op, "upper")};
  Ints bounded = {0};
  for (int i = 0; i < transfers.count; i++)
    if (stop_before_edges(&s, transfers.at[i]))
      PUSH(b->ctx, bounded, i);
  if (!bounded.count)
    return;
  Map map = scratch_map(b->ctx);
  Op *bulk = clone_op(b, op, &map);
  op_set_group(bulk, "upper", VALUES(s.stop));
  lower_marked_transfers(transfers_in(bulk), bounded, FIT_CERTAIN);
  map = scratch_map(b->ctx);
  Op *rest = clone_op(b, op, &map);
  op_set_group(rest, "lower", VALUES(s.stop));
  op_set_group(rest, "inits", bulk->results);
  lower_marked_transfers(transfers_in(rest), bounded, FIT_UNLIKELY);
  op_replace(op, rest->results);
}
