#include "lower/sparsify/lattice.h"

#include "test/unit/units.h"

#define ASSERT_POINTS(lattice, ...)                                                                \
  assert_true(SAME_LIST(lattice, LIST_OF(Lattice, OperandSet, __VA_ARGS__)))

void products_intersect_and_sums_unite(void **state) {
  enum { A = 1, B = 2, C = 4 };
  Context *ctx = *state;
  Lattice product = lattice_product(ctx, lattice_of(ctx, A), lattice_of(ctx, B));
  ASSERT_POINTS(product, A | B);
  Lattice sum = lattice_sum(ctx, product, lattice_of(ctx, C));
  ASSERT_POINTS(sum, A | B, C);
  assert_false(visits_everything(sum));
  assert_true(visits_everything(lattice_sum(ctx, sum, lattice_of(ctx, 0))));
  assert_int_equal(lattice_product(ctx, sum, (Lattice){0}).count, 0);
}
