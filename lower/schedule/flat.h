// An operand as a flat array, with a stride for each loop. This is how the schedule sees all
// layouts, transposes, broadcasts and convolution windows alike.
#pragma once

#include "lower/emit/structured.h"

enum { CACHE_LINE = 64 };

// Without an array, the "address" is itself the value: a loop index, or a scalar with no strides.
typedef struct {
  Value *array; // 1-D, from the start of the allocation
  Value *offset;
  Values strides; // by loop
  Value *memref;  // what the array is a view of, or NULL
  Value *ahead;   // how far beyond each vector to prefetch, or NULL
} Flat;

// Whether the operand is a scalar, or has strides and linear subscripts.
bool can_flatten(const Type *type, const Attr *map);
Flat flatten(Builder *b, Value *operand, const Attr *map, Values loop_sizes);

// The same place in each of that many loops.
Flat fixed_flat(Builder *b, Value *array, Value *offset, int loops);

// The offset at these loop indices.
Value *offset_at(Builder *b, Flat flat, Values indices);

static inline int64_t stride_along(Flat flat, int loop) { return known_int(flat.strides.at[loop]); }

// Whether a step along `outer` is known to equal `count` steps along `inner`.
bool continues(Flat flat, int outer, int inner, const Value *count);

void prefetch(Builder *b, Value *array, Value *offset);

// Working memory for the current task: on the stack if it is small.
Value *scratch_begin(Builder *b, const Type *element, Value *count);
void scratch_end(Builder *b, Value *array);
