// What the vector ops on values require, beyond their signatures.
#include "frontend/dialect/vector_hooks.h"
#include "frontend/ir/verify.h"

static bool is_scalable(const Type *vector, int64_t dim) { return vector->scalable & dim_bit(dim); }

static bool same_dim(const Type *a, int64_t a_dim, const Type *b, int64_t b_dim) {
  return a->shape.at[a_dim] == b->shape.at[b_dim] && is_scalable(a, a_dim) == is_scalable(b, b_dim);
}

static void require_result(const Op *op, const Type *expected) {
  REQUIRE(op, result_type(op) == expected, "expects its result to be %s, but it is %s",
          type_text(expected), type_text(result_type(op)));
}

static void require_fixed(const Op *op, const Type *vector) {
  REQUIRE(op, !vector->scalable, "expects a vector of fixed length, but finds %s",
          type_text(vector));
}

static void require_distinct_dims(const Op *op, Ints dims, const Type *vector) {
  for (int i = 0; i < dims.count; i++) {
    REQUIRE(op, dims.at[i] >= 0 && dims.at[i] < rank_of(vector),
            "names dimension %lld, which %s does not have", (long long)dims.at[i],
            type_text(vector));
    REQUIRE(op, find_int(dims, dims.at[i]) == i, "names dimension %lld twice",
            (long long)dims.at[i]);
  }
}

// ---- Making vectors

void verify_vector_broadcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  int added = rank_of(to) - rank_of(from);
  require_same_element(op, from, to);
  REQUIRE(op, added >= 0 && (is_vector(from) || !is_shaped(from)), "cannot turn %s into %s",
          type_text(from), type_text(to));
  for (int i = 0; i < rank_of(from); i++)
    REQUIRE(op,
            (from->shape.at[i] == 1 && !is_scalable(from, i)) || same_dim(from, i, to, added + i),
            "can stretch only dimensions of size 1, not dimension %d of %s", i, type_text(from));
}

void verify_vector_elements(const Op *op) {
  bool builds = op->code == OP_VECTOR_FROM_ELEMENTS;
  const Type *vector = builds ? result_type(op) : operand_type(op, 0);
  if (builds)
    require_fixed(op, vector);
  require_count(op, "elements", op_group(op, "elements").count, element_count(vector));
}

void verify_vector_create_mask(const Op *op) {
  require_count(op, "bounds", op->operands.count, MAX(1, rank_of(result_type(op))));
}

void verify_vector_constant_mask(const Op *op) {
  const Type *type = result_type(op);
  Ints bounds = op_ints(op, "mask_dim_sizes");
  require_count(op, "bounds", bounds.count, MAX(1, rank_of(type)));
  for (int i = 0; i < bounds.count; i++) {
    int64_t bound = bounds.at[i], size = rank_of(type) ? type->shape.at[i] : 1;
    REQUIRE(op, bound >= 0 && bound <= size, "expects bound %d to be from 0 to %lld", i,
            (long long)size);
    REQUIRE(op, !is_scalable(type, i) || !bound || bound == size,
            "can set only all or none of a scalable dimension");
    REQUIRE(op, !bound == !bounds.at[0], "expects every bound to be 0 if one is");
  }
}

// ---- Moving elements about

static void verify_position(const Op *op, const Type *vector, const Type *part) {
  Ints position = op_static(op, "position");
  REQUIRE(op, position.count <= rank_of(vector), "has more indices than %s has dimensions",
          type_text(vector));
  for (int i = 0; i < position.count; i++)
    REQUIRE(op,
            position.at[i] == DYNAMIC ||
                (position.at[i] >= POISON_LANE && position.at[i] < vector->shape.at[i]),
            "has a position outside dimension %d of %s", i, type_text(vector));
  const Type *expected = vector_part_type(vector, position.count);
  REQUIRE(op, part == expected, "expects the part at this position to be %s, but it is %s",
          type_text(expected), type_text(part));
}

// An element may also be taken as a vector of one.
void verify_vector_extract(const Op *op) {
  const Type *source = operand_type(op, 0), *part = result_type(op);
  if (op_static(op, "position").count == rank_of(source) &&
      part == vector_type(INTS(1), source->element))
    part = part->element;
  verify_position(op, source, part);
}

void verify_vector_insert(const Op *op) {
  verify_position(op, result_type(op), operand_type(op, 0));
}

