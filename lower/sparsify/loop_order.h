// The order of a sparse kernel's loops.
#pragma once

#include "frontend/ir/op.h"

// The loop that runs along each level of a sparse operand.
Ints level_loops(const Op *generic, int operand);

// Outermost first. It follows the levels of every sparse input, and starts with all but the last
// level of a sparse output. Reports an error if there is no such order.
Ints choose_loop_order(const Op *generic);
