// What the llvm dialect's branches share with cf's.
#pragma once

#include "frontend/ir/op.h"

void verify_branch_weights(const Op *op);

// For an op whose first operand picks among `case_values`, with the default as first successor.
void verify_switch(const Op *op);
