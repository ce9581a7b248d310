// The arith and index ops that LLVM has no instruction for.
#include <math.h>

#include "frontend/ir/verify.h"
#include "lower/legalize/expansions.h"

// Adjusts the truncated quotient, since adding to the dividend first could overflow.
static void expand_rounded_division(Builder *b, Op *op) {
  Value *x = op->operands.at[0], *y = op->operands.at[1];
  bool is_signed = meaning_of(op) != OP_ARITH_CEILDIVUI, up = meaning_of(op) != OP_ARITH_FLOORDIVSI;
  Value *quotient = binary(b, is_signed ? OP_ARITH_DIVSI : OP_ARITH_DIVUI, x, y);
  Value *adjust = compare(b, CMP_NE, binary(b, OP_ARITH_MULI, quotient, y), x);
  if (is_signed) {
    Value *signs = binary(b, OP_ARITH_XORI, x, y);
    adjust = binary(b, OP_ARITH_ANDI, adjust,
                    compare(b, up ? CMP_SGE : CMP_SLT, signs, zero_of(x->type)));
  }
  Value *step = convert(b, adjust, element_of(x->type), AS_UNSIGNED);
  op_replace(op, VALUES(binary(b, up ? OP_ARITH_ADDI : OP_ARITH_SUBI, quotient, step)));
}

static void expand_carrying_add(Builder *b, Op *op) {
  Value *sum = binary(b, OP_ARITH_ADDI, op->operands.at[0], op->operands.at[1]);
  op_replace(op, VALUES(sum, compare(b, CMP_ULT, sum, op->operands.at[0])));
}

static void expand_wide_product(Builder *b, Op *op) {
  Signedness signedness = op->code == OP_ARITH_MULSI_EXTENDED ? AS_SIGNED : AS_UNSIGNED;
  const Type *element = element_of(result_type(op));
  const Type *wide = integer_type(b->ctx, 2 * element->width);
  Value *x = convert(b, op->operands.at[0], wide, signedness);
  Value *product = mul(b, x, convert(b, op->operands.at[1], wide, signedness));
  Value *low = convert(b, product, element, signedness);
  Value *high = binary(b, OP_ARITH_SHRUI, product, number_of(x->type, element->width));
  op_replace(op, VALUES(low, convert(b, high, element, signedness)));
}

static Value *float_as(Builder *b, Value *x, const Type *element) {
  return convert(b, x, element, AS_SIGNED);
}

// LLVM cannot select these for f80 and f128. Of two equal numbers, the sign bit decides.
static void expand_extremum(Builder *b, Op *op) {
  if (element_of(result_type(op))->width <= 64)
    return;
  FloatPredicate beats = op->code == OP_ARITH_MAXIMUMF ? FCMP_OGT : FCMP_OLT;
  Value *x = op->operands.at[0], *y = op->operands.at[1];
  Value *sign = binary(b, OP_MATH_COPYSIGN, number_of(x->type, 1), x);
  Value *wins_tie = compare_floats(b, beats, sign, zero_of(x->type));
  Value *is_tie = compare_floats(b, FCMP_OEQ, x, y);
  Value *wins = choose(b, is_tie, wins_tie, compare_floats(b, beats, x, y));
  wins = binary(b, OP_ARITH_ORI, wins, compare_floats(b, FCMP_UNO, x, x));
  op_replace(op, VALUES(choose(b, wins, x, y)));
}

// Between 16-bit floats and types of more than 64 bits, compiler-rt lacks some conversions, and
// LLVM gets those of bf16 vectors wrong. By way of 32 bits they are as exact, given f16's range.
// A bf16 is widened by its bits, so that LLVM cannot merge the steps again.
static void expand_far_conversion(Builder *b, Op *op) {
  Value *x = op->operands.at[0];
  const Type *from = element_of(x->type), *to = element_of(result_type(op));
  const Type *f16 = float_type(b->ctx, FLOAT_F16);
  const Type *middle = with_element(x->type, float_type(b->ctx, FLOAT_F32));
  if (from->width > 64 && to == f16) {
    op_replace(op, VALUES(float_as(b, cast(b, meaning_of(op), x, middle), to)));
  } else if (to->width > 64 && from == f16 && is_integer(to)) {
    x = convert(b, x, integer_type(b->ctx, 32), AS_SIGNED);
    op_replace(op, VALUES(convert(b, x, to, AS_SIGNED)));
  } else if (to->width > 64 && from == float_type(b->ctx, FLOAT_BF16)) {
    x = cast(b, OP_ARITH_BITCAST, x, with_element(x->type, integer_type(b->ctx, from->width)));
    x = convert(b, x, integer_type(b->ctx, 32), AS_UNSIGNED);
    x = binary(b, OP_ARITH_SHLI, x, number_of(x->type, from->width));
    op_replace(
        op, VALUES(cast(b, meaning_of(op), cast(b, OP_ARITH_BITCAST, x, middle), result_type(op))));
  }
}

