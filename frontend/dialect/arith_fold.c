#include "frontend/dialect/arith_fold.h"

#include <math.h>

#include "frontend/dialect/arith.h"

// A scalar constant of at most 64 bits, or the one value of such a vector; NULL for the rest.
static const Attr *small_constant(const Op *op, int operand) {
  const Attr *attr = constant_of(op->operands.at[operand]);
  if (!attr || is_tensor(attr->type))
    return NULL;
  attr = splat_value(attr);
  return !is_shaped(attr->type) && attr->type->width && attr->type->width <= 64 ? attr : NULL;
}

static bool compute_division(OpCode code, const Attr *lhs, const Attr *rhs, uint64_t *result) {
  int64_t a = lhs->integer, b = rhs->integer;
  if (!b || (b == -1 && (code == OP_ARITH_DIVSI || code == OP_ARITH_REMSI)))
    return false;
  switch (code) {
  case OP_ARITH_DIVSI: *result = (uint64_t)(a / b); return true;
  case OP_ARITH_REMSI: *result = (uint64_t)(a % b); return true;
  case OP_ARITH_DIVUI: *result = unsigned_value(lhs) / unsigned_value(rhs); return true;
  case OP_ARITH_REMUI: *result = unsigned_value(lhs) % unsigned_value(rhs); return true;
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
  case OP_ARITH_DIVUI: return one ? value : NULL;
  default: return NULL;
  }
}

Value *fold_integers(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  Value *a = op->operands.at[0], *b = op->operands.at[1];
  uint64_t result;
  if (lhs && rhs && compute_integers(op->code, lhs, rhs, &result))
    return constant(integer_attr(a->type, (int64_t)result));
  if (rhs)
    return fold_identity(op->code, a, b, rhs);
  if (lhs && has_trait(op, COMMUTATIVE))
    return fold_identity(op->code, b, a, lhs);
  if (a == b && op->code == OP_ARITH_SUBI && !is_tensor(a->type))
    return constant(zero_attr(a->type));
  return NULL;
}

// A double holds more than twice the digits of the narrower types, so rounding twice is exact.
Value *fold_floats(const Op *op) {
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  if (!lhs || !rhs)
    return NULL;
  double result = op->code == OP_ARITH_ADDF   ? lhs->real + rhs->real
                  : op->code == OP_ARITH_SUBF ? lhs->real - rhs->real
                  : op->code == OP_ARITH_MULF ? lhs->real * rhs->real
                  : op->code == OP_ARITH_DIVF ? lhs->real / rhs->real
                                              : NAN;
  return isnan(result) ? NULL : constant(float_attr(result_type(op), result));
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
  IntPredicate predicate = (IntPredicate)op_int(op, "predicate");
  const Attr *lhs = small_constant(op, 0), *rhs = small_constant(op, 1);
  if (op->operands.at[0] == op->operands.at[1] && !is_tensor(result_type(op)))
    return constant(integer_attr(result_type(op), holds(predicate, 0, 0)));
  if (!lhs || !rhs)
    return NULL;
  bool result = holds(predicate, ORDER(lhs->integer, rhs->integer),
                      ORDER(unsigned_value(lhs), unsigned_value(rhs)));
  return constant(integer_attr(result_type(op), result));
}

Value *fold_select(const Op *op) {
  const Attr *condition = small_constant(op, 0);
  if (condition)
    return op->operands.at[condition->integer ? 1 : 2];
  return op->operands.at[1] == op->operands.at[2] ? op->operands.at[1] : NULL;
}

static const Attr *cast_constant(OpCode code, const Attr *in, const Type *type) {
  const int64_t exact_in_double = INT64_C(1) << 53;
  switch (code) {
  case OP_ARITH_EXTSI:
  case OP_ARITH_TRUNCI:
  case OP_ARITH_INDEX_CAST: return integer_attr(type, in->integer);
  case OP_ARITH_EXTUI:
  case OP_ARITH_INDEX_CASTUI:
    return element_of(type)->width <= 64 ? integer_attr(type, (int64_t)unsigned_value(in)) : NULL;
  case OP_ARITH_BITCAST: return integer_attr(type, (int64_t)unsigned_value(in));
  case OP_ARITH_EXTF: return isnan(in->real) ? NULL : float_attr(type, in->real);
  case OP_ARITH_SITOFP:
    return in->integer > -exact_in_double && in->integer < exact_in_double
               ? float_attr(type, (double)in->integer)
               : NULL;
  default: return NULL;
  }
}

Value *fold_cast(const Op *op) {
  const Attr *in = small_constant(op, 0);
  const Attr *out = in ? cast_constant(op->code, in, result_type(op)) : NULL;
  return out ? constant(out) : NULL;
}
