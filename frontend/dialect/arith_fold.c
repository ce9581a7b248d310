#include "frontend/dialect/arith_fold.h"

#include <math.h>

#include "frontend/dialect/arith.h"

const Attr *small_constant(const Op *op, int operand) {
  const Attr *attr = constant_of(op->operands.at[operand]);
  if (!attr || !attr->type || is_tensor(attr->type))
    return NULL;
  attr = splat_value(attr);
  return attr->type && !is_shaped(attr->type) && attr->type->width && attr->type->width <= 64
             ? attr
             : NULL;
}

static bool compute_division(OpCode code, const Attr *lhs, const Attr *rhs, uint64_t *result) {
  int64_t a = lhs->integer, b = rhs->integer;
  uint64_t x = unsigned_value(lhs), y = unsigned_value(rhs);
  if (!b || (b == -1 && a == INT64_MIN))
    return false;
  switch (code) {
  case OP_ARITH_DIVSI: *result = (uint64_t)(a / b); return true;
  case OP_ARITH_REMSI: *result = (uint64_t)(a % b); return true;
  case OP_ARITH_CEILDIVSI: *result = (uint64_t)(a / b + (a % b && (a ^ b) >= 0)); return true;
  case OP_ARITH_FLOORDIVSI: *result = (uint64_t)(a / b - (a % b && (a ^ b) < 0)); return true;
  case OP_ARITH_DIVUI: *result = x / y; return true;
  case OP_ARITH_CEILDIVUI: *result = x / y + (x % y != 0); return true;
  case OP_ARITH_REMUI: *result = x % y; return true;
  default: return false;
  }
}

static bool compute_integers(OpCode code, const Attr *lhs, const Attr *rhs, uint64_t *result) {
  uint64_t a = unsigned_value(lhs), b = unsigned_value(rhs);
  bool shift_fits = b < (uint64_t)lhs->type->width;
  switch (code) {
  case OP_ARITH_ADDI: *result = a + b; return true;
  case OP_ARITH_SUBI: *result = a - b; return true;
  case OP_ARITH_MULI: *result = a * b; return true;
  case OP_ARITH_ANDI: *result = a & b; return true;
  case OP_ARITH_ORI: *result = a | b; return true;
  case OP_ARITH_XORI: *result = a ^ b; return true;
  case OP_ARITH_MAXUI: *result = MAX(a, b); return true;
  case OP_ARITH_MINUI: *result = MIN(a, b); return true;
  case OP_ARITH_MAXSI: *result = lhs->integer > rhs->integer ? a : b; return true;
  case OP_ARITH_MINSI: *result = lhs->integer < rhs->integer ? a : b; return true;
  case OP_ARITH_SHLI: *result = a << b % 64; return shift_fits;
  case OP_ARITH_SHRUI: *result = a >> b % 64; return shift_fits;
  case OP_ARITH_SHRSI: *result = (uint64_t)(lhs->integer >> b % 64); return shift_fits;
  default: return compute_division(code, lhs, rhs, result);
  }
}

// `value op number`
static Value *fold_identity(OpCode code, Value *value, Value *other, const Attr *number) {
  bool zero = !number->integer, one = unsigned_value(number) == 1, ones = number->integer == -1;
  switch (code) {
  case OP_ARITH_ADDI:
  case OP_ARITH_SUBI:
  case OP_ARITH_XORI:
  case OP_ARITH_SHLI:
  case OP_ARITH_SHRSI:
  case OP_ARITH_SHRUI: return zero ? value : NULL;
  case OP_ARITH_MULI: return one ? value : zero ? other : NULL;
  case OP_ARITH_ANDI: return ones ? value : zero ? other : NULL;
  case OP_ARITH_ORI: return zero ? value : ones ? other : NULL;
  case OP_ARITH_DIVSI:
  case OP_ARITH_CEILDIVSI:
  case OP_ARITH_CEILDIVUI:
  case OP_ARITH_FLOORDIVSI:
  case OP_ARITH_DIVUI: return one ? value : NULL;
  case OP_ARITH_REMSI:
  case OP_ARITH_REMUI: return one ? constant(zero_attr(value->type)) : NULL;
  case OP_ARITH_MAXUI: return zero ? value : ones ? other : NULL;
  case OP_ARITH_MINUI: return ones ? value : zero ? other : NULL;
  default: return NULL;
  }
}

