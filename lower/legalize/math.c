// The math ops that neither LLVM nor libm has.
#include "lower/legalize/expansions.h"

static void expand_rsqrt(Builder *b, Op *op) {
  Value *root = BUILD_VALUE(b, OP_MATH_SQRT, op->operands, .attrs = op->attrs);
  op_replace(op, VALUES(binary(b, OP_ARITH_DIVF, number_of(root->type, 1), root)));
}

Expansion *const math_expansions[OP_COUNT] = {
    [OP_MATH_RSQRT] = expand_rsqrt,
};
