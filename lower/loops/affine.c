// Each affine op becomes its counterpart in scf, memref or vector, with its maps as arithmetic.
// Nothing is lost: the passes on nests read linear subscripts back from the arithmetic.
#include "frontend/dialect/affine.h"

#include "frontend/dialect/memref.h"
#include "lower/emit/memory.h"
#include "lower/loops/passes.h"
#include "lower/loops/reduction.h"

static Value *extreme_of(Builder *b, BoundSide side, Values values) {
  Value *extreme = values.at[0];
  FOR_EACH (value, DROP(values, 1))
    extreme = binary(b, side == LOWER_BOUND ? OP_ARITH_MAXSI : OP_ARITH_MINSI, extreme, value);
  return extreme;
}

static Value *apply_bound(Builder *b, Op *op, BoundSide side, const char *map, const char *slot) {
  return extreme_of(b, side, apply_affine_map(b, op_attr(op, map), op_group(op, slot)));
}

static void lower_map(Builder *b, Op *op) {
  BoundSide side = op->code == OP_AFFINE_MAX ? LOWER_BOUND : UPPER_BOUND;
  op_replace(op, VALUES(apply_bound(b, op, side, "map", "operands")));
}

static Value *divide_down(Builder *b, AffineKind kind, Value *x, Value *divisor) {
  const AffineExpr *expr = affine_binary(kind, affine_dim(b->ctx, 0), affine_symbol(b->ctx, 0));
  return apply_affine_expr(b, expr, VALUES(x), VALUES(divisor));
}

// The outermost size of a basis is only a promise, so it plays no part.
static Values inner_basis(const Op *op) {
  Values basis = op_mixed(op, "basis");
  return DROP(basis, basis.count - MAX(op_group(op, "indices").count - 1, 0));
}

static void lower_delinearize(Builder *b, Op *op) {
  Values basis = inner_basis(op), indices = ZEROED(b->ctx, Values, basis.count + 1);
  indices.at[0] = op_value(op, "linear");
  for (int i = basis.count - 1; i >= 0; i--) {
    indices.at[i + 1] = divide_down(b, AFFINE_MOD, indices.at[0], basis.at[i]);
    indices.at[0] = divide_down(b, AFFINE_FLOORDIV, indices.at[0], basis.at[i]);
  }
  op_replace(op, indices);
}

static void lower_linearize(Builder *b, Op *op) {
  Values basis = inner_basis(op), indices = op_group(op, "indices");
  Value *linear = indices.count ? indices.at[0] : idx(b, 0);
  for (int i = 0; i < basis.count; i++)
    linear = add(b, mul(b, linear, basis.at[i]), indices.at[i + 1]);
  op_replace(op, VALUES(linear));
}

static void rebuild(Builder *b, Op *op, OpCode code, Groups groups, NamedAttrs attrs) {
  op_replace(op, BUILD(b, code, .groups = groups, .types = types_of(op->results), .attrs = attrs,
                       .regions = op->regions)
                     ->results);
}

static void lower_for(Builder *b, Op *op) {
  Value *lower = apply_bound(b, op, LOWER_BOUND, "lowerBoundMap", "lower");
  Value *upper = apply_bound(b, op, UPPER_BOUND, "upperBoundMap", "upper");
  Value *step = idx(b, op_int(op, "step"));
  rebuild(b, op, OP_SCF_FOR,
          GROUPS(VALUES(lower), VALUES(upper), VALUES(step), op_group(op, "inits")),
          (NamedAttrs){0});
}

static void lower_if(Builder *b, Op *op) {
  const Attr *set = op_attr(op, "condition");
  Values values = apply_affine_map(b, set, op->operands);
  Value *holds = number_of(bool_type(b->ctx), 1);
  for (int i = 0; i < values.count; i++) {
    Value *test = compare(b, set->ints.at[i] ? CMP_EQ : CMP_SGE, values.at[i], idx(b, 0));
    holds = i ? binary(b, OP_ARITH_ANDI, holds, test) : test;
  }
  rebuild(b, op, OP_SCF_IF, GROUPS(VALUES(holds)), (NamedAttrs){0});
}

static void lower_yield(Builder *b, Op *op) {
  rebuild(b, op, OP_SCF_YIELD, GROUPS(op->operands), (NamedAttrs){0});
}

static Values apply_bound_groups(Builder *b, const Op *op, BoundSide side) {
  BoundGroups bounds = parallel_bounds(op, side);
  Values rest = apply_affine_map(b, bounds.map, bounds.operands), extremes = {0};
  FOR_EACH (size, bounds.groups) {
    PUSH(b->ctx, extremes, extreme_of(b, side, SLICE(rest, 0, size)));
    rest = DROP(rest, (int)size);
  }
  return extremes;
}

