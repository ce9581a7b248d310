#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/affine.def"
};

DIALECT(affine, );
