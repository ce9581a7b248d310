#include "frontend/dialect/arith.h"

#include "frontend/dialect/arith_fold.h"
#include "frontend/dialect/table.h"

static void verify_constant(const Op *op) {
  const Type *element = element_of(result_type(op));
  const Attr *value = op_attr(op, "value");
  REQUIRE(op, value->kind != ATTR_STRING, "expects a number, or a vector or tensor of numbers");
  REQUIRE(op, !result_type(op)->scalable || is_splat(value),
          "expects one value for all lanes of a scalable vector");
  REQUIRE(op, !is_integer(result_type(op)) || is_signless(element), "expects a signless integer");
}

static void verify_cast(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  REQUIRE(op, is_memref(from) ? is_memref(to) : with_element(from, element_of(to)) == to,
          "expects %s and %s to differ only in their elements", type_text(from), type_text(to));
}

static int width_change(const Op *op) {
  verify_cast(op);
  return element_of(result_type(op))->width - element_of(operand_type(op, 0))->width;
}

static void verify_widens(const Op *op) {
  REQUIRE(op, width_change(op) > 0, "expects the result to be wider than the operand");
}

static void verify_narrows(const Op *op) {
  REQUIRE(op, width_change(op) < 0, "expects the result to be narrower than the operand");
}

static void verify_bitcast(const Op *op) {
  REQUIRE(op, !width_change(op), "expects the result to be as wide as the operand");
}

static void verify_index_cast(const Op *op) {
  verify_cast(op);
  REQUIRE(op, is_index(element_of(result_type(op))) != is_index(element_of(operand_type(op, 0))),
          "expects index on one side and an integer on the other");
}

static void verify_select(const Op *op) {
  const Type *condition = operand_type(op, 0);
  REQUIRE(op, is_bool(condition) || condition == with_element(result_type(op), bool_type(op->ctx)),
          "expects the condition to be i1, or to have the shape of %s", type_text(result_type(op)));
}

// [condition-type ','] result-type
static void parse_select_types(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Type *first = parse_type(p);
  bool shaped = consume(p, ",");
  give_types(p, op, "condition", TYPES(shaped ? first : bool_type(p->ctx)));
  give_types(p, op, "result", TYPES(shaped ? parse_type(p) : first));
}

static void print_select_types(Printer *p, const Op *op, Names args) {
  (void)args;
  if (is_shaped(operand_type(op, 0)))
    PRINT(p, operand_type(op, 0), ", ");
  PRINT(p, result_type(op));
}

static const Directive directives[] = {
    {"select_types", parse_select_types, print_select_types, NULL},
    {0},
};

static const EnumInfo enums[] = {
    {"fastmath", "arith.fastmath", .is_flags = true, .separator = ",", .cases = FASTMATH_CASES},
    {"overflow", "arith.overflow", .is_flags = true, .cases = OVERFLOW_CASES},
    {"rounding", .width = 32,
     .cases = ENUM_CASES({"to_nearest_even", ROUND_NEAREST_EVEN}, {"downward", ROUND_DOWN},
                         {"upward", ROUND_UP}, {"toward_zero", ROUND_TO_ZERO},
                         {"to_nearest_away", ROUND_NEAREST_AWAY})},
    {"int_predicate", .width = 64, .cases = INT_PREDICATE_CASES},
    {"float_predicate", .width = 64, .cases = FLOAT_PREDICATE_CASES("false", "true")},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/arith.def"
};

DIALECT(arith, .enums = enums, .directives = directives);
