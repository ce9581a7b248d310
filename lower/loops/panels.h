// Packing: what every row of a register tile reads is first copied to a small contiguous panel.
// There it cannot evict itself from the cache, and it can be read as vectors however it was laid
// out.
#pragma once

#include "lower/loops/band.h"

typedef struct {
  const Op *load;
  const Op *loop;     // the one loop that repeats it for each row and column
  bool is_contiguous; // along the columns
  Value *buffer;      // with a row for each iteration of that loop
} Panel;

typedef LIST(Panel) Panels;

// The loads of the band that are worth packing. They have no buffers yet.
Panels find_panels(const Band *band, const Op *rows, const Op *columns);

// The columns of one tile. It has a mask if it is less than one vector.
typedef struct {
  const Op *loop;
  Value *first, *count, *mask;
  int64_t lanes;
} Columns;

// Copies the elements for these iterations of the panel's loop. `indices` maps the indices of the
// band's other loops.
void fill_panel(Builder *b, Panel panel, Range iterations, Columns columns, Map *indices);

// Arithmetic that is the same for every column, such as `alpha * a[i][k]`, is done once for a block
// of rows. The tile then only loads its results.
typedef struct {
  Value *value;
  Value *buffer; // by row, and by iteration of the one tied loop
} RowPanel;

typedef LIST(RowPanel) RowPanels;

RowPanels find_row_panels(const Band *band, const Op *rows, const Op *columns);
void fill_row_panel(Builder *b, RowPanel panel, const Band *band, const Op *rows, Range row_range,
                    Range tied_range, const Map *indices);
