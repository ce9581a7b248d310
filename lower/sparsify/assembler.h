// Building a sparse result in the order of its levels. Each task builds a part, and the runtime
// joins them; runtime/sparse.h has the layout of a part and of a workspace.
#pragma once

#include "lower/sparsify/record.h"

Record parts_begin(Builder *b, const Type *sparse, Values sizes, Value *count, Value *guess);
Storage parts_end(Builder *b, Record parts, Values sizes, Value *count);

typedef struct {
  Record part;
  Storage shape;                // only its sizes
  int first;                    // compressed level
  Values lengths;               // by level: variables for how many entries it has
  Values coordinates, payloads; // by level: its buffer and the next, as `reserve` last found them
  Value *first_counts;
  Value *parts_to_hold; // the first part ends up with the entries of all
  Record workspace;
  Values scratch; // its four buffers
  Value *updates; // a variable for how often it has been written since it was flushed
} Assembler;

// `blank` is what the elements of the workspace start as, or NULL if none is needed.
Assembler assembler_begin(Builder *b, Record parts, Values sizes, Value *part, Value *count,
                          Value *blank);
void assembler_end(Builder *b, const Assembler *a);

// How far the outermost loop has got, from which the final size is predicted.
typedef struct {
  Value *done, *total;
} Progress;

// Makes room for `count` more entries, if the level is compressed.
void reserve(Builder *b, Assembler *a, int level, Value *count, Progress progress);

// Adds an entry to the last level.
void append_value(Builder *b, const Assembler *a, Value *coordinate, Value *value);

// These go around all that lies under one coordinate of a level before the last. `coordinates` are
// those of the levels up to it.
Value *children_begin(Builder *b, const Assembler *a, int level);
void children_end(Builder *b, const Assembler *a, Values coordinates, Value *begin);

Value *workspace_load(Builder *b, const Assembler *a, Value *coordinate);
void workspace_store(Builder *b, const Assembler *a, Value *coordinate, Value *value);

// Moves its entries to the last level.
void workspace_flush(Builder *b, Assembler *a, Progress progress);
