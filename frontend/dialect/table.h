// For the file that turns a dialect's `.def` into its table.
#pragma once

#include "frontend/ir/verify.h"
#include "frontend/text/syntax.h"

#define OP(op_code, op_name, ...) {.code = OP_##op_code, .name = (op_name), __VA_ARGS__},

// Defines NAME_dialect from the file's `ops`. The other arguments are fields of Dialect.
#define DIALECT(dialect, ...)                                                                      \
  const Dialect dialect##_dialect = {                                                              \
      .name = #dialect, .ops = ops, .op_count = COUNT_OF(ops), __VA_ARGS__}
