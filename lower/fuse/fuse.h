// What the steps of `fuse` share.
#pragma once

#include "lower/emit/structured.h"

// Whether the op is a linalg.generic on dense tensors whose body has no effects.
bool is_fusible(const Op *op);

// The one op that reads the tensor's elements, or NULL.
Op *sole_reader(const Value *tensor);

// Whether `earlier` can be computed where `later` is: they share a block, and nothing between them
// has effects.
bool can_sink(const Op *earlier, const Op *later);

// Whether each loop can take its size from an operand. Maps that are NULL do not count.
bool sizes_every_loop(Attrs maps);

// Drops the inputs that the body ignores or gets twice, and the outputs that nobody reads. Gives
// the op that takes the place of `generic`.
Op *prune_operands(Op *generic);

// The same op with more inputs, whose arguments come first in the body.
Op *add_inputs(Op *generic, Values inputs, Attrs maps);

// The same op, with inputs in place of the tensor.extracts that follow its loops.
Op *adopt_extracts(Op *generic);

// Replaces a small elementwise op on constants with its result.
void evaluate_on_constants(Op *generic);

// Moves reshapes from between generics, by splitting the loops of the one with the lower rank.
void fold_reshapes(Op *module);
