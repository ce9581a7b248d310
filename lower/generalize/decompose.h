// Ops that are rewritten in terms of linalg.generic, tensor.empty, slices and reshapes.
#pragma once

#include "frontend/dialect/linalg.h"
#include "lower/emit/tensor.h"

// Builds the op's work before it, and gives its result, if need be with other static sizes. For an
// op with no result, it gives the memref that was written. NULL leaves the op as it is.
typedef Value *Decompose(Builder *b, Op *op);

Decompose decompose_generate, decompose_splat, decompose_pad, decompose_concat;
Decompose decompose_gather, decompose_scatter, decompose_bitcast, decompose_reshape;
Decompose decompose_softmax, decompose_pack, decompose_unpack, decompose_winograd;

// A tensor of `type` and `sizes` that has `source` at `offsets`, and `padding` all around.
Value *pad_with(Builder *b, Value *source, Value *padding, const Type *type, Values offsets,
                Values sizes);

// A tensor with no rank as one of rank 1, and such a tensor in the shape of `model`.
Value *flatten_unranked(Builder *b, Value *tensor);
Value *shape_like(Builder *b, Value *flat, Value *model);

// For the sizes that no generic will compare.
void check_agreement(Builder *b, Value *agree);
Value *all_equal(Builder *b, Values left, Values right);
