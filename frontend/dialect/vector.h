// What the vector dialect's ops mean, for folding, lowering and codegen. The enumerations have
// upstream's numbers.
#pragma once

#include "frontend/ir/op.h"

typedef enum {
  PUNCTUATION_NONE,
  PUNCTUATION_NEWLINE,
  PUNCTUATION_COMMA,
  PUNCTUATION_OPEN,
  PUNCTUATION_CLOSE,
} Punctuation;

typedef enum {
  COMBINE_ADD,
  COMBINE_MUL,
  COMBINE_MINUI,
  COMBINE_MINSI,
  COMBINE_MINNUMF,
  COMBINE_MAXUI,
  COMBINE_MAXSI,
  COMBINE_MAXNUMF,
  COMBINE_AND,
  COMBINE_OR,
  COMBINE_XOR,
  COMBINE_MINIMUMF,
  COMBINE_MAXIMUMF,
} CombiningKind;

// The arith op that combines two such elements, or OP_NONE if the kind does not apply to them.
OpCode combining_op(CombiningKind kind, const Type *element);

// ---- Types

// The length of the last dimension; 1 for a 0-D vector.
static inline int64_t row_length(const Type *vector) {
  return rank_of(vector) ? LAST(vector->shape) : 1;
}

// The vector of these dimensions of `vector`, each as scalable as it was.
const Type *pick_dims(const Type *vector, Ints dims);

// What is left of a vector at a position with `depth` indices: in the end, an element.
const Type *vector_part_type(const Type *vector, int depth);

// first, first + 1, ..., end - 1
Ints int_range(Context *ctx, int64_t first, int64_t end);

// The numbers below `count` that are not among `dims`.
Ints other_dims(Context *ctx, Ints dims, int count);

// ---- Memory

// The memref or tensor of an op that reads or writes one, and the vector that it moves.
Value *accessed_base(const Op *op);
const Type *accessed_vector(const Op *op);

// For each result of a map, its dimension, or BROADCAST_DIM if it is none.
enum { BROADCAST_DIM = -1 };
Ints result_dims(const Attr *map);

// The results of a transfer's map that are dimensions, in the order of those dimensions. A mask has
// this order.
Ints in_memory_order(const Attr *map);
const Type *transfer_mask_type(const Type *vector, const Attr *map);

// ---- vector_lanes.c

enum { POISON_LANE = -1 };

// For an op that only moves elements, and has no dynamic position: where each element of a result
// comes from. Elements are numbered in row-major order, through all the operands in turn.
Ints source_lanes(const Op *op, int result);

// The row-major position of the element or part with this number.
Ints position_in(Context *ctx, Ints shape, int64_t number);
