// Math functions as inline arithmetic, where the `afn` flag allows 4 ULP of error. Each reduces its
// argument to a short interval and evaluates a polynomial there; docs/math.md has the errors.
// Scalars get the same steps as vectors, so a result does not depend on its lane or its loop.
#include <math.h>

#include "lower/legalize/vector.h"
#include "lower/legalize/vector_math_polynomials.h"

typedef struct {
  const double *at;
  int count;
} Polynomial;

typedef struct {
  int fraction_bits, bias;
  Polynomial exp, expm1, log, sin, cos, erf;
  double ln2[2], half_pi[3]; // as sums, each term the rounded rest
  double erf_end;            // from where erf rounds to 1
  double trig_end;           // up to where `half_pi` is precise enough
} Precision;

#define POLYNOMIAL(array) {array, COUNT_OF(array)}

static const Precision single_precision = {
    .fraction_bits = 23,
    .bias = 127,
    .exp = POLYNOMIAL(f32_exp),
    .expm1 = POLYNOMIAL(f32_expm1),
    .log = POLYNOMIAL(f32_log),
    .sin = POLYNOMIAL(f32_sin),
    .cos = POLYNOMIAL(f32_cos),
    .erf = POLYNOMIAL(f32_erf),
    .ln2 = {0x1.62e43p-1, -0x1.05c61p-29},
    .half_pi = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
    .erf_end = 4,
    .trig_end = 0x1p16,
};

static const Precision double_precision = {
    .fraction_bits = 52,
    .bias = 1023,
    .exp = POLYNOMIAL(f64_exp),
    .expm1 = POLYNOMIAL(f64_expm1),
    .log = POLYNOMIAL(f64_log),
    .sin = POLYNOMIAL(f64_sin),
    .cos = POLYNOMIAL(f64_cos),
    .erf = POLYNOMIAL(f64_erf),
    .ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
    .half_pi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
    .erf_end = 6,
    .trig_end = 0x1p30,
};

typedef struct {
  Builder *b;
  const Precision *precision;
  const Type *type, *bits; // of the floats, and of integers as wide
} Math;

static Math math_for(Builder *b, const Type *type) {
  int width = element_of(type)->width;
  return (Math){b, width == 32 ? &single_precision : &double_precision, type,
                with_element(type, integer_type(b->ctx, width))};
}

// ---- Steps

static Value *real(const Math *m, double value) { return float_of(m->type, value); }
static Value *bits_of(const Math *m, Value *x) { return cast(m->b, OP_ARITH_BITCAST, x, m->bits); }
static Value *from_bits(const Math *m, Value *x) {
  return cast(m->b, OP_ARITH_BITCAST, x, m->type);
}
static Value *plus(const Math *m, Value *x, double y) { return add(m->b, x, real(m, y)); }
static Value *times(const Math *m, Value *x, double y) { return mul(m->b, x, real(m, y)); }
static Value *magnitude(const Math *m, Value *x) { return unary(m->b, OP_MATH_ABSF, x); }

static Value *on_bits(const Math *m, OpCode code, Value *x, int64_t y) {
  return binary(m->b, code, x, number_of(m->bits, y));
}

static Value *fused(const Math *m, Value *x, Value *y, Value *z) {
  return BUILD_VALUE(m->b, OP_MATH_FMA, VALUES(x, y, z));
}

static Value *test(const Math *m, Value *x, FloatPredicate predicate, double y) {
  return compare_floats(m->b, predicate, x, real(m, y));
}

static Value *in_step(const Math *m, Value *x) {
  if (is_vector(m->type) && defined_by(x, OP_MATH_FMA))
    op_set_attr(x->op, IN_STEP, unit_attr(m->b->ctx));
  return x;
}

// These keep a NaN, and are one instruction each.
static Value *at_most(const Math *m, Value *x, double limit) {
  return choose(m->b, test(m, x, FCMP_OGT, limit), real(m, limit), x);
}

static Value *at_least(const Math *m, Value *x, double limit) {
  return choose(m->b, test(m, x, FCMP_OLT, limit), real(m, limit), x);
}

static Value *with_sign_of(const Math *m, Value *x, Value *sign) {
  return binary(m->b, OP_MATH_COPYSIGN, x, sign);
}

