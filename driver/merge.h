// Joining the modules of several files, so that calls between them are optimized like any other.
#pragma once

#include "frontend/ir/op.h"

// Whether a linker would let other objects see a definition.
bool is_exported(const Op *symbol);

// Moves all of `other` into `module`. Private symbols stay apart, as they would with a linker.
void merge_modules(Op *module, Op *other);
