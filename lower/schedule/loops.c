// A plain loop nest, in the op's own order. Outputs that the inner loops do not move are kept in
// variables, and the outermost loop, if parallel, is shared among threads.
#include "lower/emit/memory.h"
#include "lower/heat/heat.h"
#include "lower/schedule/schedule.h"

typedef struct {
  const Op *op;
  Values sizes, indices;
  Values sums;       // for each operand; NULL where it is read from memory
  int settled_depth; // from here on, no loop moves an output
  int shared_depth;  // the loop that threads share, or -1
} PlainLoops;

static Values subscripts(Builder *b, const PlainLoops *nest, int operand) {
  return apply_affine_map(b, indexing_maps(nest->op).at[operand], nest->indices);
}

static Value *read_operand(Builder *b, const PlainLoops *nest, int operand) {
  Value *value = nest->op->operands.at[operand];
  if (nest->sums.at[operand])
    return get(b, nest->sums.at[operand]);
  return is_memref(value->type) ? load(b, value, subscripts(b, nest, operand)) : value;
}

static void write_operand(Builder *b, const PlainLoops *nest, int operand, Value *value) {
  if (nest->sums.at[operand])
    set(b, nest->sums.at[operand], value);
  else
    store(b, value, nest->op->operands.at[operand], subscripts(b, nest, operand));
}

static void emit_body(Builder *b, const PlainLoops *nest) {
  Values args = {0};
  for (int i = 0; i < nest->op->operands.count; i++)
    PUSH(b->ctx, args, read_operand(b, nest, i));
  Values yields = emit_iteration(b, nest->op, args, nest->indices);
  for (int i = 0; i < yields.count; i++)
    write_operand(b, nest, input_count(nest->op) + i, yields.at[i]);
}

static void emit_loops(Builder *b, const PlainLoops *nest, int depth) {
  if (depth == nest->sizes.count) {
    emit_body(b, nest);
    return;
  }
  int first = depth == nest->settled_depth ? input_count(nest->op) : nest->sums.count;
  for (int i = first; i < nest->sums.count; i++)
    nest->sums.at[i] = variable(b, read_operand(b, nest, i));
  Value *work = depth == nest->shared_depth ? product_of(b, nest->sizes) : idx(b, 0);
  SharedLoop loop = shared_begin(b, (Range){idx(b, 0), nest->sizes.at[depth]}, work);
  nest->indices.at[depth] = loop.index;
  emit_loops(b, nest, depth + 1);
  shared_end(b, &loop);
  for (int i = first; i < nest->sums.count; i++) {
    Value *sum = read_operand(b, nest, i);
    nest->sums.at[i] = NULL;
    write_operand(b, nest, i, sum);
  }
}

// Whether the op's only effect is on outputs that it does not also see as something else.
static bool only_computes(const Op *generic) {
  Values operands = generic->operands;
  Attrs maps = indexing_maps(generic);
  for (int output = input_count(generic); output < operands.count; output++)
    for (int i = 0; i < output; i++)
      if (view_root(operands.at[i]) == view_root(operands.at[output]) &&
          (operands.at[i] != operands.at[output] || maps.at[i] != maps.at[output] ||
           reduction_loops(generic)))
        return false;
  WALK (op, generic) {
    if (!has_only_effects(op, READS))
      return false;
    FOR_EACH (operand, op->operands)
      FOR_EACH (output, op_group(generic, "outputs"))
        if (view_root(operand) == view_root(output))
          return false;
  }
  return true;
}

static int shareable_loop(const PlainLoops *nest) {
  int loop = 0;
  while (loop < nest->sizes.count && known_int(nest->sizes.at[loop]) == 1)
    loop++;
  if (loop == nest->sizes.count || reduction_loops(nest->op) & dim_bit(loop))
    return -1;
  FOR_EACH (map, DROP(indexing_maps(nest->op), input_count(nest->op)))
    if (result_of_dim(map, loop) < 0)
      return -1;
  return loop;
}

void schedule_loops(Builder *b, const Op *generic, const LowerOptions *options) {
  PlainLoops nest = {generic, .sizes = loop_sizes(b, generic), .shared_depth = -1};
  nest.indices = ZEROED(b->ctx, Values, nest.sizes.count);
  nest.sums = ZEROED(b->ctx, Values, generic->operands.count);
  nest.settled_depth = nest.sizes.count;
  if (options->optimize && !is_cold(generic, options) && only_computes(generic)) {
    uint64_t moving = 0;
    FOR_EACH (map, DROP(indexing_maps(generic), input_count(generic)))
      moving |= map_dims(map);
    nest.settled_depth = moving ? 64 - __builtin_clzll(moving) : 0;
    nest.shared_depth = shareable_loop(&nest);
    if (!options->strict_fp)
      relax_float_ops(generic);
  }
  emit_loops(b, &nest, 0);
}
