#pragma once

#include "lower/legalize/expansions.h"

// For an op of any dialect, ahead of the tables: keeps vectors that are far too large for registers
// in buffers.
Expansion expand_large_vector_op;
