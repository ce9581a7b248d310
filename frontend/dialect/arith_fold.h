// The fold hooks of the arith dialect. They give exactly what the op would at run time, and leave
// alone what is undefined.
#pragma once

#include "frontend/ir/op.h"

Value *fold_integers(const Op *op);
Value *fold_floats(const Op *op);
Value *fold_cmpi(const Op *op);
Value *fold_select(const Op *op);
Value *fold_cast(const Op *op);
