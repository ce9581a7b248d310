// The arith and index ops that LLVM has no instruction for.
#include "lower/legalize/expansions.h"

Expansion *const arith_expansions[OP_COUNT] = {0};
