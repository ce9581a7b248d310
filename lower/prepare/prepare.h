// The first passes, which take away what the later stages need not know about.
#pragma once

#include "lower/passes.h"

// Leaves no nested modules. Symbols keep their names unless they clash.
Pass flatten_modules;

// Leaves no poison, no ml_program ops, no unrealized casts of tensors, and no constants without
// data.
Pass prepare;
