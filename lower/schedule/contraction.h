// A nest that sums products, seen as matrix products: rows of A times columns of B.
#pragma once

#include "lower/schedule/tile.h"

typedef enum {
  IN_PLACE,
  PACKED,          // by each task, for the tile to read in order
  PACKED_CONSTANT, // once, by the compiler
} Placement;

typedef struct {
  Value *value;       // any function of what is read
  const Flat *stored; // if it is only read and perhaps widened; else NULL
  Signedness signedness;
  Placement placement;
} Factor;

typedef struct {
  Nest nest;
  Value *product;
  Factor a, b;
  Ints row_loops; // the outputs walk these as one loop
  int m, n;       // the last of those, and the loop of the columns
  Extent rows;    // through all the row loops
  Ints depth_loops, batch_loops;
  TileShape tile;
  bool transposes; // whether the output's adjacent elements lie along the rows
} Contraction;

// Finds the cheapest way to see the nest, if it is a contraction.
bool plan_contraction(Builder *b, Nest nest, Contraction *plan);

// ---- pack.c

// A factor laid out in panels, each as wide as the tile and as deep as the nest.
typedef struct {
  Flat flat;
  Value *gap; // what each index before a panel adds to its offset, beyond the flat's stride
} Panels;

Flat panel_at(Builder *b, Panels panels, Value *first);

// The depth of a nest that is a slice of the contraction's, with room for whole pairs.
Value *packed_depth(Builder *b, const Contraction *c, const Nest *slice);
const Type *packed_element(const Contraction *c);

// These pack the rows of A, or the columns of B, that `slice` has.
Panels pack_rows(Builder *b, const Contraction *c, Nest slice, Value *array);
Panels pack_columns(Builder *b, const Contraction *c, Nest slice, Value *array);

// The elements of the constant that `flat` reads at fixed strides, or NULL.
const Attr *constant_behind(const Flat *flat);
Panels pack_constant(Builder *b, const Contraction *c);
