// Math functions on vectors, where the `afn` flag allows 4 ULP of error.
#include "lower/legalize/expansions.h"

Expansion *const vector_math_expansions[OP_COUNT] = {0};
