// Which neighbouring generics on memrefs can run as one.
#pragma once

#include "lower/emit/structured.h"
#include "lower/passes.h"

typedef struct {
  Op *initial;  // a fill or broadcast of the op's output, or NULL
  Op *op;       // never NULL
  Op *epilogue; // an elementwise op on the sums that `op` makes, or NULL
} Group;

// Why the op must keep its plain loops, or NULL if it can become a Nest.
const char *why_plain(const Op *generic, const LowerOptions *options);

// The next generic, if `op` could be moved down to it; else NULL.
Op *next_generic(const Op *op);

// The group that starts at `first`. Its `op` is `first` if that joins no other.
Group group_at(Op *first, const LowerOptions *options);

// Those of the three that it has, in order.
Ops ops_of(Group group);

// Moves the frees between the ops behind the last, where the builder then stands.
Builder gather_ops(Ops ops);

bool may_alias(Value *x, Value *y);

// Whether the op sets all of the buffer without reading it.
bool replaces_contents(const Op *op, const Value *memref);

// Whether nothing reads what the ops leave in the buffer, given that they first replace its
// contents.
bool is_dead_after(const Value *memref, Ops ops);
