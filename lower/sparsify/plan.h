// The loops of a kernel: which there are, their order, and which operands drive each.
//
// Any order is right. A level that does not drive a loop is located once its subscript is known, by
// arithmetic if it is dense and by a search if not. The order, and the operands that are worth
// converting to suit it, are chosen by what they would cost on large tensors with short rows.
#pragma once

#include "frontend/ir/encoding.h"
#include "lower/sparsify/body.h"

enum { MOST_OPERANDS = 24 };

typedef uint64_t LoopSet;

typedef enum {
  OUTPUT_DENSE,
  OUTPUT_PATTERN,   // sparse, with just the entries of the operand `pattern`, which may be itself
  OUTPUT_ASSEMBLED, // sparse, and built in the order of its levels
} OutputKind;

typedef struct {
  Context *ctx;
  Body body;
  int output; // among the operands
  OutputKind kind;
  int pattern;
  OperandSet walked; // the operands whose levels are read

  // A loop along a blocked dimension is split. It then runs over the blocks, and a new one within.
  int loop_count;
  int64_t blocks[MAX_RANK];              // of the generic's loops; 0 if not split
  int inner[MAX_RANK];                   // the new loops
  AffineExprs indices;                   // the generic's loops
  AffineExprs subscripts[MOST_OPERANDS]; // of each level or dimension
  Ints order;
  OperandSet converted; // what the order needs to be stored otherwise
} Plan;

typedef enum { AS_STORED, MAY_CONVERT } Freedom;

Plan plan_kernel(const Op *generic, Start start, Freedom freedom);

// Whether a kernel can read the tensor's levels, or build them.
bool is_walkable(const Type *sparse);
bool is_assemblable(const Type *sparse);
bool is_blocked(const Type *sparse);
bool is_split(const Plan *plan);

LoopSet loops_in(AffineExprs subscripts);

// How many of an operand's levels are known once these loops are open.
int known_levels(const Plan *plan, int operand, LoopSet open);

// The operands whose stored coordinates `loop` runs along, inside the `open` ones.
OperandSet driving_operands(const Plan *plan, LoopSet open, int loop);

// The factor of `loop` in a subscript that is linear, or else 0.
int64_t coefficient_of(const AffineExpr *subscript, int loop);

#define FOR_EACH_MEMBER(member, set)                                                               \
  for (uint64_t member##_rest = (set), member##_more = 1; member##_more; member##_more = 0)        \
    for (int member; member##_rest && ((member) = __builtin_ctzll(member##_rest), true);           \
         member##_rest &= member##_rest - 1)
