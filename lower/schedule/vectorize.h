// Turning a nest into vector loops.
#pragma once

#include "lower/schedule/patch.h"

// For the current thread.
void emit_patches(Builder *b, const Nest *nest, Patch patch);
void emit_nest(Builder *b, Nest nest);
