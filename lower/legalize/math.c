// The math ops that neither LLVM nor libm has.
#include "lower/legalize/expansions.h"
#include "lower/legalize/power.h"

// Builds `code` with the flags of `op`.
static Value *with_flags(Builder *b, const Op *op, OpCode code, Values operands) {
  return BUILD_VALUE(b, code, operands, .attrs = NAMED({"fastmath", op_attr(op, "fastmath")}));
}

// Narrow types are computed as f32, so that the result is rounded to them only once.
static void expand_rsqrt(Builder *b, Op *op) {
  const Type *element = element_of(result_type(op));
  Value *x = op->operands.at[0];
  if (element->width < 32)
    x = convert(b, x, float_type(b->ctx, FLOAT_F32), AS_SIGNED);
  Value *root = with_flags(b, op, OP_MATH_SQRT, VALUES(x));
  Value *result = with_flags(b, op, OP_ARITH_DIVF, VALUES(number_of(x->type, 1), root));
  op_replace(op, VALUES(convert(b, result, element, AS_SIGNED)));
}

static void expand_sincos(Builder *b, Op *op) {
  Value *sine = with_flags(b, op, OP_MATH_SIN, op->operands);
  op_replace(op, VALUES(sine, with_flags(b, op, OP_MATH_COS, op->operands)));
}

static void expand_clampf(Builder *b, Op *op) {
  Value **operands = op->operands.at;
  Value *capped = with_flags(b, op, OP_ARITH_MINIMUMF, VALUES(operands[0], operands[2]));
  op_replace(op, VALUES(with_flags(b, op, OP_ARITH_MAXIMUMF, VALUES(capped, operands[1]))));
}

static void expand_fpowi(Builder *b, Op *op) {
  op_replace(op, VALUES(signed_power(b, op->operands.at[0], op->operands.at[1])));
}

// A negative power truncates to zero, unless the base is 1 or -1.
static void expand_ipowi(Builder *b, Op *op) {
  Value *base = op->operands.at[0], *exponent = op->operands.at[1], *zero = zero_of(base->type);
  Value *power = power_of_magnitude(b, base, exponent);
  Value *negative = compare(b, CMP_SLT, exponent, zero);
  Value *shrinks = compare(b, CMP_NE, unary(b, OP_MATH_ABSI, base), number_of(base->type, 1));
  op_replace(op, VALUES(choose(b, binary(b, OP_ARITH_ANDI, negative, shrinks), zero, power)));
}

Expansion *const math_expansions[OP_COUNT] = {
    [OP_MATH_CLAMPF] = expand_clampf, [OP_MATH_FPOWI] = expand_fpowi,
    [OP_MATH_IPOWI] = expand_ipowi,   [OP_MATH_RSQRT] = expand_rsqrt,
    [OP_MATH_SINCOS] = expand_sincos,
};
