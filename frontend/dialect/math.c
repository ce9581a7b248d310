#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/math.def"
};

DIALECT(math, );
