// The vector dialect's table, and the syntax that its rows cannot spell.
#include "frontend/dialect/table.h"

#include "frontend/dialect/vector_hooks.h"

static Types one_type(const Type *type) { return COPY(type->ctx, TYPES(type)); }

static const Type *first_operand_type(const OpParts *parts) { return parts->operands.at[0]->type; }

static Types infer_extract(const OpParts *parts) {
  int depth = find_attr(parts->attrs, "static_position")->ints.count;
  return one_type(vector_part_type(first_operand_type(parts), depth));
}

static Types infer_shuffle(const OpParts *parts) {
  const Attr *mask = find_attr(parts->attrs, "mask");
  return one_type(shuffled_type(first_operand_type(parts), mask ? mask->ints.count : 0));
}

static Types infer_transpose(const OpParts *parts) {
  return one_type(
      pick_dims(first_operand_type(parts), find_attr(parts->attrs, "permutation")->ints));
}

static const Type *parse_vector_type(Parser *p) {
  Loc loc = here(p);
  const Type *type = parse_type(p);
  if (!is_vector(type))
    error_at(p->ctx, loc, "expected a vector type, but found %s", type_text(type));
  return type;
}

// @split_type: the type of `source`, whose elements are the results
static void parse_split_type(Parser *p, OpParse *op, Names args) {
  enum { MOST_RESULTS = 1 << 16 };
  (void)args;
  const Type *vector = parse_vector_type(p);
  if ((uint64_t)element_count(vector) > MOST_RESULTS)
    error_at(p->ctx, op->loc, "a vector can be split into at most %d elements", MOST_RESULTS);
  give_types(p, op, "source", TYPES(vector));
  for (int64_t i = 0; i < element_count(vector); i++)
    give_types(p, op, "elements", TYPES(vector->element));
}

static void print_split_type(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, operand_type(op, 0));
}

// @factor_types: the types of `lhs` and `rhs`, which imply their outer product's
static void parse_factor_types(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Type *lhs = parse_vector_type(p);
  expect(p, ",");
  const Type *rhs = parse_type(p);
  give_types(p, op, "lhs", TYPES(lhs));
  give_types(p, op, "rhs", TYPES(rhs));
  give_types(p, op, "result", TYPES(outer_product_type(lhs, rhs)));
}

static void print_factor_types(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, operand_type(op, 0), ", ", operand_type(op, 1));
}

// Turns the names of iterators into their enumeration, or back.
static const Attr *respell_iterators(const Attr *list, AttrKind from) {
  const EnumInfo *info = find_enum("vector_iterator");
  Attrs respelt = {0};
  FOR_EACH (item, list->elements) {
    if (item->kind == from && from == ATTR_ENUM)
      item = string_attr(list->ctx, info->cases[item->integer].name);
    else if (item->kind == from && find_enum_case(info, item->bytes.at))
      item = enum_attr(list->ctx, info, find_enum_case(info, item->bytes.at)->value);
    PUSH(list->ctx, respelt, item);
  }
  return list->kind == ATTR_ARRAY ? array_attr(list->ctx, respelt) : list;
}

// @traits(attrs): a dictionary that leads the op, with iterators as strings
static void parse_traits(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Attr *traits = parse_attr(p);
  if (traits->kind != ATTR_DICT)
    error_at(p->ctx, op->loc, "expected a dictionary with indexing_maps and iterator_types");
  FOR_EACH (entry, traits->entries)
    give_attr(p, op, entry.name,
              same_text(entry.name, "iterator_types") ? respell_iterators(entry.value, ATTR_STRING)
                                                      : entry.value);
}

static void print_traits(Printer *p, const Op *op, Names args) {
  NamedAttrs traits = {0};
  FOR_EACH (name, args)
    if (op_attr(op, name))
      PUSH(p->ctx, traits, (NamedAttr){name, respell_iterators(op_attr(op, name), ATTR_ENUM)});
  print_dict(p, traits);
}

