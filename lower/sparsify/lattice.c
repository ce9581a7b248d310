#include "lower/sparsify/lattice.h"

static void add_point(Context *ctx, Lattice *lattice, OperandSet point) {
  FOR_EACH (known, *lattice)
    if (known == point)
      return;
  PUSH(ctx, *lattice, point);
  int at = lattice->count - 1;
  for (; at && __builtin_popcountll(lattice->at[at - 1]) < __builtin_popcountll(point); at--)
    lattice->at[at] = lattice->at[at - 1];
  lattice->at[at] = point;
}

Lattice lattice_of(Context *ctx, OperandSet point) {
  Lattice lattice = {0};
  PUSH(ctx, lattice, point);
  return lattice;
}

Lattice lattice_product(Context *ctx, Lattice a, Lattice b) {
  Lattice product = {0};
  FOR_EACH (left, a)
    FOR_EACH (right, b)
      add_point(ctx, &product, left | right);
  return product;
}

Lattice lattice_sum(Context *ctx, Lattice a, Lattice b) {
  Lattice sum = lattice_product(ctx, a, b);
  FOR_EACH (left, a)
    add_point(ctx, &sum, left);
  FOR_EACH (right, b)
    add_point(ctx, &sum, right);
  return sum;
}
