// A *cell*, an element of a memref of memrefs, holds a reference to its buffer until it is
// overwritten or freed. The runtime has the counter of each cell that is filled.
#pragma once

#include "frontend/ir/builder.h"

// The counter of what a memref.load gave, with a new reference.
Value *counter_of_loaded(Op *load);

// Before a memref.store. The cell takes over a reference of `counter`.
void replace_in_cell(Builder *b, const Op *store, Value *counter);

// Before the memory is freed.
void empty_cells(Builder *b, Value *memory);
