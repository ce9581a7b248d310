#include "frontend/dialect/table.h"

static void verify_constant(const Op *op) {
  const Type *type = result_type(op), *element = is_vector(type) ? type->element : type;
  REQUIRE(op,
          op_attr(op, "value")->kind != ATTR_STRING && (is_signless(element) || is_float(element)),
          "expects a signless integer or a float, or a vector of them");
}

static void verify_bitcast(const Op *op) {
  REQUIRE(op, element_of(operand_type(op, 0))->width == element_of(result_type(op))->width,
          "expects the result's elements to be as wide as the operand's");
}

static void verify_construct(const Op *op) {
  require_count(op, "operands", op->operands.count, element_count(result_type(op)));
}

// A target description is kept as its text.
static const Attr *parse_spirv_attr(Parser *p, const char *mnemonic) {
  if (find_name(NAMES("target_env", "vce", "resource_limits"), mnemonic) < 0)
    return NULL;
  return opaque_attr(p->ctx, format(p->ctx, "#spirv.%s%s", mnemonic, parse_opaque_body(p)), NULL);
}

static const OpInfo ops[] = {
#include "frontend/dialect/spirv.def"
};

DIALECT(spirv, .parse_attr = parse_spirv_attr);
