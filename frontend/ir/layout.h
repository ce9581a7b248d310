// Where a memref keeps its elements, and the types of views into it.
#pragma once

#include "frontend/ir/attr.h"

// The element at (i, j, ...) is at offset + i * strides[0] + j * strides[1] + ...
typedef struct {
  int64_t offset;
  Ints strides;
} Strides;

// Fails for an affine layout that is not linear.
bool find_strides(const Type *memref, Strides *strides);

// For a memref that is known to have them.
Strides strides_of(const Type *memref);
Ints row_major_strides(Context *ctx, Ints shape);

const Type *with_layout(const Type *memref, const Attr *layout);
const Type *with_strides(const Type *memref, Strides strides);
const Type *with_dynamic_strides(const Type *memref);

// Whether the elements are known to follow each other in row-major order, at any offset.
bool is_contiguous(const Type *memref);

// The type of a slice with all of the source's dimensions.
const Type *subview_type(const Type *source, Ints offsets, Ints sizes, Ints steps);

// `groups` is a reshape's reassociation. Collapsing gives NULL if a group cannot be contiguous.
Ints collapsed_shape(const Type *wide, const Attr *groups);
const Type *collapsed_type(const Type *source, const Attr *groups);
const Type *expanded_type(const Type *source, const Attr *groups, Ints shape);

// Finds which unit dimensions of `full` to leave out to get `reduced`, a bit for each.
bool find_dropped_dims(Ints full, Ints reduced, uint64_t *dropped);
Ints without_dims(Context *ctx, Ints values, uint64_t dropped);
