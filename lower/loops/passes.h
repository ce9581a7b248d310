// The passes on loops that the user wrote.
#pragma once

#include "lower/passes.h"

// Leaves scf, arith, memref and vector ops in place of the affine dialect's.
Pass lower_affine;

// Leaves scf.parallel in place of the omp dialect's loops.
Pass lower_openmp;

// Tiles, interchanges and vectorizes nests on memrefs, and marks loops that may run on threads,
// where every bit stays the same. Needs `estimate_work`.
Pass optimize_nests;

// Needs bufferized IR. Leaves scf.parallel only as `tasks_begin` builds it, where threads pay.
Pass lower_parallel_loops;

// Turns scf ops into branches, wherever the region around them may have several blocks.
Pass lower_to_branches;
