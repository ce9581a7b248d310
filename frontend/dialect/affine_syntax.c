// The custom forms of the affine ops, where maps are written together with their operands.
#include "frontend/dialect/affine.h"
#include "frontend/dialect/loop_syntax.h"
#include "frontend/dialect/memref.h"

// @applied(map, slot): map '(' dims ')' ['[' symbols ']']
static void parse_applied(Parser *p, OpParse *op, Names args) {
  Loc loc = here(p);
  const Attr *map = parse_attr(p);
  if (map->kind != ATTR_AFFINE_MAP && map->kind != ATTR_INTEGER_SET)
    error_at(p->ctx, loc, "expected an affine map or set");
  give_attr(p, op, args.at[0], map);
  expect(p, "(");
  Operands operands = parse_operands(p);
  expect(p, ")");
  // affine.min and affine.max may have their operands in either list.
  OpCode code = op->schema->info->code;
  if (operands.count != map->dim_count && code != OP_AFFINE_MIN && code != OP_AFFINE_MAX)
    error_at(p->ctx, loc, "expected %d operand%s for the dimensions, but found %d", map->dim_count,
             plural(map->dim_count), operands.count);
  if (consume(p, "[")) {
    APPEND(p->ctx, operands, parse_operands(p));
    expect(p, "]");
  }
  give_operands(p, op, args.at[1], operands);
}

static void print_applied(Printer *p, const Op *op, Names args) {
  const Attr *map = op_attr(op, args.at[0]);
  Values operands = op_group(op, args.at[1]);
  PRINT(p, map, "(", SLICE(operands, 0, map->dim_count), ")");
  if (map->symbol_count)
    PRINT(p, "[", DROP(operands, map->dim_count), "]");
}

static void parse_exprs(Parser *p, AffineNames *names, AffineExprs *exprs, const char *open,
                        const char *close) {
  FOR_EACH_ITEM (p, open, close)
    PUSH(p->ctx, *exprs, parse_affine_expr(p, names));
}

static void give_map(Parser *p, OpParse *op, Names attr_and_slot, const AffineNames *names,
                     AffineExprs exprs) {
  give_attr(p, op, attr_and_slot.at[0],
            affine_map(p->ctx, names->dim_values.count, names->symbol_values.count, exprs));
  give_operands(p, op, attr_and_slot.at[1], names->dim_values);
  give_operands(p, op, attr_and_slot.at[1], names->symbol_values);
}

// @subscripts(map, slot): `[%i + 1, symbol(%n)]`
static void parse_subscripts(Parser *p, OpParse *op, Names args) {
  AffineNames names = {.over_values = true};
  AffineExprs exprs = {0};
  parse_exprs(p, &names, &exprs, "[", "]");
  give_map(p, op, args, &names, exprs);
}

static void print_exprs(Printer *p, const Attr *map, AffineExprs exprs, Values operands) {
  for (int i = 0; i < exprs.count; i++) {
    PRINT(p, i ? ", " : "");
    print_affine_expr(p, exprs.at[i], operands, DROP(operands, map->dim_count));
  }
}

static void print_subscripts_of(Printer *p, const Attr *map, Values operands) {
  PRINT(p, "[");
  print_exprs(p, map, map->exprs, operands);
  PRINT(p, "]");
}

static void print_subscripts(Printer *p, const Op *op, Names args) {
  print_subscripts_of(p, op_attr(op, args.at[0]), op_group(op, args.at[1]));
}

static const struct {
  const char *before, *combiner, *slot, *for_map, *map, *groups;
} sides[] = {
    [LOWER_BOUND] = {"=", "max", "lower", "lowerBoundMap", "lowerBoundsMap", "lowerBoundsGroups"},
    [UPPER_BOUND] = {"to", "min", "upper", "upperBoundMap", "upperBoundsMap", "upperBoundsGroups"},
};

static const Attr *one_symbol_map(Context *ctx) {
  return affine_map(ctx, 0, 1, EXPRS(affine_symbol(ctx, 0)));
}

