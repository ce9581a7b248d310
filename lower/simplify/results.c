// Loops and branches stop passing on what nobody uses. For a tensor, that can save a copy.
#include "lower/simplify/rewrites.h"

static bool is_unused(const Op *op, int result) {
  if (op->results.at[result]->uses)
    return false;
  if (op->code != OP_SCF_FOR)
    return true;
  const Block *body = op_body(op, 0);
  FOR_EACH_USE (use, body->args.at[1 + result])
    if (use != &body->last->uses[result])
      return false;
  return true;
}

static Values pick(Context *ctx, Values values, Ints positions) {
  Values picked = {0};
  FOR_EACH (position, positions)
    PUSH(ctx, picked, values.at[position]);
  return picked;
}

bool drop_unused_results(Builder *b, Op *op) {
  Context *ctx = b->ctx;
  Ints kept = {0};
  for (int i = 0; i < op->results.count; i++)
    if (!is_unused(op, i))
      PUSH(ctx, kept, i);
  if (kept.count == op->results.count)
    return false;
  FOR_EACH (region, op->regions) {
    Op *yield = region->blocks.at[0]->last;
    op_set_slot(yield, 0, pick(ctx, yield->operands, kept));
  }
  OpParts parts = op_parts(op);
  Values results = pick(ctx, op->results, kept);
  parts.types = types_of(results);
  if (op->code == OP_SCF_FOR) {
    Block *body = op_body(op, 0);
    Values args = SLICE(body->args, 0, 1);
    APPEND(ctx, args, pick(ctx, DROP(body->args, 1), kept));
    block_set_args(body, args);
    LAST(parts.groups) = pick(ctx, LAST(parts.groups), kept);
  }
  FOR_EACH (result, build(b, op->code, parts)->results)
    replace_uses(results.at[result->index], result);
  op_erase(op);
  return true;
}
