#include "lower/loops/stages.h"

#include "frontend/ir/builder.h"
#include "lower/heat/heat.h"
#include "lower/loops/dependence.h"

enum { MOST_STAGES = 12, LARGEST_STAGE = 40 };

static bool is_candidate(const Op *op, const LowerOptions *options) {
  if (op->code != OP_SCF_WHILE || !op->operands.count || is_cold(op, options))
    return false;
  FOR_EACH (init, op->operands)
    if (known_int(init) == DYNAMIC)
      return false;
  return nested_ops(op).count <= LARGEST_STAGE && has_inner_loop(op) && !find_opaque_op(op);
}

// The stages are emitted on trial, and kept only if the condition folds until it fails.
static void try_unrolling(Op *loop) {
  Builder outer = builder_before(loop);
  Op *trial = BUILD(&outer, OP_SCF_EXECUTE_REGION, NO_VALUES);
  Block *stages = region_add_block(trial->regions.at[0], block_create(loop->ctx, NO_TYPES));
  Builder b = builder_at_end(stages, loop->loc);
  Values tested = clone_body(&b, op_body(loop, 0), loop->operands);
  for (int i = 0; i < MOST_STAGES && known_int(tested.at[0]) == -1; i++)
    tested = clone_body(&b, op_body(loop, 0), clone_body(&b, op_body(loop, 1), DROP(tested, 1)));
  if (!known_int(tested.at[0])) {
    while (stages->first)
      op_insert(stages->first, loop->block, loop);
    op_replace(loop, DROP(tested, 1));
  }
  op_erase(trial);
}

void unroll_stages(const Op *module, const LowerOptions *options) {
  WALK (op, module)
    if (is_candidate(op, options))
      try_unrolling(op);
}
