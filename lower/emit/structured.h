// Building code from a linalg.generic.
#pragma once

#include "frontend/dialect/linalg.h"
#include "lower/emit/memory.h"

// How many times each loop runs.
Values loop_sizes(Builder *b, const Op *generic);

// A linalg.index for each loop. The builder is in the body.
Values loop_indices(Builder *b, int loops);

// Whether the op is a fill, a copy, a broadcast or a transpose.
bool only_copies(const Op *generic);

// One iteration: copies the body, with `args` for its arguments and `indices` for linalg.index.
Values emit_iteration(Builder *b, const Op *generic, Values args, Values indices);

// Allows the body's sums to be reordered and its products fused, as the language does in linalg.
void relax_float_ops(const Op *generic);
