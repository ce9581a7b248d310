// The body of a generic with one output, where an operand may have no entry.
#pragma once

#include "frontend/ir/builder.h"
#include "lower/sparsify/lattice.h"

// What the output holds before the kernel.
typedef enum {
  START_ANYTHING,
  START_ZERO,
  START_ENTRIES, // it is sparse, and is read like an input
} Start;

typedef struct {
  const Op *generic;
  Start start;
  Lattice lattice;        // where the body must run
  const Use *carried;     // of the output, if the body only adds to it
  bool zeros_the_rest;    // the output is zero where the body does not run
  bool may_yield_nothing; // even there, because of a semiring op
  OperandSet extremum_of; // the one operand, if the body takes the least or greatest of its terms
  Value *identity;        // of a sparse_tensor.reduce that sums up the output, or NULL
} Body;

Body analyze_body(const Op *generic, Start start);
bool is_semiring_op(const Op *op);

// What is not present has the value zero.
typedef struct {
  Value *value, *is_present;
} Term;

// One for each operand. If some are vectors, the body runs on each lane.
Term emit_sparse_body(Builder *b, const Body *body, const Term *args, Values indices);
bool is_vectorizable(const Body *body);
