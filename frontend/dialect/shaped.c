#include "frontend/dialect/shaped.h"

#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

Value *accessed_value(const Op *op) {
  return op_value(op, find_slot(op->schema, "dest") >= 0 ? "dest" : "source");
}

void verify_indices(const Op *op) {
  require_count(op, "indices", op_group(op, "indices").count, rank_of(accessed_value(op)->type));
}

void verify_dynamic_sizes(const Op *op) {
  require_count(op, "dynamic sizes", op_group(op, "sizes").count,
                dynamic_dim_count(result_type(op)));
}

static bool strides_compatible(const Type *a, const Type *b) {
  Strides first, second;
  if (is_unranked(a) || is_unranked(b) || a->layout == b->layout)
    return true;
  if (!find_strides(a, &first) || !find_strides(b, &second))
    return false;
  for (int i = 0; i < rank_of(a); i++)
    if (a->shape.at[i] != 1 && b->shape.at[i] != 1 &&
        !sizes_compatible(first.strides.at[i], second.strides.at[i]))
      return false;
  return sizes_compatible(first.offset, second.offset);
}

void verify_cast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_same_element(op, from, to);
  REQUIRE(op,
          shapes_compatible(from, to) && from->memory_space == to->memory_space &&
              (!is_memref(from) || strides_compatible(from, to)),
          "cannot turn %s into %s", type_text(from), type_text(to));
}

void verify_dim(const Op *op) {
  const Type *type = operand_type(op, 0);
  REQUIRE(op, is_unranked(type) || rank_of(type), "expects an operand of rank 1 or more");
}

// An insertion's part is its source; for the others it is the result.
static const Type *part_type(const Op *slice) {
  return find_slot(slice->schema, "dest") >= 0 ? operand_type(slice, 0) : result_type(slice);
}

static void verify_slice_bounds(const Op *op, const Type *whole) {
  Ints offsets = op_static(op, "offsets"), sizes = op_static(op, "sizes");
  Ints steps = op_static(op, "strides");
  for (int i = 0; i < sizes.count; i++) {
    int64_t first = offsets.at[i], limit = whole->shape.at[i];
    int64_t last = size_add(first, size_multiply(size_add(sizes.at[i], -1), steps.at[i]));
    REQUIRE(op, (first == DYNAMIC || first >= 0) && (sizes.at[i] == DYNAMIC || sizes.at[i] >= 0),
            "cannot have a negative offset or size");
    REQUIRE(op, limit == DYNAMIC || !sizes.at[i] || (first < limit && last < limit),
            "reaches past the end of dimension %d of %s", i, type_text(whole));
  }
}

void verify_slice(const Op *op) {
  const Type *whole = accessed_value(op)->type, *part = part_type(op);
  FOR_EACH (list, NAMES("offsets", "sizes", "strides"))
    require_count(op, list, op_static(op, list).count, rank_of(whole));
  require_same_element(op, whole, part);
  uint64_t dropped;
  REQUIRE(op, find_dropped_dims(op_static(op, "sizes"), part->shape, &dropped),
          "expects the slice to have the shape of %s, less any unit sizes",
          type_text(tensor_type(op_static(op, "sizes"), part->element)));
  verify_slice_bounds(op, whole);
}

uint64_t dropped_dims(const Op *slice) {
  const Type *part = part_type(slice);
  Ints sizes = op_static(slice, "sizes");
  uint64_t dropped = 0;
  find_dropped_dims(sizes, part->shape, &dropped);
  return dropped;
}

void verify_reshape(const Op *op) {
  bool expands = find_slot(op->schema, "output_shape") >= 0;
  const Type *wide = expands ? result_type(op) : operand_type(op, 0);
  const Type *narrow = expands ? operand_type(op, 0) : result_type(op);
  Attrs groups = op_attr(op, "reassociation")->elements;
  require_same_element(op, wide, narrow);
  require_count(op, "reassociation groups", groups.count, rank_of(narrow));
  if (expands)
    require_count(op, "output sizes", op_static(op, "output_shape").count, rank_of(wide));
  int next = 0;
  for (int i = 0; i < groups.count; i++) {
    int first = next;
    FOR_EACH (dim, groups.at[i]->elements)
      REQUIRE(op, dim->kind == ATTR_INTEGER && dim->integer == next++ && next <= rank_of(wide),
              "expects the groups to list the dimensions of %s in order", type_text(wide));
    REQUIRE(op,
            next > first && sizes_compatible(shape_size(SLICE(wide->shape, first, next - first)),
                                             narrow->shape.at[i]),
            "expects group %d to have as many elements as dimension %d of %s", i, i,
            type_text(narrow));
  }
  REQUIRE(op, groups.count ? next == rank_of(wide) : element_count(wide) == 1,
          "expects the groups to cover all of %s", type_text(wide));
}

static Value *dim_of_result(const Op *op, int dim) {
  switch (op->code) {
  case OP_TENSOR_EMPTY:
  case OP_TENSOR_GENERATE:
  case OP_MEMREF_VIEW:
  case OP_MEMREF_REALLOC:
  case OP_MEMREF_ALLOC:
  case OP_MEMREF_ALLOCA: {
    int dynamic_before = 0;
    FOR_EACH (size, SLICE(result_type(op)->shape, 0, dim))
      dynamic_before += size == DYNAMIC;
    return op_group(op, "sizes").at[dynamic_before];
  }
  case OP_TENSOR_EXPAND_SHAPE:
  case OP_MEMREF_EXPAND_SHAPE: return op_mixed(op, "output_shape").at[dim];
  case OP_TENSOR_EXTRACT_SLICE:
  case OP_MEMREF_SUBVIEW:
  case OP_MEMREF_REINTERPRET_CAST: {
    uint64_t dropped = op->code == OP_MEMREF_REINTERPRET_CAST ? 0 : dropped_dims(op);
    Values sizes = op_mixed(op, "sizes");
    for (int i = 0; i < sizes.count; i++)
      if (!(dropped & dim_bit(i)) && !dim--)
        return sizes.at[i];
    return NULL;
  }
  default: return NULL;
  }
}

// A value of the same shape that `shaped` is made from, or NULL.
static const Value *same_shape_source(const Value *shaped) {
  const Op *op = shaped->op;
  if (op && (op->code == OP_TENSOR_CAST || op->code == OP_MEMREF_CAST ||
             op->code == OP_MEMREF_MEMORY_SPACE_CAST || op->code == OP_MEMREF_ASSUME_ALIGNMENT))
    return op->operands.at[0];
  return destination_of(shaped);
}

Value *known_dim(const Value *shaped, int dim) {
  enum { LONGEST_CHAIN = 64 };
  for (int steps = 0; shaped && dim < rank_of(shaped->type) && steps < LONGEST_CHAIN; steps++) {
    if (shaped->type->shape.at[dim] != DYNAMIC)
      return index_constant(shaped->type->ctx, shaped->type->shape.at[dim]);
    if (!same_shape_source(shaped))
      return shaped->op ? dim_of_result(shaped->op, dim) : NULL;
    shaped = same_shape_source(shaped);
  }
  return NULL;
}

Value *fold_dim(const Op *op) {
  int64_t dim = known_int(op->operands.at[1]);
  return dim >= 0 && dim < MAX_RANK ? known_dim(op->operands.at[0], (int)dim) : NULL;
}

Value *fold_shaped_cast(const Op *op) {
  Value *source = op->operands.at[0];
  if (source->type != result_type(op) && defined_by(source, op->code))
    source = source->op->operands.at[0];
  return source->type == result_type(op) ? source : NULL;
}
