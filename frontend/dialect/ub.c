#include "frontend/dialect/table.h"

static const Attr *parse_ub_attr(Parser *p, const char *mnemonic) {
  return same_text(mnemonic, "poison") ? opaque_attr(p->ctx, "#ub.poison", NULL) : NULL;
}

static void verify_poison(const Op *op) {
  const Attr *value = op_attr(op, "value");
  REQUIRE(op, !value || value->kind == ATTR_OPAQUE, "expects a poison attribute, but finds %s",
          attr_text(value));
}

static const OpInfo ops[] = {
#include "frontend/dialect/ub.def"
};

DIALECT(ub, .parse_attr = parse_ub_attr);
