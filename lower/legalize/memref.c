// Copies between memrefs that are not both contiguous.
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/legalize/expansions.h"

static void copy_elements(Builder *b, Value *from, Value *to, Values indices) {
  if (indices.count == rank_of(from->type)) {
    store(b, load(b, from, indices), to, indices);
    return;
  }
  Loop loop = count_begin(b, dim_of(b, from, indices.count));
  PUSH(b->ctx, indices, loop.index);
  copy_elements(b, from, to, indices);
  loop_end(b, &loop);
}

static void expand_copy(Builder *b, Op *op) {
  Value *from = op->operands.at[0], *to = op->operands.at[1];
  if (is_contiguous(from->type) && is_contiguous(to->type))
    return;
  REQUIRE(op, !is_unranked(from->type) && !is_unranked(to->type), "is supported only with ranks");
  copy_elements(b, from, to, NO_VALUES);
  op_erase(op);
}

Expansion *const memref_expansions[OP_COUNT] = {
    [OP_MEMREF_COPY] = expand_copy,
};
