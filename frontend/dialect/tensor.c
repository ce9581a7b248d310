#include "frontend/dialect/table.h"

#include "frontend/dialect/shaped.h"

// The region computes one element from its indices.
static void verify_element_body(const Op *op) {
  Types indices = {0};
  for (int i = 0; i < rank_of(result_type(op)); i++)
    PUSH(op->ctx, indices, index_type(op->ctx));
  const Op *yield = require_body(op, 0, indices)->last;
  require_types(op, "the yielded value", types_of(yield->operands),
                TYPES(result_type(op)->element));
}

static const OpInfo ops[] = {
#include "frontend/dialect/tensor.def"
};

DIALECT(tensor, );
