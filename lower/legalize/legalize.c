#include "lower/legalize/expansions.h"
#include "lower/passes.h"

static Expansion *expansion_for(const Op *op) {
  static Expansion *const *const tables[] = {complex_expansions, math_expansions, memref_expansions,
                                             vector_expansions};
  for (int i = 0; i < COUNT_OF(tables); i++)
    if (tables[i][meaning_of(op)])
      return tables[i][meaning_of(op)];
  return NULL;
}

static void legalize_regions(const Op *root);

static void legalize_block(Block *block) {
  for (Op *op = block->first; op;) {
    Op *previous = op->prev;
    Expansion *expand = expansion_for(op);
    if (expand) {
      Builder b = builder_before(op);
      expand(&b, op);
    }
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
