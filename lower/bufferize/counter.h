// A counter is on the heap. It has the number of references to a buffer, and says whether the
// buffer is still ours to free.
#pragma once

#include "frontend/ir/builder.h"

const Type *counter_type(Context *ctx);

// With one reference.
Value *new_counter(Builder *b, bool is_ours);

// Gives the count from before. The iterations of a parallel loop may share a counter.
Value *add_references(Builder *b, Value *counter, int64_t change);
void drop_reference(Builder *b, Value *memref, Value *counter);

// Leaves the buffer for the program to free.
void disown(Builder *b, Value *counter);