// The float whose bits are `steps` further from zero.
static Value *neighbour(Builder *b, Value *x, int64_t steps) {
  const Type *bits = with_element(x->type, integer_type(b->ctx, element_of(x->type)->width));
  Value *moved = add(b, cast(b, OP_ARITH_BITCAST, x, bits), number_of(bits, steps));
  return cast(b, OP_ARITH_BITCAST, moved, x->type);
}

// Whether an inexact `x` rounds away from zero. `below` and `above` are the candidates for its
// size.
static Value *rounds_away(Builder *b, RoundingMode mode, Value *x, Value *below, Value *above) {
  if (mode != ROUND_NEAREST_AWAY)
    return compare_floats(b,
                          mode == ROUND_UP     ? FCMP_OGT
                          : mode == ROUND_DOWN ? FCMP_OLT
                                               : FCMP_FALSE,
                          x, zero_of(x->type));
  Value *size = unary(b, OP_MATH_ABSF, x);
  Value *past = sub(b, size, float_as(b, below, element_of(x->type)));
  return compare_floats(b, FCMP_OGE, past, sub(b, float_as(b, above, element_of(x->type)), size));
}

// LLVM numbers the modes in another order, and has one for "whatever is set".
static RoundingMode rounding_mode(const Op *op) {
  static const RoundingMode from_llvm[] = {ROUND_TO_ZERO, ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN,
                                           ROUND_NEAREST_AWAY};
  int64_t mode = op_int(op, "roundingmode");
  if (op->code != OP_LLVM_INTR_CONSTRAINED_FPTRUNC)
    return (RoundingMode)mode;
  return mode < COUNT_OF(from_llvm) ? from_llvm[mode] : ROUND_NEAREST_EVEN;
}

static Value *truncate_toward_zero(Builder *b, Value *x, const Type *element) {
  return BUILD_VALUE(b, OP_ARITH_TRUNCF, VALUES(x), .types = TYPES(with_element(x->type, element)),
                     .attrs = NAMED({"roundingmode", i32_attr(b->ctx, ROUND_TO_ZERO)}));
}

// An f64 whose last bit is set if digits were lost. It rounds to a narrow type as `x` itself would.
static Value *round_to_odd(Builder *b, Value *x) {
  const Type *i64 = integer_type(b->ctx, 64);
  Value *cut = truncate_toward_zero(b, x, float_type(b->ctx, FLOAT_F64));
  Value *lost = compare_floats(b, FCMP_ONE, float_as(b, cut, element_of(x->type)), x);
  Value *bits = cast(b, OP_ARITH_BITCAST, cut, with_element(x->type, i64));
  bits = binary(b, OP_ARITH_ORI, bits, convert(b, lost, i64, AS_UNSIGNED));
  return cast(b, OP_ARITH_BITCAST, bits, cut->type);
}