// By default the vector runs along the last dimensions. NULL if the base has too few.
static const Attr *default_transfer_map(const Type *base, const Type *vector) {
  Context *ctx = base->ctx;
  int rank = MAX(0, rank_of(vector) - rank_of(base->element));
  if (!rank_of(base) && vector == vector_type(INTS(1), vector->element))
    return affine_map(ctx, 0, 0, EXPRS(affine_constant(ctx, 0)));
  if (rank > rank_of(base))
    return NULL;
  return projection_map(ctx, rank_of(base), int_range(ctx, rank_of(base) - rank, rank_of(base)));
}

static const Attr *default_in_bounds(const Attr *map) {
  Attrs flags = {0};
  while (flags.count < map->exprs.count)
    PUSH(map->ctx, flags, bool_attr(map->ctx, false));
  return array_attr(map->ctx, flags);
}

static void complete_transfer(Parser *p, OpParse *op, const Type *base, const Type *vector) {
  if (!is_tensor(base) && !is_memref(base))
    error_at(p->ctx, op->loc, "expected a memref or tensor type, but found %s", type_text(base));
  const Attr *map = find_attr(op->attrs, "permutation_map");
  if (!map && (map = default_transfer_map(base, vector)))
    give_attr(p, op, "permutation_map", map);
  if (!map || map->kind != ATTR_AFFINE_MAP)
    error_at(p->ctx, op->loc, "expected a permutation_map that places %s in %s", type_text(vector),
             type_text(base));
  if (!find_attr(op->attrs, "in_bounds"))
    give_attr(p, op, "in_bounds", default_in_bounds(map));
  if (!op->operands[find_slot(op->schema, "mask")].count)
    return;
  if (map->exprs.count != rank_of(vector))
    error_at(p->ctx, op->loc, "expected a result in the map for each dimension of %s",
             type_text(vector));
  give_types(p, op, "mask", TYPES(transfer_mask_type(vector, map)));
}

// read  := %source[%i, ...], %padding [, %mask] attrs : source-type, vector-type
// write := %value, %dest[%i, ...] [, %mask] attrs : vector-type, dest-type
static void parse_transfer(Parser *p, OpParse *op) {
  bool reads = op->schema->info->code == OP_VECTOR_TRANSFER_READ;
  const char *base_slot = reads ? "source" : "dest", *vector_slot = reads ? "result" : "value";
  if (!reads) {
    give_operands(p, op, "value", OPERANDS(parse_operand(p)));
    expect(p, ",");
  }
  give_operands(p, op, base_slot, OPERANDS(parse_operand(p)));
  FOR_EACH_ITEM (p, "[", "]")
    give_operands(p, op, "indices", OPERANDS(parse_operand(p)));
  if (reads) {
    expect(p, ",");
    give_operands(p, op, "padding", OPERANDS(parse_operand(p)));
  }
  if (consume(p, ","))
    give_operands(p, op, "mask", OPERANDS(parse_operand(p)));
  parse_attr_dict(p, op);
  expect(p, ":");
  const Type *first = reads ? parse_type(p) : parse_vector_type(p);
  expect(p, ",");
  const Type *second = reads ? parse_vector_type(p) : parse_type(p);
  const Type *base = reads ? first : second, *vector = reads ? second : first;
  give_types(p, op, base_slot, TYPES(base));
  give_types(p, op, vector_slot, TYPES(vector));
  if (!reads && is_tensor(base))
    give_types(p, op, "result", TYPES(base));
  complete_transfer(p, op, base, vector);
}

