// The pass that leaves bufferization only the sparse ops of sparse_ops.c.
#pragma once

#include "lower/emit/memory.h"
#include "lower/passes.h"

// Needs generalized IR. Turns loops over entries into scf, and puts conversions around the kernels
// and other ops that cannot run on their operands as they are stored.
Pass sparsify;

// ---- What its files share

bool touches_sparse(const Op *op);

// To any encoding or none, including that of a slice.
Value *convert_tensor(Builder *b, Value *tensor, const Type *type);

// Converts the op's sparse operands to dense ones, and its results back.
void run_densely(Op *op);

// Rewrites foreach, iterate, coiterate and extract_value. Outer ops must come first. `iterators`
// maps each iterator so far to its Range.
void rewrite_iteration(Op *op, Map *iterators);

// Marks a sparse_tensor.assemble with BORROWS if its result can use the operands' buffers.
#define BORROWS "mlirc.borrows"
void borrow_buffers(Op *assemble);

// The ops that work on plain buffers.
void rewrite_expand(Op *op);
void rewrite_compress(Op *op);
void rewrite_push_back(Op *op);
void rewrite_sort(Op *op);
