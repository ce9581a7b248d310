#include "frontend/dialect/scalar.h"

Value *number_of(const Type *type, int64_t value) {
  if (is_complex(type))
    return constant(array_attr(
        type->ctx, ATTRS(constant_of(number_of(type->element, value)), zero_attr(type->element))));
  return constant(is_float(element_of(type)) ? float_attr(type, (double)value)
                                             : integer_attr(type, value));
}

Value *float_of(const Type *type, double value) { return constant(float_attr(type, value)); }

Value *unary(Builder *b, OpCode code, Value *x) { return BUILD_VALUE(b, code, VALUES(x)); }

Value *binary(Builder *b, OpCode code, Value *x, Value *y) {
  return BUILD_VALUE(b, code, VALUES(x, y));
}

Value *cast(Builder *b, OpCode code, Value *x, const Type *type) {
  return x->type == type ? x : BUILD_VALUE(b, code, VALUES(x), .types = TYPES(type));
}

static OpCode op_for(const Value *x, OpCode boolean, OpCode integer, OpCode real, OpCode pair) {
  const Type *type = element_of(x->type);
  return is_complex(type) ? pair : is_float(type) ? real : is_bool(type) ? boolean : integer;
}

Value *add(Builder *b, Value *x, Value *y) {
  return binary(b, op_for(x, OP_ARITH_ORI, OP_ARITH_ADDI, OP_ARITH_ADDF, OP_COMPLEX_ADD), x, y);
}

Value *sub(Builder *b, Value *x, Value *y) {
  return binary(b, op_for(x, OP_ARITH_SUBI, OP_ARITH_SUBI, OP_ARITH_SUBF, OP_COMPLEX_SUB), x, y);
}

Value *mul(Builder *b, Value *x, Value *y) {
  return binary(b, op_for(x, OP_ARITH_ANDI, OP_ARITH_MULI, OP_ARITH_MULF, OP_COMPLEX_MUL), x, y);
}

Value *divide(Builder *b, Value *x, Value *y) {
  return binary(b, is_complex(x->type) ? OP_COMPLEX_DIV : OP_ARITH_DIVF, x, y);
}

Value *compare(Builder *b, IntPredicate predicate, Value *x, Value *y) {
  return BUILD_VALUE(b, OP_ARITH_CMPI, VALUES(x, y),
                     .attrs = NAMED({"predicate", i64_attr(b->ctx, predicate)}));
}

Value *compare_floats(Builder *b, FloatPredicate predicate, Value *x, Value *y) {
  return BUILD_VALUE(b, OP_ARITH_CMPF, VALUES(x, y),
                     .attrs = NAMED({"predicate", i64_attr(b->ctx, predicate)}));
}

Value *choose(Builder *b, Value *condition, Value *if_true, Value *if_false) {
  return BUILD_VALUE(b, OP_ARITH_SELECT, VALUES(condition, if_true, if_false));
}

Value *is_nonzero(Builder *b, Value *x) {
  if (is_complex(x->type)) {
    Value *real = is_nonzero(b, unary(b, OP_COMPLEX_RE, x));
    return binary(b, OP_ARITH_ORI, real, is_nonzero(b, unary(b, OP_COMPLEX_IM, x)));
  }
  return is_float(element_of(x->type)) ? compare_floats(b, FCMP_UNE, x, zero_of(x->type))
                                       : compare(b, CMP_NE, x, zero_of(x->type));
}

Value *min_index(Builder *b, Value *x, Value *y) { return binary(b, OP_ARITH_MINSI, x, y); }

Value *ceil_divide(Builder *b, Value *x, Value *y) {
  return binary(b, OP_ARITH_DIVUI, add(b, x, sub(b, y, idx(b, 1))), y);
}

static OpCode conversion_op(const Type *from, const Type *to, bool is_unsigned) {
  if (is_float(from) && is_float(to))
    return from->width < to->width ? OP_ARITH_EXTF : OP_ARITH_TRUNCF;
  if (is_float(from))
    return is_unsigned ? OP_ARITH_FPTOUI : OP_ARITH_FPTOSI;
  if (is_float(to))
    return is_unsigned ? OP_ARITH_UITOFP : OP_ARITH_SITOFP;
  if (is_index(from) || is_index(to))
    return is_unsigned ? OP_ARITH_INDEX_CASTUI : OP_ARITH_INDEX_CAST;
  return from->width > to->width ? OP_ARITH_TRUNCI : is_unsigned ? OP_ARITH_EXTUI : OP_ARITH_EXTSI;
}

Value *convert(Builder *b, Value *x, const Type *element, Signedness signedness) {
  const Type *from = element_of(x->type);
  if (from == element)
    return x;
  FOR_EACH (type, TYPES(from, element))
    if (!is_integral(type) && !is_float(type))
      return NULL;
  const Type *via = NULL;
  if (is_float(from) && is_float(element))
    via = from->width == element->width ? float_type(b->ctx, FLOAT_F32) : NULL;
  else if (is_float(from) || is_float(element))
    via = is_index(from) || is_index(element) ? integer_type(b->ctx, 64) : NULL;
  if (via)
    return convert(b, convert(b, x, via, signedness), element, signedness);
  return cast(b, conversion_op(from, element, signedness == AS_UNSIGNED), x,
              with_element(x->type, element));
}
