#include "frontend/dialect/cf.h"

#include "frontend/dialect/table.h"

void verify_branch_weights(const Op *op) {
  if (!op_attr(op, "branch_weights"))
    return;
  Ints weights = op_ints(op, "branch_weights");
  require_count(op, "branch weights", weights.count, op->successors.count);
  int64_t any = 0;
  FOR_EACH (weight, weights)
    any |= weight;
  REQUIRE(op, any, "expects a branch weight that is not zero");
}

void verify_switch(const Op *op) {
  const Attr *values = op_attr(op, "case_values");
  require_count(op, "case values", values ? element_count(values->type) : 0,
                op->successors.count - 1);
  if (values)
    require_same_element(op, values->type, operand_type(op, 0));
}

void parse_switch_cases(Parser *p, OpParse *op, bool after_default) {
  const Type *type = op->types[0].at[0];
  if (!is_integer(type))
    error_at(p->ctx, op->loc, "expected an integer flag, but found %s", type_text(type));
  const Operands *operands = &op->operands[find_slot(op->schema, "case_args")];
  Text values = scratch_text(p->ctx);
  Ints sizes = {0};
  for (bool more = after_default ? consume(p, ",") : !at_token(p, "]"); more;
       more = consume(p, ",")) {
    if (!at_kind(p, TOKEN_INTEGER) && !at_token(p, "-"))
      PARSE_ERROR(p, "expected an integer as the value of a case");
    append_scalar(&values, parse_attr_of_type(p, type));
    expect(p, ":");
    PUSH(p->ctx, op->successors, parse_successor(p));
    int before = operands->count;
    if (consume(p, "(")) {
      parse_typed_operands(p, op, "case_args");
      expect(p, ")");
    }
    PUSH(p->ctx, sizes, operands->count - before);
  }
  if (sizes.count)
    give_attr(p, op, "case_values",
              dense_attr(vector_type(INTS(sizes.count), type), text_bytes(&values)));
  give_attr(p, op, "case_operand_segments", i32_array_attr(p->ctx, sizes));
}

void print_switch_cases(Printer *p, const Op *op, bool after_default) {
  for (int i = 1; i < op->successors.count; i++) {
    const Attr *value = dense_element(densify(op_attr(op, "case_values")), i - 1);
    Values operands = successor_operands(op, i);
    PRINT(p, after_default || i > 1 ? ", " : "");
    if (is_bool(value->type))
      PRINT(p, (int64_t)unsigned_value(value));
    else
      print_attr_without_type(p, value);
    PRINT(p, ": ", op->successors.at[i], operands.count ? "(" : "");
    print_typed_values(p, operands);
    PRINT(p, operands.count ? ")" : "");
  }
}

static void parse_cases(Parser *p, OpParse *op, Names args) {
  (void)args;
  parse_switch_cases(p, op, true);
}

static void print_cases(Printer *p, const Op *op, Names args) {
  (void)args;
  print_switch_cases(p, op, true);
}

static const Directive directives[] = {
    {"cases", parse_cases, print_cases, NULL},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/cf.def"
};

DIALECT(cf, .directives = directives);
