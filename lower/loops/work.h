// Whether a loop's iterations may be shared among threads, and what they cost.
#pragma once

#include "frontend/ir/builder.h"

// The first op in `loop`, or in a function that it calls, whose effect would depend on the order of
// the iterations however they are written: one that prints or calls out, say. NULL if there is
// none.
const Op *find_ordered_op(const Op *loop);

// These emit, before `loop`, a guess at the simple operations in one iteration and in all of them.
Value *iteration_work(Op *loop);
Value *loop_work(Op *loop);

// Zero if the range is empty. The bounds are indices.
Value *trip_count(Builder *b, Value *lower, Value *upper, Value *step);
