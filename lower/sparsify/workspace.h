// A dense row in which a kernel gathers the last level of a sparse output, when the coordinates
// come out of order: the values, a flag for each coordinate, and a list of the touched ones.
#pragma once

#include "lower/sparsify/assembler.h"

typedef struct {
  Value *values, *seen, *touched, *count;
} Workspace;

Workspace workspace_create(Builder *b, const Type *element, Value *size);
void workspace_store(Builder *b, const Workspace *w, Value *coordinate, Value *value);

// Appends the touched entries in order, under `outer` coordinates, and clears them.
void workspace_flush(Builder *b, const Workspace *w, const Assembler *output, Values outer);
void workspace_free(Builder *b, const Workspace *w);
