#include "frontend/dialect/table.h"

#include "frontend/dialect/cf.h"
#include "frontend/dialect/loop_syntax.h"

static void parse_bound(Parser *p, OpParse *op, const char *keyword, const char *slot) {
  expect(p, keyword);
  give_operands(p, op, slot, OPERANDS(parse_operand(p)));
}

// [unsigned] %i = %lower to %upper step %step [iter_args(%a = %init, ...) -> types] [: type] region
static void parse_for(Parser *p, OpParse *op) {
  if (consume(p, "unsigned"))
    give_attr(p, op, "unsignedCmp", unit_attr(p->ctx));
  Arguments args = {0};
  PUSH(p->ctx, args, parse_argument_name(p));
  parse_bound(p, op, "=", "lower");
  parse_bound(p, op, "to", "upper");
  parse_bound(p, op, "step", "step");
  APPEND(p->ctx, args, parse_carried(p, op, "iter_args"));
  args.at[0].type = consume(p, ":") ? parse_type(p) : index_type(p->ctx);
  give_types(p, op, "lower", TYPES(args.at[0].type));
  parse_loop_body(p, op, args);
}

static void print_for(Printer *p, const Op *op) {
  Value *index = op_body(op, 0)->args.at[0];
  PRINT(p, op_attr(op, "unsignedCmp") ? " unsigned " : " ", index, " = ", op_value(op, "lower"),
        " to ", op_value(op, "upper"), " step ", op_value(op, "step"));
  print_carried(p, op, "iter_args");
  if (!is_index(index->type))
    PRINT(p, " : ", index->type);
  print_loop_body(p, op, NAMES("unsignedCmp"));
}

static void verify_for(const Op *op) {
  require_types(op, "its results", types_of(op->results), types_of(op_group(op, "inits")));
  require_body(op, 0, types_of(DROP(op->operands, 2)));
}

// [(%a = %init, ...)] : function-type region do region
static void parse_while(Parser *p, OpParse *op) {
  Arguments args = at_token(p, "(") ? parse_assignments(p, op, "inits") : (Arguments){0};
  expect(p, ":");
  const Type *type = parse_function_type(p);
  type_arguments(p, op, args, type->inputs);
  give_types(p, op, "inits", type->inputs);
  give_types(p, op, "results", type->results);
  parse_region(p, op, args);
  expect(p, "do");
  parse_region(p, op, (Arguments){0});
  parse_keyword_attr_dict(p, op);
}

