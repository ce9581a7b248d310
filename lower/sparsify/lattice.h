// Merge lattices: where an expression over sparse operands can be other than zero.
//
// A point is a set of operands, one bit each, that all have an entry at a coordinate. The empty set
// stands for every coordinate. Only the least points are kept: the loops test which operands are
// there as they run, so they need no case for the others. With no points, all is zero.
#pragma once

#include "frontend/support/context.h"

typedef uint64_t OperandSet;
typedef LIST(OperandSet) Lattice;

Lattice lattice_of(Context *ctx, OperandSet point);

// A product pairs the points of its sides. A sum has those of both.
Lattice lattice_product(Context *ctx, Lattice a, Lattice b);
Lattice lattice_sum(Context *ctx, Lattice a, Lattice b);

// The operands that are in every point that has all of `given`.
OperandSet implied_operands(Lattice lattice, OperandSet given);

static inline bool visits_everything(Lattice lattice) { return lattice.count && !lattice.at[0]; }
