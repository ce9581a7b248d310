// What a kernel's scalar body does when some of its operands have no entry.
#pragma once

#include "frontend/ir/builder.h"
#include "lower/sparsify/lattice.h"

typedef struct {
  OperandSet absent;   // known to have no entry under the coordinates so far
  OperandSet iterated; // may or may not have one in the loop at hand
  bool output_is_zero; // at the start
} Presence;

// The coordinates at which running the body may change the output.
Lattice body_lattice(const Op *generic, Presence presence);

// Copies the body, where a NULL argument is absent, and returns the new value of the output.
Value *emit_sparse_body(Builder *b, const Op *generic, Values args, Values indices);
