// Turning a nest into vector loops.
#pragma once

#include "lower/schedule/patch.h"

// For the current thread.
void emit_patches(Builder *b, const Nest *nest, Patch patch);
void emit_nest(Builder *b, Nest nest);

// For independent nests that have one loop each, of the same constant length, which can have lanes.
typedef LIST(Nest) Nests;
void emit_side_by_side(Builder *b, Nests nests, int width);
