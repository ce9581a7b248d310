#include "frontend/ir/layout.h"

Ints row_major_strides(Context *ctx, Ints shape) {
  Ints strides = ZEROED(ctx, Ints, shape.count);
  int64_t stride = 1;
  for (int i = shape.count - 1; i >= 0; i--) {
    strides.at[i] = stride;
    stride = shape.at[i] == DYNAMIC ? DYNAMIC : size_multiply(stride, shape.at[i]);
  }
  return strides;
}

// What an expression without dimensions is known to be.
static int64_t known_value(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT ? expr->value : DYNAMIC;
}

static bool add_terms(Strides *sum, const AffineExpr *expr, int64_t scale) {
  if (!expr->dims) {
    sum->offset = size_add(sum->offset, size_multiply(scale, known_value(expr)));
    return true;
  }
  switch (expr->kind) {
  case AFFINE_DIM:
    sum->strides.at[expr->value] = size_add(sum->strides.at[expr->value], scale);
    return true;
  case AFFINE_ADD: return add_terms(sum, expr->lhs, scale) && add_terms(sum, expr->rhs, scale);
  case AFFINE_MUL:
    if (expr->lhs->dims)
      return add_terms(sum, expr->lhs, size_multiply(scale, known_value(expr->rhs)));
    return add_terms(sum, expr->rhs, size_multiply(scale, known_value(expr->lhs)));
  default: return false;
  }
}

bool find_strides(const Type *memref, Strides *strides) {
  const Attr *layout = memref->layout;
  if (!layout) {
    *strides = (Strides){0, row_major_strides(memref->ctx, memref->shape)};
    return true;
  }
  if (layout->kind == ATTR_STRIDED) {
    *strides = (Strides){layout->integer, COPY(memref->ctx, layout->ints)};
    return true;
  }
  *strides = (Strides){0, ZEROED(memref->ctx, Ints, rank_of(memref))};
  return layout->exprs.count == 1 && add_terms(strides, layout->exprs.at[0], 1);
}

Strides strides_of(const Type *memref) {
  Strides strides;
  if (!find_strides(memref, &strides))
    BUG("the memref has no strides");
  return strides;
}

const Type *with_layout(const Type *memref, const Attr *layout) {
  Type changed = *memref;
  changed.layout = layout;
  return make_type(memref->ctx, changed);
}

const Type *with_strides(const Type *memref, Strides strides) {
  Attr layout = {.kind = ATTR_STRIDED, .integer = strides.offset, .ints = strides.strides};
  return with_layout(memref, make_attr(memref->ctx, layout));
}

const Type *with_dynamic_strides(const Type *memref) {
  Strides strides = {DYNAMIC, {0}};
  for (int i = 0; i < rank_of(memref); i++)
    PUSH(memref->ctx, strides.strides, DYNAMIC);
  return with_strides(memref, strides);
}

bool is_contiguous(const Type *memref) {
  if (!memref->layout)
    return !is_unranked(memref);
  Strides actual;
  if (!find_strides(memref, &actual))
    return false;
  Ints wanted = row_major_strides(memref->ctx, memref->shape);
  for (int i = 0; i < wanted.count; i++)
    if (memref->shape.at[i] != 1 &&
        (wanted.at[i] == DYNAMIC || wanted.at[i] != actual.strides.at[i]))
      return false;
  return true;
}

const Type *subview_type(const Type *source, Ints offsets, Ints sizes, Ints steps) {
  Strides view = strides_of(source);
  for (int i = 0; i < sizes.count; i++) {
    view.offset = size_add(view.offset, size_multiply(offsets.at[i], view.strides.at[i]));
    view.strides.at[i] = size_multiply(view.strides.at[i], steps.at[i]);
  }
  return with_strides(with_shape(source, sizes), view);
}

Ints collapsed_shape(const Type *wide, const Attr *groups) {
  Ints shape = {0};
  FOR_EACH (group, groups->elements) {
    Ints sizes = SLICE(wide->shape, group->elements.at[0]->integer, group->elements.count);
    PUSH(wide->ctx, shape, find_int(sizes, DYNAMIC) >= 0 ? DYNAMIC : shape_size(sizes));
  }
  return shape;
}

// Upstream takes `strided<[1]>` for the default layout, as both are the same map.
static const Type *reshaped(const Type *source, Ints shape, Strides layout) {
  const Type *plain = with_shape(with_layout(source, NULL), shape);
  bool is_default = !source->layout || (rank_of(source) == 1 && !layout.offset &&
                                        strides_of(source).strides.at[0] == 1);
  return is_default ? plain : with_strides(plain, layout);
}

// A group has the stride of its innermost dimension whose size is not 1.
const Type *collapsed_type(const Type *source, const Attr *groups) {
  Strides from = strides_of(source), to = {from.offset, {0}};
  const int64_t *sizes = source->shape.at;
  FOR_EACH (group, groups->elements) {
    int64_t first = group->elements.at[0]->integer, last = LAST(group->elements)->integer;
    while (last > first && sizes[last] == 1)
      last--;
    int64_t stride = sizes[last] == DYNAMIC && last > first ? DYNAMIC : from.strides.at[last];
    PUSH(source->ctx, to.strides, stride);
    for (int64_t dim = last; dim > first; dim--) {
      stride = size_multiply(stride, sizes[dim]);
      if (sizes[dim - 1] != 1 && !sizes_compatible(stride, from.strides.at[dim - 1]))
        return NULL;
    }
  }
  return reshaped(source, collapsed_shape(source, groups), to);
}

const Type *expanded_type(const Type *source, const Attr *groups, Ints shape) {
  Strides from = strides_of(source), to = {from.offset, row_major_strides(source->ctx, shape)};
  for (int i = 0; i < groups->elements.count; i++) {
    Ints dims = attr_ints(groups->elements.at[i]);
    int64_t stride = from.strides.at[i];
    for (int64_t dim = LAST(dims); dim >= dims.at[0]; dim--) {
      to.strides.at[dim] = stride;
      stride = size_multiply(stride, shape.at[dim]);
    }
  }
  return reshaped(source, shape, to);
}

bool find_dropped_dims(Ints full, Ints reduced, uint64_t *dropped) {
  int kept = 0;
  *dropped = 0;
  for (int i = 0; i < full.count; i++) {
    if (kept < reduced.count && full.at[i] == reduced.at[kept])
      kept++;
    else if (full.at[i] == 1)
      *dropped |= dim_bit(i);
    else
      return false;
  }
  return kept == reduced.count;
}

Ints without_dims(Context *ctx, Ints values, uint64_t dropped) {
  Ints kept = {0};
  for (int i = 0; i < values.count; i++)
    if (!(dropped & dim_bit(i)))
      PUSH(ctx, kept, values.at[i]);
  return kept;
}
