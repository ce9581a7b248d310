// Dividing a nest among threads. No sum is cut by the thread count, so the bits never depend on it.
#pragma once

#include "lower/schedule/nest.h"

// Whether the builder is in a task, or `work` is too little for a second one.
bool stays_on_one_thread(const Builder *b, const Value *work, int64_t least);

// The thread count, or 1 for work that is less than `least`.
Value *threads_for(Builder *b, Value *work, int64_t least);

// Several for each thread, and more as the work grows, so that a slow thread holds up little.
Value *tasks_for(Builder *b, Value *threads, Value *work, int64_t least);

Value *at_least_one(Builder *b, Value *x);

// The next digit of a task's number chooses one of `parts` pieces, cut at multiples of `unit`.
Extent take_share(Builder *b, Value **task, Extent extent, Value *parts, int64_t unit);
