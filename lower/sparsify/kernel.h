// A linalg.generic on sparse tensors.
#pragma once

#include "frontend/ir/builder.h"
#include "lower/bufferize/lowering.h"
#include "lower/sparsify/body.h"

// Rewrites it, on tensors, into kernels that `lower_sparse_kernel` can take and conversions.
void stage_kernel(Op *generic, const LowerOptions *options);

// Merges a product that is only masked by a sparse tensor into the generic that masks it. Returns
// the generic that is left.
Op *fuse_sampled_product(Op *generic);

Start start_of(const Value *output);
LowerOp lower_sparse_kernel;
