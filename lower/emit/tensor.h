// Building slices, reshapes and element accesses on tensors.
#pragma once

#include "lower/emit/memory.h"

// Marks a tensor.empty whose elements are all written before any is read, so that it needs no
// zeros.
#define OVERWRITTEN "mlirc.overwritten"

// A box within a tensor or memref, with an entry for each of its dimensions.
typedef struct {
  Values offsets, sizes, steps;
} Window;

// Of any op with offsets, sizes and strides.
Window window_of(const Op *slice);
Window dense_window(Context *ctx, Values offsets, Values sizes);
Window leading_window(Context *ctx, Values sizes);

// The sizes of the part that a slice op extracts or inserts: its window's, less the dropped ones.
Values slice_sizes(const Op *slice);

Value *extract_slice(Builder *b, Value *source, Window window);
Value *insert_slice(Builder *b, Value *source, Value *dest, Window window);
Value *extract_element(Builder *b, Value *source, Values indices);
Value *insert_element(Builder *b, Value *element, Value *dest, Values indices);

// `lengths` tells how many dimensions of the wider tensor each of the narrower stands for.
Value *collapse_tensor(Builder *b, Value *source, Ints lengths);
Value *expand_tensor(Builder *b, Value *source, Ints lengths, Values sizes);

// The shape that has these sizes. A negative one, which only code that never runs can have, counts
// as dynamic.
Ints shape_for(Context *ctx, Values sizes);

// A linalg.generic whose body is being built. `body` stands at its end.
typedef struct {
  Op *op;
  Builder body;
  Values args;
} Generic;

// The loops that the output's map, the last, leaves out are reductions.
Generic generic_begin(Builder *b, Values inputs, Value *output, Attrs maps);

// Gives the updated tensor, or the memref.
Value *generic_end(Generic *generic, Value *yield);

// The linalg.index of each loop.
Values generic_indices(Generic *generic);
