#include "frontend/dialect/arith.h"

#include "frontend/dialect/arith_fold.h"
#include "frontend/dialect/table.h"

static void verify_constant(const Op *op) {
  const Type *element = element_of(result_type(op));
  REQUIRE(op, op_attr(op, "value")->kind != ATTR_STRING && !is_memref(result_type(op)),
          "expects a number, or a vector or tensor of numbers");
  REQUIRE(op, !is_integer(result_type(op)) || is_signless(element), "expects a signless integer");
}

static int width_change(const Op *op) {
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
  REQUIRE(op, is_index(element_of(result_type(op))) != is_index(element_of(operand_type(op, 0))),
          "expects index on one side and an integer on the other");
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
    {"int_predicate", .width = 64,
     .cases = ENUM_CASES({"eq", CMP_EQ}, {"ne", CMP_NE}, {"slt", CMP_SLT}, {"sle", CMP_SLE},
                         {"sgt", CMP_SGT}, {"sge", CMP_SGE}, {"ult", CMP_ULT}, {"ule", CMP_ULE},
                         {"ugt", CMP_UGT}, {"uge", CMP_UGE})},
    {"float_predicate", .width = 64,
     .cases =
         ENUM_CASES({"false", FCMP_FALSE}, {"oeq", FCMP_OEQ}, {"ogt", FCMP_OGT}, {"oge", FCMP_OGE},
                    {"olt", FCMP_OLT}, {"ole", FCMP_OLE}, {"one", FCMP_ONE}, {"ord", FCMP_ORD},
                    {"ueq", FCMP_UEQ}, {"ugt", FCMP_UGT}, {"uge", FCMP_UGE}, {"ult", FCMP_ULT},
                    {"ule", FCMP_ULE}, {"une", FCMP_UNE}, {"uno", FCMP_UNO}, {"true", FCMP_TRUE})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/arith.def"
};

DIALECT(arith, .enums = enums, .directives = directives);
