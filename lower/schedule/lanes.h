// Computing a nest's values for several iterations of one loop at once.
#pragma once

#include "lower/emit/vector.h"
#include "lower/schedule/nest.h"

typedef struct {
  int loop;
  int width;   // 0 for scalars
  Value *mask; // or NULL
} Lanes;

// What is known at one place in the loops. A value that is the same in all lanes is a scalar.
typedef struct Scope {
  const struct Scope *outer;
  const Nest *nest;
  Values indices;
  Lanes lanes;
  Map values;
} Scope;

// At the nest's first indices.
Scope *root_scope(const Nest *nest, int vector_loop);
Scope *scope_at(const Scope *outer, int loop, Value *index);

Value *evaluate(Builder *b, Scope *scope, Value *value);

// `value` in every lane, unless it is a vector already.
Value *in_lanes(Builder *b, Value *value, int width);

// These convert between the type in memory and the value's.
Value *read_lanes(Builder *b, const Scope *scope, Flat flat, const Type *element);
void write_lanes(Builder *b, const Scope *scope, Flat flat, Value *value);

// Whether the lanes along `loop` are moved as a whole, rather than one by one.
bool is_adjacent(Flat flat, int loop);

// Gives each of `rows`, which follow each other along `across`, its lanes of a read whose elements
// are adjacent along `across`. There are as many rows as a register has lanes.
typedef LIST(Scope *) Scopes;
void read_transposed(Builder *b, Scopes rows, Access read, int across);
