// Building a sparse tensor from entries that arrive in storage order.
#pragma once

#include "lower/sparsify/storage.h"

typedef struct {
  const Type *type;
  Values level_sizes;
  LIST(Buffer) buffers; // of variables, since appending may move a buffer
} Assembler;

Assembler assembler_begin(Builder *b, const Type *sparse, Values level_sizes);
void assembler_append(Builder *b, const Assembler *a, Values level_coordinates, Value *value);
Storage assembler_end(Builder *b, const Assembler *a);
