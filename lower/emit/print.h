// Building vector.print.
#pragma once

#include "frontend/dialect/vector.h"
#include "frontend/ir/builder.h"

// `value` may be NULL, for the punctuation alone.
void emit_print(Builder *b, Value *value, Punctuation after);
