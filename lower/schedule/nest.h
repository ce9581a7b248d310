// A loop nest whose iterations may be reordered, as data that the strategies can cut and rewire.
//
// What it computes stays in the bodies of its generics. The nest says which of their values are
// read from memory, which are summed over the reduction loops, and which are then written. To read
// a value from the middle of a body cuts off all that led to it: that is how packed operands and
// partial sums come in.
#pragma once

#include "lower/schedule/flat.h"
#include "lower/schedule/group.h"

// A loop's indices. Its count is a multiple of `unit`, or `rest` more than one; so a loop whose
// pieces vary can still have its edge compiled for one size. A constant count has a unit of 0.
typedef struct {
  Value *first, *count;
  int64_t most; // or DYNAMIC
  int64_t unit, rest;
  bool reduces;
} Extent;

typedef struct {
  Value *value;
  Flat flat;
} Access;

// `carried` is read at the start, and then takes the value of `next` in each iteration.
typedef struct {
  Value *carried, *next;
} Sum;

typedef LIST(Extent) Extents;
typedef LIST(Access) Accesses;

// Functions that give a changed nest leave the old one as it was.
typedef struct {
  Context *ctx;
  const LowerOptions *options;
  Extents loops; // the parallel ones first, in the output's order
  Accesses reads, writes;
  LIST(Sum) sums;
  // Which products LLVM fuses depends on the code around them. Where copies of the nest must give
  // the same bits in different company, it is left no choice.
  bool fixes_rounding;
} Nest;

// Marks an op whose views are pieces of a buffer that are taken in order.
#define PREFETCHES_NEXT_PIECE "mlirc.prefetch"

// Needs ops for which `why_plain` has no reason. They must be erased afterwards.
Nest nest_of(Builder *b, Group group, const LowerOptions *options);

Extent whole_extent(Builder *b, Value *count);

// The piece from `first`, which is a multiple of `unit` past the extent's own.
Extent piece_of(Extent extent, Value *first, Value *count, int64_t unit);

// A loop over pieces of an extent: all but the last have `size` indices, a multiple of `unit`.
typedef struct {
  Loop loop;
  Extent piece;
} Pieces;

Pieces pieces_begin(Builder *b, Extent extent, Value *size, int64_t unit);
Value *end_of(Builder *b, Extent extent);

// Whether the count is certain to be a multiple of `size`.
static inline bool is_multiple(Extent extent, int64_t size) {
  return extent.unit % size == 0 && extent.rest % size == 0;
}

// The count to plan for.
double likely_count(Extent extent);

Nest with_loop(Nest nest, int loop, Extent extent);
Nest with_index(Builder *b, Nest nest, int loop, Value *index);
Nest with_read(Nest nest, Value *value, Flat flat);

// The nest with `value` as all that it writes.
Nest with_write(Nest nest, Value *value, Flat flat);

// Reads that jump along `loop` also fetch what they will need that many steps later in `later`.
Nest with_prefetch(Builder *b, Nest nest, int loop, int later, int steps);

// The nest without its reduction loops, where `carried` is just read.
Nest without_sums(Builder *b, Nest nest);

// The loops with more than one index that reduce, or that do not.
Ints loops_of_kind(const Nest *nest, bool reduces);
Values first_indices(const Nest *nest);
Value *iterations_of(Builder *b, const Nest *nest, Ints loops);

// `array` with one element for each iteration of these loops, in their order, `spacing` apart.
Flat dense_flat(Builder *b, const Nest *nest, Ints loops, Value *array, Value *spacing);

// NULL if the value is computed, or comes from outside.
const Flat *source_of(const Nest *nest, const Value *value);

// The op of a body that computes `value`, or NULL if it is read or comes from outside.
const Op *step_of(const Nest *nest, const Value *value);

// The values that the writes need, each after those that it needs, and the loops they vary in.
typedef struct {
  Values values;
  Map loops;
} Needs;

Needs needs_of(const Nest *nest);
uint64_t varies_in(const Needs *needs, const Value *value);

// Drops the reads that nothing needs, and merges the loops that all accesses walk as one.
Nest simplified(Builder *b, Nest nest);