static Region *combiner_region(const Builder *outer, OpCode combiner, const Type *type) {
  Region *region = region_create(outer->ctx);
  Block *block = region_add_block(region, block_create(outer->ctx, TYPES(type, type)));
  Builder b = builder_at_end(block, outer->loc);
  Value *term = block->args.at[1];
  BUILD(&b, OP_SCF_REDUCE_RETURN,
        VALUES(combiner ? binary(&b, combiner, block->args.at[0], term) : term));
  return region;
}

// A sum starts from +0, as an empty one must give that.
static Value *reduction_start(OpCode combiner, const Type *type) {
  return combiner && combiner != OP_ARITH_ADDF ? neutral_value(combiner, type) : zero_of(type);
}

static void lower_parallel(Builder *b, Op *op) {
  Values lower = apply_bound_groups(b, op, LOWER_BOUND);
  Values upper = apply_bound_groups(b, op, UPPER_BOUND), steps = {0}, inits = {0};
  FOR_EACH (step, attr_ints(op_attr(op, "steps")))
    PUSH(b->ctx, steps, idx(b, step));
  Block *body = op_body(op, 0);
  if (!steps.count) {
    PUSH(b->ctx, lower, idx(b, 0));
    PUSH(b->ctx, upper, idx(b, 1));
    steps = upper;
    block_add_arg(body, index_type(b->ctx));
  }
  Regions combiners = {0};
  FOR_EACH (kind, attr_ints(op_attr(op, "reductions"))) {
    const Type *type = op->results.at[inits.count]->type;
    PUSH(b->ctx, inits, reduction_start(atomic_combiner((AtomicKind)kind), type));
    PUSH(b->ctx, combiners, combiner_region(b, atomic_combiner((AtomicKind)kind), type));
  }
  Op *yield = body->last;
  Builder end = builder_before(yield);
  BUILD(&end, OP_SCF_REDUCE, yield->operands, .regions = combiners);
  op_erase(yield);
  rebuild(b, op, OP_SCF_PARALLEL, GROUPS(lower, upper, steps, inits), (NamedAttrs){0});
}

static void lower_access(Builder *b, Op *op) {
  static const OpCode counterparts[OP_COUNT] = {[OP_AFFINE_LOAD] = OP_MEMREF_LOAD,
                                                [OP_AFFINE_STORE] = OP_MEMREF_STORE,
                                                [OP_AFFINE_VECTOR_LOAD] = OP_VECTOR_LOAD,
                                                [OP_AFFINE_VECTOR_STORE] = OP_VECTOR_STORE,
                                                [OP_AFFINE_PREFETCH] = OP_MEMREF_PREFETCH};
  Groups groups = op_parts(op).groups;
  LAST(groups) = apply_affine_map(b, op_attr(op, "map"), LAST(groups));
  op_set_attr(op, "map", NULL);
  rebuild(b, op, counterparts[op->code], groups, op->attrs);
}

static void lower_dma(Builder *b, Op *op) {
  Values rest = op->operands, operands = {0};
  FOR_EACH (name, dma_maps(op->code)) {
    const Attr *map = op_attr(op, name);
    if (operands.count && same_text(name, "tag_map")) // the count moves before the tag
      PUSH(b->ctx, operands, rest.at[1 + input_count_of(map)]);
    PUSH(b->ctx, operands, rest.at[0]);
    APPEND(b->ctx, operands, apply_affine_map(b, map, DROP(rest, 1)));
    rest = DROP(rest, 1 + input_count_of(map));
  }
  bool starts = op->code == OP_AFFINE_DMA_START;
  APPEND(b->ctx, operands, DROP(rest, starts));
  BUILD(b, starts ? OP_MEMREF_DMA_START : OP_MEMREF_DMA_WAIT, operands);
  op_erase(op);
}

void lower_affine(Op *module, const LowerOptions *options) {
  static void (*const lowerings[OP_COUNT])(Builder *, Op *) = {
      [OP_AFFINE_APPLY] = lower_map,
      [OP_AFFINE_DELINEARIZE_INDEX] = lower_delinearize,
      [OP_AFFINE_DMA_START] = lower_dma,
      [OP_AFFINE_DMA_WAIT] = lower_dma,
      [OP_AFFINE_FOR] = lower_for,
      [OP_AFFINE_IF] = lower_if,
      [OP_AFFINE_LINEARIZE_INDEX] = lower_linearize,
      [OP_AFFINE_LOAD] = lower_access,
      [OP_AFFINE_MAX] = lower_map,
      [OP_AFFINE_MIN] = lower_map,
      [OP_AFFINE_PARALLEL] = lower_parallel,
      [OP_AFFINE_PREFETCH] = lower_access,
      [OP_AFFINE_STORE] = lower_access,
      [OP_AFFINE_VECTOR_LOAD] = lower_access,
      [OP_AFFINE_VECTOR_STORE] = lower_access,
      [OP_AFFINE_YIELD] = lower_yield,
  };
  (void)options;
  WALK (op, module) {
    Builder b = builder_before(op);
    if (lowerings[op->code])
      lowerings[op->code](&b, op);
  }
}
