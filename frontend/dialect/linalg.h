// The structured ops: linalg.generic, and the named ops that stand for one.
#pragma once

#include "frontend/ir/builder.h"

typedef enum { BODY_COPY, BODY_MULTIPLY_ADD } NamedBody;

// A named op is its loops, one map for each operand, and a scalar body.
// The loops that the output does not use are reductions.
struct NamedLinalg {
  const char *loops; // "m n k"
  const char *maps;  // "(m, k) (k, n) (m, n)"; NULL if all are the identity, or () for scalars
  NamedBody body;
};

typedef enum { ITERATOR_PARALLEL, ITERATOR_REDUCTION } IteratorType;

static inline bool is_structured(const Op *op) {
  return op->code == OP_LINALG_GENERIC || info_of(op)->linalg;
}

// One for each operand.
Attrs indexing_maps(const Op *structured);
static inline int loop_count(const Op *structured) {
  return indexing_maps(structured).at[0]->dim_count;
}

// A bit for each reduction loop.
uint64_t reduction_loops(const Op *structured);

// The sizes that the operands' types give the loops, or DYNAMIC.
Ints static_loop_sizes(const Op *structured);

static inline int input_count(const Op *structured) { return structured->group_sizes[0]; }

// Whether the op sets every element of this output without reading any.
bool overwrites_operand(const Op *structured, int operand);

// The body is an empty block with an argument for each operand, unless `body` is given.
Op *build_generic(Builder *b, Values inputs, Values outputs, Attrs maps, uint64_t reductions,
                  Region *body);

// What the body sees of an operand of this type. A vector operand counts as a scalar.
static inline const Type *scalar_of(const Type *type) {
  return is_tensor(type) || is_memref(type) ? type->element : type;
}
