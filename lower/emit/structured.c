#include "lower/emit/structured.h"

Values loop_sizes(Builder *b, const Op *generic) {
  Attrs maps = indexing_maps(generic);
  Ints known = static_loop_sizes(generic);
  Values sizes = {0};
  for (int loop = 0; loop < known.count; loop++) {
    int operand = 0;
    while (result_of_dim(maps.at[operand], loop) < 0)
      operand++;
    PUSH(b->ctx, sizes,
         known.at[loop] != DYNAMIC
             ? idx(b, known.at[loop])
             : dim_of(b, generic->operands.at[operand], result_of_dim(maps.at[operand], loop)));
  }
  return sizes;
}

// Moves each linalg.index out of the regions of the body's ops.
static void raise_indices(const Op *generic) {
  Block *body = op_body(generic, 0);
  WALK (op, generic) {
    if (op->code != OP_LINALG_INDEX || op->block == body)
      continue;
    const Op *owner = op_parent(op);
    while (!is_structured(owner))
      owner = op_parent(owner);
    if (owner == generic)
      op_insert(op, body, body->first);
  }
}

Values loop_indices(Builder *b, int loops) {
  Values indices = {0};
  for (int loop = 0; loop < loops; loop++)
    PUSH(b->ctx, indices,
         BUILD_VALUE(b, OP_LINALG_INDEX, .attrs = NAMED({"dim", i64_attr(b->ctx, loop)})));
  return indices;
}

Values emit_iteration(Builder *b, const Op *generic, Values args, Values indices) {
  const Block *body = op_body(generic, 0);
  Map map = scratch_map(b->ctx);
  raise_indices(generic);
  map_values(&map, body->args, args);
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (op->code == OP_LINALG_INDEX)
      map_put(&map, op_result(op), indices.at[op_int(op, "dim")]);
    else
      clone_op(b, op, &map);
  }
  return mapped_values(&map, body->last->operands);
}

bool only_copies(const Op *generic) {
  const Block *body = op_body(generic, 0);
  int output = input_count(generic);
  return generic->operands.count == output + 1 && body->first == body->last &&
         overwrites_operand(generic, output);
}

static bool accumulates(const Op *generic, const Op *op) {
  FOR_EACH (operand, op->operands)
    if (operand->block == op->block && operand->index >= input_count(generic))
      return reduction_loops(generic) != 0;
  return false;
}

void relax_float_ops(const Op *generic) {
  FOR_EACH_OP (op, op_body(generic, 0)) {
    if (op->code != OP_ARITH_ADDF && op->code != OP_ARITH_SUBF && op->code != OP_ARITH_MULF)
      continue;
    int64_t flags = FAST_CONTRACT | (accumulates(generic, op) ? FAST_REASSOC : 0);
    op_set_attr(op, "fastmath",
                enum_attr(op->ctx, find_enum("fastmath"), op_int(op, "fastmath") | flags));
  }
}