static void verify_slice_dim(const Op *op, const Type *whole, int dim, int64_t offset,
                             int64_t size) {
  int64_t limit = whole->shape.at[dim];
  REQUIRE(op, offset >= 0 && size >= 1 && size <= limit && offset <= limit - size,
          "expects the slice to lie within dimension %d of %s", dim, type_text(whole));
}

static void require_unit_strides(const Op *op, int count) {
  require_count(op, "strides", op_ints(op, "strides").count, count);
  FOR_EACH (stride, op_ints(op, "strides"))
    REQUIRE(op, stride == 1, "expects every stride to be 1");
}

void verify_vector_extract_slice(const Op *op) {
  const Type *source = operand_type(op, 0);
  Ints offsets = op_ints(op, "offsets"), sizes = op_ints(op, "sizes");
  Ints shape = COPY(op->ctx, source->shape);
  require_count(op, "sizes", sizes.count, offsets.count);
  require_unit_strides(op, offsets.count);
  REQUIRE(op, offsets.count <= shape.count, "has more offsets than %s has dimensions",
          type_text(source));
  for (int i = 0; i < offsets.count; i++) {
    verify_slice_dim(op, source, i, offsets.at[i], sizes.at[i]);
    REQUIRE(op, !is_scalable(source, i) || sizes.at[i] == shape.at[i],
            "must take all of the scalable dimension %d", i);
    shape.at[i] = sizes.at[i];
  }
  Type slice = *source;
  slice.shape = shape;
  require_result(op, make_type(op->ctx, slice));
}

void verify_vector_insert_slice(const Op *op) {
  const Type *part = operand_type(op, 0), *whole = result_type(op);
  Ints offsets = op_ints(op, "offsets");
  int added = rank_of(whole) - rank_of(part);
  require_same_element(op, part, whole);
  REQUIRE(op, added >= 0, "cannot put %s into %s", type_text(part), type_text(whole));
  require_count(op, "offsets", offsets.count, rank_of(whole));
  require_unit_strides(op, rank_of(part));
  for (int i = 0; i < offsets.count; i++) {
    verify_slice_dim(op, whole, i, offsets.at[i], i < added ? 1 : part->shape.at[i - added]);
    if (i >= added && (is_scalable(whole, i) || is_scalable(part, i - added)))
      REQUIRE(op, same_dim(whole, i, part, i - added), "must replace all of a scalable dimension");
  }
}

void verify_vector_scalable_part(const Op *op) {
  bool inserts = op->code == OP_VECTOR_SCALABLE_INSERT;
  const Type *whole = operand_type(op, inserts);
  const Type *part = inserts ? operand_type(op, 0) : result_type(op);
  require_same_element(op, part, whole);
  REQUIRE(op, whole->scalable, "expects a scalable vector, but finds %s", type_text(whole));
  REQUIRE(op, op_int(op, "pos") % row_length(part) == 0,
          "expects its position to be a multiple of %lld", (long long)row_length(part));
}

void verify_vector_shuffle(const Op *op) {
  const Type *lhs = operand_type(op, 0), *rhs = operand_type(op, 1);
  Ints mask = op_ints(op, "mask");
  require_fixed(op, lhs);
  require_fixed(op, rhs);
  REQUIRE(op, mask.count, "expects a mask that is not empty");
  REQUIRE(op, rank_of(lhs) == rank_of(rhs) && shuffled_type(lhs, 1) == shuffled_type(rhs, 1),
          "expects %s and %s to differ at most in their first size", type_text(lhs),
          type_text(rhs));
  require_result(op, shuffled_type(lhs, mask.count));
  int64_t count = rank_of(lhs) ? size_add(lhs->shape.at[0], rhs->shape.at[0]) : 2;
  FOR_EACH (part, mask)
    REQUIRE(op, part >= POISON_LANE && part < count,
            "expects its mask to be from -1 to %lld, but finds %lld", (long long)count - 1,
            (long long)part);
}

void verify_vector_interleave(const Op *op) {
  bool joins = op->code == OP_VECTOR_INTERLEAVE;
  const Type *half = joins ? operand_type(op, 0) : result_type(op);
  const Type *whole = joins ? result_type(op) : operand_type(op, 0);
  Type doubled = *half;
  doubled.shape = COPY(op->ctx, rank_of(half) ? half->shape : INTS(1));
  LAST(doubled.shape) = size_multiply(LAST(doubled.shape), 2);
  REQUIRE(op, whole == make_type(op->ctx, doubled), "expects %s to be %s with rows twice as long",
          type_text(whole), type_text(half));
}

