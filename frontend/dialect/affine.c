// The rows of the affine dialect, and its rules for what may be a dimension or a symbol.
#include "frontend/dialect/affine.h"

#include "frontend/dialect/loop_syntax.h"
#include "frontend/dialect/memref.h"
#include "frontend/dialect/shaped.h"
#include "frontend/dialect/table.h"

static bool is_top_level(const Value *value) {
  const Block *home = defining_block(value);
  return !home || has_trait(block_owner(home), ISOLATED);
}

static bool is_affine_index(const Value *value) {
  const Op *owner = block_owner(value->block);
  return owner->code == OP_AFFINE_PARALLEL || (owner->code == OP_AFFINE_FOR && !value->index);
}

typedef enum { AS_SYMBOL, AS_DIMENSION } Role;

// Whether `value` can play the role if the values that this adds to `needed` can.
static bool may_play(const Value *value, Role role, Values needed[]) {
  const Op *op = value->op;
  if (is_top_level(value) || constant_of(value))
    return is_index(value->type);
  if (!op)
    return role == AS_DIMENSION && is_affine_index(value);
  if ((op->code == OP_MEMREF_DIM || op->code == OP_TENSOR_DIM) && op->operands.count == 2) {
    const Op *source = op->operands.at[0]->op;
    return is_top_level(op->operands.at[0]) || (source && constant_of(op->operands.at[1]));
  }
  bool keeps_role = op->code == OP_AFFINE_APPLY || op->code == OP_AFFINE_DELINEARIZE_INDEX ||
                    op->code == OP_AFFINE_LINEARIZE_INDEX;
  APPEND(op->ctx, needed[keeps_role ? role : AS_SYMBOL], op->operands);
  return has_trait(op, PURE) && is_index(value->type);
}

// A symbol does not vary within its function's loops. A dimension may follow affine loops.
static bool can_play(const Value *value, Role role) {
  Context *ctx = value->type->ctx;
  Values needed[] = {[AS_SYMBOL] = {0}, [AS_DIMENSION] = {0}};
  if (!may_play(value, role, needed))
    return false;
  for (int each = AS_DIMENSION; each >= AS_SYMBOL; each--) {
    Map seen = scratch_map(ctx);
    for (int i = 0; i < needed[each].count; i++)
      if (map_add(&seen, needed[each].at[i]) && !may_play(needed[each].at[i], (Role)each, needed))
        return false;
  }
  return true;
}

static void verify_inputs(const Op *op, const Attr *map, Values operands) {
  require_count(op, "operands for its map", operands.count, input_count_of(map));
  for (int i = 0; i < operands.count; i++) {
    if (i < map->dim_count)
      REQUIRE(op, can_play(operands.at[i], AS_DIMENSION),
              "expects d%d to be an index of an affine loop, a symbol, or affine in those", i);
    else
      REQUIRE(op, can_play(operands.at[i], AS_SYMBOL),
              "expects s%d to be a symbol: an index that no loop changes", i - map->dim_count);
  }
}

static void verify_extreme(const Op *op) {
  const Attr *map = op_attr(op, "map");
  require_count(op, "operands", op->operands.count, input_count_of(map));
  REQUIRE(op, map->exprs.count, "expects a map with at least one result");
}

static void verify_apply(const Op *op) {
  const Attr *map = op_attr(op, "map");
  verify_extreme(op);
  require_count(op, "results of its map", map->exprs.count, 1);
  FOR_EACH (symbol, DROP(op->operands, map->dim_count))
    REQUIRE(op, can_play(symbol, AS_SYMBOL) || !can_play(symbol, AS_DIMENSION),
            "cannot take a loop's index as a symbol");
}

// Folds to a constant, or to an operand that the map only passes on.
static Value *fold_map(const Op *op) {
  const Attr *map = op_attr(op, "map");
  AffineExprs inputs = {0};
  FOR_EACH (value, known_ints(op->operands))
    PUSH(op->ctx, inputs,
         value == DYNAMIC ? affine_dim(op->ctx, inputs.count) : affine_constant(op->ctx, value));
  const AffineExpr *best = NULL;
  FOR_EACH (result, map->exprs) {
    const AffineExpr *expr = affine_substitute(result, inputs, DROP(inputs, map->dim_count));
    if (expr->lhs || (best && best != expr && (best->dims || expr->dims)))
      return NULL;
    if (!best || (expr->value < best->value) == (op->code == OP_AFFINE_MIN))
      best = expr;
  }
  return !best        ? NULL
         : best->dims ? op->operands.at[best->value]
                      : index_constant(op->ctx, best->value);
}

