#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/spirv.def"
};

DIALECT(spirv, );
