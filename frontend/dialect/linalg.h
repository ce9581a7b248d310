// The structured ops: linalg.generic, and the named ops that stand for one.
#pragma once

#include "frontend/ir/builder.h"

// With the numbers of `#linalg.elementwise_kind`: unary, from SCALAR_ADD binary, and last ternary.
typedef enum {
  SCALAR_EXP,
  SCALAR_LOG,
  SCALAR_ABS,
  SCALAR_CEIL,
  SCALAR_FLOOR,
  SCALAR_NEGF,
  SCALAR_RECIPROCAL,
  SCALAR_ROUND,
  SCALAR_SQRT,
  SCALAR_RSQRT,
  SCALAR_SQUARE,
  SCALAR_TANH,
  SCALAR_ERF,
  SCALAR_ADD,
  SCALAR_SUB,
  SCALAR_MUL,
  SCALAR_DIV,
  SCALAR_DIV_UNSIGNED,
  SCALAR_MAX,
  SCALAR_MIN,
  SCALAR_MAX_UNSIGNED,
  SCALAR_MIN_UNSIGNED,
  SCALAR_POWF,
  SCALAR_SELECT,
} ScalarFunction;

// Inputs are first converted to the output's type, except for BODY_FUNCTION.
typedef enum {
  BODY_COPY,         // a
  BODY_FUNCTION,     // f(a, ...)
  BODY_MULTIPLY_ADD, // out + a * b
  BODY_QUANTIZED,    // out + (a - zero of a) * (b - zero of b)
  BODY_POOL,         // f(out, a)
  BODY_RANDOM,       // from a minimum, a maximum and a seed
  BODY_WRITTEN,      // as the program gives it
} NamedBody;

// A named op is its loops, one map for each operand, and a scalar body. The loops that the output
// does not use are reductions. The nth sum in the first map gets the nth stride and dilation.
struct NamedLinalg {
  const char *loops; // "m n k"
  const char *maps;  // "(m, k) (k, n) (m, n)"; NULL if they follow from ranks and attributes
  NamedBody body;
  ScalarFunction scalar;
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

// (d0, ..., dN) -> the same in order, but for those that are left out.
const Attr *map_without_dims(Context *ctx, int rank, Ints left_out);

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

// The linalg.index of a loop, in the body that the builder is in.
static inline Value *loop_index(Builder *b, int loop) {
  return BUILD_VALUE(b, OP_LINALG_INDEX, .attrs = NAMED({"dim", i64_attr(b->ctx, loop)}));
}

// What the body sees of an operand of this type. A vector operand counts as a scalar.
static inline const Type *scalar_of(const Type *type) {
  return is_tensor(type) || is_memref(type) ? type->element : type;
}

// The `fmr` of the Winograd transforms: a tile has `outputs` results of a filter with `taps`.
typedef enum { WINOGRAD_2_3, WINOGRAD_4_3, WINOGRAD_2_5 } WinogradKind;

typedef struct {
  int outputs, taps;
} WinogradTile;

static inline WinogradTile winograd_tile(const Op *transform) {
  int64_t kind = op_int(transform, "fmr");
  return (WinogradTile){kind == WINOGRAD_4_3 ? 4 : 2, kind == WINOGRAD_2_5 ? 5 : 3};
}