// `value op value`
static Value *fold_with_itself(OpCode code, Value *value) {
  switch (code) {
  case OP_ARITH_SUBI:
  case OP_ARITH_XORI: return is_tensor(value->type) ? NULL : constant(zero_attr(value->type));
  case OP_ARITH_ANDI:
  case OP_ARITH_ORI:
  case OP_ARITH_MAXSI:
  case OP_ARITH_MAXUI:
  case OP_ARITH_MINSI:
  case OP_ARITH_MINUI: return value;
  default: return NULL;
  }
}

// `(x + y) - y` and `(x + y) - x`
static Value *fold_difference(const Value *sum, const Value *term) {
  const Op *add = defined_by(sum, OP_ARITH_ADDI);
  for (int i = 0; add && i < 2; i++)
    if (add->operands.at[i] == term)
      return add->operands.at[!i];
  return NULL;
}

Value *fold_integers(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  Value *a = op->operands.at[0], *b = op->operands.at[1];
  OpCode code = meaning_of(op);
  uint64_t result;
  if (lhs && rhs && compute_integers(code, lhs, rhs, &result))
    return constant(integer_attr(a->type, (int64_t)result));
  Value *folded = rhs                                 ? fold_identity(code, a, b, rhs)
                  : lhs && has_trait(op, COMMUTATIVE) ? fold_identity(code, b, a, lhs)
                  : a == b                            ? fold_with_itself(code, a)
                                                      : NULL;
  return !folded && code == OP_ARITH_SUBI ? fold_difference(a, b) : folded;
}

Value *float_result(const Op *op, double value) {
  return isnan(value) ? NULL : constant(float_attr(result_type(op), value));
}

// A double holds more than twice the digits of the narrower types, so rounding twice is exact.
static double compute_floats(OpCode code, double a, double b) {
  bool ordered = a < b || a > b;
  switch (code) {
  case OP_ARITH_ADDF: return a + b;
  case OP_ARITH_SUBF: return a - b;
  case OP_ARITH_MULF: return a * b;
  case OP_ARITH_DIVF: return a / b;
  case OP_ARITH_REMF: return fmod(a, b);
  case OP_ARITH_MAXIMUMF:
  case OP_ARITH_MAXNUMF: return ordered ? fmax(a, b) : NAN;
  default: return ordered ? fmin(a, b) : NAN;
  }
}

Value *fold_floats(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  OpCode code = meaning_of(op);
  if (lhs && rhs)
    return float_result(op, compute_floats(code, lhs->real, rhs->real));
  if (rhs && rhs->real == 1 && (code == OP_ARITH_MULF || code == OP_ARITH_DIVF))
    return op->operands.at[0];
  return lhs && lhs->real == 1 && code == OP_ARITH_MULF ? op->operands.at[1] : NULL;
}

Value *fold_negf(const Op *op) {
  const Op *inner = defined_by(op->operands.at[0], OP_ARITH_NEGF);
  const Attr *operand = small_constant(op, 0);
  return inner ? inner->operands.at[0] : operand ? float_result(op, -operand->real) : NULL;
}

