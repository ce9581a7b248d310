// The control-flow graph of a region's blocks.
#pragma once

#include "frontend/ir/op.h"

static inline Blocks successors_of(const Block *block) {
  return block->last ? block->last->successors : (Blocks){0};
}

// The reachable blocks, each after those that dominate it.
Blocks reverse_postorder(const Region *region);

typedef struct {
  Map nodes;
} Dominators;

Dominators find_dominators(const Region *region);

// Every block dominates itself and the unreachable ones.
bool dominates(const Dominators *tree, const Block *a, const Block *b);

// Also erases the ops of those blocks.
void remove_unreachable_blocks(Region *region);