// The terms first, first + step, ..., as a polynomial in x.
static Value *horner(const Math *m, Polynomial p, int first, int step, Value *x) {
  Value *term = real(m, p.at[first]);
  return first + step < p.count ? fused(m, horner(m, p, first + step, step, x), x, term) : term;
}

// A long polynomial is two chains, of its odd and its even terms, which run side by side.
static Value *evaluate(const Math *m, Polynomial p, Value *x) {
  enum { LONGEST_CHAIN = 6 };
  if (p.count <= LONGEST_CHAIN)
    return in_step(m, horner(m, p, 0, 1, x));
  Value *square = mul(m->b, x, x);
  Value *odd = horner(m, p, 1, 2, square), *even = horner(m, p, 2, 2, square);
  return in_step(m, fused(m, fused(m, even, x, odd), x, real(m, p.at[0])));
}

typedef struct {
  Value *number;
  Value *bits; // the low ones are the number plus the offset
} Rounded;

// A sum in which the last place is worth 1 has rounded x * factor to an integer.
static Rounded round_product(const Math *m, Value *x, double factor, int offset) {
  double shifter = ldexp(1.5, m->precision->fraction_bits) + offset;
  Value *sum = fused(m, x, real(m, factor), real(m, shifter));
  Value *number = plus(m, sum, -shifter);
  return (Rounded){number, bits_of(m, sum)};
}

// x - n * (parts[0] + parts[1] + ...)
static Value *less_multiple(const Math *m, Value *x, Value *n, const double *parts, int count) {
  for (int i = 0; i < count; i++)
    x = fused(m, n, real(m, -parts[i]), x);
  return in_step(m, x);
}

static Value *power_of_two(const Math *m, Value *biased_exponent) {
  return from_bits(m, on_bits(m, OP_ARITH_SHLI, biased_exponent, m->precision->fraction_bits));
}

// ---- e^x = 2^n * e^r, where r = x - n ln 2 is at most ln 2 / 2 in size

// Scaling in two halves lets the result overflow or turn denormal with one rounding. The least n
// makes a half zero, so that e^-inf involves no slow underflow.
static Value *scaled_exp(const Math *m, Rounded n, Value *r) {
  Value *one = real(m, 1), *half = on_bits(m, OP_ARITH_SHRUI, n.bits, 1);
  Value *power = fused(m, fused(m, evaluate(m, m->precision->exp, r), r, one), r, one);
  power = mul(m->b, power, power_of_two(m, half));
  return mul(m->b, power, power_of_two(m, sub(m->b, n.bits, half)));
}

static Value *math_exp(const Math *m, Value *x) {
  int range = 2 * m->precision->bias;
  x = at_most(m, at_least(m, x, -range * M_LN2), range * M_LN2);
  Rounded n = round_product(m, x, M_LOG2E, range);
  return scaled_exp(m, n, less_multiple(m, x, n.number, m->precision->ln2, 2));
}

static Value *math_exp2(const Math *m, Value *x) {
  int range = 2 * m->precision->bias;
  x = at_most(m, at_least(m, x, -range), range);
  Rounded n = round_product(m, x, 1, range);
  return scaled_exp(m, n, times(m, sub(m->b, x, n.number), M_LN2));
}

// (e^x - 1) / 2^shift, for x that keeps 2^(n - shift) normal. One part of ln 2 is enough for
// functions that flatten out as x grows.
static Value *scaled_expm1(const Math *m, Value *x, int shift, int ln2_parts) {
  Rounded n = round_product(m, x, M_LOG2E, m->precision->bias - shift);
  Value *r = less_multiple(m, x, n.number, m->precision->ln2, ln2_parts);
  Value *square = mul(m->b, r, r), *scale = power_of_two(m, n.bits);
  Value *small = fused(m, evaluate(m, m->precision->expm1, r), square, r);
  return fused(m, scale, small, plus(m, scale, -ldexp(1, -shift)));
}

// From where e^-x is lost beside 1.
static double saturation(const Math *m) { return (m->precision->fraction_bits + 4) * M_LN2; }

// A little beyond where e^x / 2^shift overflows.
static double overflow(const Math *m, int shift) {
  return (m->precision->bias + shift + 1.25) * M_LN2;
}

// Scaling would cost a denormal its last bits, and zero its sign.
static Value *unless_tiny(const Math *m, Value *x, Value *result) {
  double tiny = ldexp(1, -m->precision->fraction_bits - 2);
  return choose(m->b, test(m, magnitude(m, x), FCMP_OLT, tiny), x, result);
}

