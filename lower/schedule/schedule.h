// The ways to turn linalg.generics on memrefs into loops. The caller erases the ops.
#pragma once

#include "lower/schedule/nest.h"

// These two tell what they did, for a remark. The first gives NULL if the nest is no contraction.
const char *schedule_contraction(Builder *b, Nest nest);
const char *schedule_general(Builder *b, Nest nest);

// Applies to any generic.
void schedule_loops(Builder *b, const Op *generic, const LowerOptions *options);

// Tries to run `first` and the generics after it a few rows at a time. If so, gives the op that
// holds the new generics, and erases the old ones.
Op *chain_rows(Op *first, const LowerOptions *options);

// Tries to replace a loop over single rows with vector loops that have no generics left.
bool stagger_rows(Op *loop, const LowerOptions *options);
