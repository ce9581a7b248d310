// Building loops and branches. Regions open and close with paired calls, which move the builder,
// so that the C has the shape of the code it emits:
//
//   Loop row = for_begin(b, lo, hi, one, VALUES(zero));
//   Value *term = load(b, values, VALUES(row.index));
//   Value *sum = for_end(b, &row, VALUES(add(b, row.carried.at[0], term))).at[0];
#pragma once

#include "frontend/dialect/scalar.h"

typedef struct {
  Op *op;
  Value *index;
  Values carried;
} Loop;

Loop for_begin(Builder *b, Value *lower, Value *upper, Value *step, Values inits);
Values for_end(Builder *b, const Loop *loop, Values yields);

// From 0 to `count`, carrying nothing. loop_end closes these and parallel loops.
Loop count_begin(Builder *b, Value *count);
void loop_end(Builder *b, const Loop *loop);

// The lower bounds, upper bounds or steps of an scf.for, scf.parallel or scf.forall.
Values loop_bounds(const Op *loop, const char *slot);

// Keeps LLVM from unrolling an scf.for that has enough in its body already, which saves compile
// time.
void keep_rolled(Op *loop);

// Each iteration is a task for the thread pool, so it should be worth a microsecond or more.
// A count of 1 makes a plain loop.
Loop tasks_begin(Builder *b, Value *count);

// Whether `tasks_begin` made the op, or one around it.
bool is_task_loop(const Op *op);
bool is_in_task(const Op *op);

// `work` is a cost in simple operations. Unless it is a small constant, threads may pay.
bool pays_for_threads(const Value *work);

// Into how many tasks to divide `count` iterations. That does not depend on the thread count.
Value *task_count(Builder *b, Value *count, Value *work);

// The first block of the function or task that the builder is in.
Block *frame_entry(const Builder *b);

typedef struct {
  Value *begin, *end;
} Range;

// The `part`th of `parts` nearly equal pieces of 0..count.
Range share_of(Builder *b, Value *count, Value *part, Value *parts);

// A loop over `range` whose iterations are independent, and which is divided among threads if
// `work`, its total cost in simple operations, pays for that.
typedef struct {
  Loop tasks, inner;
  Value *index;
} SharedLoop;

SharedLoop shared_begin(Builder *b, Range range, Value *work);
void shared_end(Builder *b, const SharedLoop *loop);

// Between while_begin and while_do goes the test, and after it the body.
Loop while_begin(Builder *b, Values inits);
void while_do(Builder *b, Loop *loop, Value *condition);
Values while_end(Builder *b, const Loop *loop, Values yields);

typedef struct {
  Op *op;
} Branch;

// if_else may be left out if nothing is yielded.
Branch if_begin(Builder *b, Value *condition);
void if_else(Builder *b, Branch *branch, Values yields);
Values if_end(Builder *b, const Branch *branch, Values yields);

// Stops the program with the message and the builder's location, unless the condition holds.
void check(Builder *b, Value *condition, const char *message);

// Calls a function of the runtime, and declares it with these types on first use.
Values call_runtime(Builder *b, const char *name, Values args, Types results);

// The module that the builder is in.
Op *module_of(const Builder *b);
