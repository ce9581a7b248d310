// Complex arithmetic, on the real and imaginary parts.
#include "lower/legalize/expansions.h"

typedef struct {
  Value *re, *im;
} Parts;

static Parts parts_of(Builder *b, Value *z) {
  Value *re = unary(b, OP_COMPLEX_RE, z);
  return (Parts){re, unary(b, OP_COMPLEX_IM, z)};
}

static void replace_with_parts(Builder *b, Op *op, Value *re, Value *im) {
  op_replace(op,
             BUILD(b, OP_COMPLEX_CREATE, VALUES(re, im), .types = types_of(op->results))->results);
}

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

Expansion *const complex_expansions[OP_COUNT] = {
    [OP_COMPLEX_ADD] = expand_add_or_sub,
    [OP_COMPLEX_SUB] = expand_add_or_sub,
    [OP_COMPLEX_MUL] = expand_mul,
};