static Value *math_expm1(const Math *m, Value *x) {
  Value *clamped = at_most(m, at_least(m, x, -saturation(m)), overflow(m, 0));
  return unless_tiny(m, x, times(m, scaled_expm1(m, clamped, 1, 2), 2));
}

// With t = e^|x| - 1, sinh |x| = (t + t / (t + 1)) / 2.
static Value *math_sinh(const Math *m, Value *x) {
  Value *quarter = scaled_expm1(m, at_most(m, magnitude(m, x), overflow(m, 1)), 2, 2);
  Value *ratio = divide(m->b, quarter, plus(m, quarter, 0.25));
  Value *sum = fused(m, quarter, real(m, 2), times(m, ratio, 0.5));
  return unless_tiny(m, x, with_sign_of(m, sum, x));
}

static Value *math_cosh(const Math *m, Value *x) {
  Value *quarter = scaled_expm1(m, at_most(m, magnitude(m, x), overflow(m, 1)), 2, 2);
  Value *half = fused(m, quarter, real(m, 2), real(m, 0.5));
  return add(m->b, half, divide(m->b, real(m, 0.25), half));
}

// With t = e^(-2 |x|) - 1, tanh |x| = -t / (t + 2).
static Value *math_tanh(const Math *m, Value *x) {
  Value *t = scaled_expm1(m, at_least(m, times(m, magnitude(m, x), -2), -saturation(m)), 0, 1);
  return with_sign_of(m, divide(m->b, t, plus(m, t, 2)), x);
}

// erf a = 1 - e^-u, where u = -ln erfc a is close to a polynomial, and matters less as it grows.
static Value *math_erf(const Math *m, Value *x) {
  Value *a = at_most(m, magnitude(m, x), m->precision->erf_end);
  Value *u = fused(m, evaluate(m, m->precision->erf, a), a, a);
  return with_sign_of(m, scaled_expm1(m, unary(m->b, OP_ARITH_NEGF, u), 0, 1), x);
}

// ---- ln x = exponent * ln 2 + ln f, where f is between sqrt(1/2) and sqrt(2)

typedef struct {
  Value *exponent, *of_fraction;
} Logarithm;

// Adding to x's bits makes fractions from sqrt(2) on carry into the exponent. With d = f - 1 and
// s = d / (d + 2), ln f = 2 atanh s = d - s * (d - s^2 * P(s^2)).
static Logarithm split_log(const Math *m, Value *x) {
  Builder *b = m->b;
  int places = m->precision->fraction_bits, bias = m->precision->bias;
  int64_t unit = INT64_C(1) << places,
          root = (int64_t)unsigned_value(float_attr(element_of(m->type), M_SQRT1_2));
  double shifter = ldexp(1, places);
  Value *is_denormal = test(m, x, FCMP_OLT, ldexp(1, 1 - bias));
  Value *bits = bits_of(m, choose(b, is_denormal, times(m, x, shifter), x));
  bits = on_bits(m, OP_ARITH_ADDI, bits, bias * unit - root);
  Value *field = on_bits(m, OP_ARITH_SHRUI, bits, places);
  Value *exponent = from_bits(m, on_bits(m, OP_ARITH_ORI, field, (bias + places) * unit));
  exponent = sub(b, exponent,
                 choose(b, is_denormal, real(m, shifter + bias + places), real(m, shifter + bias)));
  Value *f =
      from_bits(m, on_bits(m, OP_ARITH_ADDI, on_bits(m, OP_ARITH_ANDI, bits, unit - 1), root));
  Value *d = plus(m, f, -1), *s = divide(b, d, plus(m, d, 2)), *square = mul(b, s, s);
  Value *tail = evaluate(m, m->precision->log, square);
  tail = fused(m, tail, square, unary(b, OP_ARITH_NEGF, d));
  return (Logarithm){exponent, fused(m, s, tail, d)};
}

static Value *with_log_limits(const Math *m, Value *x, Value *result) {
  Value *outside = choose(m->b, test(m, x, FCMP_OEQ, 0), real(m, -INFINITY), real(m, NAN));
  result = choose(m->b, test(m, x, FCMP_OLT, INFINITY), result, x);
  return choose(m->b, test(m, x, FCMP_OLE, 0), outside, result);
}

