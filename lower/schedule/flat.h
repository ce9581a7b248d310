// An operand of a generic as a flat array, with a stride for each loop. This is how a contraction
// sees all layouts, transposes and convolution windows alike.
#pragma once

#include "lower/emit/structured.h"

typedef struct {
  Value *array; // 1-D, from the start of the allocation
  Value *offset;
  Values strides; // by loop
} Flat;

// Whether the operand has strides and linear subscripts.
bool can_flatten(const Op *generic, int operand);
Flat flatten(Builder *b, const Op *generic, int operand);

// Moves the start `steps` iterations along a loop.
Flat advanced(Builder *b, Flat flat, int loop, Value *steps);
