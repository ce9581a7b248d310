// The register tile at the heart of every contraction: sums[rows x columns] += A B.
#pragma once

#include "lower/schedule/nest.h"

typedef struct {
  int rows, vectors, lanes; // each row is `vectors` registers
  const Type *sum;
  bool fused;  // whether to use fused multiply-add
  bool paired; // each step multiplies two adjacent i16 of A and of B, and adds both
} TileShape;

static inline int tile_columns(const TileShape *tile) { return tile->vectors * tile->lanes; }

// The tile that covers a product of these sizes in the fewest cycles.
TileShape choose_tile(const Target *target, const Type *sum, Extent rows, Extent columns);
double cycles_per_step(const TileShape *tile, Extent rows, Extent columns);

// A loop over the depth, and how far each of its steps moves in A and in B.
typedef struct {
  Value *count, *a_stride, *b_stride;
} DepthLoop;

typedef LIST(DepthLoop) DepthLoops;

typedef struct {
  Value *a;
  Values a_rows; // the offset of each
  Value *b, *b_start;
  Signedness b_signedness; // if B's elements are narrower than the tile multiplies
  // The start of a panel to prefetch, or NULL. Tiles take turns, and each fetches some of its
  // lines.
  Value *later_b, *turn;
  DepthLoops depth;
  Value *sums, *sums_start, *sums_stride; // has room for the whole tile
  Value *resumes;                         // whether to go on from the sums that are there
} TileWork;

void emit_tile(Builder *b, const TileShape *tile, const TileWork *work);
