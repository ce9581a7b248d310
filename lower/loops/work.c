#include "lower/loops/work.h"

#include "frontend/dialect/linalg.h"
#include "frontend/dialect/memref.h"
#include "frontend/dialect/shaped.h"
#include "lower/emit/memory.h"

// ---- Order

static bool is_call(const Op *op) { return op->code == OP_FUNC_CALL || op->code == OP_LLVM_CALL; }

// NULL unless the call is to a function that has a body.
static const Op *defined_callee(const Op *op) {
  const Op *callee = is_call(op) && op_attr(op, "callee") ? referenced_symbol(op, "callee") : NULL;
  return callee && has_trait(callee, FUNCTION) && op_body(callee, 0) ? callee : NULL;
}

static bool is_unordered(const Op *op) {
  switch (op->code) {
  case OP_MEMREF_ATOMIC_RMW:
    return is_integer(result_type(op)) && !op_result(op)->uses &&
           op_int(op, "kind") != ATOMIC_ASSIGN;
  case OP_MEMREF_GENERIC_ATOMIC_RMW:
  case OP_VECTOR_PRINT: return false;
  case OP_CF_ASSERT:
  case OP_LLVM_ALLOCA: return true;
  case OP_LLVM_LOAD:
  case OP_LLVM_STORE: return !op_attr(op, "volatile_") && !op_attr(op, "ordering");
  default: break;
  }
  FOR_EACH (prefix, NAMES("scf.", "memref.", "vector.", "linalg.", "llvm.intr.stack"))
    if (starts_with(op_name(op), prefix))
      return true;
  return has_trait(op, PURE | READS | ALLOCATES | BODY_EFFECTS | TERMINATOR);
}

const Op *find_ordered_op(const Op *loop) {
  Map seen = scratch_map(loop->ctx);
  LIST(const Op *) pending = {0};
  PUSH(loop->ctx, pending, loop);
  while (pending.count) {
    WALK (op, pending.at[--pending.count]) {
      const Op *callee = defined_callee(op);
      if (callee && map_add(&seen, callee))
        PUSH(loop->ctx, pending, callee);
      if (!callee && !is_unordered(op))
        return op;
    }
  }
  return NULL;
}

// ---- Cost

enum { GUESSED_TRIPS = 32, SLOW_OP_WORK = 16, RECURSION_WORK = 512, DEEPEST_SEARCH = 16 };

Value *trip_count(Builder *b, Value *lower, Value *upper, Value *step) {
  Value *span = sub(b, binary(b, OP_ARITH_MAXSI, upper, lower), lower);
  return known_int(step) == 1 ? span : binary(b, OP_ARITH_CEILDIVUI, span, step);
}

static bool is_counted_loop(const Op *op) {
  return op->code == OP_SCF_FOR || op->code == OP_SCF_PARALLEL || op->code == OP_SCF_FORALL;
}

typedef struct {
  Builder b;
  const Op *root;
  Map typical;        // of values
  Map callees;        // their work
  int depth, nesting; // of the search for a value or callee, and of regions
} Estimate;

static Value *typical_value(Estimate *e, Value *value);

static Value *typical_index(Estimate *e, const Value *index) {
  const Op *loop = block_owner(index->block);
  if (!is_counted_loop(loop) || index->index >= loop_bounds(loop, "step").count ||
      !is_index(index->type))
    return NULL;
  Value *lower = typical_value(e, loop_bounds(loop, "lower").at[index->index]);
  Value *upper = typical_value(e, loop_bounds(loop, "upper").at[index->index]);
  return lower && upper ? binary(&e->b, OP_ARITH_SHRSI, add(&e->b, lower, upper), idx(&e->b, 1))
                        : NULL;
}

static Value *typical_result(Estimate *e, const Op *op) {
  bool is_safe =
      has_trait(op, PURE) && (!has_trait(op, MAY_TRAP) || known_int(LAST(op->operands)) > 0 ||
                              (op->code == OP_MEMREF_DIM && rank_of(operand_type(op, 0))));
  if (!is_safe || op->regions.count || op->results.count != 1 || !is_integral(result_type(op)))
    return NULL;
  OpParts parts = op_parts(op);
  FOR_EACH (group, parts.groups)
    for (int i = 0; i < group.count; i++)
      if (!(group.at[i] = typical_value(e, group.at[i])))
        return NULL;
  return build_value(&e->b, op->code, parts);
}

// What `value` is halfway through the loops, in terms that hold before them; NULL if unknown.
static Value *typical_value(Estimate *e, Value *value) {
  if (is_floating(value) || (e->root && !is_defined_inside(value, e->root)))
    return value;
  if (e->depth < DEEPEST_SEARCH && !map_get(&e->typical, value)) {
    map_put(&e->typical, value, e);
    e->depth++;
    Value *typical = value->op ? typical_result(e, value->op) : typical_index(e, value);
    e->depth--;
    if (typical)
      map_put(&e->typical, value, typical);
  }
  void *known = map_get(&e->typical, value);
  return known == e ? NULL : known;
}

