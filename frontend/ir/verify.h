// The verifier, and what the rows' own `verify` hooks need.
#pragma once

#include "frontend/ir/op.h"

// Reports the first fault as an error.
void verify(const Op *root);

// The message follows the op's quoted name, so start it with a verb.
PRINTF_LIKE(2) _Noreturn void op_error(const Op *op, const char *pattern, ...);

#define REQUIRE(op, condition, ...) ((condition) ? (void)0 : op_error(op, __VA_ARGS__))

// "'op' expects WHAT to have the types (...), but finds (...)"
void require_types(const Op *op, const char *what, Types found, Types expected);
void require_count(const Op *op, const char *what, int64_t found, int64_t expected);
void require_same_element(const Op *op, const Type *a, const Type *b);

// The region's first block, which must exist and have these arguments.
const Block *require_body(const Op *op, int region, Types arg_types);

// The op that the symbol attribute `name` refers to, which must exist and have this code.
// OP_NONE allows any.
const Op *require_symbol(const Op *op, const char *name, OpCode code);

// For messages; frontend/text defines them.
const char *type_text(const Type *type);
const char *types_text(Context *ctx, Types types);
const char *attr_text(const Attr *attr);
