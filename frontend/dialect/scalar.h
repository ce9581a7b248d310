// Building arithmetic. Each helper picks the op for its operands' element type, and folds.
#pragma once

#include "frontend/dialect/arith.h"
#include "frontend/ir/builder.h"

static inline Value *idx(const Builder *b, int64_t value) { return index_constant(b->ctx, value); }
static inline Value *zero_of(const Type *type) { return constant(zero_attr(type)); }

// An integer, float or complex number, or a vector of them.
Value *number_of(const Type *type, int64_t value);

Value *float_of(const Type *type, double value);

Value *unary(Builder *b, OpCode code, Value *x);
Value *binary(Builder *b, OpCode code, Value *x, Value *y);
Value *cast(Builder *b, OpCode code, Value *x, const Type *type);

// For i1, `add` is or and `mul` is and, as in linalg.
Value *add(Builder *b, Value *x, Value *y);
Value *sub(Builder *b, Value *x, Value *y);
Value *mul(Builder *b, Value *x, Value *y);

// For floats and complex numbers.
Value *divide(Builder *b, Value *x, Value *y);

Value *compare(Builder *b, IntPredicate predicate, Value *x, Value *y);
Value *compare_floats(Builder *b, FloatPredicate predicate, Value *x, Value *y);
Value *choose(Builder *b, Value *condition, Value *if_true, Value *if_false);
Value *is_nonzero(Builder *b, Value *x);

// For indices that are not negative.
Value *min_index(Builder *b, Value *x, Value *y);
Value *ceil_divide(Builder *b, Value *x, Value *y);

typedef enum { AS_SIGNED, AS_UNSIGNED } Signedness;

// Converts between any two of integer, index and float. NULL if there is no such conversion.
Value *convert(Builder *b, Value *x, const Type *element, Signedness signedness);
