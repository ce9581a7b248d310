// A plain loop nest, in the op's own order. Outputs that the inner loops do not move are kept in
// variables, and an outermost parallel loop is shared among threads.
#include "lower/schedule/schedule.h"

typedef struct {
  const Op *op;
  Values sizes, indices;
  Values sums;       // for each operand; NULL where it is read from memory
  int settled_depth; // from here on, no loop moves an output
} Nest;

static Values subscripts(Builder *b, const Nest *nest, int operand) {
  return apply_affine_map(b, indexing_maps(nest->op).at[operand], nest->indices);
}

static Value *read_operand(Builder *b, const Nest *nest, int operand) {
  Value *value = nest->op->operands.at[operand];
  if (nest->sums.at[operand])
    return get(b, nest->sums.at[operand]);
  return is_memref(value->type) ? load(b, value, subscripts(b, nest, operand)) : value;
}

static void write_operand(Builder *b, const Nest *nest, int operand, Value *value) {
  if (nest->sums.at[operand])
    set(b, nest->sums.at[operand], value);
  else
    store(b, value, nest->op->operands.at[operand], subscripts(b, nest, operand));
}

static void emit_body(Builder *b, const Nest *nest) {
  Values args = {0};
  for (int i = 0; i < nest->op->operands.count; i++)
    PUSH(b->ctx, args, read_operand(b, nest, i));
  Values yields = emit_iteration(b, nest->op, args, nest->indices);
  for (int i = 0; i < yields.count; i++)
    write_operand(b, nest, input_count(nest->op) + i, yields.at[i]);
}

static void emit_loops(Builder *b, const Nest *nest, int depth, Value *shared_work) {
  if (depth == nest->sizes.count) {
    emit_body(b, nest);
    return;
  }
  int first = depth == nest->settled_depth ? input_count(nest->op) : nest->sums.count;
  for (int i = first; i < nest->sums.count; i++)
    nest->sums.at[i] = variable(b, read_operand(b, nest, i));
  SharedLoop loop = shared_begin(b, (Range){idx(b, 0), nest->sizes.at[depth]}, shared_work);
  nest->indices.at[depth] = loop.index;
  emit_loops(b, nest, depth + 1, idx(b, 0));
  shared_end(b, &loop);
  for (int i = first; i < nest->sums.count; i++) {
    Value *sum = read_operand(b, nest, i);
    nest->sums.at[i] = NULL;
    write_operand(b, nest, i, sum);
  }
}

static bool only_computes(const Op *generic) {
  FOR_EACH_OP (op, op_body(generic, 0))
    if (!has_only_effects(op, READS))
      return false;
  return true;
}

bool schedule_loops(Builder *b, Op *generic, const LowerOptions *options) {
  Nest nest = {generic, .sizes = loop_sizes(b, generic)};
  nest.indices = ZEROED(b->ctx, Values, nest.sizes.count);
  nest.sums = ZEROED(b->ctx, Values, generic->operands.count);
  bool fast = options->optimize && only_computes(generic);
  bool shareable = fast && nest.sizes.count && !(reduction_loops(generic) & 1);
  uint64_t moving = 0;
  FOR_EACH (map, DROP(indexing_maps(generic), input_count(generic))) {
    moving |= map_dims(map);
    shareable &= result_of_dim(map, 0) >= 0;
  }
  nest.settled_depth = !fast ? nest.sizes.count : moving ? 64 - __builtin_clzll(moving) : 0;
  if (fast && !options->strict_fp)
    relax_float_ops(generic);
  emit_loops(b, &nest, 0, shareable ? product_of(b, nest.sizes) : idx(b, 0));
  return true;
}
