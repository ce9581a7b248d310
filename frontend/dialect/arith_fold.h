// The fold hooks of the arith dialect. They give exactly what the op would at run time, and leave
// alone what is undefined.
#pragma once

#include "frontend/ir/op.h"

// A scalar constant of at most 64 bits, or the one value of such a vector; NULL for the rest.
const Attr *small_constant(const Op *op, int operand);

// A constant of the op's result type. NULL for NaN, whose bits are the machine's to choose.
Value *float_result(const Op *op, double value);

Value *fold_integers(const Op *op);
Value *fold_floats(const Op *op);
Value *fold_negf(const Op *op);
Value *fold_cmpf(const Op *op);
Value *fold_cmpi(const Op *op);
Value *fold_select(const Op *op);
Value *fold_cast(const Op *op);
