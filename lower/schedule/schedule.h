// The ways to turn linalg.generics on memrefs into loops. The caller erases the ops.
#pragma once

#include "lower/schedule/nest.h"

// These two tell what they did, for a remark. The first gives NULL if the nest is no contraction.
const char *schedule_contraction(Builder *b, Nest nest);
const char *schedule_general(Builder *b, Nest nest);

// Applies to any generic.
void schedule_loops(Builder *b, const Op *generic, const LowerOptions *options);

// Tries to run `first` and the generics after it a few rows at a time. If so, gives the loop over
// the rows, whose body has new generics, and erases the old ones.
Op *chain_rows(Op *first, const LowerOptions *options);