// bound := ['max' | 'min'] (INTEGER | '%' name | applied map)
static void parse_bound(Parser *p, OpParse *op, BoundSide side) {
  const char *attr = sides[side].for_map;
  expect(p, sides[side].before);
  bool combined = consume(p, sides[side].combiner);
  Loc loc = here(p);
  if (at_kind(p, TOKEN_VALUE)) {
    give_operands(p, op, sides[side].slot, OPERANDS(parse_operand(p)));
    give_attr(p, op, attr, one_symbol_map(p->ctx));
  } else if (at_kind(p, TOKEN_INTEGER) || at_token(p, "-")) {
    const AffineExpr *value = affine_constant(p->ctx, parse_integer(p));
    give_attr(p, op, attr, affine_map(p->ctx, 0, 0, EXPRS(value)));
  } else {
    parse_applied(p, op, NAMES(attr, sides[side].slot));
  }
  if (!combined && find_attr(op->attrs, attr)->exprs.count > 1)
    error_at(p->ctx, loc, "expected '%s' before a bound with several results",
             sides[side].combiner);
}

static void print_bound(Printer *p, const Op *op, BoundSide side) {
  const Attr *map = op_attr(op, sides[side].for_map);
  PRINT(p, " ", sides[side].before, " ");
  if (map->exprs.count > 1)
    PRINT(p, sides[side].combiner, " ");
  if (map == one_symbol_map(p->ctx))
    PRINT(p, op_group(op, sides[side].slot));
  else if (!input_count_of(map) && map->exprs.count == 1 && !map->exprs.at[0]->lhs)
    PRINT(p, map->exprs.at[0]->value);
  else
    print_applied(p, op, NAMES(sides[side].for_map, sides[side].slot));
}

// %i = bound to bound [step INTEGER] [iter_args(%a = %init, ...) -> types] region
void parse_affine_for(Parser *p, OpParse *op) {
  Arguments args = {0};
  PUSH(p->ctx, args, parse_argument_name(p));
  args.at[0].type = index_type(p->ctx);
  parse_bound(p, op, LOWER_BOUND);
  parse_bound(p, op, UPPER_BOUND);
  int64_t step = consume(p, "step") ? parse_integer(p) : 1;
  if (step <= 0)
    error_at(p->ctx, op->loc, "expected a positive step, but found %lld", (long long)step);
  give_attr(p, op, "step", integer_attr(args.at[0].type, step));
  APPEND(p->ctx, args, parse_carried(p, op, "iter_args"));
  parse_loop_body(p, op, args);
}

void print_affine_for(Printer *p, const Op *op) {
  PRINT(p, " ", op_body(op, 0)->args.at[0]);
  print_bound(p, op, LOWER_BOUND);
  print_bound(p, op, UPPER_BOUND);
  if (op_int(op, "step") != 1)
    PRINT(p, " step ", op_int(op, "step"));
  print_carried(p, op, "iter_args");
  print_loop_body(p, op, NAMES("lowerBoundMap", "upperBoundMap", "step"));
}

BoundGroups parallel_bounds(const Op *op, BoundSide side) {
  const Attr *map = op_attr(op, sides[side].map);
  int first = side == LOWER_BOUND ? 0 : op->operands.count - input_count_of(map);
  return (BoundGroups){map, attr_ints(op_attr(op, sides[side].groups)),
                       SLICE(op->operands, first, input_count_of(map))};
}

// bounds := '(' (expr | ('max' | 'min') '(' expr, ... ')'), ... ')'
static void parse_bound_groups(Parser *p, OpParse *op, BoundSide side) {
  AffineNames names = {.over_values = true};
  AffineExprs exprs = {0};
  Text sizes = scratch_text(p->ctx);
  int64_t count = 0;
  expect(p, sides[side].before);
  FOR_EACH_ITEM (p, "(", ")") {
    int before = exprs.count;
    if (consume(p, sides[side].combiner))
      parse_exprs(p, &names, &exprs, "(", ")");
    else
      PUSH(p->ctx, exprs, parse_affine_expr(p, &names));
    append_scalar(&sizes, i32_attr(p->ctx, exprs.count - before));
    count++;
  }
  give_map(p, op, NAMES(sides[side].map, "operands"), &names, exprs);
  give_attr(p, op, sides[side].groups,
            dense_attr(tensor_type(INTS(count), integer_type(p->ctx, 32)), text_bytes(&sizes)));
}

static void print_bound_groups(Printer *p, const Op *op, BoundSide side) {
  BoundGroups bounds = parallel_bounds(op, side);
  int first = 0;
  PRINT(p, " ", sides[side].before, " (");
  FOR_EACH (size, bounds.groups) {
    PRINT(p, first ? ", " : "", size > 1 ? sides[side].combiner : "", size > 1 ? "(" : "");
    print_exprs(p, bounds.map, SLICE(bounds.map->exprs, first, size), bounds.operands);
    PRINT(p, size > 1 ? ")" : "");
    first += (int)size;
  }
  PRINT(p, ")");
}

