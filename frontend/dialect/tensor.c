#include "frontend/dialect/table.h"

#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"

// The region computes one element from its indices.
static void verify_element_body(const Op *op) {
  Types indices = {0};
  for (int i = 0; i < rank_of(result_type(op)); i++)
    PUSH(op->ctx, indices, index_type(op->ctx));
  const Op *yield = require_body(op, 0, indices)->last;
  require_types(op, "the yielded value", types_of(yield->operands),
                TYPES(result_type(op)->element));
}

static void verify_from_elements(const Op *op) {
  REQUIRE(op, has_static_shape(result_type(op)), "expects a result of static shape");
  require_count(op, "elements", op->operands.count, element_count(result_type(op)));
}

// Unlike a memref's, a group's size must be static if all of its parts are.
static void verify_regrouping(const Op *op) {
  verify_reshape(op);
  bool expands = op->code == OP_TENSOR_EXPAND_SHAPE;
  const Type *wide = expands ? result_type(op) : operand_type(op, 0);
  const Type *narrow = expands ? operand_type(op, 0) : result_type(op);
  Ints shape = collapsed_shape(wide, op_attr(op, "reassociation"));
  REQUIRE(op, SAME_LIST(shape, narrow->shape), "expects %s to collapse to %s", type_text(wide),
          type_text(with_shape(narrow, shape)));
}

static void verify_reshape_to(const Op *op) {
  const Type *source = operand_type(op, 0), *result = result_type(op);
  require_same_element(op, source, result);
  if (is_unranked(result))
    return;
  REQUIRE(op, operand_type(op, 1)->shape.at[0] == rank_of(result),
          "expects a shape of static length %d for %s", rank_of(result), type_text(result));
  REQUIRE(op, is_unranked(source) || sizes_compatible(element_count(source), element_count(result)),
          "expects %s and %s to have as many elements", type_text(source), type_text(result));
}

static void verify_bitcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  REQUIRE(op, from->element->width == to->element->width && shapes_compatible(from, to),
          "cannot turn %s into %s", type_text(from), type_text(to));
}

static void require_result_shape(const Op *op, Ints shape) {
  const Type *wanted = with_shape(result_type(op), shape);
  REQUIRE(op, shapes_compatible(wanted, result_type(op)),
          "expects its result to be %s, but it is %s", type_text(wanted),
          type_text(result_type(op)));
}

static void verify_concat(const Op *op) {
  int rank = rank_of(result_type(op));
  int64_t along = op_int(op, "dim");
  REQUIRE(op, op->operands.count, "needs an operand");
  REQUIRE(op, along >= 0 && along < rank, "names no dimension of %s", type_text(result_type(op)));
  Ints shape = {0};
  for (int dim = 0; dim < rank; dim++)
    PUSH(op->ctx, shape, dim == along ? 0 : DYNAMIC);
  FOR_EACH (input, op->operands) {
    require_same_element(op, input->type, result_type(op));
    require_count(op, "dimensions of each operand", rank_of(input->type), rank);
    for (int dim = 0; dim < rank; dim++) {
      int64_t size = input->type->shape.at[dim];
      REQUIRE(op, dim == along || sizes_compatible(size, shape.at[dim]),
              "expects its operands to agree in dimension %d", dim);
      shape.at[dim] = dim == along ? size_add(shape.at[dim], size) : MAX(shape.at[dim], size);
    }
  }
  require_result_shape(op, shape);
}

static void verify_pad(const Op *op) {
  const Type *source = operand_type(op, 0);
  Ints shape = COPY(op->ctx, source->shape);
  require_same_element(op, source, result_type(op));
  FOR_EACH (side, NAMES("low", "high")) {
    Ints amounts = op_static(op, side);
    require_count(op, format(op->ctx, "%s amounts", side), amounts.count, shape.count);
    for (int dim = 0; dim < shape.count; dim++)
      shape.at[dim] = size_add(shape.at[dim], amounts.at[dim]);
  }
  require_result_shape(op, shape);
}

// `parts` has a slice of `whole` for each coordinate list in the indices. The dimensions that the
// lists cover have size 1 in it, or are all left out.
static void verify_indexed_parts(const Op *op, const char *name, const Type *whole,
                                 const Type *parts) {
  Ints dims = op_ints(op, name), indices = op_value(op, "indices")->type->shape;
  REQUIRE(op, dims.count && indices.count && LAST(indices) == dims.count,
          "expects '%s' to list one dimension for each entry along the last of the indices", name);
  for (int i = 0; i < dims.count; i++)
    REQUIRE(op, dims.at[i] > (i ? dims.at[i - 1] : -1) && dims.at[i] < rank_of(whole),
            "expects '%s' to list dimensions of %s in increasing order", name, type_text(whole));
  Ints kept = SLICE(indices, 0, indices.count - 1), reduced = kept;
  for (int dim = 0; dim < rank_of(whole); dim++) {
    PUSH(op->ctx, kept, find_int(dims, dim) < 0 ? whole->shape.at[dim] : 1);
    if (find_int(dims, dim) < 0)
      PUSH(op->ctx, reduced, whole->shape.at[dim]);
  }
  require_same_element(op, whole, parts);
  REQUIRE(op, SAME_LIST(parts->shape, kept) || SAME_LIST(parts->shape, reduced),
          "expects %s or %s, but finds %s", type_text(with_shape(parts, kept)),
          type_text(with_shape(parts, reduced)), type_text(parts));
}

static void verify_gather(const Op *op) {
  verify_indexed_parts(op, "gather_dims", operand_type(op, 0), result_type(op));
}

static void verify_scatter(const Op *op) {
  verify_indexed_parts(op, "scatter_dims", result_type(op), operand_type(op, 0));
  REQUIRE(op, op_attr(op, "unique"), "must be marked unique");
}

static Value *fold_tensor_rank(const Op *op) {
  const Value *source = op->operands.at[0];
  if (is_unranked(source->type) && defined_by(source, OP_TENSOR_CAST))
    source = source->op->operands.at[0];
  return is_unranked(source->type) ? NULL : index_constant(op->ctx, rank_of(source->type));
}

// The position in row-major order, or -1 unless the indices are constants inside a static shape.
static int64_t known_position(const Type *type, Values indices) {
  int64_t position = 0;
  for (int dim = 0; dim < indices.count; dim++) {
    int64_t index = known_int(indices.at[dim]);
    if (index < 0 || index >= type->shape.at[dim] || element_count(type) == DYNAMIC)
      return -1;
    position = (position * type->shape.at[dim]) + index;
  }
  return position;
}

static Value *fold_extract(const Op *op) {
  const Value *source = op->operands.at[0];
  const Attr *elements = constant_of(source);
  Values indices = DROP(op->operands, 1);
  int64_t position = known_position(source->type, indices);
  if (source->type->encoding)
    return NULL;
  if (elements && elements->kind == ATTR_DENSE && !is_complex(result_type(op)) &&
      (position >= 0 || is_splat(elements)))
    return constant(dense_element(elements, MAX(position, 0)));
  if (defined_by(source, OP_TENSOR_SPLAT) ||
      (defined_by(source, OP_TENSOR_INSERT) && SAME_LIST(indices, DROP(source->op->operands, 2))))
    return source->op->operands.at[0];
  return position >= 0 && defined_by(source, OP_TENSOR_FROM_ELEMENTS)
             ? source->op->operands.at[position]
             : NULL;
}

static const OpInfo ops[] = {
#include "frontend/dialect/tensor.def"
};

DIALECT(tensor, );
