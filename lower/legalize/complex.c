// Complex arithmetic, on the real and imaginary parts. Codegen calls libm for the functions that C
// has.
#include <math.h>

#include "lower/legalize/expansions.h"
#include "lower/legalize/power.h"

typedef struct {
  Value *re, *im;
} Parts;

static Parts parts_of(Builder *b, Value *z) {
  Value *re = unary(b, OP_COMPLEX_RE, z);
  return (Parts){re, unary(b, OP_COMPLEX_IM, z)};
}

static Value *create(Builder *b, Value *re, Value *im) {
  return BUILD_VALUE(b, OP_COMPLEX_CREATE, VALUES(re, im), .types = TYPES(complex_type(re->type)));
}

static void replace_with_parts(Builder *b, Op *op, Value *re, Value *im) {
  op_replace(op, VALUES(create(b, re, im)));
}

static Value *negate(Builder *b, Value *x) { return unary(b, OP_ARITH_NEGF, x); }

static void expand_add_or_sub(Builder *b, Op *op) {
  Value *(*combine)(Builder *, Value *, Value *) = op->code == OP_COMPLEX_ADD ? add : sub;
  Parts x = parts_of(b, op->operands.at[0]), y = parts_of(b, op->operands.at[1]);
  Value *re = combine(b, x.re, y.re);
  replace_with_parts(b, op, re, combine(b, x.im, y.im));
}

static void expand_mul(Builder *b, Op *op) {
  Parts x = parts_of(b, op->operands.at[0]), y = parts_of(b, op->operands.at[1]);
  Value *re = mul(b, x.re, y.re), *im = mul(b, x.im, y.re);
  re = sub(b, re, mul(b, x.im, y.im));
  replace_with_parts(b, op, re, add(b, im, mul(b, x.re, y.im)));
}

// Smith's method, which scales by the divisor's larger part so that no square overflows. If that is
// the imaginary part, both numbers are first multiplied by -i.
static Parts quotient(Builder *b, Parts x, Parts y) {
  Value *re_size = unary(b, OP_MATH_ABSF, y.re);
  Value *turn = compare_floats(b, FCMP_OLT, re_size, unary(b, OP_MATH_ABSF, y.im));
  for (int i = 0; i < 2; i++) {
    Parts *z = i ? &y : &x;
    Value *re = choose(b, turn, z->im, z->re);
    *z = (Parts){re, choose(b, turn, negate(b, z->re), z->im)};
  }
  Value *ratio = divide(b, y.im, y.re);
  Value *scale = add(b, y.re, mul(b, y.im, ratio));
  Value *re = divide(b, add(b, x.re, mul(b, x.im, ratio)), scale);
  return (Parts){re, divide(b, sub(b, x.im, mul(b, x.re, ratio)), scale)};
}

// A number with an infinite part is a direction, with parts of 0 or 1, times an infinite size.
// Any other is itself times one.
static Parts direction_of(Builder *b, Parts z, Value **size) {
  const Type *type = z.re->type;
  Value *re_infinite = unary(b, OP_MATH_ISINF, z.re), *im_infinite = unary(b, OP_MATH_ISINF, z.im);
  Value *infinite = binary(b, OP_ARITH_ORI, re_infinite, im_infinite);
  *size = choose(b, infinite, float_of(type, INFINITY), float_of(type, 1));
  Value *re = binary(b, OP_MATH_COPYSIGN, convert(b, re_infinite, type, AS_UNSIGNED), z.re);
  Value *im = binary(b, OP_MATH_COPYSIGN, convert(b, im_infinite, type, AS_UNSIGNED), z.im);
  re = choose(b, infinite, re, z.re);
  return (Parts){re, choose(b, infinite, im, z.im)};
}

