// The rewrites of `legalize`, a table for each dialect, indexed by op code.
#pragma once

#include "lower/emit/memory.h"

// The builder stands before `op`. An expansion replaces the op, or leaves it if codegen has that
// form of it, or for a later table. What it builds is legalized in turn.
typedef void Expansion(Builder *b, Op *op);

extern Expansion *const arith_expansions[OP_COUNT];
extern Expansion *const vector_math_expansions[OP_COUNT];
extern Expansion *const complex_expansions[OP_COUNT];
extern Expansion *const math_expansions[OP_COUNT];
extern Expansion *const memref_expansions[OP_COUNT];
extern Expansion *const vector_expansions[OP_COUNT];
