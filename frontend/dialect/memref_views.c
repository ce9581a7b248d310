// The checks and folds of the ops that make one memref from another.
#include "frontend/dialect/memref.h"
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

static void require_same_space(const Op *op) {
  REQUIRE(op, operand_type(op, 0)->memory_space == result_type(op)->memory_space,
          "expects %s and %s to be in one memory space", type_text(operand_type(op, 0)),
          type_text(result_type(op)));
}

// Whether the result has the sizes and strides of `full`, less some dimensions of size 1.
static bool is_reduced_from(const Type *reduced, const Type *full) {
  Strides have = strides_of(reduced), want = strides_of(full);
  int kept = 0;
  for (int i = 0; i < rank_of(full); i++) {
    if (kept < rank_of(reduced) && reduced->shape.at[kept] == full->shape.at[i] &&
        have.strides.at[kept] == want.strides.at[i])
      kept++;
    else if (full->shape.at[i] != 1)
      return false;
  }
  return kept == rank_of(reduced) && have.offset == want.offset;
}

static void require_layout(const Op *op, const Type *expected) {
  require_same_element(op, expected, result_type(op));
  require_same_space(op);
  REQUIRE(op, is_reduced_from(result_type(op), expected), "expects its result to be %s%s",
          type_text(expected), op->code == OP_MEMREF_SUBVIEW ? ", less any unit sizes" : "");
}

void verify_subview(const Op *op) {
  verify_slice(op);
  require_layout(op, subview_type(operand_type(op, 0), op_static(op, "offsets"),
                                  op_static(op, "sizes"), op_static(op, "strides")));
}

static void require_given(const Op *op, const char *list, Ints typed) {
  Ints given = op_static(op, list);
  require_count(op, list, given.count, typed.count);
  for (int i = 0; i < given.count; i++)
    REQUIRE(op, typed.at[i] == DYNAMIC || typed.at[i] == given.at[i],
            "expects its %s to be those of %s", list, type_text(result_type(op)));
}

void verify_reinterpret_cast(const Op *op) {
  Strides layout = strides_of(result_type(op));
  require_same_element(op, operand_type(op, 0), result_type(op));
  require_same_space(op);
  require_given(op, "offsets", INTS(layout.offset));
  require_given(op, "sizes", result_type(op)->shape);
  require_given(op, "strides", layout.strides);
}

void verify_reassociation(const Op *op) {
  verify_reshape(op);
  const Type *source = operand_type(op, 0), *result = result_type(op);
  const Attr *groups = op_attr(op, "reassociation");
  bool expands = op->code == OP_MEMREF_EXPAND_SHAPE;
  const Type *narrow = expands ? source : result;
  Ints collapsed = collapsed_shape(expands ? result : source, groups);
  REQUIRE(op, SAME_LIST(collapsed, narrow->shape),
          "expects a size of %s to be dynamic just if one in its group is", type_text(narrow));
  if (expands)
    require_given(op, "output_shape", result->shape);
  const Type *expected =
      expands ? expanded_type(source, groups, result->shape) : collapsed_type(source, groups);
  REQUIRE(op, expected, "cannot collapse dimensions of %s that are not contiguous",
          type_text(source));
  require_layout(op, expected);
}

void verify_transpose(const Op *op) {
  const Type *source = operand_type(op, 0);
  const Attr *map = op_attr(op, "permutation");
  REQUIRE(op, is_permutation(map) && map->dim_count == rank_of(source),
          "expects a permutation of the %d dimensions of %s", rank_of(source), type_text(source));
  require_count(op, "dimensions of its result", rank_of(result_type(op)), rank_of(source));
  Strides from = strides_of(source), to = {from.offset, {0}};
  Ints shape = {0};
  FOR_EACH (dim, map->exprs) {
    PUSH(op->ctx, shape, source->shape.at[dim->value]);
    PUSH(op->ctx, to.strides, from.strides.at[dim->value]);
  }
  require_layout(op, with_strides(with_shape(with_layout(source, NULL), shape), to));
}

static void require_default_layouts(const Op *op) {
  FOR_EACH (type, TYPES(operand_type(op, 0), result_type(op)))
    REQUIRE(op, !type->layout || (is_contiguous(type) && !strides_of(type).offset),
            "expects %s to have the default layout", type_text(type));
}

void verify_view(const Op *op) {
  require_default_layouts(op);
  require_same_space(op);
  verify_dynamic_sizes(op);
}

void verify_memref_reshape(const Op *op) {
  const Type *result = result_type(op);
  require_same_element(op, operand_type(op, 0), result);
  require_default_layouts(op);
  REQUIRE(op, is_unranked(result) || operand_type(op, 1)->shape.at[0] == rank_of(result),
          "expects its shape operand to have the static length %d", rank_of(result));
}

void verify_memory_space_cast(const Op *op) {
  Type moved = *operand_type(op, 0);
  moved.memory_space = result_type(op)->memory_space;
  REQUIRE(op, make_type(op->ctx, moved) == result_type(op), "can change only the memory space");
}

static bool all_are(Ints values, int64_t wanted) {
  FOR_EACH (value, values)
    if (value != wanted)
      return false;
  return true;
}

// A view that shows just what its source does.
Value *fold_view(const Op *op) {
  Value *source = op->operands.at[0];
  if (source->type != result_type(op))
    return NULL;
  if (op->code == OP_MEMREF_TRANSPOSE)
    return is_identity_map(op_attr(op, "permutation")) ? source : NULL;
  if (op->code == OP_MEMREF_SUBVIEW)
    return has_static_shape(source->type) && all_are(op_static(op, "offsets"), 0) &&
                   all_are(op_static(op, "strides"), 1)
               ? source
               : NULL;
  return source;
}