static bool holds(IntPredicate predicate, int signed_order, int unsigned_order) {
  int order = predicate >= CMP_ULT ? unsigned_order : signed_order;
  switch (predicate) {
  case CMP_EQ: return order == 0;
  case CMP_NE: return order != 0;
  case CMP_SLT:
  case CMP_ULT: return order < 0;
  case CMP_SLE:
  case CMP_ULE: return order <= 0;
  case CMP_SGT:
  case CMP_UGT: return order > 0;
  default: return order >= 0;
  }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

Value *fold_cmpi(const Op *op) {
  IntPredicate predicate =
      (IntPredicate)op_int(op, op->code == OP_INDEX_CMP ? "pred" : "predicate");
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  if (op->operands.at[0] == op->operands.at[1] && !is_tensor(result_type(op)))
    return constant(integer_attr(result_type(op), holds(predicate, 0, 0)));
  if (!lhs || !rhs)
    return NULL;
  bool result = holds(predicate, ORDER(lhs->integer, rhs->integer),
                      ORDER(unsigned_value(lhs), unsigned_value(rhs)));
  return constant(integer_attr(result_type(op), result));
}

Value *fold_cmpf(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  if (!lhs || !rhs)
    return NULL;
  int outcome = lhs->real == rhs->real  ? OUTCOME_EQUAL
                : lhs->real > rhs->real ? OUTCOME_GREATER
                : lhs->real < rhs->real ? OUTCOME_LESS
                                        : OUTCOME_UNORDERED;
  int accepted = accepted_outcomes((FloatPredicate)op_int(op, "predicate"));
  return constant(integer_attr(result_type(op), (accepted & outcome) != 0));
}

Value *fold_select(const Op *op) {
  const Attr *condition = small_constant(op, 0);
  if (condition)
    return op->operands.at[condition->integer ? 1 : 2];
  if (is_bool(result_type(op)) && known_int(op->operands.at[1]) == -1 &&
      !known_int(op->operands.at[2]))
    return op->operands.at[0];
  return op->operands.at[1] == op->operands.at[2] ? op->operands.at[1] : NULL;
}

static const Attr *float_to_integer(double value, const Type *type, bool is_signed) {
  double limit = ldexp(1, MIN(element_of(type)->width - is_signed, 63));
  value = trunc(value);
  return value >= (is_signed ? -limit : 0) && value < limit ? integer_attr(type, (int64_t)value)
                                                            : NULL;
}

static const Attr *integer_to_float(double value, const Type *type) {
  return fabs(value) < 0x1p53 ? float_attr(type, value) : NULL;
}

static const Attr *cast_constant(const Op *op, const Attr *in, const Type *type) {
  uint64_t bits = unsigned_value(in);
  switch (meaning_of(op)) {
  case OP_ARITH_EXTSI:
  case OP_ARITH_TRUNCI:
  case OP_ARITH_INDEX_CAST: return in->type->flags ? NULL : integer_attr(type, in->integer);
  case OP_ARITH_EXTUI:
  case OP_ARITH_INDEX_CASTUI:
    return element_of(type)->width <= 64 ? integer_attr(type, (int64_t)bits) : NULL;
  case OP_ARITH_BITCAST: return integer_attr(type, (int64_t)bits);
  case OP_ARITH_EXTF:
  case OP_ARITH_TRUNCF:
    return isnan(in->real) || op_int(op, "roundingmode") ? NULL : float_attr(type, in->real);
  case OP_ARITH_SITOFP: return integer_to_float((double)in->integer, type);
  case OP_ARITH_UITOFP: return integer_to_float((double)bits, type);
  default: return float_to_integer(in->real, type, meaning_of(op) == OP_ARITH_FPTOSI);
  }
}

// Whether `outer` gives back what `inner` was given, if the types agree.
static bool undoes(const Op *outer, const Op *inner) {
  switch (meaning_of(inner)) {
  case OP_ARITH_EXTSI:
  case OP_ARITH_EXTUI: return meaning_of(outer) == OP_ARITH_TRUNCI;
  case OP_ARITH_BITCAST: return meaning_of(outer) == OP_ARITH_BITCAST;
  case OP_ARITH_INDEX_CAST:
  case OP_ARITH_INDEX_CASTUI:
    return meaning_of(outer) == meaning_of(inner) &&
           element_of(result_type(inner))->width >= element_of(result_type(outer))->width;
  default: return false;
  }
}

Value *fold_cast(const Op *op) {
  Value *operand = op->operands.at[0];
  const Type *type = result_type(op);
  if (operand->type == type)
    return operand;
  if (operand->op && undoes(op, operand->op) && operand_type(operand->op, 0) == type)
    return operand->op->operands.at[0];
  const Attr *in = small_constant(op, 0);
  const Attr *out = in && !element_of(type)->flags ? cast_constant(op, in, type) : NULL;
  return out ? constant(out) : NULL;
}
