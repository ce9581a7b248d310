#include "frontend/dialect/loop_syntax.h"

#include "frontend/ir/verify.h"

Arguments parse_induction_variables(Parser *p) {
  Arguments args = {0};
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, args, parse_argument_name(p));
    LAST(args).type = index_type(p->ctx);
  }
  return args;
}

void parse_operand_tuple(Parser *p, OpParse *op, const char *keyword, const char *slot) {
  expect(p, keyword);
  FOR_EACH_ITEM (p, "(", ")")
    give_operands(p, op, slot, OPERANDS(parse_operand(p)));
}

void type_arguments(Parser *p, const OpParse *op, Arguments args, Types types) {
  if (args.count != types.count)
    error_at(p->ctx, op->loc,
             "expected a type for each of the %d loop-carried values, but found %d", args.count,
             types.count);
  for (int i = 0; i < args.count; i++)
    args.at[i].type = types.at[i];
}

Arguments parse_carried(Parser *p, OpParse *op, const char *keyword) {
  if (!consume(p, keyword))
    return (Arguments){0};
  Arguments args = parse_assignments(p, op, "inits");
  expect(p, "->");
  Types types = parse_result_types(p);
  type_arguments(p, op, args, types);
  give_types(p, op, "inits", types);
  give_types(p, op, "results", types);
  return args;
}

void print_carried(Printer *p, const Op *op, const char *keyword) {
  if (!op->results.count)
    return;
  Values args = op_body(op, 0)->args;
  PRINT(p, " ", keyword);
  print_assignments(p, DROP(args, args.count - op->results.count), op_group(op, "inits"));
  PRINT(p, " -> (", types_of(op->results), ")");
}

void parse_loop_body(Parser *p, OpParse *op, Arguments args) {
  parse_region(p, op, args);
  parse_attr_dict(p, op);
}

void print_loop_body(Printer *p, const Op *op, Names shown_attrs) {
  PRINT(p, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  print_attr_dict(p, op, shown_attrs);
}

void parse_arrow(Parser *p, OpParse *op, Names args) {
  if (consume(p, "->"))
    give_types(p, op, args.at[0], parse_result_types(p));
}

void print_arrow(Printer *p, const Op *op, Names args) {
  Values values = op_group(op, args.at[0]);
  if (values.count)
    PRINT(p, "-> (", types_of(values), ")");
}

void parse_parens(Parser *p, OpParse *op, Names args) {
  parse_mixed_list(p, op, args.at[0], "(", ")");
}

void print_parens(Printer *p, const Op *op, Names args) {
  print_mixed_list(p, op, args.at[0], "(", ")");
}

void verify_loop_types(const Op *op, int count) {
  Types inits = types_of(op_group(op, "inits")), args = {0};
  require_types(op, "its results", types_of(op->results), inits);
  while (args.count < count)
    PUSH(op->ctx, args, index_type(op->ctx));
  APPEND(op->ctx, args, inits);
  require_body(op, 0, args);
}

void verify_if(const Op *op) {
  require_body(op, 0, NO_TYPES);
  REQUIRE(op, op_body(op, 1) || !op->results.count, "has results, so it needs an else region");
  if (op_body(op, 1))
    require_body(op, 1, NO_TYPES);
}

void verify_yields(const Op *op) {
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      if (!block->last->successors.count && has_trait(block->last, FORWARDS))
        require_types(op, "the yielded values", types_of(block->last->operands),
                      types_of(op->results));
}

void verify_yield(const Op *op) {
  require_types(op, "its operands", types_of(op->operands), types_of(op_parent(op)->results));
}
