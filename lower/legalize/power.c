#include "lower/legalize/power.h"

#include "lower/emit/control.h"

// Multiplies in the same order as the loop does, so that a constant exponent changes no bit.
static Value *unrolled_power(Builder *b, Value *base, uint64_t exponent) {
  Value *product = NULL;
  for (; exponent; exponent >>= 1) {
    if (exponent & 1)
      product = product ? mul(b, product, base) : base;
    if (exponent > 1)
      base = mul(b, base, base);
  }
  return product ? product : number_of(base->type, 1);
}

// Takes one bit off the exponent in `state`: the product, the square and the exponent.
static Values power_step(Builder *b, Values state) {
  Value *product = state.at[0], *square = state.at[1], *exponent = state.at[2];
  Value *one = number_of(exponent->type, 1);
  Value *odd = is_nonzero(b, binary(b, OP_ARITH_ANDI, exponent, one));
  Values next = {0};
  PUSH(b->ctx, next, choose(b, odd, mul(b, product, square), product));
  PUSH(b->ctx, next, mul(b, square, square));
  PUSH(b->ctx, next,
       is_bool(element_of(one->type)) ? zero_of(one->type)
                                      : binary(b, OP_ARITH_SHRUI, exponent, one));
  return next;
}

Value *power_of_magnitude(Builder *b, Value *base, Value *exponent) {
  exponent = unary(b, OP_MATH_ABSI, exponent);
  const Attr *known = constant_of(exponent) ? splat_value(constant_of(exponent)) : NULL;
  int width = element_of(exponent->type)->width;
  if (known && known->kind == ATTR_INTEGER && width <= 64)
    return unrolled_power(b, base, unsigned_value(known));
  Values state = VALUES(number_of(base->type, 1), base, exponent);
  if (is_vector(exponent->type)) {
    Loop bits = for_begin(b, idx(b, 0), idx(b, width), idx(b, 1), state);
    return for_end(b, &bits, power_step(b, bits.carried)).at[0];
  }
  Loop bits = while_begin(b, state);
  while_do(b, &bits, is_nonzero(b, bits.carried.at[2]));
  return while_end(b, &bits, power_step(b, bits.carried)).at[0];
}

Value *signed_power(Builder *b, Value *base, Value *exponent) {
  Value *power = power_of_magnitude(b, base, exponent);
  Value *negative = compare(b, CMP_SLT, exponent, zero_of(exponent->type));
  return choose(b, negative, divide(b, number_of(base->type, 1), power), power);
}
