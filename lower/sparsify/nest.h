// The loop nest of a planned kernel. kernel.c prepares the output and divides the work.
#pragma once

#include "lower/sparsify/assembler.h"
#include "lower/sparsify/plan.h"

typedef struct {
  Plan plan;
  Groups fields;      // of each operand
  Values whole_sizes; // of the generic's loops
  Values sizes;       // of the plan's

  bool is_hot, may_reorder;
  bool is_flat; // one loop over the pattern's values stands for all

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

typedef struct {
  int levels;      // that are known
  Range positions; // in the last of them
} Place;

// Where the loops so far have got to. It is passed by value.
typedef struct {
  int depth;
  LoopSet open;
  Range share;
  Place places[MOST_OPERANDS];
  Value *present[MOST_OPERANDS];
  Values indices; // by loop
  Value *sum;     // a variable for the output element, once no inner loop moves it
  Value *visited; // and one that tells whether the body has given it a value
  int64_t lanes;  // inside the vector loop
  Value *mask;
} Cursor;

Term read_input(Builder *b, const Nest *n, const Cursor *at, int operand);

// For a position in the segment that the loop at `at` runs along.
void prefetch_rows(Builder *b, const Nest *n, const Cursor *at, int driver, Segment segment,
                   Value *position);

// The condition under which the loop at `at` may be left to `sum_in_chunks`.
Value *takes_chunks(Builder *b, const Nest *n, const Cursor *at, int driver, Segment segment);
void sum_in_chunks(Builder *b, const Nest *n, const Cursor *at, Segment segment);
