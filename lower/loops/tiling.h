// The plan for running a band in register tiles. register_tiles.c shows the loops that it leads to.
#pragma once

#include "lower/loops/panels.h"

typedef struct {
  const Band *band;
  Op *rows, *columns; // `rows` may be NULL
  int64_t lanes;      // 0 for scalars
  int64_t tile_rows, tile_columns;
  int64_t tied_block; // 0 unless the one tied loop is cut into blocks
  Panels panels;
  RowPanels row_panels;
  // These are filled while the loops are emitted.
  Op *kernel;  // holds it, until its copies are made
  Map indices; // from those of the band to the new ones
} Tiling;

// `columns` is NULL if no tiling pays.
Tiling choose_tiling(const Band *band, const Target *target);

// Whether the band visits each element that it writes just once.
bool is_stencil(const Band *band);

static inline int64_t width_of(const Tiling *t) { return MAX(t->lanes, 1); }