static void print_while(Printer *p, const Op *op) {
  PRINT(p, " ");
  print_assignments(p, op_body(op, 0)->args, op->operands);
  PRINT(p, " : ", function_type(p->ctx, types_of(op->operands), types_of(op->results)), " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  PRINT(p, " do ");
  print_region(p, op->regions.at[1], ENTRY_ARGS_SHOWN);
  print_keyword_attr_dict(p, op, (Names){0});
}

static void verify_while(const Op *op) {
  const Op *condition = require_body(op, 0, types_of(op->operands))->last;
  const Op *yield = require_body(op, 1, types_of(op->results))->last;
  REQUIRE(op, condition->code == OP_SCF_CONDITION && yield->code == OP_SCF_YIELD,
          "expects its regions to end with scf.condition and scf.yield");
  FOR_EACH (region, op->regions)
    require_count(op, "blocks in each region", region->blocks.count, 1);
  require_types(op, "the forwarded values", types_of(op_group(condition, "args")),
                types_of(op->results));
  require_types(op, "the yielded values", types_of(yield->operands), types_of(op->operands));
}

// %flag [attrs] [-> types] (case INTEGER region)* default region
static void parse_index_switch(Parser *p, OpParse *op) {
  give_operands(p, op, "flag", OPERANDS(parse_operand(p)));
  parse_attr_dict(p, op);
  if (consume(p, "->"))
    give_types(p, op, "results", parse_types(p));
  Ints cases = {0};
  while (consume(p, "case")) {
    PUSH(p->ctx, cases, parse_integer(p));
    parse_region(p, op, (Arguments){0});
  }
  give_attr(p, op, "cases", i64_array_attr(p->ctx, cases));
  expect(p, "default");
  Regions regions = REGIONS(parse_region(p, op, (Arguments){0}));
  APPEND(p->ctx, regions, SLICE(op->regions, 0, cases.count));
  op->regions = COPY(p->ctx, regions);
}

static void print_index_switch(Printer *p, const Op *op) {
  PRINT(p, " ", op->operands);
  print_attr_dict(p, op, NAMES("cases"));
  PRINT(p, op->results.count ? " -> " : "", types_of(op->results));
  Ints cases = op_ints(op, "cases");
  for (int i = 0; i <= cases.count; i++) {
    print_newline(p);
    if (i < cases.count)
      PRINT(p, "case ", cases.at[i], " ");
    else
      PRINT(p, "default ");
    print_region(p, op->regions.at[(i + 1) % op->regions.count], ENTRY_ARGS_SHOWN);
  }
}

static void verify_index_switch(const Op *op) {
  Ints cases = op_ints(op, "cases");
  require_count(op, "case regions", op->regions.count - 1, cases.count);
  Map seen = scratch_map(op->ctx);
  FOR_EACH (value, cases)
    REQUIRE(op, map_add(&seen, i64_attr(op->ctx, value)), "has the case %lld twice",
            (long long)value);
  for (int i = 0; i < op->regions.count; i++)
    require_body(op, i, NO_TYPES);
}

static void verify_execute_region(const Op *op) { require_body(op, 0, NO_TYPES); }

// (%i, ...) = (%lower, ...) to (%upper, ...) step (%step, ...) [init (%a, ...) -> types] region
static void parse_parallel(Parser *p, OpParse *op) {
  Arguments args = parse_induction_variables(p);
  parse_operand_tuple(p, op, "=", "lower");
  parse_operand_tuple(p, op, "to", "upper");
  parse_operand_tuple(p, op, "step", "step");
  if (at_token(p, "init"))
    parse_operand_tuple(p, op, "init", "inits");
  parse_arrow(p, op, NAMES("results"));
  give_types(p, op, "inits", op->types[find_slot(op->schema, "results")]);
  parse_loop_body(p, op, args);
}

static void print_parallel(Printer *p, const Op *op) {
  PRINT(p, " (", op_body(op, 0)->args, ") = (", op_group(op, "lower"), ") to (",
        op_group(op, "upper"), ") step (", op_group(op, "step"), ")");
  if (op->results.count)
    PRINT(p, " init (", op_group(op, "inits"), ") -> (", types_of(op->results), ")");
  print_loop_body(p, op, (Names){0});
}

static void verify_ranges(const Op *op, Ints lower, Ints upper, Ints steps) {
  require_count(op, "lower bounds", lower.count, steps.count);
  require_count(op, "upper bounds", upper.count, steps.count);
  FOR_EACH (step, steps)
    REQUIRE(op, step == DYNAMIC || step > 0, "expects positive steps, but finds %lld",
            (long long)step);
}

static void verify_parallel(const Op *op) {
  Values steps = op_group(op, "step");
  REQUIRE(op, steps.count, "needs at least one loop");
  verify_ranges(op, known_ints(op_group(op, "lower")), known_ints(op_group(op, "upper")),
                known_ints(steps));
  require_types(op, "its results", types_of(op->results), types_of(op_group(op, "inits")));
  const Op *reduce = require_body(op, 0, types_of(steps))->last;
  require_count(op, "reductions", reduce->operands.count, op->results.count);
}

static void verify_reduce(const Op *op) {
  verify_yield(op);
  require_count(op, "regions", op->regions.count, op->operands.count);
  for (int i = 0; i < op->regions.count; i++)
    require_body(op, i, TYPES(operand_type(op, i), operand_type(op, i)));
}

static void verify_reduce_return(const Op *op) {
  require_types(op, "its operand", types_of(op->operands), TYPES(op->block->args.at[0]->type));
}

static const Attr *repeated(Context *ctx, int64_t value, int count) {
  Ints values = {0};
  while (values.count < count)
    PUSH(ctx, values, value);
  return i64_array_attr(ctx, values);
}

// (%i, ...) (in (upper, ...) | = (lower, ...) to (upper, ...) step (step, ...))
// [shared_outs(%a = %init, ...) -> types] region
static void parse_forall(Parser *p, OpParse *op) {
  Arguments args = parse_induction_variables(p);
  if (consume(p, "in")) {
    parse_parens(p, op, NAMES("upper"));
    give_attr(p, op, "staticLowerBound", repeated(p->ctx, 0, args.count));
    give_attr(p, op, "staticStep", repeated(p->ctx, 1, args.count));
  } else {
    expect(p, "=");
    parse_parens(p, op, NAMES("lower"));
    expect(p, "to");
    parse_parens(p, op, NAMES("upper"));
    expect(p, "step");
    parse_parens(p, op, NAMES("step"));
  }
  APPEND(p->ctx, args, parse_carried(p, op, "shared_outs"));
  parse_loop_body(p, op, args);
}

static void print_forall(Printer *p, const Op *op) {
  int rank = op_static(op, "step").count;
  PRINT(p, " (", SLICE(op_body(op, 0)->args, 0, rank), ")");
  if (op_attr(op, "staticLowerBound") == repeated(p->ctx, 0, rank) &&
      op_attr(op, "staticStep") == repeated(p->ctx, 1, rank)) {
    print_mixed_list(p, op, "upper", " in (", ")");
  } else {
    print_mixed_list(p, op, "lower", " = (", ")");
    print_mixed_list(p, op, "upper", " to (", ")");
    print_mixed_list(p, op, "step", " step (", ")");
  }
  print_carried(p, op, "shared_outs");
  print_loop_body(p, op, NAMES("staticLowerBound", "staticUpperBound", "staticStep"));
}

static void verify_forall(const Op *op) {
  Ints steps = op_static(op, "step");
  verify_ranges(op, op_static(op, "lower"), op_static(op, "upper"), steps);
  verify_loop_types(op, steps.count);
}

static void verify_in_parallel(const Op *op) {
  FOR_EACH_OP (insert, require_body(op, 0, NO_TYPES)) {
    REQUIRE(op, same_text(op_name(insert), "tensor.parallel_insert_slice"),
            "can hold only tensor.parallel_insert_slice, but holds %s", op_name(insert));
    REQUIRE(insert, op_value(insert, "dest")->block == op->block,
            "can insert only into one of the loop's shared_outs");
  }
}

static const Directive directives[] = {
    {"arrow", parse_arrow, print_arrow, NULL},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/scf.def"
};

DIALECT(scf, .directives = directives);
