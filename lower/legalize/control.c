// Structured control flow, in terms of the few forms that codegen has.
#include "lower/legalize/expansions.h"

Expansion *const control_expansions[OP_COUNT] = {0};
