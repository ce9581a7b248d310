// Merge lattices: where an expression over sparse operands can be other than zero.
//
// A point is a set of operands, one bit each, that all have an entry at a coordinate. The empty set
// stands for every coordinate. A lattice with no points is zero everywhere.
#pragma once

#include "frontend/support/context.h"

typedef uint64_t OperandSet;

// Larger sets come first, so the first point that a coordinate satisfies is the one that applies.
typedef LIST(OperandSet) Lattice;

Lattice lattice_of(Context *ctx, OperandSet point);

// A product pairs the points of its sides. A sum also keeps each side's own.
Lattice lattice_product(Context *ctx, Lattice a, Lattice b);
Lattice lattice_sum(Context *ctx, Lattice a, Lattice b);

static inline bool visits_everything(Lattice lattice) { return lattice.count && !LAST(lattice); }
