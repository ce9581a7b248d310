#include "frontend/dialect/table.h"

static void verify_constant(const Op *op) {
  Attrs parts = op_attr(op, "value")->elements;
  require_count(op, "parts", parts.count, 2);
  FOR_EACH (part, parts)
    REQUIRE(op,
            (part->kind == ATTR_FLOAT || part->kind == ATTR_INTEGER) &&
                part->type == result_type(op)->element,
            "expects both parts to be %s", type_text(result_type(op)->element));
}

static const OpInfo ops[] = {
#include "frontend/dialect/complex.def"
};

DIALECT(complex, );
