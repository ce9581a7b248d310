// The reductions of scf.parallel.
#pragma once

#include "frontend/ir/builder.h"

// The value that leaves any other unchanged when this arith op combines them; NULL if none does.
Value *neutral_value(OpCode combiner, const Type *type);

// The neutral value of an scf.reduce region, if its terms may be grouped in any way; else NULL.
Value *regrouping_start(const Block *combiner);

// Applies each region of `reduce` to a pair of values.
Values apply_combiners(Builder *b, const Op *reduce, Values sums, Values terms);