static Value *math_log(const Math *m, Value *x) {
  Logarithm log = split_log(m, x);
  return with_log_limits(m, x, fused(m, log.exponent, real(m, M_LN2), log.of_fraction));
}

static Value *math_log2(const Math *m, Value *x) {
  Logarithm log = split_log(m, x);
  return with_log_limits(m, x, fused(m, log.of_fraction, real(m, M_LOG2E), log.exponent));
}

static Value *math_log10(const Math *m, Value *x) {
  Logarithm log = split_log(m, x);
  Value *rest = times(m, log.of_fraction, M_LOG10E);
  return with_log_limits(m, x, fused(m, log.exponent, real(m, M_LN2 * M_LOG10E), rest));
}

// What rounding took from 1 + x comes back as a first-order term.
static Value *math_log1p(const Math *m, Value *x) {
  Value *sum = plus(m, x, 1), *lost = sub(m->b, x, plus(m, sum, -1));
  Logarithm log = split_log(m, sum);
  Value *rest = add(m->b, log.of_fraction, divide(m->b, lost, sum));
  Value *result = fused(m, log.exponent, real(m, M_LN2), rest);
  return unless_tiny(m, x, with_log_limits(m, sum, result));
}

// ---- |x| = n * pi / 2 + r, where r is at most pi / 4 in size

typedef struct {
  Value *quadrant;  // n, in the low bits
  Value *sin, *cos; // of r
} Angle;

static Angle reduce_angle(const Math *m, Value *x) {
  Value *a = magnitude(m, x);
  Rounded n = round_product(m, a, M_2_PI, 0);
  Value *r = less_multiple(m, a, n.number, m->precision->half_pi, 3);
  Value *square = mul(m->b, r, r), *cube = mul(m->b, square, r);
  Value *sin = fused(m, evaluate(m, m->precision->sin, square), cube, r);
  return (Angle){n.bits, sin, fused(m, evaluate(m, m->precision->cos, square), square, real(m, 1))};
}

static int64_t sign_place(const Math *m) { return element_of(m->type)->width - 1; }

// Negates x where the top bit of `bits` is set.
static Value *negated_by(const Math *m, Value *x, Value *bits) {
  Value *sign = on_bits(m, OP_ARITH_ANDI, bits, (int64_t)(UINT64_C(1) << sign_place(m)));
  return from_bits(m, binary(m->b, OP_ARITH_XORI, bits_of(m, x), sign));
}

// sin(r + (n + quarter_turns) * pi / 2)
static Value *turned_sin(const Math *m, Angle angle, int quarter_turns) {
  Value *n = on_bits(m, OP_ARITH_ADDI, angle.quadrant, quarter_turns);
  Value *is_odd =
      compare(m->b, CMP_SLT, on_bits(m, OP_ARITH_SHLI, n, sign_place(m)), zero_of(m->bits));
  Value *value = choose(m->b, is_odd, angle.cos, angle.sin);
  return negated_by(m, value, on_bits(m, OP_ARITH_SHLI, n, sign_place(m) - 1));
}

// Huge angles are rare and need hundreds of bits of pi, so their lanes are left to libm.
static Value *unless_huge(const Math *m, OpCode code, Value *x, Value *result) {
  Builder *b = m->b;
  Value *is_huge = test(m, magnitude(m, x), FCMP_OGT, m->precision->trig_end), *any = is_huge;
  if (is_vector(x->type))
    any = reduce_vector(
        b, COMBINE_OR, reshape_vector(b, fixed(b, is_huge), INTS(element_count(x->type))), NULL, 0);
  Branch rare = if_begin(b, any);
  if_else(b, &rare, VALUES(choose(b, is_huge, unary(b, code, x), result)));
  return if_end(b, &rare, VALUES(result)).at[0];
}

static Value *math_sin(const Math *m, Value *x) {
  Value *sin = turned_sin(m, reduce_angle(m, x), 0);
  return unless_huge(m, OP_MATH_SIN, x, negated_by(m, sin, bits_of(m, x)));
}

static Value *math_cos(const Math *m, Value *x) {
  return unless_huge(m, OP_MATH_COS, x, turned_sin(m, reduce_angle(m, x), 1));
}

static Value *math_tan(const Math *m, Value *x) {
  Angle angle = reduce_angle(m, x);
  Value *sin = turned_sin(m, angle, 0), *tan = divide(m->b, sin, turned_sin(m, angle, 1));
  return unless_huge(m, OP_MATH_TAN, x, negated_by(m, tan, bits_of(m, x)));
}

