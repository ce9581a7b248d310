// What the ops on tensors, memrefs and vectors share.
#pragma once

#include "frontend/ir/op.h"

// The hooks expect the shaped operand to be named `source` or `dest`.
Value *accessed_value(const Op *op);
void verify_indices(const Op *op);
void verify_dynamic_sizes(const Op *op);
void verify_cast(const Op *op);
void verify_dim(const Op *op);
void verify_slice(const Op *op);
void verify_reshape(const Op *op);
Value *fold_dim(const Op *op);
Value *fold_shaped_cast(const Op *op);

// The size of a dimension, if a constant or an existing value gives it; else NULL.
Value *known_dim(const Value *shaped, int dim);

// The dimensions of the whole that a slice op leaves out of the part, a bit for each.
uint64_t dropped_dims(const Op *slice);
