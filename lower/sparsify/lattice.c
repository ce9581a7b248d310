#include "lower/sparsify/lattice.h"

Lattice lattice_of(Context *ctx, OperandSet point) {
  return COPY(ctx, LIST_OF(Lattice, OperandSet, point));
}

static bool contains(OperandSet set, OperandSet subset) { return (set & subset) == subset; }

static void add_point(Context *ctx, Lattice *lattice, OperandSet point) {
  FOR_EACH (other, *lattice)
    if (contains(point, other))
      return;
  int kept = 0;
  FOR_EACH (other, *lattice)
    if (!contains(other, point))
      lattice->at[kept++] = other;
  lattice->count = kept;
  PUSH(ctx, *lattice, point);
}

Lattice lattice_product(Context *ctx, Lattice a, Lattice b) {
  Lattice product = {0};
  FOR_EACH (left, a)
    FOR_EACH (right, b)
      add_point(ctx, &product, left | right);
  return product;
}

Lattice lattice_sum(Context *ctx, Lattice a, Lattice b) {
  Lattice sum = COPY(ctx, a);
  FOR_EACH (point, b)
    add_point(ctx, &sum, point);
  return sum;
}

OperandSet implied_operands(Lattice lattice, OperandSet given) {
  OperandSet implied = ~(OperandSet)0;
  FOR_EACH (point, lattice)
    if (contains(point, given))
      implied &= point;
  return implied;
}
