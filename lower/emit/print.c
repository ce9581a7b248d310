#include "lower/emit/print.h"

void emit_print(Builder *b, Value *value, Punctuation after) {
  BUILD(b, OP_VECTOR_PRINT, value ? VALUES(value) : NO_VALUES,
        .attrs = NAMED({"punctuation", enum_attr(b->ctx, find_enum("punctuation"), after)}));
}