// As in C, a zero divisor or an infinite operand gives an infinity or zero rather than NaN.
static Value *limit_of_quotient(Builder *b, Parts x, Value *divisor) {
  Parts y = parts_of(b, divisor);
  Value *x_size, *y_size;
  Parts x_direction = direction_of(b, x, &x_size);
  Parts q = quotient(b, x_direction, direction_of(b, y, &y_size));
  Value *size = divide(b, x_size, y_size), *nonzero = is_nonzero(b, divisor);
  Value *re = mul(b, q.re, size), *im = mul(b, q.im, size);
  re = choose(b, nonzero, re, divide(b, x.re, y.re));
  return create(b, re, choose(b, nonzero, im, divide(b, x.im, y.re)));
}

static void expand_div(Builder *b, Op *op) {
  Parts x = parts_of(b, op->operands.at[0]);
  Parts q = quotient(b, x, parts_of(b, op->operands.at[1]));
  Value *plain = create(b, q.re, q.im), *re_lost = compare_floats(b, FCMP_UNO, q.re, q.re);
  Branch lost = if_begin(b, mul(b, re_lost, compare_floats(b, FCMP_UNO, q.im, q.im)));
  if_else(b, &lost, VALUES(limit_of_quotient(b, x, op->operands.at[1])));
  op_replace(op, if_end(b, &lost, VALUES(plain)));
}

static void expand_neg_or_conj(Builder *b, Op *op) {
  Parts z = parts_of(b, op->operands.at[0]);
  Value *re = op->code == OP_COMPLEX_NEG ? negate(b, z.re) : z.re;
  replace_with_parts(b, op, re, negate(b, z.im));
}

static void expand_comparison(Builder *b, Op *op) {
  bool equal = op->code == OP_COMPLEX_EQ;
  FloatPredicate predicate = equal ? FCMP_OEQ : FCMP_UNE;
  Parts x = parts_of(b, op->operands.at[0]), y = parts_of(b, op->operands.at[1]);
  Value *re = compare_floats(b, predicate, x.re, y.re);
  Value *im = compare_floats(b, predicate, x.im, y.im);
  op_replace(op, VALUES(binary(b, equal ? OP_ARITH_ANDI : OP_ARITH_ORI, re, im)));
}

static void expand_angle(Builder *b, Op *op) {
  Parts z = parts_of(b, op->operands.at[0]);
  op_replace(op, VALUES(binary(b, OP_MATH_ATAN2, z.im, z.re)));
}

static void expand_sign(Builder *b, Op *op) {
  Value *operand = op->operands.at[0], *size = unary(b, OP_COMPLEX_ABS, operand);
  Parts z = parts_of(b, operand);
  size = choose(b, is_nonzero(b, size), size, float_of(size->type, 1));
  Value *re = divide(b, z.re, size);
  replace_with_parts(b, op, re, divide(b, z.im, size));
}

// The real part is expm1(x) cos y - 2 sin²(y/2), which does not cancel near zero.
static void expand_expm1(Builder *b, Op *op) {
  Parts z = parts_of(b, op->operands.at[0]);
  Value *growth = unary(b, OP_MATH_EXPM1, z.re);
  Value *half_sine = unary(b, OP_MATH_SIN, mul(b, z.im, float_of(z.im->type, 0.5)));
  Value *re = mul(b, growth, unary(b, OP_MATH_COS, z.im));
  re = sub(b, re, mul(b, add(b, half_sine, half_sine), half_sine));
  replace_with_parts(b, op, re,
                     unary(b, OP_COMPLEX_IM, unary(b, OP_COMPLEX_EXP, op->operands.at[0])));
}

// Near zero the real part is log1p(x (2 + x) + y²) / 2, since adding 1 would lose the digits of x.
static void expand_log1p(Builder *b, Op *op) {
  Parts z = parts_of(b, op->operands.at[0]);
  const Type *type = z.re->type;
  Value *half = float_of(type, 0.5);
  Parts far =
      parts_of(b, unary(b, OP_COMPLEX_LOG, create(b, add(b, z.re, float_of(type, 1)), z.im)));
  Value *excess = mul(b, z.re, add(b, z.re, float_of(type, 2)));
  excess = add(b, excess, mul(b, z.im, z.im));
  Value *near = mul(b, unary(b, OP_MATH_LOG1P, excess), half);
  Value *is_near = compare_floats(b, FCMP_OLT, unary(b, OP_MATH_ABSF, excess), half);
  replace_with_parts(b, op, choose(b, is_near, near, far.re), far.im);
}

