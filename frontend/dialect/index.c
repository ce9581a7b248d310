#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/index.def"
};

DIALECT(index, );
