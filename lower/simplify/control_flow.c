// Branches and loops whose course is known.
#include "lower/simplify/rewrites.h"

bool inline_constant_if(Builder *b, Op *op) {
  int64_t condition = known_int(op->operands.at[0]);
  if (condition == DYNAMIC)
    return false;
  Block *taken = op_body(op, condition ? 0 : 1);
  op_replace(op, taken ? inline_body(b, taken, NO_VALUES) : NO_VALUES);
  return true;
}

// One that runs once, or not at all.
bool inline_short_loop(Builder *b, Op *op) {
  Ints bounds = known_ints(SLICE(op->operands, 0, 3));
  int64_t lower = bounds.at[0], upper = bounds.at[1], step = bounds.at[2];
  if (lower < 0 || upper < 0 || step <= 0 || upper - lower > step)
    return false;
  Values args = VALUES(op_value(op, "lower"));
  APPEND(b->ctx, args, op_group(op, "inits"));
  op_replace(op, upper > lower ? inline_body(b, op_body(op, 0), args) : DROP(args, 1));
  return true;
}
