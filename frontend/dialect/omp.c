#include "frontend/dialect/table.h"

static const OpInfo ops[] = {
#include "frontend/dialect/omp.def"
};

DIALECT(omp, );
