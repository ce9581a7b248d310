// Who holds each tensor's buffer.
//
// A tensor either *owns* a contiguous heap buffer, or *borrows* storage: it is a constant, an
// argument or a view. An op that updates a tensor or passes it on *consumes* that operand, and
// takes over its buffer. That is safe if the operand owns one and nothing reads it afterwards.
// Otherwise the op gets a copy, which is always right. What no op consumes is freed after its last
// use. All of this is decided at compile time, except for memrefs that escape; see counts.c.
//
// Borrowed storage can also be *lent* to a chain of updates, which writes it in place and never
// frees it. That is how a slice is updated within the tensor that it goes back into; see loans.c.
#pragma once

#include "lower/bufferize/chains.h"
#include "lower/passes.h"

typedef struct {
  Context *ctx;
  const LowerOptions *options;
  Map owned_parameters;    // a set of function arguments
  Map writable_parameters; // those that callers outside keep, but allow to be changed
  Map predecessors;        // from a block to its Blocks
  Map loans;               // the set of values whose storage is lent
  Chains chains;
} Ownership;

// Decides which arguments of private functions the caller hands over. Edges out of a block with
// several successors must already lead to blocks of their own.
Ownership analyze_ownership(const Op *module, const LowerOptions *options);

// Whether the op's result shares the storage of its first operand.
bool is_view(const Op *op);

// The tensor whose whole buffer `value` stands for, looking through casts and reshapes.
Value *holder_of(Value *value);
bool is_owner(const Ownership *o, const Value *value);

// Whether the value borrows storage that it may be able to lend.
bool is_lender(const Ownership *o, const Value *value);
bool is_consumed(const Ownership *o, const Use *use);

// ---- Lifetimes

// All that keeps a buffer alive.
typedef struct {
  Value *holder;
  Uses uses;       // of the holder and of its views
  Map live_blocks; // where it is needed on entry, in the holder's region
  bool escapes;    // as a memref, whose last use is not known at compile time
  Value *counter;  // of the references to such a memref; see counts.c
} Lifetime;

Lifetime lifetime_of(const Ownership *o, Value *holder);
bool may_outlive_holder(Value *view);
void find_live_blocks(const Ownership *o, Lifetime *lifetime);
bool is_live_out(const Lifetime *lifetime, const Block *block);

// Whether `other` may run during or after `op`, in one pass through the block `home`.
bool may_follow(const Op *op, const Op *other, const Block *home);

// Why a use cannot take over its operand's buffer.
typedef enum {
  NO_OBSTACLE,
  IS_BORROWED,
  IS_REPEATED, // the use is in a loop, and the tensor comes from outside
  IS_NEEDED_LATER,
} ObstacleKind;

typedef struct {
  ObstacleKind kind;
  Uses later; // for IS_NEEDED_LATER, if they are all in the blocks around the use
} Obstacle;

// Lenders count as owners here, until their loans are decided.
Obstacle find_obstacle(const Ownership *o, const Use *use);
static inline bool can_take(const Ownership *o, const Use *use) {
  return !find_obstacle(o, use).kind;
}

// Whether nothing needs the operand's buffer afterwards, whoever owns it.
bool is_last_use(const Ownership *o, const Use *use);

// The outermost tensor.extract_slice by which a use reaches `holder`, or NULL.
Op *slice_between(const Use *use, const Value *holder);