// (%i, ...) = bounds to bounds [step (INTEGER, ...)] [reduce ("kind", ...)] [-> types] region
void parse_affine_parallel(Parser *p, OpParse *op) {
  Arguments args = parse_induction_variables(p);
  parse_bound_groups(p, op, LOWER_BOUND);
  parse_bound_groups(p, op, UPPER_BOUND);
  Ints steps = {0}, kinds = {0};
  if (consume(p, "step"))
    FOR_EACH_ITEM (p, "(", ")")
      PUSH(p->ctx, steps, parse_integer(p));
  else
    while (steps.count < args.count)
      PUSH(p->ctx, steps, 1);
  if (consume(p, "reduce"))
    FOR_EACH_ITEM (p, "(", ")")
      PUSH(p->ctx, kinds, parse_enum_value(p, find_enum("atomic_kind")));
  give_attr(p, op, "steps", int_list_attr(p->ctx, steps));
  give_attr(p, op, "reductions", int_list_attr(p->ctx, kinds));
  parse_arrow(p, op, NAMES("results"));
  parse_loop_body(p, op, args);
}

void print_affine_parallel(Printer *p, const Op *op) {
  PRINT(p, " (", op_body(op, 0)->args, ")");
  print_bound_groups(p, op, LOWER_BOUND);
  print_bound_groups(p, op, UPPER_BOUND);
  Ints steps = attr_ints(op_attr(op, "steps")), kinds = attr_ints(op_attr(op, "reductions"));
  if (shape_size(steps) != 1)
    PRINT(p, " step (", steps, ")");
  for (int i = 0; i < kinds.count; i++) {
    PRINT(p, i ? ", \"" : " reduce (\"");
    print_enum_value(p, find_enum("atomic_kind"), kinds.at[i]);
    PRINT(p, "\"", i + 1 == kinds.count ? ") " : "");
  }
  print_arrow(p, op, NAMES("results"));
  print_loop_body(p, op,
                  NAMES("reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap",
                        "upperBoundsGroups", "steps"));
}

Names dma_maps(OpCode code) {
  static const char *names[] = {"src_map", "dst_map", "tag_map"};
  return DROP(((Names){names, COUNT_OF(names), 0}), code == OP_AFFINE_DMA_START ? 0 : 2);
}

// (%memref subscripts ',')+ %count [',' %stride ',' %per_stride] ':' types
void parse_affine_dma(Parser *p, OpParse *op) {
  Ints memrefs = {0};
  FOR_EACH (map, dma_maps(op->schema->info->code)) {
    PUSH(p->ctx, memrefs, op->operands[0].count);
    give_operands(p, op, "operands", OPERANDS(parse_operand(p)));
    parse_subscripts(p, op, NAMES(map, "operands"));
    expect(p, ",");
  }
  give_operands(p, op, "operands", parse_operands(p));
  parse_dma_types(p, op, memrefs);
}

void print_affine_dma(Printer *p, const Op *op) {
  Values rest = op->operands;
  Types types = {0};
  FOR_EACH (name, dma_maps(op->code)) {
    PUSH(p->ctx, types, rest.at[0]->type);
    PRINT(p, " ", rest.at[0]);
    print_subscripts_of(p, op_attr(op, name), DROP(rest, 1));
    PRINT(p, ",");
    rest = DROP(rest, 1 + input_count_of(op_attr(op, name)));
  }
  PRINT(p, " ", rest, " : ", types);
}

// @flag(attr): its name, unless it is absent or false
static void parse_flag(Parser *p, OpParse *op, Names args) {
  if (consume(p, args.at[0]))
    give_attr(p, op, args.at[0], unit_attr(p->ctx));
}

static void print_flag(Printer *p, const Op *op, Names args) {
  const Attr *flag = op_attr(op, args.at[0]);
  if (flag && flag != bool_attr(p->ctx, false))
    PRINT(p, args.at[0]);
}

const Directive affine_directives[] = {
    {"flag", parse_flag, print_flag, NULL},
    {"applied", parse_applied, print_applied, NULL},
    {"subscripts", parse_subscripts, print_subscripts, NULL},
    {"arrow", parse_arrow, print_arrow, NULL},
    {"parens", parse_parens, print_parens, NULL},
    {"hints", parse_prefetch_hints, print_prefetch_hints, NULL},
    {0},
};
