#include "lower/loops/reduction.h"

#include <math.h>

#include "frontend/dialect/scalar.h"

static Value *signed_limit(const Type *type, bool is_largest) {
  const Type *element = element_of(type);
  size_t size = attr_element_size(element), top = (size_t)(element->width - 1);
  char *bytes = arena_alloc(&type->ctx->scratch, size);
  memset(bytes, is_largest ? UINT8_MAX : 0, top / 8);
  bytes[top / 8] = (char)((1 << top % 8) - is_largest);
  const Attr *limit = scalar_attr(element, bytes);
  return constant(is_shaped(type) ? splat_attr(type, limit) : limit);
}

Value *neutral_value(OpCode combiner, const Type *type) {
  switch (combiner) {
  case OP_ARITH_ADDI:
  case OP_ARITH_ORI:
  case OP_ARITH_XORI:
  case OP_ARITH_MAXUI: return zero_of(type);
  case OP_ARITH_MULI:
  case OP_ARITH_MULF: return number_of(type, 1);
  case OP_ARITH_ANDI:
  case OP_ARITH_MINUI: return number_of(type, -1);
  case OP_ARITH_MAXSI: return signed_limit(type, false);
  case OP_ARITH_MINSI: return signed_limit(type, true);
  case OP_ARITH_ADDF: return float_of(type, -0.0);
  case OP_ARITH_MAXIMUMF: return float_of(type, -INFINITY);
  case OP_ARITH_MINIMUMF: return float_of(type, INFINITY);
  case OP_ARITH_MAXNUMF:
  case OP_ARITH_MINNUMF: return float_of(type, NAN);
  default: return NULL;
  }
}

Value *regrouping_start(const Block *combiner) {
  const Op *op = combiner->first;
  if (op->next != combiner->last || op->operands.count != 2 ||
      combiner->last->operands.at[0]->op != op || !has_one_use(combiner->args.at[0]) ||
      !has_one_use(combiner->args.at[1]) || op_attr(op, "overflowFlags"))
    return NULL;
  bool rounds = meaning_of(op) == OP_ARITH_ADDF || meaning_of(op) == OP_ARITH_MULF;
  if (rounds && !(op_attr(op, "fastmath") && op_int(op, "fastmath") & FAST_REASSOC))
    return NULL;
  return neutral_value(meaning_of(op), result_type(op));
}

Values apply_combiners(Builder *b, const Op *reduce, Values sums, Values terms) {
  Values combined = {0};
  for (int i = 0; i < sums.count; i++)
    APPEND(b->ctx, combined,
           COPY(b->ctx, clone_body(b, op_body(reduce, i), VALUES(sums.at[i], terms.at[i]))));
  return combined;
}
