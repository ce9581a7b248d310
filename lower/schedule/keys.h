// Maxima and minima of f32 as those of integer keys in the same order, for targets where the rules
// for NaN and signed zeros make the float operation slow.
#pragma once

#include "lower/schedule/lanes.h"
#include "lower/schedule/patch.h"

// The combiner of the nest's one sum, if keys suit it. Otherwise it has no term.
Combiner keyed_combiner(const Nest *nest, Patch patch);

CombiningKind key_kind(Combiner combiner);
Value *to_key(Builder *b, Combiner combiner, Value *floats);
Value *from_key(Builder *b, Combiner combiner, Value *keys);

// Combines `keys` with the term's in that scope.
Value *keyed_step(Builder *b, Combiner combiner, Scope *scope, Value *keys);
