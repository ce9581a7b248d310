#include "frontend/dialect/table.h"

#include "frontend/dialect/linalg.h"
#include "frontend/dialect/scalar.h"

static void parse_operand_clause(Parser *p, OpParse *op, const char *keyword, const char *slot) {
  if (!consume(p, keyword))
    return;
  expect(p, "(");
  parse_typed_operands(p, op, slot);
  expect(p, ")");
}

static void parse_ins_and_outs(Parser *p, OpParse *op) {
  parse_operand_clause(p, op, "ins", "inputs");
  parse_operand_clause(p, op, "outs", "outputs");
}

static void print_ins_and_outs(Printer *p, const Op *op) {
  for (int slot = 0; slot < 2; slot++) {
    if (!op_slot(op, slot).count)
      continue;
    PRINT(p, slot ? " outs(" : " ins(");
    print_typed_values(p, op_slot(op, slot));
    PRINT(p, ")");
  }
}

static void parse_arrow_results(Parser *p, OpParse *op) {
  if (consume(p, "->"))
    give_types(p, op, "results", parse_result_types(p));
}

static void print_arrow_results(Printer *p, const Op *op) {
  if (!op->results.count)
    return;
  PRINT(p, " -> ");
  print_result_types(p, types_of(op->results));
}

// The custom form has strings where the generic form has enumerations.
static const Attr *respell_iterators(const Attr *list) {
  const EnumInfo *info = find_enum("iterator_type");
  Attrs respelt = {0};
  FOR_EACH (item, list->elements) {
    const EnumCase *known = item->kind == ATTR_STRING ? find_enum_case(info, item->bytes.at) : NULL;
    PUSH(list->ctx, respelt, known ? enum_attr(list->ctx, info, known->value) : item);
  }
  return list->kind == ATTR_ARRAY ? array_attr(list->ctx, respelt) : list;
}

// dictionary [ins(...)] [outs(...)] [attrs = dictionary] region [-> types]
static void parse_generic(Parser *p, OpParse *op) {
  const Attr *traits = parse_attr(p);
  if (traits->kind != ATTR_DICT)
    error_at(p->ctx, op->loc, "expected a dictionary with indexing_maps and iterator_types");
  FOR_EACH (entry, traits->entries)
    give_attr(p, op, entry.name,
              same_text(entry.name, "iterator_types") ? respell_iterators(entry.value)
                                                      : entry.value);
  parse_ins_and_outs(p, op);
  if (consume(p, "attrs")) {
    expect(p, "=");
    parse_attr_dict(p, op);
  }
  parse_region(p, op, (Arguments){0});
  parse_arrow_results(p, op);
}

static void print_generic(Printer *p, const Op *op) {
  Attrs iterators = {0};
  FOR_EACH (kind, op_ints(op, "iterator_types"))
    PUSH(p->ctx, iterators, string_attr(p->ctx, find_enum("iterator_type")->cases[kind].name));
  NamedAttrs own = {0}, others = {0};
  FOR_EACH (attr, op->attrs) {
    if (same_text(attr.name, "iterator_types"))
      attr.value = array_attr(p->ctx, iterators);
    if (find_attr_slot(op->schema, attr.name))
      PUSH(p->ctx, own, attr);
    else
      PUSH(p->ctx, others, attr);
  }
  PRINT(p, " ", dict_attr(p->ctx, own));
  print_ins_and_outs(p, op);
  if (others.count)
    PRINT(p, " attrs = ", dict_attr(p->ctx, others));
  PRINT(p, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_SHOWN);
  print_arrow_results(p, op);
}

static void build_named_body(Parser *p, OpParse *op) {
  NamedBody kind = op->schema->info->linalg->body;
  int inputs = kind == BODY_COPY ? 1 : 2;
  if (op->types[0].count != inputs || op->types[1].count != 1)
    error_at(p->ctx, op->loc, "expected %d input%s and one output", inputs, plural(inputs));
  Block *body = region_add_block(give_region(p, op), block_create(p->ctx, NO_TYPES));
  for (int slot = 0; slot < 2; slot++)
    FOR_EACH (type, op->types[slot])
      block_add_arg(body, scalar_of(type));

  Builder b = builder_at_end(body, op->loc);
  const Attr *cast_kind = find_attr(op->attrs, "cast");
  Value *output = LAST(body->args), *result = NULL;
  FOR_EACH (input, SLICE(body->args, 0, inputs)) {
    Value *factor = convert(&b, input, output->type, cast_kind && cast_kind->integer);
    if (!factor)
      error_at(p->ctx, op->loc, "cannot convert %s to %s", type_text(input->type),
               type_text(output->type));
    result = result ? mul(&b, result, factor) : factor;
  }
  result = kind == BODY_COPY ? result : add(&b, output, result);
  BUILD(&b, OP_LINALG_YIELD, VALUES(result));
}

// [indexing_maps = [...]] [<{...}>] [{...}] ins(...) outs(...) [{...}] [-> types]
static void parse_named(Parser *p, OpParse *op) {
  if (find_attr_slot(op->schema, "indexing_maps") && consume(p, "indexing_maps")) {
    expect(p, "=");
    give_attr(p, op, "indexing_maps", parse_attr(p));
  }
  parse_attr_dict(p, op);
  parse_ins_and_outs(p, op);
  parse_attr_dict(p, op);
  parse_arrow_results(p, op);
  build_named_body(p, op);
}

