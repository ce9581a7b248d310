// Upper bounds on values and on how often ops run. They only guide effort, so they may be rough.
#pragma once

#include "frontend/ir/op.h"

typedef struct {
  Context *ctx;
  const char *entry; // the function that runs once; NULL if there is none
  Map users;         // from a symbol to the Ops that refer to it, and from a block to its branches
  Map bounds;        // of values, and of how often blocks run
  Interner queries;
  Ops indirect_calls;
  int depth;
} Bounds;

Bounds bounds_for(const Op *module, const char *entry);

// These give DYNAMIC where nothing is known.

// The magnitude of an integer, or the longest dimension of a tensor or memref.
int64_t value_bound(Bounds *bounds, const Value *value);
int64_t element_bound(Bounds *bounds, const Value *shaped);

// How often the block runs in the whole program.
int64_t block_runs(Bounds *bounds, const Block *block);
