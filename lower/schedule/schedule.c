// Each generic gets the first strategy that applies. They classify by indexing maps and body,
// never by the name that the op had.
#include "lower/schedule/schedule.h"

static Strategy *const fast_strategies[] = {schedule_contraction};

static void schedule_op(Op *op, const LowerOptions *options) {
  Builder b = builder_before(op);
  bool done = false;
  for (int i = 0; options->optimize && !done && i < COUNT_OF(fast_strategies); i++)
    done = fast_strategies[i](&b, op, options);
  if (!done)
    schedule_loops(&b, op, options);
  op_erase(op);
}

// Last to first: inner generics go before those that copy them, and an op can absorb the fill
// before it.
void schedule(Op *module, const LowerOptions *options) {
  Ops ops = nested_ops(module);
  for (int i = ops.count - 1; i >= 0; i--)
    if (!ops.at[i]->erased && ops.at[i]->code == OP_LINALG_GENERIC)
      schedule_op(ops.at[i], options);
}
