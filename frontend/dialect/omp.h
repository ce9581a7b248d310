// The parts of the omp dialect that its lowering needs.
#pragma once

#include "frontend/ir/op.h"

// The regions of omp.declare_reduction that say what it means.
enum { REDUCTION_INIT = 1, REDUCTION_COMBINER = 2 };

// The omp.declare_reduction for one of an omp.wsloop's variables, or NULL.
const Op *declared_reduction(const Op *wsloop, int index);