static void print_transfer(Printer *p, const Op *op) {
  bool reads = op->code == OP_VECTOR_TRANSFER_READ;
  const Value *base = accessed_base(op), *mask = op_value(op, "mask");
  const Type *vector = accessed_vector(op);
  const Attr *map = op_attr(op, "permutation_map");
  Names implied = {0};
  if (map == default_transfer_map(base->type, vector))
    PUSH(p->ctx, implied, "permutation_map");
  if (op_attr(op, "in_bounds") == default_in_bounds(map))
    PUSH(p->ctx, implied, "in_bounds");
  if (!reads)
    PRINT(p, " ", op_value(op, "value"), ",");
  PRINT(p, " ", base, "[", op_group(op, "indices"), "]");
  if (reads)
    PRINT(p, ", ", op_value(op, "padding"));
  if (mask)
    PRINT(p, ", ", mask);
  print_attr_dict(p, op, implied);
  PRINT(p, " : ", reads ? base->type : vector, ", ", reads ? vector : base->type);
}

// A masked op's results are yielded without saying so.
static void complete_mask_body(Parser *p, Region *region, Loc loc) {
  if (!region->blocks.count)
    region_add_block(region, block_create(p->ctx, NO_TYPES));
  Block *body = region->blocks.at[0];
  if (body->last && has_trait(body->last, TERMINATOR))
    return;
  OpParts yield = {.loc = loc, .operands = body->last ? body->last->results : NO_VALUES};
  op_insert(op_create(p->ctx, OP_VECTOR_YIELD, yield), body, NULL);
}

// %mask [, %passthru] { op } attrs : mask-type [-> result-types]
static void parse_mask(Parser *p, OpParse *op) {
  give_operands(p, op, "mask", OPERANDS(parse_operand(p)));
  bool has_passthru = consume(p, ",");
  if (has_passthru)
    give_operands(p, op, "passthru", OPERANDS(parse_operand(p)));
  complete_mask_body(p, parse_region(p, op, (Arguments){0}), op->loc);
  parse_attr_dict(p, op);
  expect(p, ":");
  give_types(p, op, "mask", TYPES(parse_type(p)));
  Types results = consume(p, "->") ? parse_result_types(p) : NO_TYPES;
  give_types(p, op, "results", results);
  if (has_passthru && !results.count)
    error_at(p->ctx, op->loc, "expected a result for the passthru value to stand in for");
  if (has_passthru)
    give_types(p, op, "passthru", SLICE(results, 0, 1));
}

static void print_mask(Printer *p, const Op *op) {
  PRINT(p, " ", op->operands, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_SHOWN);
  print_attr_dict(p, op, (Names){0});
  PRINT(p, " : ", operand_type(op, 0), op->results.count ? " -> " : "");
  if (op->results.count)
    print_result_types(p, types_of(op->results));
}

static const Directive directives[] = {
    {"split_type", parse_split_type, print_split_type, NULL},
    {"factor_types", parse_factor_types, print_factor_types, NULL},
    {"traits", parse_traits, print_traits, NULL},
    {0},
};

static const EnumInfo enums[] = {
    {"punctuation", "vector.punctuation",
     .cases = ENUM_CASES({"no_punctuation", PUNCTUATION_NONE}, {"newline", PUNCTUATION_NEWLINE},
                         {"comma", PUNCTUATION_COMMA}, {"open", PUNCTUATION_OPEN},
                         {"close", PUNCTUATION_CLOSE})},
    {"combining_kind", "vector.kind",
     .cases = ENUM_CASES({"add", COMBINE_ADD}, {"mul", COMBINE_MUL}, {"minui", COMBINE_MINUI},
                         {"minsi", COMBINE_MINSI}, {"minnumf", COMBINE_MINNUMF},
                         {"maxui", COMBINE_MAXUI}, {"maxsi", COMBINE_MAXSI},
                         {"maxnumf", COMBINE_MAXNUMF}, {"and", COMBINE_AND}, {"or", COMBINE_OR},
                         {"xor", COMBINE_XOR}, {"minimumf", COMBINE_MINIMUMF},
                         {"maximumf", COMBINE_MAXIMUMF})},
    {"vector_iterator", "vector.iterator_type",
     .cases = ENUM_CASES({"parallel", 0}, {"reduction", 1})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/vector.def"
};

DIALECT(vector, .enums = enums, .directives = directives);
