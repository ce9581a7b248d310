// Moving loop nests into functions of their own.
#pragma once

#include "frontend/ir/op.h"

typedef struct {
  Interner texts;
  Map functions; // by their text, so that equal nests share one
} Outliner;

// Moves `loop`, a top-level op of a function, together with the ops next to it that come from the
// same source op. Returns the call that takes their place.
Op *outline(Outliner *outliner, Op *loop);
