#include "lower/legalize/expansions.h"
#include "lower/passes.h"

static void expand(Op *op) {
  static Expansion *const *const tables[] = {
      vector_math_expansions, arith_expansions,  complex_expansions, control_expansions,
      math_expansions,        memref_expansions, vector_expansions};
  Builder b = builder_before(op);
  for (int i = 0; i < COUNT_OF(tables) && !op->erased; i++)
    if (tables[i][meaning_of(op)])
      tables[i][meaning_of(op)](&b, op);
}

static void legalize_regions(const Op *root);

static void legalize_block(Block *block) {
  for (Op *op = block->first; op;) {
    Op *previous = op->prev;
    expand(op);
    if (op->erased) {
      op = previous ? previous->next : block->first;
    } else {
      legalize_regions(op);
      op = op->next;
    }
  }
}

static void legalize_regions(const Op *root) {
  FOR_EACH (region, root->regions)
    FOR_EACH (block, region->blocks)
      legalize_block(block);
}

void legalize(Op *module, const LowerOptions *options) {
  (void)options;
  legalize_regions(module);
}
