// Where memrefs and their addresses go, once there are no tensors.
#pragma once

#include "lower/bufferize/ownership.h"

typedef struct {
  Map calls; // from a function to the Ops that call it by name
} Flow;

Flow find_flow(const Op *module);
Ops calls_of(const Flow *flow, const Op *function);

// The arguments and results that the operand may become. Each run of the user sets one of them.
Values receivers_of(const Flow *flow, const Use *use);

// The uses of a memref, of its views and of the addresses taken from them.
typedef struct {
  Uses all;
  Ops handovers; // those ops that free the buffer, or put it where it cannot be followed
} Reach;

Reach reach_of(const Flow *flow, Value *memref);
