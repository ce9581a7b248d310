// Chains of updates: the dense tensors that follow each other in one buffer, if every consumer
// takes its operand's. A chain runs through ops with a destination, through casts, and through the
// loops and branches that *keep* a buffer: they give back the one that they were given, so they
// need not carry it at run time.
#pragma once

#include "frontend/ir/encoding.h"
#include "frontend/ir/op.h"

typedef LIST(const Use *) Uses;

#define USES(...) LIST_OF(Uses, const Use *, __VA_ARGS__)

typedef struct {
  Map origins;   // from a tensor to the first of its chain, within the innermost loop
  Map kept;      // from a result or argument that keeps a buffer to a tensor outside that has it
  Map kept_uses; // the set of operands that pass such a buffer on
} Chains;

Chains find_chains(const Op *module);
Value *origin_of(const Chains *chains, Value *tensor);

// Whether the use consumes a tensor, and its chain goes on.
bool continues_chain(const Chains *chains, const Use *use);

static inline Value *used_value(const Use *use) { return use->user->operands.at[use_index(use)]; }
static inline bool is_dense(const Type *type) { return is_tensor(type) && !is_sparse(type); }
bool is_destination(const Use *use);
// Whether the op runs at most one of its regions, once, and they are single blocks.
bool is_branching(const Op *op);

// For an scf.for or scf.forall, the argument that stands for an initial value in the body.
Value *carried_argument(const Op *loop, int init);
