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
  bool can_mask;
} Patch;

Patch choose_patch(const Nest *nest);

// Whether the patch loads this across its rows, and transposes it.
bool reads_across(const Patch *patch, Flat flat);

// A sum whose terms may be combined in any order.
typedef struct {
  CombiningKind kind;
  Value *term; // NULL if the sum is not of this form
} Combiner;

Combiner combiner_of(const Nest *nest, Sum sum);
