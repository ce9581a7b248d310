#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/cf.def"
};

DIALECT(cf, );
