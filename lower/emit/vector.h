// Building vector ops. memory.h has broadcasts, insertion, extraction, loads and stores.
#pragma once

#include "frontend/dialect/vector.h"
#include "lower/emit/memory.h"

// Marks a step of a long chain on a vector of several registers. Their chains hide each other's
// latency, unless LLVM saves registers by finishing one before it starts the next.
#define IN_STEP "mlirc.in_step"

Value *reshape_vector(Builder *b, Value *vector, Ints shape);

// Dimension i of the result is dimension order[i] of `vector`.
Value *transpose_vector(Builder *b, Value *vector, Ints order);

// A vector of `shape`, in which dimension i of `vector` is dimension dims[i]. It repeats along the
// others.
Value *spread_vector(Builder *b, Value *vector, Ints dims, Ints shape);
Value *shuffle_vectors(Builder *b, Value *lhs, Value *rhs, Ints mask);

// Of a 1-D vector. `acc` may be NULL. Floats are added in order unless `flags` allows otherwise.
Value *reduce_vector(Builder *b, CombiningKind kind, Value *vector, Value *acc, FastMath flags);

// The number, or vector of it, that combining leaves every other unchanged by.
Value *combining_identity(Builder *b, CombiningKind kind, const Type *type);

// Turns a vector.mask around a transfer, a gather or nothing into plain ops, and tells whether it
// was one of those.
bool unmask_access(Builder *b, Op *op);
