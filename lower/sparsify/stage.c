// A kernel has one output. It reads ordered levels, and either writes a dense output, updates the
// values of a sparse one, or builds dense and then compressed levels from nothing. Here any other
// generic becomes such kernels, between conversions.
#include "frontend/ir/verify.h"
#include "lower/emit/structured.h"
#include "lower/emit/tensor.h"
#include "lower/simplify/rewrites.h"
#include "lower/sparsify/kernel.h"
#include "lower/sparsify/plan.h"
#include "lower/sparsify/sparsify.h"

static bool is_empty(const Value *tensor) {
  while (defined_by(tensor, OP_TENSOR_CAST))
    tensor = tensor->op->operands.at[0];
  return defined_by(tensor, OP_TENSOR_EMPTY) ||
         (defined_by(tensor, OP_BUFFERIZATION_ALLOC_TENSOR) && !op_value(tensor->op, "copy"));
}

Start start_of(const Value *output) {
  return !is_sparse(output->type) ? START_ANYTHING : is_empty(output) ? START_ZERO : START_ENTRIES;
}

static Value *output_of(const Op *generic) { return LAST(generic->operands); }

// Takes the body of `like`.
static Op *rebuild(Builder *b, const Op *like, Values inputs, Value *output, Attrs maps) {
  return build_generic(b, inputs, VALUES(output), maps, reduction_loops(like), like->regions.at[0]);
}

// Computes into `output`, and converts the result to the type that it had.
static Op *with_output(Op *op, Value *output) {
  Builder b = builder_before(op);
  Op *kernel = rebuild(&b, op, op_group(op, "inputs"), output, indexing_maps(op));
  op_replace(op, VALUES(convert_tensor(&b, op_result(kernel), result_type(op))));
  return kernel;
}

static Op *with_empty_output(Op *op, const Attr *encoding) {
  Builder b = builder_before(op);
  const Type *type = with_encoding(result_type(op), encoding);
  return with_output(op, empty_tensor(&b, type, dims_of(&b, output_of(op))));
}

static void convert_input(Op *op, int operand, const Attr *encoding) {
  Builder b = builder_before(op);
  Value *input = op->operands.at[operand];
  op_set_operand(op, operand, convert_tensor(&b, input, with_encoding(input->type, encoding)));
}

// Compressed levels for the dimensions in this order. A dense first one makes the commonest
// conversion, between CSR and CSC, a single pass, and is used if the tensor has one already.
static const Attr *compressed_encoding(const Type *like, Ints dims) {
  Context *ctx = like->ctx;
  SparseEncoding encoding = {.dim_to_level = projection_map(ctx, dims.count, dims)};
  int64_t rows = like->shape.at[dims.at[0]], like_rows = level_shape(like).at[0];
  bool has_rows = dims.count == 2 && is_full(level_of(like, 0)) &&
                  (rows == DYNAMIC || like_rows == DYNAMIC || rows / 64 <= like_rows);
  for (int level = 0; level < dims.count; level++)
    PUSH(ctx, encoding.levels,
         (Level){.format = has_rows && !level ? LEVEL_DENSE : LEVEL_COMPRESSED});
  return encoding_attr(ctx, encoding);
}

static const Attr *in_storage_order(const Type *sparse) {
  Ints dims = {0};
  for (int level = 0; level < level_count(sparse); level++) {
    LevelSource source = level_source(sparse_encoding(sparse)->dim_to_level, level);
    if (source.part != PART_WITHIN_BLOCK)
      PUSH(sparse->ctx, dims, source.dim);
  }
  return compressed_encoding(sparse, dims);
}

static const Attr *in_loop_order(const Op *op, int operand, Ints order) {
  Ints dims = {0};
  FOR_EACH (loop, order)
    if (result_of_dim(indexing_maps(op).at[operand], (int)loop) >= 0)
      PUSH(op->ctx, dims, result_of_dim(indexing_maps(op).at[operand], (int)loop));
  return compressed_encoding(operand_type(op, operand), dims);
}

// ---- Outputs

// The values in the body that depend on an argument.
static Map dependents(const Op *generic, const Value *arg) {
  Map tainted = scratch_map(generic->ctx);
  map_add(&tainted, arg);
  WALK (op, generic)
    FOR_EACH (operand, op->operands)
      if (map_get(&tainted, operand))
        FOR_EACH (result, ancestor_in(op, generic->regions.at[0])->results)
          map_add(&tainted, result);
  return tainted;
}

