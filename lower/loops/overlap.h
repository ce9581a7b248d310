// Whether memrefs share memory.
#pragma once

#include "frontend/ir/builder.h"

// From each private function to the Ops that refer to it.
Map find_callers(const Op *module);

// Whether the two are known to be views of different buffers.
bool are_separate(const Map *callers, const Value *a, const Value *b);

// Of the buffer's start, in bytes; 1 if it is not known.
int64_t known_alignment(const Map *callers, const Value *memref);

// Emits a test that no memref which `accesses` write overlaps another that they touch. It is a
// constant if all that is known, and NULL if there are too many pairs to test.
Value *test_separation(Builder *b, const Map *callers, Ops accesses);