void verify_vector_transpose(const Op *op) {
  const Type *source = operand_type(op, 0);
  Ints order = op_ints(op, "permutation");
  require_count(op, "dimensions in its permutation", order.count, rank_of(source));
  require_distinct_dims(op, order, source);
  require_result(op, pick_dims(source, order));
}

void verify_vector_shape_cast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_same_element(op, from, to);
  require_count(op, "elements in its result", element_count(to), element_count(from));
  require_count(op, "scalable dimensions in its result", __builtin_popcountll(to->scalable),
                __builtin_popcountll(from->scalable));
}

void verify_vector_bitcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_count(op, "dimensions in its result", rank_of(to), rank_of(from));
  for (int i = 0; i < rank_of(from) - 1; i++)
    REQUIRE(op, from->shape.at[i] == to->shape.at[i], "can change only the last dimension");
  REQUIRE(op,
          size_multiply(row_length(from), from->element->width) ==
              size_multiply(row_length(to), to->element->width),
          "expects the rows of %s and %s to have as many bits", type_text(from), type_text(to));
}

// ---- Arithmetic

static void verify_kind(const Op *op, const Type *element) {
  CombiningKind kind = (CombiningKind)op_int(op, "kind");
  REQUIRE(op, combining_op(kind, element), "cannot combine values of type %s with '%s'",
          type_text(element), find_enum("combining_kind")->cases[kind].name);
}

void verify_vector_reduction(const Op *op) {
  REQUIRE(op, rank_of(operand_type(op, 0)) <= 1, "expects a vector of rank 0 or 1, but finds %s",
          type_text(operand_type(op, 0)));
  verify_kind(op, result_type(op));
}

void verify_vector_multi_reduction(const Op *op) {
  const Type *source = operand_type(op, 0);
  Ints kept = other_dims(op->ctx, op_ints(op, "reduction_dims"), rank_of(source));
  require_distinct_dims(op, op_ints(op, "reduction_dims"), source);
  require_result(op, kept.count ? pick_dims(source, kept) : source->element);
}

void verify_vector_scan(const Op *op) {
  const Type *source = operand_type(op, 0), *initial = operand_type(op, 1);
  Ints dim = INTS(op_int(op, "reduction_dim"));
  require_distinct_dims(op, dim, source);
  const Type *slice = pick_dims(source, other_dims(op->ctx, dim, rank_of(source)));
  REQUIRE(op, initial == slice, "expects its initial value to be %s, but it is %s",
          type_text(slice), type_text(initial));
  verify_kind(op, source->element);
}

void verify_vector_outerproduct(const Op *op) {
  const Type *lhs = operand_type(op, 0), *rhs = operand_type(op, 1);
  require_same_element(op, lhs, rhs);
  REQUIRE(op, !is_shaped(rhs) || (is_vector(rhs) && rank_of(rhs) == 1),
          "expects 'rhs' to be a scalar or a 1-D vector, but it is %s", type_text(rhs));
  REQUIRE(op, !is_vector(rhs) || !lhs->scalable || rhs->scalable,
          "expects 'rhs' to be scalable if 'lhs' is");
  require_result(op, outer_product_type(lhs, rhs));
}

// The vector of i1 with a dimension for each of a contraction's loops.
static const Type *iteration_space(const Op *op) {
  Attrs maps = op_attr(op, "indexing_maps")->elements;
  Type space = {.kind = TYPE_VECTOR, .element = bool_type(op->ctx)};
  for (int dim = 0; dim < maps.at[0]->dim_count; dim++) {
    int side = result_of_dim(maps.at[0], dim) < 0, own = result_of_dim(maps.at[side], dim);
    REQUIRE(op, own >= 0, "expects 'lhs' or 'rhs' to run along dimension %d", dim);
    PUSH(op->ctx, space.shape, operand_type(op, side)->shape.at[own]);
    space.scalable |= is_scalable(operand_type(op, side), own) ? dim_bit(dim) : 0;
  }
  return make_type(op->ctx, space);
}