static bool outputs_are_independent(const Op *generic) {
  const Block *body = op_body(generic, 0);
  FOR_EACH_OP (op, body)
    if (!has_only_effects(op, READS))
      return false;
  FOR_EACH (arg, DROP(body->args, input_count(generic))) {
    Map tainted = dependents(generic, arg);
    for (int i = 0; i < generic->results.count; i++)
      if (i != arg->index - input_count(generic) && map_get(&tainted, body->last->operands.at[i]))
        return false;
  }
  return true;
}

// The other outputs stay as inputs that are not read, since they may give a loop its size.
static void split_outputs(Op *op, const LowerOptions *options) {
  Ops kernels = {0};
  Values results = {0};
  Builder b = builder_before(op);
  for (int i = input_count(op); i < op->operands.count; i++) {
    Attrs maps = COPY(op->ctx, indexing_maps(op));
    PUSH(op->ctx, maps, maps.at[i]);
    Op *kernel = build_generic(&b, op->operands, VALUES(op->operands.at[i]), maps,
                               reduction_loops(op), NULL);
    Builder inside = builder_at_end(op_body(kernel, 0), op->loc);
    Values args = COPY(op->ctx, SLICE(inside.block->args, 0, op->operands.count));
    args.at[i] = LAST(inside.block->args);
    BUILD(&inside, OP_LINALG_YIELD,
          VALUES(clone_body(&inside, op_body(op, 0), args).at[results.count]));
    PUSH(op->ctx, results, op_result(kernel));
    PUSH(op->ctx, kernels, kernel);
  }
  op_replace(op, results);
  FOR_EACH (kernel, kernels) {
    remove_dead_ops(kernel);
    stage_kernel(kernel, options);
  }
}

static bool updates_in_place(const Op *op) {
  Body body = analyze_body(op, START_ENTRIES);
  OperandSet output = dim_bit(input_count(op));
  if (!is_walkable(result_type(op)))
    return false;
  if (body.carried)
    return implied_operands(body.lattice, 0) & output;
  return !body.may_yield_nothing && body.lattice.count == 1 && body.lattice.at[0] == output;
}

static Op *with_output_as_input(Op *op) {
  Builder b = builder_before(op);
  Attrs maps = COPY(op->ctx, indexing_maps(op));
  PUSH(op->ctx, maps, LAST(maps));
  block_add_arg(op_body(op, 0), result_type(op)->element);
  Op *kernel = rebuild(&b, op, op->operands,
                       empty_tensor(&b, result_type(op), dims_of(&b, output_of(op))), maps);
  op_replace(op, kernel->results);
  return kernel;
}

// Whether the body is `output + terms`, and reads the output nowhere else.
static bool only_adds(const Op *op) {
  Body body = analyze_body(op, START_ANYTHING);
  if (!body.carried || !has_one_use(LAST(op_body(op, 0)->args)))
    return false;
  for (const Op *sum = body.carried->user; sum->results.count; sum = op_result(sum)->uses->user)
    if (sum->code == OP_SPARSE_REDUCE || sum->code == OP_ARITH_XORI ||
        (sum->code == OP_ARITH_ORI) != is_bool(result_type(sum)))
      return false;
  return true;
}

// output + kernel(empty)
static void stage_as_sum(Op *op, const LowerOptions *options) {
  Value *initial = output_of(op);
  Builder b = builder_after(op);
  const Attr *same = identity_map(op->ctx, rank_of(initial->type));
  Generic sum =
      generic_begin(&b, VALUES(initial, initial),
                    empty_tensor(&b, initial->type, dims_of(&b, initial)), ATTRS(same, same, same));
  replace_uses(op_result(op), generic_end(&sum, add(&sum.body, sum.args.at[0], sum.args.at[1])));
  op_set_operand(sum.op, 1, op_result(op));
  stage_kernel(with_empty_output(op, initial->type->encoding), options);
  stage_kernel(sum.op, options);
}

static Op *with_dense_output(Op *op) {
  Builder b = builder_before(op);
  return with_output(op, convert_tensor(&b, output_of(op), with_encoding(result_type(op), NULL)));
}

