// Choosing how a nest's iterations map to vector registers.
#pragma once

#include "lower/emit/vector.h"
#include "lower/schedule/nest.h"

// The iterations that are computed together: `width` along one loop, for each of `rows` along
// another. Rows share what they read, or transpose it.
typedef struct {
  int along, width; // the width is 0 if no loop can have lanes
  int lanes;        // of one register
  int across, rows; // -1 and 1 if there is no such loop
  int down, lines;  // a window that slides along two loops repeats the rows along this one
  bool can_mask;
} Patch;

static const Patch scalar_patch = {.across = -1, .rows = 1, .down = -1, .lines = 1};

Patch choose_patch(const Nest *nest);

// How many iterations of the loop a patch has.
int patch_size(Patch patch, int loop);

// Whether a reduction loop is short enough to be written out, so that rows can share loads.
bool is_written_out(Extent extent);

// Whether the patch loads this across its rows, and transposes it.
bool reads_across(const Patch *patch, Flat flat);

// A sum whose terms may be combined in any order.
typedef struct {
  CombiningKind kind;
  Value *term; // NULL if the sum is not of this form
} Combiner;

Combiner combiner_of(const Nest *nest, Sum sum);
