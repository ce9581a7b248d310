// Blocks and the edges between them, for the emitters that branch.
#pragma once

#include "codegen/generator.h"

// Blocks are laid out in the order in which they are filled.
void continue_in(Generator *g, LLVMBasicBlockRef block);

// Where a branch from the current block goes for one successor, with its operands passed. A phi
// cannot tell two edges from one block apart, so `edge_to` gives an edge with values its own block.
LLVMBasicBlockRef direct_edge(Generator *g, const Op *op, int successor);
LLVMBasicBlockRef edge_to(Generator *g, const Op *op, int successor);
