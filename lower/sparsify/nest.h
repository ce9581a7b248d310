// The loop nest of a planned kernel. kernel.c prepares the output and divides the work.
#pragma once

#include "lower/sparsify/assembler.h"
#include "lower/sparsify/plan.h"

typedef struct {
  Plan plan;
  Groups fields;      // of each operand
  Values whole_sizes; // of the generic's loops
  Values sizes;       // of the plan's

  bool is_hot;

  // The output's element is fixed at this depth, or else its row is gathered in the workspace.
  int output_depth;
  bool has_workspace;
  Value *dest;  // the buffer of a dense output, or the values of one with a given pattern
  Value *start; // what each element starts as, unless it is in `dest`
  Assembler assembler;

  // A dense loop whose elements are held in vectors, while the loops inside it run.
  int vector_loop;
  int64_t lanes, most_lanes;
} Nest;

static inline Storage storage_of(const Nest *n, int operand) {
  return (Storage){operand_type(n->plan.body.generic, operand), n->fields.at[operand]};
}

// The outermost loop runs over `share`, or over all if that has no end.
void emit_sparse_nest(Builder *b, Nest *n, Range share);

// A place in the nest: the loops that are open, and their indices.
typedef struct {
  int depth;
  LoopSet open;
  Values indices;
  int64_t lanes; // inside the vector loop
} Point;

// For a position in the segment that the loop at `at` runs along.
void prefetch_rows(Builder *b, const Nest *n, const Point *at, int driver, Segment segment,
                   Value *position);