static void expand_rsqrt(Builder *b, Op *op) {
  Value *root = unary(b, OP_COMPLEX_SQRT, op->operands.at[0]);
  op_replace(op, VALUES(divide(b, number_of(root->type, 1), root)));
}

// atan2(y, x) = -i log((x + iy) / sqrt(x² + y²))
static void expand_atan2(Builder *b, Op *op) {
  Value *y = op->operands.at[0], *x = op->operands.at[1], *x_squared = mul(b, x, x);
  Value *radius = unary(b, OP_COMPLEX_SQRT, add(b, x_squared, mul(b, y, y)));
  Parts y_parts = parts_of(b, y);
  Value *point = add(b, x, create(b, negate(b, y_parts.im), y_parts.re));
  Parts logarithm = parts_of(b, unary(b, OP_COMPLEX_LOG, divide(b, point, radius)));
  replace_with_parts(b, op, logarithm.im, negate(b, logarithm.re));
}

static void expand_powi(Builder *b, Op *op) {
  op_replace(op, VALUES(signed_power(b, op->operands.at[0], op->operands.at[1])));
}

// The real part is the low half of the bits, as in memory.
static Value *split_bits(Builder *b, Value *x, const Type *element) {
  const Type *half = integer_type(b->ctx, element->width);
  Value *low = cast(b, OP_ARITH_BITCAST, x, integer_type(b->ctx, x->type->width));
  Value *high = binary(b, OP_ARITH_SHRUI, low, number_of(low->type, half->width));
  Value *re = cast(b, OP_ARITH_BITCAST, cast(b, OP_ARITH_TRUNCI, low, half), element);
  return create(b, re, cast(b, OP_ARITH_BITCAST, cast(b, OP_ARITH_TRUNCI, high, half), element));
}

static Value *join_bits(Builder *b, Parts z, const Type *type) {
  const Type *half = integer_type(b->ctx, type->width / 2);
  const Type *whole = integer_type(b->ctx, type->width);
  Value *low = cast(b, OP_ARITH_EXTUI, cast(b, OP_ARITH_BITCAST, z.re, half), whole);
  Value *high = cast(b, OP_ARITH_EXTUI, cast(b, OP_ARITH_BITCAST, z.im, half), whole);
  high = binary(b, OP_ARITH_SHLI, high, number_of(whole, half->width));
  return cast(b, OP_ARITH_BITCAST, binary(b, OP_ARITH_ORI, low, high), type);
}

static void expand_bitcast(Builder *b, Op *op) {
  Value *x = op->operands.at[0];
  const Type *to = result_type(op);
  op_replace(op, VALUES(x->type == to    ? x
                        : is_complex(to) ? split_bits(b, x, to->element)
                                         : join_bits(b, parts_of(b, x), to)));
}

Expansion *const complex_expansions[OP_COUNT] = {
    [OP_COMPLEX_ADD] = expand_add_or_sub,   [OP_COMPLEX_ANGLE] = expand_angle,
    [OP_COMPLEX_ATAN2] = expand_atan2,      [OP_COMPLEX_BITCAST] = expand_bitcast,
    [OP_COMPLEX_CONJ] = expand_neg_or_conj, [OP_COMPLEX_DIV] = expand_div,
    [OP_COMPLEX_EQ] = expand_comparison,    [OP_COMPLEX_EXPM1] = expand_expm1,
    [OP_COMPLEX_LOG1P] = expand_log1p,      [OP_COMPLEX_MUL] = expand_mul,
    [OP_COMPLEX_NEG] = expand_neg_or_conj,  [OP_COMPLEX_NEQ] = expand_comparison,
    [OP_COMPLEX_POWI] = expand_powi,        [OP_COMPLEX_RSQRT] = expand_rsqrt,
    [OP_COMPLEX_SIGN] = expand_sign,        [OP_COMPLEX_SUB] = expand_add_or_sub,
};
