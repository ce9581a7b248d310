#include "frontend/dialect/table.h"

#include <math.h>

#include "frontend/dialect/arith_fold.h"

static float rsqrt32(float x) { return 1 / sqrtf(x); }
static double rsqrt64(double x) { return 1 / sqrt(x); }

#define LIBM(code, function) {OP_MATH_##code, function##f, function}

// Folds call the functions that the program would. Narrower types are computed as f32 there too.
static Value *fold_unary(const Op *op) {
  static const struct {
    OpCode code;
    float (*f32)(float);
    double (*f64)(double);
  } functions[] = {
      LIBM(ABSF, fabs),
      LIBM(ACOS, acos),
      LIBM(ACOSH, acosh),
      LIBM(ASIN, asin),
      LIBM(ASINH, asinh),
      LIBM(ATAN, atan),
      LIBM(ATANH, atanh),
      LIBM(CBRT, cbrt),
      LIBM(CEIL, ceil),
      LIBM(COS, cos),
      LIBM(COSH, cosh),
      LIBM(ERF, erf),
      LIBM(ERFC, erfc),
      LIBM(EXP, exp),
      LIBM(EXP2, exp2),
      LIBM(EXPM1, expm1),
      LIBM(FLOOR, floor),
      LIBM(LOG, log),
      LIBM(LOG10, log10),
      LIBM(LOG1P, log1p),
      LIBM(LOG2, log2),
      LIBM(ROUND, round),
      LIBM(ROUNDEVEN, nearbyint),
      LIBM(SIN, sin),
      LIBM(SINH, sinh),
      LIBM(SQRT, sqrt),
      LIBM(TAN, tan),
      LIBM(TANH, tanh),
      LIBM(TRUNC, trunc),
      {OP_MATH_RSQRT, rsqrt32, rsqrt64},
  };
  const Attr *x = small_constant(op, 0);
  for (int i = 0; x && i < COUNT_OF(functions); i++)
    if (functions[i].code == op->code)
      return float_result(op, x->type->width == 64 ? functions[i].f64(x->real)
                                                   : functions[i].f32((float)x->real));
  return NULL;
}

static Value *fold_binary(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  if (!lhs || !rhs)
    return NULL;
  double x = lhs->real, y = rhs->real;
  bool wide = lhs->type->width == 64;
  switch (op->code) {
  case OP_MATH_ATAN2: return float_result(op, wide ? atan2(x, y) : atan2f((float)x, (float)y));
  case OP_MATH_POWF: return float_result(op, wide ? pow(x, y) : powf((float)x, (float)y));
  default: return float_result(op, copysign(x, y));
  }
}

static int64_t compute_bits(OpCode code, const Attr *x) {
  uint64_t bits = unsigned_value(x);
  int width = x->type->width;
  switch (code) {
  case OP_MATH_CTLZ: return bits ? __builtin_clzll(bits) - (64 - width) : width;
  case OP_MATH_CTTZ: return bits ? __builtin_ctzll(bits) : width;
  case OP_MATH_CTPOP: return __builtin_popcountll(bits);
  default: return (int64_t)(x->integer < 0 ? -bits : bits);
  }
}

static Value *fold_bits(const Op *op) {
  const Attr *x = small_constant(op, 0);
  return x ? constant(integer_attr(result_type(op), compute_bits(op->code, x))) : NULL;
}

static void verify_fpowi(const Op *op) {
  REQUIRE(op, is_shaped(operand_type(op, 0)) == is_shaped(operand_type(op, 1)),
          "expects the base and the exponent to have one shape");
}

static const OpInfo ops[] = {
#include "frontend/dialect/math.def"
};

DIALECT(math, );
