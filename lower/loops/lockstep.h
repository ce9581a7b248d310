// Running several independent iterations side by side: unroll-and-jam, where one loop's iterations
// may also be the lanes of vectors. Each iteration does its own operations in its own order.
#pragma once

#include "frontend/ir/builder.h"

// Whether iterations for several values of `index` take the same path through the ops in `scope`.
bool can_run_in_lockstep(const Op *scope, const Value *index);

// The size of the widest element that varies with `index`; 0 if the iterations cannot be lanes.
// The loads in the set `packed` are taken to be contiguous.
int64_t lane_size(const Op *scope, const Value *index, const Map *packed);

typedef struct {
  int64_t count;      // 0 if each copy is one scalar iteration
  const Value *index; // the argument of the body that grows from lane to lane
  Value *mask;        // NULL if every lane is active
} LaneShape;

// Emits a copy of `body`, whose loops have uniform bounds, for each list of arguments.
void emit_in_lockstep(Builder *b, const Block *body, Groups arguments, LaneShape lanes);