// Leaves a dense output, an empty one of the kernel's own, or one that keeps its entries. Returns
// NULL if it has staged the rest too.
static Op *stage_output(Op *op, const LowerOptions *options) {
  const Type *type = result_type(op);
  if (!is_sparse(type))
    return op;
  if (buffer_elements(type).count == 1 || !is_projected_permutation(LAST(indexing_maps(op))))
    return with_dense_output(op);
  if (is_empty(output_of(op)) || !LAST(op_body(op, 0)->args)->uses)
    return with_empty_output(op, type->encoding);
  if (updates_in_place(op))
    return op;
  if (!reduction_loops(op))
    return with_output_as_input(op);
  if (!only_adds(op))
    return with_dense_output(op);
  stage_as_sum(op, options);
  return NULL;
}

// ---- Inputs

static bool has_semiring(const Op *generic) {
  FOR_EACH_OP (op, op_body(generic, 0))
    if (is_semiring_op(op))
      return true;
  return false;
}

// A semiring needs a sparse kernel even on dense tensors, so one is marked as all dense levels.
static void mark_as_sparse(Op *op) {
  FOR_EACH (input, op_group(op, "inputs")) {
    if (!is_tensor(input->type) || !rank_of(input->type))
      continue;
    SparseEncoding dense = {.levels = ZEROED(op->ctx, Levels, rank_of(input->type)),
                            .dim_to_level = identity_map(op->ctx, rank_of(input->type))};
    for (int i = 0; i < input_count(op); i++)
      if (op->operands.at[i] == input)
        convert_input(op, i, encoding_attr(op->ctx, dense));
    return;
  }
}

// Constants and indices must be in plain sight of the body's analysis.
static void expose_body(const Op *generic) {
  Block *body = op_body(generic, 0);
  for (int i = 0; i < input_count(generic); i++)
    if (constant_of(generic->operands.at[i]) && operand_type(generic, i) == body->args.at[i]->type)
      replace_uses(body->args.at[i], generic->operands.at[i]);
  WALK (op, generic) {
    const Op *owner = op_parent(op);
    while (op->code == OP_LINALG_INDEX && owner->code != OP_LINALG_GENERIC)
      owner = op_parent(owner);
    if (op->code == OP_LINALG_INDEX && owner == generic && op->block != body)
      op_insert(op, body, body->first);
  }
}

static bool unblock_inputs(Op *op, const Plan *plan) {
  bool changed = false;
  FOR_EACH_MEMBER(operand, plan->walked & ~dim_bit(plan->output)) {
    const Type *type = operand_type(op, operand);
    bool follows_loops = true;
    FOR_EACH (subscript, plan->subscripts[operand])
      follows_loops &= !subscript->lhs;
    if (is_blocked(type) && (!follows_loops || plan->converted)) {
      convert_input(op, operand, in_storage_order(type));
      changed = true;
    }
  }
  return changed;
}

static void remark(const Op *op, const LowerOptions *options, const char *what) {
  if (options->remarks)
    report(op->ctx, SEVERITY_REMARK, op->loc, "%s", what);
}

static void stage_order(Op *op, const LowerOptions *options) {
  Plan plan = plan_kernel(op, start_of(output_of(op)), MAY_CONVERT);
  while (unblock_inputs(op, &plan))
    plan = plan_kernel(op, plan.body.start, MAY_CONVERT);
  if (plan.kind == OUTPUT_ASSEMBLED && !plan.body.lattice.count) {
    op_replace(op, VALUES(output_of(op)));
    return;
  }
  if (is_split(&plan))
    return;
  FOR_EACH_MEMBER(operand, plan.converted & ~dim_bit(plan.output)) {
    remark(op, options,
           format(op->ctx, "input %d is converted to suit the order of the loops", operand));
    convert_input(op, operand, in_loop_order(op, operand, plan.order));
  }
  if (plan.converted & dim_bit(plan.output))
    with_empty_output(op, in_loop_order(op, plan.output, plan.order));
  else if (plan.kind == OUTPUT_ASSEMBLED && !is_assemblable(result_type(op)))
    with_empty_output(op, in_storage_order(result_type(op)));
}

