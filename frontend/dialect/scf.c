#include "frontend/dialect/table.h"

static void type_arguments(Parser *p, const OpParse *op, Arguments args, Types types) {
  if (args.count != types.count)
    error_at(p->ctx, op->loc,
             "expected a type for each of the %d loop-carried values, but found %d", args.count,
             types.count);
  for (int i = 0; i < args.count; i++)
    args.at[i].type = types.at[i];
}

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
  if (consume(p, "iter_args")) {
    APPEND(p->ctx, args, parse_assignments(p, op, "inits"));
    expect(p, "->");
    Types types = parse_result_types(p);
    type_arguments(p, op, DROP(args, 1), types);
    give_types(p, op, "inits", types);
    give_types(p, op, "results", types);
  }
  args.at[0].type = consume(p, ":") ? parse_type(p) : index_type(p->ctx);
  give_types(p, op, "lower", TYPES(args.at[0].type));
  parse_region(p, op, args);
  parse_attr_dict(p, op);
}

static void print_for(Printer *p, const Op *op) {
  Values args = op_body(op, 0)->args;
  PRINT(p, op_attr(op, "unsignedCmp") ? " unsigned " : " ", args.at[0], " = ",
        op_value(op, "lower"), " to ", op_value(op, "upper"), " step ", op_value(op, "step"), " ");
  if (op->results.count) {
    PRINT(p, "iter_args");
    print_assignments(p, DROP(args, 1), op_group(op, "inits"));
    PRINT(p, " -> (", types_of(op->results), ") ");
  }
  if (!is_index(args.at[0]->type))
    PRINT(p, ": ", args.at[0]->type, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  print_attr_dict(p, op, NAMES("unsignedCmp"));
}

static void verify_for(const Op *op) {
  require_types(op, "its results", types_of(op->results), types_of(op_group(op, "inits")));
  require_body(op, 0, types_of(DROP(op->operands, 2)));
}

static void verify_yields(const Op *op) {
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      require_types(op, "the yielded values", types_of(block->last->operands),
                    types_of(op->results));
}

static void verify_if(const Op *op) {
  require_body(op, 0, NO_TYPES);
  REQUIRE(op, op_body(op, 1) || !op->results.count, "has results, so it needs an else region");
  if (op_body(op, 1))
    require_body(op, 1, NO_TYPES);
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

static void parse_bounds(Parser *p, OpParse *op, const char *keyword, const char *slot) {
  expect(p, keyword);
  FOR_EACH_ITEM (p, "(", ")")
    give_operands(p, op, slot, OPERANDS(parse_operand(p)));
}

// (%i, ...) = (%lower, ...) to (%upper, ...) step (%step, ...) region
static void parse_parallel(Parser *p, OpParse *op) {
  Arguments args = {0};
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, args, parse_argument_name(p));
    LAST(args).type = index_type(p->ctx);
  }
  parse_bounds(p, op, "=", "lower");
  parse_bounds(p, op, "to", "upper");
  parse_bounds(p, op, "step", "step");
  parse_region(p, op, args);
  parse_attr_dict(p, op);
}

static void print_parallel(Printer *p, const Op *op) {
  PRINT(p, " (", op_body(op, 0)->args, ") = (", op_group(op, "lower"), ") to (",
        op_group(op, "upper"), ") step (", op_group(op, "step"), ") ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  print_attr_dict(p, op, (Names){0});
}

static void verify_parallel(const Op *op) {
  Values steps = op_group(op, "step");
  REQUIRE(op, steps.count, "needs at least one loop");
  require_count(op, "lower bounds", op_group(op, "lower").count, steps.count);
  require_count(op, "upper bounds", op_group(op, "upper").count, steps.count);
  require_count(op, "reductions", op->results.count + op_group(op, "inits").count, 0);
  require_body(op, 0, types_of(steps));
}

static const OpInfo ops[] = {
#include "frontend/dialect/scf.def"
};

DIALECT(scf, );