static Value *typical_trips(Estimate *e, const Op *loop, int dim) {
  Values bounds = {0};
  FOR_EACH (slot, NAMES("lower", "upper", "step")) {
    Value *bound = typical_value(e, loop_bounds(loop, slot).at[dim]);
    if (!bound)
      return idx(&e->b, GUESSED_TRIPS);
    PUSH(e->b.ctx, bounds, convert(&e->b, bound, index_type(e->b.ctx), AS_SIGNED));
  }
  // The loop may never be reached, so its step need not be valid here.
  Value *step = binary(&e->b, OP_ARITH_MAXSI, bounds.at[2], idx(&e->b, 1));
  return trip_count(&e->b, bounds.at[0], bounds.at[1], step);
}

static Value *typical_size(Estimate *e, Value *shaped, int dim) {
  Value *known = known_dim(shaped, dim), *size = known ? typical_value(e, known) : NULL;
  if (!size && typical_value(e, shaped))
    size = dim_of(&e->b, shaped, dim);
  return size ? size : idx(&e->b, GUESSED_TRIPS);
}

// How often the op runs its regions, or how many elements it moves.
static Value *repetitions(Estimate *e, const Op *op) {
  Values factors = {0};
  if (is_counted_loop(op)) {
    for (int i = 0; i < loop_bounds(op, "step").count; i++)
      PUSH(op->ctx, factors, typical_trips(e, op, i));
  } else if (is_structured(op)) {
    for (int loop = 0; loop < loop_count(op); loop++)
      for (int i = 0; i < op->operands.count && factors.count == loop; i++)
        if (result_of_dim(indexing_maps(op).at[i], loop) >= 0)
          PUSH(op->ctx, factors,
               typical_size(e, op->operands.at[i], result_of_dim(indexing_maps(op).at[i], loop)));
  } else if (op->code == OP_MEMREF_COPY) {
    for (int i = 0; i < rank_of(operand_type(op, 0)); i++)
      PUSH(op->ctx, factors, typical_size(e, op->operands.at[0], i));
  } else if (has_trait(op, LOOP) || (op->regions.count && op->regions.at[0]->blocks.count > 1)) {
    return idx(&e->b, GUESSED_TRIPS);
  }
  return product_of(&e->b, factors);
}

static Value *inner_work(Estimate *e, const Op *op);

// A callee's own values are out of reach, so its work comes out as a constant.
static Value *call_work(Estimate *e, const Op *callee) {
  if (!map_get(&e->callees, callee) && e->depth < DEEPEST_SEARCH) {
    const Op *root = e->root;
    map_put(&e->callees, callee, idx(&e->b, RECURSION_WORK));
    e->root = NULL;
    e->depth++;
    map_put(&e->callees, callee, inner_work(e, callee));
    e->depth--;
    e->root = root;
  }
  Value *work = map_get(&e->callees, callee);
  return work ? work : idx(&e->b, SLOW_OP_WORK);
}

static int64_t own_work(const Op *op) {
  enum { LANES_PER_OP = 4 };
  bool is_slow = starts_with(op_name(op), "math.") || has_trait(op, MAY_TRAP | ALLOCATES);
  const Type *type = op->results.count ? result_type(op) : NULL;
  int64_t lanes = type && is_vector(type) ? MAX(element_count(type), 0) : 0;
  return (is_slow ? SLOW_OP_WORK : 1) * (1 + lanes / LANES_PER_OP);
}

static Value *inner_work(Estimate *e, const Op *op) {
  int64_t plain = 0;
  Value *work = idx(&e->b, 0);
  FOR_EACH (region, op->regions) {
    FOR_EACH (block, region->blocks) {
      FOR_EACH_OP (inner, block) {
        plain += own_work(inner);
        if (defined_callee(inner)) {
          work = add(&e->b, work, call_work(e, defined_callee(inner)));
        } else if ((inner->regions.count || inner->code == OP_MEMREF_COPY) &&
                   e->nesting < DEEPEST_SEARCH) {
          e->nesting++;
          Value *each = inner_work(e, inner);
          e->nesting--;
          work = add(&e->b, work, mul(&e->b, each, repetitions(e, inner)));
        }
      }
    }
  }
  return add(&e->b, work, idx(&e->b, MAX(plain, 1)));
}

static Estimate estimate_for(Op *loop) {
  return (Estimate){builder_before(loop), loop, scratch_map(loop->ctx),
                    .callees = scratch_map(loop->ctx)};
}

Value *iteration_work(Op *loop) {
  Estimate e = estimate_for(loop);
  return inner_work(&e, loop);
}

Value *loop_work(Op *loop) {
  Estimate e = estimate_for(loop);
  Value *each = inner_work(&e, loop);
  return mul(&e.b, each, repetitions(&e, loop));
}