static void verify_contraction_maps(const Op *op, Attrs maps, int loops) {
  require_count(op, "indexing maps", maps.count, 3);
  REQUIRE(op, loops <= MAX_RANK, "has more than %d dimensions", MAX_RANK);
  for (int i = 0; i < maps.count; i++) {
    REQUIRE(op, !maps.at[i]->symbol_count && is_projected_permutation(maps.at[i]),
            "expects map %d to pick distinct dimensions, and to have no symbols", i);
    require_count(op, format(op->ctx, "dimensions of map %d", i), maps.at[i]->dim_count, loops);
    require_count(op, format(op->ctx, "results of map %d", i), maps.at[i]->exprs.count,
                  rank_of(operand_type(op, i)));
  }
}

void verify_vector_contract(const Op *op) {
  Attrs maps = op_attr(op, "indexing_maps")->elements;
  Ints reduces = op_ints(op, "iterator_types");
  const Type *lhs = operand_type(op, 0), *acc = result_type(op);
  require_same_element(op, lhs, operand_type(op, 1));
  REQUIRE(op, !is_integer(lhs->element) || is_signless(lhs->element),
          "expects its integers to be signless");
  REQUIRE(op, rank_of(acc) ? is_vector(acc) : !is_shaped(acc),
          "expects its result to be a scalar or a vector of rank 1 or more");
  verify_contraction_maps(op, maps, reduces.count);
  const Type *space = iteration_space(op);
  for (int i = 0; i < maps.count; i++) {
    const Type *expected = pick_dims(space, result_dims(maps.at[i]));
    REQUIRE(op, SAME_LIST(expected->shape, operand_type(op, i)->shape),
            "expects operand %d to have the shape of %s, as its map says", i,
            type_text(with_element(expected, element_of(operand_type(op, i)))));
  }
  uint64_t shared = map_dims(maps.at[0]) & map_dims(maps.at[1]), reduced = 0;
  for (int dim = 0; dim < reduces.count; dim++)
    reduced |= reduces.at[dim] ? dim_bit(dim) : 0;
  REQUIRE(op, shared & reduced, "expects a reduction dimension that 'lhs' and 'rhs' share");
  REQUIRE(op, !(shared & reduced & map_dims(maps.at[2])),
          "expects its result not to run along a dimension that it contracts");
  verify_kind(op, element_of(acc));
}

// ---- The rest

// NULL if the op cannot be masked.
static const Type *mask_type_for(const Op *op) {
  const Type *flag = bool_type(op->ctx);
  switch (op->code) {
  case OP_VECTOR_CONTRACT: return iteration_space(op);
  case OP_VECTOR_GATHER:
  case OP_VECTOR_OUTERPRODUCT: return with_element(result_type(op), flag);
  case OP_VECTOR_MULTI_REDUCTION:
  case OP_VECTOR_REDUCTION: return with_element(operand_type(op, 0), flag);
  case OP_VECTOR_TRANSFER_READ:
  case OP_VECTOR_TRANSFER_WRITE:
    return transfer_mask_type(accessed_vector(op), op_attr(op, "permutation_map"));
  default: return NULL;
  }
}

void verify_vector_mask(const Op *op) {
  const Block *body = require_body(op, 0, NO_TYPES);
  const Op *masked = body->first, *yield = body->last;
  const Value *passthru = op_value(op, "passthru");
  require_types(op, "what it yields", types_of(yield->operands), types_of(op->results));
  if (passthru)
    require_types(op, "its results", types_of(op->results), TYPES(passthru->type));
  if (masked == yield)
    return;
  REQUIRE(op, masked->next == yield, "can mask only one op");
  const Type *expected = mask_type_for(masked);
  REQUIRE(op, expected, "cannot mask '%s'", op_name(masked));
  REQUIRE(op, SAME_LIST(yield->operands, masked->results), "must yield the results of '%s'",
          op_name(masked));
  REQUIRE(op, operand_type(op, 0) == expected, "expects its mask to be %s, but it is %s",
          type_text(expected), type_text(operand_type(op, 0)));
  REQUIRE(op,
          !passthru || masked->code == OP_VECTOR_GATHER || masked->code == OP_VECTOR_TRANSFER_READ,
          "takes no passthru value for '%s'", op_name(masked));
}

void verify_vector_print(const Op *op) {
  REQUIRE(op, !op_attr(op, "stringLiteral") || (!op->operands.count && !op_attr(op, "punctuation")),
          "prints a string with no value or punctuation");
}