void stage_kernel(Op *generic, const LowerOptions *options) {
  if (!touches_sparse(generic) && has_semiring(generic) && generic->results.count)
    mark_as_sparse(generic);
  if (!touches_sparse(generic))
    return;
  if (generic->results.count > 1 && 2 * generic->operands.count < MOST_OPERANDS &&
      outputs_are_independent(generic)) {
    split_outputs(generic, options);
    return;
  }
  if (generic->results.count != 1 || generic->operands.count + 1 >= MOST_OPERANDS) {
    remark(generic, options, "this op runs on dense copies of its sparse operands");
    run_densely(generic);
    return;
  }
  expose_body(generic);
  Op *op = stage_output(generic, options);
  if (op && !touches_sparse(op) && has_semiring(op))
    mark_as_sparse(op);
  if (!op || !touches_sparse(op))
    return;
  for (int i = 0; i < input_count(op); i++)
    if (is_sparse(operand_type(op, i)) && !is_walkable(operand_type(op, i)))
      convert_input(op, i, in_storage_order(operand_type(op, i)));
  stage_order(op, options);
}

// ---- Fusion

// The `term` of a body that is `output + term`, if the output starts as zero.
static Value *summed_term(const Op *producer) {
  if (producer->results.count != 1 || !reduction_loops(producer) || !only_adds(producer) ||
      !is_projected_permutation(LAST(indexing_maps(producer))) || !has_only_effects(producer, 0))
    return NULL;
  Value *initial = output_of(producer), *filler = initial->op ? filled_value(initial->op) : NULL;
  const Attr *start = constant_of(filler ? filler : initial);
  const Use *use = LAST(op_body(producer, 0)->args)->uses;
  const Op *sum = use->user;
  if (!(is_empty(initial) || (start && is_zero_attr(start))) || !has_trait(sum, COMMUTATIVE) ||
      op_result(sum) != op_body(producer, 0)->last->operands.at[0])
    return NULL;
  return sum->operands.at[1 - use_index(use)];
}

// Whether the generic only multiplies its two inputs.
static bool is_product(const Op *generic) {
  const Block *body = op_body(generic, 0);
  const Op *op = body->first;
  return input_count(generic) == 2 && generic->results.count == 1 && !reduction_loops(generic) &&
         (op->code == OP_ARITH_MULF || op->code == OP_ARITH_MULI) && op->next == body->last &&
         body->last->operands.at[0] == op_result(op) && has_one_use(body->args.at[0]) &&
         has_one_use(body->args.at[1]) && is_permutation(LAST(indexing_maps(generic)));
}

// out = mask * sum(term)  becomes  out = sum(mask * term)
static Op *sample_in_place(Op *consumer, int sampled) {
  Op *producer = consumer->operands.at[sampled]->op;
  Builder b = builder_before(consumer);
  Attrs outer = indexing_maps(consumer), maps = COPY(b.ctx, indexing_maps(producer));
  const Attr *loops = compose_maps(inverse_permutation(outer.at[sampled]), LAST(maps));
  LAST(maps) = compose_maps(outer.at[1 - sampled], loops);
  PUSH(b.ctx, maps, compose_maps(LAST(outer), loops));
  Values inputs = COPY(b.ctx, op_group(producer, "inputs"));
  PUSH(b.ctx, inputs, consumer->operands.at[1 - sampled]);
  Value *output = empty_tensor(&b, result_type(consumer), dims_of(&b, output_of(consumer)));
  if (!is_sparse(output->type))
    output = op_result(fill(&b, zero_of(output->type->element), output));
  Block *body = op_body(producer, 0);
  Value *term = summed_term(producer), *mask = LAST(body->args);
  Op *sum = mask->uses->user;
  Builder inside = builder_before(sum);
  op_set_operand(sum, 0, block_add_arg(body, mask->type));
  op_set_operand(sum, 1, mul(&inside, mask, term));
  Op *fused = rebuild(&b, producer, inputs, output, maps);
  op_replace(consumer, fused->results);
  op_erase(producer);
  return fused;
}

Op *fuse_sampled_product(Op *generic) {
  for (int i = 0; i < 2 && is_product(generic); i++) {
    Value *sampled = generic->operands.at[i];
    Op *producer = defined_by(sampled, OP_LINALG_GENERIC);
    if (producer && is_sparse(operand_type(generic, 1 - i)) && !touches_sparse(producer) &&
        has_one_use(sampled) && producer->block == generic->block &&
        is_permutation(indexing_maps(generic).at[i]) && summed_term(producer))
      return sample_in_place(generic, i);
  }
  return generic;
}
