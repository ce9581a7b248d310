#pragma once

#include "lower/legalize/expansions.h"

// For an op of any dialect, ahead of the tables: keeps vectors that are far too large for registers
// in buffers.
Expansion expand_large_vector_op;

// This goes first, since it changes the types of functions.
void pass_large_vectors_as_buffers(const Op *module);

// For the first block of a stack frame, once all its ops are legal.
void move_large_buffers_to_heap(const Block *entry);

// ---- vector_large_moves.c

extern Expansion *const large_vector_moves[OP_COUNT];

// Replaces an op that puts its first operand into its second.
void insert_in_buffer(Builder *b, Op *op, Values indices);
