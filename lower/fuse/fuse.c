// Fusion, while tensors are still values. A generic without reductions moves into the generic that
// reads it, unless its work would be repeated there:
//
//   t = generic(x) {exp}; y = generic(t, b) {add}     becomes     y = generic(x, b) {exp, add}
//
// Fills, broadcasts and transposes do no work, so they become the maps of their readers. What needs
// tiles is left to the schedule: the epilogues of contractions, and chains of reductions.
#include "lower/fuse/fuse.h"

#include "lower/passes.h"
#include "lower/simplify/rewrites.h"

// A larger body would spill registers. Looking further than that many ops would take long.
enum { MOST_OPS = 128, MOST_OPERANDS = 16, FARTHEST_MOVE = 1024 };

bool is_fusible(const Op *op) {
  if (op->code != OP_LINALG_GENERIC || !op->results.count)
    return false;
  FOR_EACH (operand, op->operands)
    if (is_memref(operand->type) || is_vector(operand->type) || operand->type->encoding)
      return false;
  return has_only_effects(op, 0);
}

Op *sole_reader(const Value *tensor) {
  Op *reader = NULL;
  FOR_EACH_USE (use, tensor) {
    if (use->user->code == OP_TENSOR_DIM)
      continue;
    if (reader && reader != use->user)
      return NULL;
    reader = use->user;
  }
  return reader;
}

// An op that has no effects may run after a check, as well as before it.
static bool can_pass(const Op *op) {
  if (op->code == OP_CF_ASSERT || has_only_effects(op, READS | ALLOCATES))
    return true;
  if (op->code != OP_LINALG_GENERIC || op->results.count != op_group(op, "outputs").count)
    return false;
  FOR_EACH_OP (inner, op_body(op, 0))
    if (!can_pass(inner))
      return false;
  return true;
}

bool can_sink(const Op *earlier, const Op *later) {
  const Op *op = earlier->next;
  for (int steps = 0; op && op != later && steps < FARTHEST_MOVE; steps++, op = op->next)
    if (!can_pass(op))
      return false;
  return op == later;
}

// For each loop of the op, its index in terms of the subscripts of the one result. NULL unless the
// op computes each element by itself, once.
static const Attr *loops_of_element(const Op *op) {
  if (!op || !is_fusible(op) || op->results.count != 1 || LAST(op_body(op, 0)->args)->uses)
    return NULL;
  Context *ctx = op->ctx;
  const Attr *map = LAST(indexing_maps(op));
  for (int dim = 0; dim < map->exprs.count; dim++) {
    const AffineExpr *subscript = map->exprs.at[dim];
    if (subscript->kind == AFFINE_DIM ? result_of_dim(map, (int)subscript->value) != dim
                                      : subscript->dims || result_type(op)->shape.at[dim] != 1)
      return NULL;
  }
  AffineExprs loops = {0};
  FOR_EACH (size, static_loop_sizes(op)) {
    int dim = result_of_dim(map, loops.count);
    if (dim < 0 && size != 1)
      return NULL;
    PUSH(ctx, loops, dim < 0 ? affine_constant(ctx, 0) : affine_dim(ctx, dim));
  }
  return affine_map(ctx, map->exprs.count, 0, loops);
}

static bool reads_each_element_once(const Op *consumer, const Value *tensor) {
  const Attr *map = NULL;
  for (int i = 0; i < consumer->operands.count; i++) {
    if (consumer->operands.at[i] != tensor)
      continue;
    if (i >= input_count(consumer) || (map && map != indexing_maps(consumer).at[i]))
      return false;
    map = indexing_maps(consumer).at[i];
  }
  Ints sizes = static_loop_sizes(consumer);
  for (int loop = 0; map && loop < sizes.count; loop++)
    if (sizes.at[loop] != 1 && result_of_dim(map, loop) < 0)
      return false;
  return true;
}

static bool only_widens(const Op *generic) {
  FOR_EACH_OP (op, op_body(generic, 0))
    if (op->next && op->code != OP_ARITH_EXTF && op->code != OP_ARITH_EXTSI &&
        op->code != OP_ARITH_EXTUI)
      return false;
  return true;
}

static bool pays_to_fuse(const Op *producer, const Op *consumer) {
  if (only_widens(producer))
    return true;
  return sole_reader(op_result(producer)) == consumer &&
         reads_each_element_once(consumer, op_result(producer)) &&
         nested_ops(producer).count + nested_ops(consumer).count <= MOST_OPS &&
         producer->operands.count + consumer->operands.count <= MOST_OPERANDS;
}

// Sizes are asked of the destination, so that they do not keep the op alive.
static void release_result(Op *producer) {
  FOR_EACH_USE (use, op_result(producer))
    if (use->user->code == OP_TENSOR_DIM)
      op_set_operand(use->user, 0, LAST(producer->operands));
  if (is_dead(producer))
    op_erase(producer);
}

