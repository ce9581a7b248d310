// Who holds each tensor's buffer.
//
// A tensor either *owns* a contiguous heap buffer, or *borrows* storage: it is a constant, an
// argument or a view. An op that updates a tensor or passes it on *consumes* that operand, and
// takes over its buffer. That is safe if the operand owns one and nothing reads it afterwards.
// Otherwise the op gets a copy, which is always right. What no op consumes is freed after its last
// use. All of this is decided at compile time.
#pragma once

#include "lower/passes.h"

typedef struct {
  Context *ctx;
  Map owned_parameters; // a set of function arguments
  Map predecessors;     // from a block to its Blocks
} Ownership;

// Decides which arguments of private functions the caller hands over. Edges out of a block with
// several successors must already lead to blocks of their own.
Ownership analyze_ownership(const Op *module);

// The tensor whose whole buffer `value` stands for, looking through casts and reshapes.
Value *holder_of(Value *value);
bool is_owner(const Ownership *o, const Value *value);
bool is_consumed(const Ownership *o, const Use *use);

// Whether the use may take over its operand's buffer.
bool can_take(const Ownership *o, const Use *use);

// All that keeps a buffer alive.
typedef struct {
  Value *holder;
  LIST(const Use *) uses; // of the holder and of its views
  Map live_blocks;        // where it is needed on entry, in the holder's region
  bool escapes;           // as a memref, to where its uses cannot be followed
} Lifetime;

Lifetime lifetime_of(const Ownership *o, Value *holder);
bool is_live_out(const Lifetime *lifetime, const Block *block);

// Whether the op runs at most one of its regions, once, and they are single blocks.
bool is_branching(const Op *op);

// The steps of `bufferize`, in order. After the first two, every consuming use takes a buffer.
void insert_copies(const Ownership *o, const Op *module);
void insert_frees(const Ownership *o, const Op *module);
void convert_to_buffers(Op *module, const LowerOptions *options);

// Whether the use needs its operand's buffer, but nothing that it holds.
bool ignores_contents(const Use *use);