static void verify_basis(const Op *op) {
  Ints basis = op_static(op, "basis");
  int count = op_group(op, "indices").count;
  REQUIRE(op, count == basis.count || count == basis.count + 1,
          "expects %d or %d indices for this basis, but finds %d", basis.count, basis.count + 1,
          count);
  FOR_EACH (size, op->code == OP_AFFINE_DELINEARIZE_INDEX ? basis : (Ints){0})
    REQUIRE(op, size == DYNAMIC || size > 0, "expects the sizes in its basis to be positive");
}

static void verify_for(const Op *op) {
  const Attr *lower = op_attr(op, "lowerBoundMap"), *upper = op_attr(op, "upperBoundMap");
  verify_inputs(op, lower, op_group(op, "lower"));
  verify_inputs(op, upper, op_group(op, "upper"));
  REQUIRE(op, lower->exprs.count && upper->exprs.count, "expects each bound to have a result");
  REQUIRE(op, op_int(op, "step") > 0, "expects a positive step");
  verify_loop_types(op, 1);
}

static void verify_affine_if(const Op *op) {
  verify_if(op);
  verify_inputs(op, op_attr(op, "condition"), op->operands);
}

static void verify_bound_groups(const Op *op, BoundSide side, int rank) {
  const Attr *groups = op_attr(op, side == LOWER_BOUND ? "lowerBoundsGroups" : "upperBoundsGroups");
  REQUIRE(op, groups->kind == ATTR_DENSE && is_integer(groups->type->element),
          "expects the sizes of its bound groups to be integers");
  require_count(op, side == LOWER_BOUND ? "lower bounds" : "upper bounds",
                element_count(groups->type), rank);
  BoundGroups bounds = parallel_bounds(op, side);
  int64_t total = 0;
  FOR_EACH (size, bounds.groups) {
    REQUIRE(op, size > 0, "expects each bound to have a result");
    total = size_add(total, size);
  }
  require_count(op, "results of a bound map", bounds.map->exprs.count, total);
  verify_inputs(op, bounds.map, bounds.operands);
}

static void verify_parallel(const Op *op) {
  Ints steps = attr_ints(op_attr(op, "steps")), kinds = attr_ints(op_attr(op, "reductions"));
  Types indices = {0};
  FOR_EACH (step, steps) {
    REQUIRE(op, step > 0, "expects positive steps");
    PUSH(op->ctx, indices, index_type(op->ctx));
  }
  require_body(op, 0, indices);
  require_count(op, "operands", op->operands.count,
                input_count_of(op_attr(op, "lowerBoundsMap")) +
                    input_count_of(op_attr(op, "upperBoundsMap")));
  verify_bound_groups(op, LOWER_BOUND, steps.count);
  verify_bound_groups(op, UPPER_BOUND, steps.count);
  require_count(op, "reductions", kinds.count, op->results.count);
  for (int i = 0; i < kinds.count; i++)
    verify_atomic_kind(op, (AtomicKind)kinds.at[i], element_of(op->results.at[i]->type));
}

static void verify_subscripts(const Op *op, const Type *memref, const Attr *map, Values operands) {
  require_count(op, "subscripts", map->exprs.count, rank_of(memref));
  verify_inputs(op, map, operands);
}

static void verify_access(const Op *op) {
  const Type *memref = accessed_value(op)->type;
  verify_subscripts(op, memref, op_attr(op, "map"), op_group(op, "indices"));
  if (op->code == OP_AFFINE_VECTOR_LOAD || op->code == OP_AFFINE_VECTOR_STORE)
    require_same_element(op, memref, op->results.count ? result_type(op) : operand_type(op, 0));
}

static void verify_prefetch(const Op *op) {
  verify_access(op);
  verify_locality(op);
}

static void verify_dma(const Op *op) {
  Values rest = op->operands;
  FOR_EACH (name, dma_maps(op->code)) {
    const Attr *map = op_attr(op, name);
    REQUIRE(op, rest.count > input_count_of(map) && is_memref(rest.at[0]->type),
            "expects a memref and the operands for '%s'", name);
    verify_subscripts(op, rest.at[0]->type, map, SLICE(rest, 1, input_count_of(map)));
    rest = DROP(rest, 1 + input_count_of(map));
  }
  REQUIRE(op, rest.count == 1 || (rest.count == 3 && op->code == OP_AFFINE_DMA_START),
          "expects an element count after its tag, and then both stride operands or none");
  FOR_EACH (count, rest)
    REQUIRE(op, is_index(count->type), "expects its counts and its stride to be indices");
}

static const OpInfo ops[] = {
#include "frontend/dialect/affine.def"
};

DIALECT(affine, .directives = affine_directives);