static void print_named(Printer *p, const Op *op) {
  if (op_attr(op, "indexing_maps"))
    PRINT(p, " indexing_maps = ", op_attr(op, "indexing_maps"));
  print_attr_dict(p, op, NAMES("indexing_maps"));
  print_ins_and_outs(p, op);
  print_arrow_results(p, op);
}

static void verify_one_semantics(const Op *op) {
  bool tensors = false, memrefs = false;
  FOR_EACH (operand, op->operands) {
    tensors |= is_tensor(operand->type);
    memrefs |= is_memref(operand->type);
    REQUIRE(op, !is_unranked(operand->type), "expects ranked operands");
  }
  REQUIRE(op, !tensors || !memrefs, "cannot mix tensor and memref operands");
  require_types(op, "its results", types_of(op->results),
                tensors ? types_of(op_group(op, "outputs")) : NO_TYPES);
}

static void verify_maps(const Op *op) {
  Attrs maps = indexing_maps(op);
  require_count(op, "indexing maps", maps.count, op->operands.count);
  int loops = op->code == OP_LINALG_GENERIC ? op_ints(op, "iterator_types").count : loop_count(op);
  REQUIRE(op, loops <= MAX_RANK, "has more than %d loops, which is the limit", MAX_RANK);
  uint64_t bounded = 0;
  for (int i = 0; i < maps.count; i++) {
    const Type *type = operand_type(op, i);
    REQUIRE(op, !maps.at[i]->symbol_count, "cannot have symbols in an indexing map");
    require_count(op, "dimensions in each map", maps.at[i]->dim_count, loops);
    require_count(op, format(op->ctx, "results in map %d", i), maps.at[i]->exprs.count,
                  is_vector(type) ? 0 : rank_of(type));
    FOR_EACH (expr, maps.at[i]->exprs)
      bounded |= expr->kind == AFFINE_DIM ? expr->dims : 0;
  }
  REQUIRE(op, __builtin_popcountll(bounded) == loops,
          "expects each loop to run along some dimension of an operand");
}

// The first and last iterations show whether a subscript stays inside its dimension.
static void verify_static_sizes(const Op *op) {
  Context *ctx = op->ctx;
  Ints sizes = static_loop_sizes(op);
  AffineExprs firsts = {0}, lasts = {0};
  FOR_EACH (size, sizes) {
    PUSH(ctx, firsts, affine_constant(ctx, 0));
    PUSH(ctx, lasts, size > 0 ? affine_constant(ctx, size - 1) : affine_symbol(ctx, 0));
  }
  for (int i = 0; i < op->operands.count; i++) {
    AffineExprs subscripts = indexing_maps(op).at[i]->exprs;
    for (int dim = 0; dim < subscripts.count; dim++) {
      const AffineExpr *expr = subscripts.at[dim];
      int64_t size = operand_type(op, i)->shape.at[dim];
      const AffineExpr *first = affine_substitute(expr, firsts, (AffineExprs){0});
      const AffineExpr *last = affine_substitute(expr, lasts, (AffineExprs){0});
      bool exact = expr->kind == AFFINE_DIM;
      if (size == DYNAMIC || find_int(sizes, 0) >= 0 || last->kind != AFFINE_CONSTANT)
        continue;
      int64_t needed = MAX(first->value, last->value) + 1;
      REQUIRE(op, MIN(first->value, last->value) >= 0, "has a negative subscript in operand %d", i);
      REQUIRE(op, exact ? size == needed : size >= needed,
              "expects dimension %d of operand %d to have size %s%lld, but it has %lld", dim, i,
              exact ? "" : "at least ", (long long)needed, (long long)size);
    }
  }
}

static void verify_structured(const Op *op) {
  REQUIRE(op, op->operands.count, "needs an operand");
  verify_one_semantics(op);
  verify_maps(op);
  verify_static_sizes(op);
  Types scalars = {0};
  FOR_EACH (operand, op->operands)
    PUSH(op->ctx, scalars, scalar_of(operand->type));
  require_body(op, 0, scalars);
}

static void verify_yielded(const Op *op) {
  const Block *body = op_body(op, 0);
  require_types(body->last, "its operands", types_of(body->last->operands),
                types_of(DROP(body->args, input_count(op))));
}

static void verify_in_structured(const Op *op) {
  REQUIRE(op, op_parent(op) && is_structured(op_parent(op)), "must be directly in a linalg op");
}

static void verify_index(const Op *op) {
  verify_in_structured(op);
  int64_t dim = op_int(op, "dim");
  REQUIRE(op, dim >= 0 && dim < loop_count(op_parent(op)), "names no loop of its linalg op");
}

static const EnumInfo enums[] = {
    {"iterator_type", "linalg.iterator_type",
     .cases = ENUM_CASES({"parallel", ITERATOR_PARALLEL}, {"reduction", ITERATOR_REDUCTION})},
    {"type_fn", "linalg.type_fn",
     .cases = ENUM_CASES({"cast_signed", AS_SIGNED}, {"cast_unsigned", AS_UNSIGNED})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/linalg.def"
};

DIALECT(linalg, .enums = enums);
