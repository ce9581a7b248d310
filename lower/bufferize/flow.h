// Where memrefs and their addresses go, once there are no tensors.
#pragma once

#include "lower/bufferize/ownership.h"

typedef struct {
  Map calls;         // from a function to the Ops that call it by name
  Ops functions;     // those with a body
  Map sparse_copies; // the set of memrefs that may be one, and so are never the program's to free
  Map cells;         // the set of memrefs of memrefs that may hold one; see cells.h
} Flow;

// The first leaves the two sets empty. The second makes sure that only loads, stores and frees
// touch the cells, and refuses a copy that is stored where its last use cannot be seen.
Flow find_flow(const Op *module);
Flow follow_sparse_copies(const Op *module);
Ops calls_of(const Flow *flow, const Op *function);

// The arguments and results that the operand may become. Each run of the user sets one of them.
Values receivers_of(const Flow *flow, const Use *use);

// The uses of a memref, of its views and of the addresses taken from them.
typedef struct {
  Uses all;
  Ops handovers;          // those ops that free the buffer, or put it where it cannot be followed
  const Op *hidden_store; // of its address, or by a function that is called indirectly
} Reach;

Reach reach_of(const Flow *flow, Value *memref);

// Adds the uses of the address or descriptor that `taken` gives, and tells if those are all.
bool trace_address(const Flow *flow, const Value *memref, const Op *taken, Reach *reach);