// ---- x^y

static Value *is_whole(const Math *m, Value *x) {
  return compare_floats(m->b, FCMP_OEQ, unary(m->b, OP_MATH_FLOOR, x), x);
}

// e^(y ln |x|) in f64, whose range and rounding are enough for f32's own polynomials to serve.
static Value *unsigned_power(const Math *m, Value *x, Value *y) {
  Builder *b = m->b;
  const Type *f64 = float_type(b->ctx, FLOAT_F64);
  Precision mixed = double_precision;
  mixed.log = single_precision.log;
  mixed.exp = single_precision.expm1;
  Math wide = math_for(b, with_element(m->type, f64));
  wide.precision = &mixed;
  Value *log = math_log(&wide, convert(b, magnitude(m, x), f64, AS_SIGNED));
  Value *power = math_exp(&wide, mul(b, log, convert(b, y, f64, AS_SIGNED)));
  return convert(b, power, element_of(m->type), AS_SIGNED);
}

static Value *single_power(const Math *m, Value *x, Value *y) {
  Builder *b = m->b;
  Value *is_one = test(m, magnitude(m, x), FCMP_OEQ, 1);
  is_one = binary(b, OP_ARITH_ORI, is_one, test(m, y, FCMP_OEQ, 0));
  Value *result = choose(b, is_one, real(m, 1), unsigned_power(m, x, y));
  Value *is_even = is_whole(m, times(m, y, 0.5));
  Value *signed_result = choose(b, is_even, result, with_sign_of(m, result, x));
  Value *is_negative = test(m, x, FCMP_OLT, 0);
  is_negative = binary(b, OP_ARITH_ANDI, is_negative, test(m, x, FCMP_OGT, -INFINITY));
  result = choose(b, is_negative, real(m, NAN), result);
  return choose(b, is_whole(m, y), signed_result, result);
}

// An f64 power goes to libm without the flag, under which LLVM would take more than 4 ULP.
static Value *math_pow(const Math *m, Value *x, Value *y) {
  const Attr *known = constant_of(y) ? splat_value(constant_of(y)) : NULL;
  double power = known && known->kind == ATTR_FLOAT ? known->real : 0;
  if (power == 2 || power == 3 || power == 4) {
    Value *square = mul(m->b, x, x);
    return power == 2 ? square : mul(m->b, square, power == 3 ? x : square);
  }
  return m->precision == &single_precision && power != 0.5 ? single_power(m, x, y)
                                                           : binary(m->b, OP_MATH_POWF, x, y);
}

// ---- The table

typedef Value *Function(const Math *m, Value *x);

// clang-format off
#define FUNCTIONS(X)                                                                               \
  X(COS, cos) X(COSH, cosh) X(ERF, erf) X(EXP, exp) X(EXP2, exp2) X(EXPM1, expm1) X(LOG, log)      \
  X(LOG10, log10) X(LOG1P, log1p) X(LOG2, log2) X(SIN, sin) X(SINH, sinh) X(TAN, tan) X(TANH, tanh)
// clang-format on
#define FUNCTION_ROW(code, name) [OP_MATH_##code] = math_##name,
#define EXPANSION_ROW(code, name) [OP_MATH_##code] = expand_approximately,

// Narrow floats are computed as f32.
static void expand_approximately(Builder *b, Op *op) {
  static Function *const functions[OP_COUNT] = {FUNCTIONS(FUNCTION_ROW)};
  const Type *element = element_of(result_type(op));
  if (!op_attr(op, "fastmath") || !(op_int(op, "fastmath") & FAST_AFN) || element->width > 64)
    return;
  const Type *wide = float_type(b->ctx, element->width == 64 ? FLOAT_F64 : FLOAT_F32);
  Value *x = convert(b, op->operands.at[0], wide, AS_SIGNED);
  Math m = math_for(b, x->type);
  Value *result = meaning_of(op) == OP_MATH_POWF
                      ? math_pow(&m, x, convert(b, op->operands.at[1], wide, AS_SIGNED))
                      : functions[meaning_of(op)](&m, x);
  op_replace(op, VALUES(convert(b, result, element, AS_SIGNED)));
}

Expansion *const vector_math_expansions[OP_COUNT] = {FUNCTIONS(EXPANSION_ROW)[OP_MATH_POWF] =
                                                         expand_approximately};