static Op *fuse_producer(Op *consumer, int operand, Op *producer) {
  const Attr *loops = compose_maps(loops_of_element(producer), indexing_maps(consumer).at[operand]);
  Values inputs = op_group(producer, "inputs");
  Attrs maps = {0};
  FOR_EACH (map, SLICE(indexing_maps(producer), 0, inputs.count))
    PUSH(consumer->ctx, maps, compose_maps(map, loops));
  Op *fused = add_inputs(consumer, COPY(consumer->ctx, inputs), maps);
  operand += inputs.count;

  Builder b = builder_at_start(op_body(fused, 0), producer->loc);
  Values indices = apply_affine_map(&b, loops, loop_indices(&b, loops->dim_count));
  Values yields = emit_iteration(&b, producer, b.block->args, indices);
  replace_uses(b.block->args.at[operand], yields.at[0]);
  // The operand stays if it alone gives a loop its size.
  op_set_operand(fused, operand, LAST(producer->operands));
  fused = prune_operands(fused);
  release_result(producer);
  return fused;
}

static void renew_destination(Op *generic, int output) {
  Builder b = builder_before(generic);
  Value *old = generic->operands.at[output];
  Op *producer = old->op;
  op_set_operand(generic, output, empty_tensor(&b, old->type, dims_of(&b, old)));
  release_result(producer);
}

// An op that updates another's result element by element reads it as an input instead.
static Op *detach_destination(Op *generic) {
  Value *old = LAST(generic->operands);
  const Attr *map = LAST(indexing_maps(generic));
  if (generic->results.count != 1 || !is_permutation(map) || !loops_of_element(old->op) ||
      !defined_by(LAST(old->op->operands), OP_TENSOR_EMPTY))
    return generic;
  if (LAST(op_body(generic, 0)->args)->uses) {
    generic = add_inputs(generic, COPY(generic->ctx, VALUES(old)), COPY(generic->ctx, ATTRS(map)));
    replace_uses(LAST(op_body(generic, 0)->args), op_body(generic, 0)->args.at[0]);
  }
  renew_destination(generic, generic->operands.count - 1);
  return prune_operands(generic);
}

static bool can_move_to(const Op *producer, const Op *consumer) {
  return filled_value(producer) || can_sink(producer, consumer);
}

static Op *fuse_inputs(Op *consumer) {
  for (int i = 0; i < input_count(consumer); i++) {
    Value *input = consumer->operands.at[i], *arg = op_body(consumer, 0)->args.at[i];
    const Attr *known = is_tensor(input->type) ? constant_of(input) : NULL;
    if (!arg->uses)
      continue;
    if (!is_tensor(input->type)) {
      replace_uses(arg, input);
    } else if (known && is_splat(known)) {
      replace_uses(arg, constant(splat_value(known)));
    } else if (loops_of_element(input->op) && pays_to_fuse(input->op, consumer) &&
               can_move_to(input->op, consumer)) {
      consumer = fuse_producer(consumer, i, input->op);
      i = -1;
    }
  }
  return prune_operands(consumer);
}

// Each op gets its own copy of the fill or broadcast that it starts from, right before it, where
// the schedule can merge the two.
static void sink_initial_values(Op *generic) {
  for (int i = input_count(generic); i < generic->operands.count; i++) {
    Op *producer = generic->operands.at[i]->op;
    if (!loops_of_element(producer) || !only_copies(producer) || !can_move_to(producer, generic) ||
        !defined_by(LAST(producer->operands), OP_TENSOR_EMPTY))
      continue;
    Builder b = builder_before(generic);
    Map map = scratch_map(b.ctx);
    Value *old = LAST(producer->operands);
    Value *fresh = empty_tensor(&b, old->type, dims_of(&b, old));
    Op *copy = clone_op(&b, producer, &map);
    op_set_operand(copy, input_count(copy), fresh);
    op_set_operand(generic, i, op_result(copy));
    release_result(producer);
  }
}

// A sum moves down to the elementwise op that reads it, which can then be its epilogue.
static void sink_sums(Op *consumer) {
  Op *latest = NULL;
  FOR_EACH (input, op_group(consumer, "inputs")) {
    Op *op = input->op;
    if (op && is_fusible(op) && reduction_loops(op) && op->results.count == 1 &&
        sole_reader(input) == consumer && reads_each_element_once(consumer, input) &&
        can_sink(op, consumer) && (!latest || comes_before(latest, op)))
      latest = op;
  }
  if (!latest)
    return;
  release_result(latest);
  op_insert(latest, consumer->block, consumer);
}

void fuse(Op *module, const LowerOptions *options) {
  if (!options->optimize)
    return;
  WALK (op, module)
    if (op->code == OP_LINALG_GENERIC)
      evaluate_on_constants(op);
  bool any = false;
  WALK (op, module) {
    if (is_fusible(op)) {
      prune_operands(adopt_extracts(op));
      any = true;
    }
  }
  if (!any)
    return;
  fold_reshapes(module);
  WALK (op, module)
    if (is_fusible(op))
      fuse_inputs(detach_destination(op));
  remove_dead_ops(module);
  WALK (op, module)
    if (is_fusible(op) && !reduction_loops(op))
      sink_sums(op);
  WALK (op, module)
    if (is_fusible(op))
      sink_initial_values(op);
  remove_dead_ops(module);
}
