#include "frontend/dialect/table.h"

static void verify_module(const Op *op) {
  require_body(op, 0, NO_TYPES);
  FOR_EACH (attr, op->attrs)
    REQUIRE(op, strchr(attr.name, '.') || find_attr_slot(op->schema, attr.name),
            "expects the attribute '%s' to start with a dialect's name", attr.name);
}

static const OpInfo ops[] = {
#include "frontend/dialect/builtin.def"
};

DIALECT(builtin, );
