// The register tile at the heart of every contraction: C[rows x columns] += A[rows x depth] B.
#pragma once

#include "lower/passes.h"
#include "lower/schedule/flat.h"

typedef struct {
  int rows, vectors, lanes; // each row is `vectors` registers
  const Type *vector;
  bool fused; // whether to use fused multiply-add
} TileShape;

TileShape choose_tile(const Target *target, const Type *element, int64_t rows, int64_t columns);
static inline int tile_columns(const TileShape *tile) { return tile->vectors * tile->lanes; }

typedef struct {
  Flat a, c;                     // at the tile's corner; C's columns are adjacent
  int m, k;                      // the loops along the rows and along the depth
  OpCode widen;                  // from A's elements to the sums, or OP_NONE
  Value *panel, *panel_start;    // B, packed: `depth` rows of the tile's width
  Value *rows, *columns, *depth; // how many are left; the first two may exceed the tile
  Value *initial, *use_initial;  // if the second holds, C is taken to be filled with the first
} TileWork;

void emit_tile(Builder *b, const TileShape *tile, const TileWork *work);
