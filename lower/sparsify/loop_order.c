#include "lower/sparsify/loop_order.h"

#include "frontend/dialect/linalg.h"
#include "frontend/ir/encoding.h"
#include "frontend/ir/verify.h"

Ints level_loops(const Op *generic, int operand) {
  const Attr *map = compose_maps(sparse_encoding(operand_type(generic, operand))->dim_to_level,
                                 indexing_maps(generic).at[operand]);
  REQUIRE(generic, is_projected_permutation(map),
          "is supported only with distinct loops as the subscripts of a sparse operand");
  Ints loops = {0};
  FOR_EACH (expr, map->exprs)
    PUSH(generic->ctx, loops, expr->value);
  return loops;
}

Ints choose_loop_order(const Op *generic) {
  int count = loop_count(generic);
  uint64_t waits_for[MAX_RANK] = {0}, along_sparse_input = 0;
  for (int operand = 0; operand < generic->operands.count; operand++) {
    if (!is_sparse(operand_type(generic, operand)))
      continue;
    Ints loops = level_loops(generic, operand);
    uint64_t before = 0;
    FOR_EACH (loop, loops) {
      waits_for[loop] |= before;
      before |= dim_bit(loop);
    }
    if (operand < input_count(generic))
      along_sparse_input |= before;
    else
      for (int loop = 0; loop < count; loop++)
        waits_for[loop] |= before & dim_bit(loop) ? 0 : before & ~dim_bit(LAST(loops));
  }

  // Sparse loops go outside where they can, which leaves dense inner loops to vectorize.
  Ints order = {0};
  for (uint64_t placed = 0; order.count < count; placed |= dim_bit(LAST(order))) {
    uint64_t ready = 0;
    for (int loop = 0; loop < count; loop++)
      ready |= waits_for[loop] & ~placed ? 0 : dim_bit(loop) & ~placed;
    REQUIRE(generic, ready, "has sparse operands whose level orders conflict; convert one of them");
    PUSH(generic->ctx, order,
         __builtin_ctzll(ready & along_sparse_input ? ready & along_sparse_input : ready));
  }
  return order;
}
