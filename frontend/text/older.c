// Spellings of earlier releases. They are upgraded while parsing, so no later stage meets them.
#include "frontend/text/parser_internal.h"

// linalg.init_tensor [%n, 4] : tensor<?x4xf32>
static void parse_init_tensor(Parser *p, OpParse *op) {
  FOR_EACH_ITEM (p, "[", "]") {
    if (at_kind(p, TOKEN_VALUE))
      give_operands(p, op, "sizes", OPERANDS(parse_operand(p)));
    else
      parse_integer(p);
  }
  parse_attr_dict(p, op);
  expect(p, ":");
  give_types(p, op, "result", TYPES(parse_type(p)));
}

static const OlderOp older_ops[] = {
    {"builtin.func", OP_FUNC_FUNC, NULL},
    {"linalg.init_tensor", OP_TENSOR_EMPTY, parse_init_tensor},
};

const OlderOp *find_older_op(const char *name) {
  for (int i = 0; i < COUNT_OF(older_ops); i++)
    if (same_text(older_ops[i].name, name))
      return &older_ops[i];
  return NULL;
}
