// Taking out of loops what does not change in them.
#pragma once

#include "frontend/ir/op.h"

// Moves pure integer ops, if they cannot trap, out of the loops in and including `nest`.
void hoist_index_arithmetic(Op *nest);

// An element that a loop in `scope` updates in every iteration becomes a carried value. Memrefs
// must not overlap. The loops in `never_empty` are known to run.
void keep_elements_in_registers(const Op *scope, const Map *never_empty);
