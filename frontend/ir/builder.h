// Inserting and copying ops. lower/emit has the helpers that passes use on top of this.
#pragma once

#include "frontend/ir/op.h"

typedef struct {
  Context *ctx;
  Block *block;
  Op *before; // NULL for the end of the block
  Loc loc;
} Builder;

static inline Builder builder_before(Op *op) { return (Builder){op->ctx, op->block, op, op->loc}; }

static inline Builder builder_after(Op *op) {
  return (Builder){op->ctx, op->block, op->next, op->loc};
}

static inline Builder builder_at_end(Block *block, Loc loc) {
  return (Builder){block->ctx, block, NULL, loc};
}

static inline Builder builder_at_start(Block *block, Loc loc) {
  return (Builder){block->ctx, block, block->first, loc};
}

Op *build(Builder *b, OpCode code, OpParts parts);

// For an op with one result. If the op folds, nothing is inserted.
Value *build_value(Builder *b, OpCode code, OpParts parts);

// The arguments are fields of OpParts, from `operands` on. Never put two emitting calls in one
// argument list: compilers evaluate them in different orders.
#define BUILD(b, code, ...) build(b, code, (OpParts){.loc = (b)->loc, __VA_ARGS__})
#define BUILD_VALUE(b, code, ...) build_value(b, code, (OpParts){.loc = (b)->loc, __VA_ARGS__})

// A `Map` from values and blocks to their replacements. What it lacks stands for itself.
Value *mapped(const Map *map, Value *value);
Values mapped_values(const Map *map, Values values);
void map_values(Map *map, Values from, Values to);

// These add what they copy to `map`.
Op *clone_op(Builder *b, const Op *op, Map *map);
Region *clone_region(const Region *region, Map *map);

// Copies all but the terminator, folding on the way, and returns what the terminator would yield.
Values clone_body(Builder *b, const Block *body, Values args);

// Likewise, but moves the ops.
Values inline_body(Builder *b, Block *body, Values args);