// Rounds to nearest, and then steps to the other neighbour where the mode wants that one.
static void expand_truncf(Builder *b, Op *op) {
  RoundingMode mode = rounding_mode(op);
  const Type *element = element_of(result_type(op));
  if (mode == ROUND_NEAREST_EVEN && element_of(operand_type(op, 0))->width > 64 &&
      element->width < 32)
    op_replace(op, VALUES(float_as(b, round_to_odd(b, op->operands.at[0]), element)));
  if (mode == ROUND_NEAREST_EVEN)
    return;
  REQUIRE(op, !element->format->stores_leading_bit, "can round to f80 only to nearest even");
  Value *x = op->operands.at[0], *size = unary(b, OP_MATH_ABSF, x);
  Value *nearest = float_as(b, size, element), *rounded = float_as(b, nearest, element_of(x->type));
  // In a type with no infinity, what is too large becomes NaN.
  Value *too_far = compare_floats(b, FCMP_UGT, rounded, size);
  too_far = mul(b, too_far, unary(b, OP_MATH_ISFINITE, x));
  Value *below = choose(b, too_far, neighbour(b, nearest, -1), nearest);
  Value *too_near = compare_floats(b, FCMP_OLT, rounded, size);
  if (element->format->specials == SPECIALS_NONE)
    too_near =
        mul(b, too_near, compare_floats(b, FCMP_OLT, nearest, float_of(nearest->type, INFINITY)));
  Value *above = choose(b, too_near, neighbour(b, nearest, 1), nearest);
  Value *away = rounds_away(b, mode, x, below, above);
  Value *result = choose(b, away, above, mode == ROUND_NEAREST_AWAY ? nearest : below);
  Value *sign = binary(b, OP_MATH_COPYSIGN, number_of(x->type, 1), x);
  op_replace(op, VALUES(binary(b, OP_MATH_COPYSIGN, result, float_as(b, sign, element))));
}

// A scale counts only with its exponent.
static Value *scale_as(Builder *b, Value *scale, const Type *element) {
  const FloatFormat *format = float_formats;
  while (!format->exponent_only)
    format++;
  if (element_of(scale->type)->width > format->width)
    scale = truncate_toward_zero(b, scale, float_type(b->ctx, (FloatKind)(format - float_formats)));
  return float_as(b, scale, element);
}

static void expand_scaling_extf(Builder *b, Op *op) {
  const Type *element = element_of(result_type(op));
  Value *x = float_as(b, op->operands.at[0], element);
  op_replace(op, VALUES(mul(b, x, scale_as(b, op->operands.at[1], element))));
}

static void expand_scaling_truncf(Builder *b, Op *op) {
  Value *x = op->operands.at[0];
  Value *scaled = divide(b, x, scale_as(b, op->operands.at[1], element_of(x->type)));
  op_replace(op, VALUES(BUILD_VALUE(b, OP_ARITH_TRUNCF, VALUES(scaled),
                                    .types = types_of(op->results), .attrs = op->attrs)));
}

static void expand_index_cmp(Builder *b, Op *op) {
  IntPredicate predicate = (IntPredicate)op_int(op, "pred");
  op_replace(op, VALUES(compare(b, predicate, op->operands.at[0], op->operands.at[1])));
}

static void expand_by_folding(Builder *b, Op *op) {
  (void)b;
  op_replace(op, VALUES(info_of(op)->fold(op)));
}

Expansion *const arith_expansions[OP_COUNT] = {
    [OP_ARITH_ADDUI_EXTENDED] = expand_carrying_add,
    [OP_ARITH_CEILDIVSI] = expand_rounded_division,
    [OP_ARITH_CEILDIVUI] = expand_rounded_division,
    [OP_ARITH_EXTF] = expand_far_conversion,
    [OP_ARITH_FPTOSI] = expand_far_conversion,
    [OP_ARITH_FPTOUI] = expand_far_conversion,
    [OP_ARITH_SITOFP] = expand_far_conversion,
    [OP_ARITH_UITOFP] = expand_far_conversion,
    [OP_ARITH_MAXIMUMF] = expand_extremum,
    [OP_ARITH_MINIMUMF] = expand_extremum,
    [OP_ARITH_FLOORDIVSI] = expand_rounded_division,
    [OP_ARITH_MULSI_EXTENDED] = expand_wide_product,
    [OP_ARITH_MULUI_EXTENDED] = expand_wide_product,
    [OP_ARITH_SCALING_EXTF] = expand_scaling_extf,
    [OP_ARITH_SCALING_TRUNCF] = expand_scaling_truncf,
    [OP_ARITH_TRUNCF] = expand_truncf,
    [OP_INDEX_CMP] = expand_index_cmp,
    [OP_INDEX_SIZEOF] = expand_by_folding,
};
