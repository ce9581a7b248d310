#include "frontend/dialect/table.h"

#include "frontend/dialect/shaped.h"
#include "frontend/dialect/vector.h"

static void verify_broadcast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  int added = rank_of(to) - rank_of(from);
  require_same_element(op, from, to);
  REQUIRE(op, added >= 0 && (is_vector(from) || !is_shaped(from)), "cannot turn %s into %s",
          type_text(from), type_text(to));
  for (int i = 0; i < rank_of(from); i++)
    REQUIRE(op, from->shape.at[i] == 1 || from->shape.at[i] == to->shape.at[added + i],
            "can stretch only dimensions of size 1");
}

static Value *fold_broadcast(const Op *op) {
  const Attr *value = constant_of(op->operands.at[0]);
  if (value && !is_shaped(value->type))
    return constant(splat_attr(result_type(op), value));
  return operand_type(op, 0) == result_type(op) ? op->operands.at[0] : NULL;
}

// What is left of a vector at a position with `depth` indices.
static const Type *part_type(const Type *vector, int depth) {
  if (depth >= rank_of(vector))
    return vector->element;
  Type part = *vector;
  part.shape = DROP(vector->shape, depth);
  part.scalable >>= depth;
  return make_type(vector->ctx, part);
}

static Types infer_extract(const OpParts *parts) {
  const Type *source = parts->operands.at[0]->type;
  const Type *part = part_type(source, find_attr(parts->attrs, "static_position")->ints.count);
  return COPY(source->ctx, TYPES(part));
}

static void verify_position(const Op *op, const Type *vector, const Type *part) {
  Ints position = op_static(op, "position");
  REQUIRE(op, position.count <= rank_of(vector), "has more indices than %s has dimensions",
          type_text(vector));
  for (int i = 0; i < position.count; i++)
    REQUIRE(op,
            position.at[i] == DYNAMIC ||
                (position.at[i] >= -1 && position.at[i] < vector->shape.at[i]),
            "has a position outside dimension %d of %s", i, type_text(vector));
  require_types(op, "the part", TYPES(part), TYPES(part_type(vector, position.count)));
}

static void verify_extract(const Op *op) {
  verify_position(op, operand_type(op, 0), result_type(op));
}
static void verify_insert(const Op *op) {
  verify_position(op, result_type(op), operand_type(op, 0));
}

static void verify_create_mask(const Op *op) {
  require_count(op, "bounds", op->operands.count, MAX(1, rank_of(result_type(op))));
}

// The vector runs along the last dimensions, and any of it may be out of bounds.
static NamedAttrs transfer_defaults(const Type *source, const Type *vector) {
  Context *ctx = source->ctx;
  Ints dims = {0};
  Attrs in_bounds = {0};
  for (int i = MAX(0, rank_of(source) - rank_of(vector)); i < rank_of(source); i++)
    PUSH(ctx, dims, i);
  for (int i = 0; i < rank_of(vector); i++)
    PUSH(ctx, in_bounds, bool_attr(ctx, false));
  NamedAttrs defaults = NAMED({"permutation_map", projection_map(ctx, rank_of(source), dims)},
                              {"in_bounds", array_attr(ctx, in_bounds)});
  return COPY(ctx, defaults);
}

// %source[%i, ...], %padding : source-type, vector-type
static void parse_transfer_read(Parser *p, OpParse *op) {
  give_operands(p, op, "source", OPERANDS(parse_operand(p)));
  FOR_EACH_ITEM (p, "[", "]")
    give_operands(p, op, "indices", OPERANDS(parse_operand(p)));
  expect(p, ",");
  give_operands(p, op, "padding", OPERANDS(parse_operand(p)));
  parse_attr_dict(p, op);
  expect(p, ":");
  const Type *source = parse_type(p);
  expect(p, ",");
  const Type *vector = parse_type(p);
  give_types(p, op, "source", TYPES(source));
  give_types(p, op, "result", TYPES(vector));
  FOR_EACH (attr, transfer_defaults(source, vector))
    if (!find_attr(op->attrs, attr.name))
      give_attr(p, op, attr.name, attr.value);
}

static void print_transfer_read(Printer *p, const Op *op) {
  Names implied = {0};
  FOR_EACH (attr, transfer_defaults(operand_type(op, 0), result_type(op)))
    if (op_attr(op, attr.name) == attr.value)
      PUSH(p->ctx, implied, attr.name);
  PRINT(p, " ", op_value(op, "source"), "[", op_group(op, "indices"), "], ",
        op_value(op, "padding"));
  print_attr_dict(p, op, implied);
  PRINT(p, " : ", operand_type(op, 0), ", ", result_type(op));
}

static void verify_transfer_read(const Op *op) {
  const Attr *map = op_attr(op, "permutation_map");
  verify_indices(op);
  require_same_element(op, operand_type(op, 0), result_type(op));
  require_count(op, "masks", op_group(op, "mask").count, 0);
  require_count(op, "dimensions in its map", map->dim_count, rank_of(operand_type(op, 0)));
  require_count(op, "results in its map", map->exprs.count, rank_of(result_type(op)));
  require_count(op, "in_bounds flags", op_ints(op, "in_bounds").count, map->exprs.count);
  REQUIRE(op, is_projected_permutation(map), "expects its map to pick distinct dimensions");
}

static const EnumInfo enums[] = {
    {"punctuation", "vector.punctuation",
     .cases = ENUM_CASES({"no_punctuation", PUNCTUATION_NONE}, {"newline", PUNCTUATION_NEWLINE},
                         {"comma", PUNCTUATION_COMMA}, {"open", PUNCTUATION_OPEN},
                         {"close", PUNCTUATION_CLOSE})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/vector.def"
};

DIALECT(vector, .enums = enums);
