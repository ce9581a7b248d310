// What the vector ops on memrefs and tensors require, beyond their signatures.
#include "frontend/dialect/vector_hooks.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

static void verify_place(const Op *op) {
  const Type *base = accessed_base(op)->type;
  int64_t alignment = op_attr(op, "alignment") ? op_int(op, "alignment") : 1;
  require_count(op, "indices", op_group(op, "indices").count, rank_of(base));
  REQUIRE(op, alignment > 0 && !(alignment & (alignment - 1)),
          "expects its alignment to be a power of two");
  if (info_of(op)->destination)
    require_types(op, "its results", types_of(op->results),
                  is_tensor(base) ? TYPES(base) : NO_TYPES);
}

void verify_vector_masked_access(const Op *op) {
  verify_place(op);
  require_same_element(op, accessed_base(op)->type, accessed_vector(op));
}

void verify_vector_packed_access(const Op *op) {
  verify_vector_masked_access(op);
  REQUIRE(op, !accessed_vector(op)->scalable, "expects a vector of fixed length");
}

void verify_vector_indexed_access(const Op *op) {
  const Type *offsets = op_value(op, "offsets")->type, *vector = accessed_vector(op);
  verify_vector_masked_access(op);
  REQUIRE(op, SAME_LIST(offsets->shape, vector->shape), "expects %s and %s to have one shape",
          type_text(offsets), type_text(vector));
}

void verify_vector_load_or_store(const Op *op) {
  const Type *memref = accessed_base(op)->type, *vector = accessed_vector(op);
  Strides layout;
  verify_place(op);
  if (is_vector(memref->element)) {
    require_types(op, "the vector", TYPES(vector), TYPES(memref->element));
  } else {
    require_same_element(op, memref, vector);
    REQUIRE(op, rank_of(memref) >= rank_of(vector), "cannot find the %d dimensions of %s in %s",
            rank_of(vector), type_text(vector), type_text(memref));
  }
  REQUIRE(op,
          (element_count(vector) == 1 && !vector->scalable) || !rank_of(memref) ||
              (find_strides(memref, &layout) && LAST(layout.strides) == 1),
          "expects the last dimension of %s to have stride 1", type_text(memref));
}

static int64_t row_bits(const Type *type) {
  return size_multiply(row_length(type), element_of(type)->width);
}

static void verify_transfer_map(const Op *op, const Attr *map) {
  Ints dims = result_dims(map);
  REQUIRE(op, !map->symbol_count, "expects its map to have no symbols");
  require_count(op, "in_bounds flags", op_attr(op, "in_bounds")->elements.count, dims.count);
  for (int i = 0; i < dims.count; i++) {
    const Attr *flag = op_attr(op, "in_bounds")->elements.at[i];
    REQUIRE(op, flag->kind == ATTR_INTEGER && is_bool(flag->type),
            "expects 'in_bounds' to hold true or false");
    if (dims.at[i] != BROADCAST_DIM)
      REQUIRE(op, find_int(dims, dims.at[i]) == i, "expects its map to use d%d at most once",
              (int)dims.at[i]);
    else if (op->code == OP_VECTOR_TRANSFER_READ)
      REQUIRE(op, map->exprs.at[i] == affine_constant(op->ctx, 0),
              "expects each result of its map to be a dimension or 0");
    else
      op_error(op, "expects each result of its map to be a dimension");
  }
}

void verify_vector_transfer(const Op *op) {
  const Type *base = accessed_base(op)->type, *vector = accessed_vector(op);
  const Attr *map = op_attr(op, "permutation_map");
  const Value *mask = op_value(op, "mask");
  verify_place(op);
  REQUIRE(op,
          is_vector(base->element) || is_integral(base->element) || is_float(base->element) ||
              base->element == vector->element,
          "cannot make %s of the elements of %s", type_text(vector), type_text(base));
  REQUIRE(op, !row_bits(base->element) || row_bits(vector) % row_bits(base->element) == 0,
          "expects a row of %s to be a whole number of the elements of %s", type_text(vector),
          type_text(base));
  require_count(op, "dimensions in its map", map->dim_count, rank_of(base));
  require_count(op, "results in its map", map->exprs.count,
                rank_of(vector) - rank_of(base->element));
  verify_transfer_map(op, map);
  REQUIRE(op, !mask || !is_vector(base->element), "takes no mask if the elements are vectors");
  if (mask)
    require_types(op, "its mask", TYPES(mask->type), TYPES(transfer_mask_type(vector, map)));
}

static Ints whole_shape(const Type *memref) {
  Ints shape = COPY(memref->ctx, memref->shape);
  APPEND(memref->ctx, shape, memref->element->shape);
  return shape;
}

void verify_vector_type_cast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  REQUIRE(op,
          has_static_shape(from) && is_contiguous(from) && !strides_of(from).offset && !to->layout,
          "expects memrefs with a static shape and the default layout");
  REQUIRE(op, from->memory_space == to->memory_space, "cannot change the memory space");
  require_same_element(op, from->element, to->element);
  Ints before = whole_shape(from), after = whole_shape(to);
  REQUIRE(op, SAME_LIST(before, after), "expects %s and %s to list the same sizes", type_text(from),
          type_text(to));
}
