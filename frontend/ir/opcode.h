// One code for each row of the dialect tables.
#pragma once

typedef enum {
  OP_NONE,
#define OP(code, ...) OP_##code,
#include "frontend/dialect/all.def"
#undef OP
  OP_COUNT
} OpCode;
