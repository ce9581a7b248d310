#include "lower/legalize/expansions.h"
#include "lower/legalize/vector_large.h"
#include "lower/passes.h"

static void expand(Op *op, const Target *target) {
  static Expansion *const *const tables[] = {vector_math_expansions, arith_expansions,
                                             complex_expansions,     math_expansions,
                                             memref_expansions,      vector_expansions};
  Builder b = builder_before(op);
  expand_large_vector_op(&b, op);
  // The inline math functions are built on fused multiply-add. Without that, libm is faster.
  for (int i = !target->has_fma; i < COUNT_OF(tables) && !op->erased; i++)
    if (tables[i][meaning_of(op)])
      tables[i][meaning_of(op)](&b, op);
}

static void legalize_regions(const Op *root, const Target *target);

static void legalize_block(Block *block, const Target *target) {
  for (Op *op = block->first; op;) {
    Op *previous = op->prev;
    expand(op, target);
    if (op->erased) {
      op = previous ? previous->next : block->first;
    } else {
      legalize_regions(op, target);
      op = op->next;
    }
  }
}

static void legalize_regions(const Op *root, const Target *target) {
  FOR_EACH (region, root->regions)
    FOR_EACH (block, region->blocks)
      legalize_block(block, target);
  if (has_stack_frame(root) && op_body(root, 0))
    move_large_buffers_to_heap(op_body(root, 0));
}

void legalize(Op *module, const LowerOptions *options) {
  pass_large_vectors_as_buffers(module);
  legalize_regions(module, &options->target);
}
