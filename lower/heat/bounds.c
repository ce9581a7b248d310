#include "lower/heat/bounds.h"

#include "frontend/dialect/arith.h"
#include "frontend/dialect/linalg.h"
#include "frontend/ir/cfg.h"
#include "lower/loops/work.h"
#include "lower/simplify/symbols.h"

enum { DEEPEST_QUERY = 400 };

// DYNAMIC is larger than every bound when it is read as unsigned.
static int64_t larger(int64_t a, int64_t b) { return (uint64_t)a > (uint64_t)b ? a : b; }
static int64_t smaller(int64_t a, int64_t b) { return (uint64_t)a < (uint64_t)b ? a : b; }

static Ops users_of(const Bounds *bounds, const void *thing) {
  const Ops *users = map_get(&bounds->users, thing);
  return users ? *users : (Ops){0};
}

static void add_user(Bounds *bounds, const void *thing, Op *user) {
  if (!map_get(&bounds->users, thing))
    map_put(&bounds->users, thing, NEW(&bounds->ctx->scratch, Ops));
  Ops *users = map_get(&bounds->users, thing);
  PUSH(bounds->ctx, *users, user);
}

Bounds bounds_for(const Op *module, const char *entry) {
  Bounds bounds = {module->ctx, entry, scratch_map(module->ctx),
                   .bounds = scratch_map(module->ctx)};
  WALK (op, module) {
    FOR_EACH (symbol, referenced_symbols(op))
      add_user(&bounds, symbol, op);
    FOR_EACH (successor, op->successors)
      add_user(&bounds, successor, op);
  }
  return bounds;
}

static bool is_call(const Op *op) { return op->code == OP_FUNC_CALL || op->code == OP_LLVM_CALL; }

// Leaves `*slot` NULL if the answer is known already. A query that meets itself gets `in_cycle`.
static int64_t recall(Bounds *bounds, const void *thing, int64_t in_cycle, int64_t **slot) {
  const int64_t *known = map_get(&bounds->bounds, thing);
  *slot = NULL;
  if (known || bounds->depth > DEEPEST_QUERY)
    return known ? *known : DYNAMIC;
  *slot = arena_copy(&bounds->ctx->scratch, &in_cycle, sizeof in_cycle);
  map_put(&bounds->bounds, thing, *slot);
  return in_cycle;
}

// ---- Values

static int64_t largest_of(Bounds *bounds, Values values) {
  int64_t bound = 0;
  FOR_EACH (value, values)
    if (is_integral(value->type) || is_shaped(value->type) || value->type->kind == TYPE_LLVM_STRUCT)
      bound = larger(bound, value_bound(bounds, value));
  return bound;
}

// The value at the same distance from the end, which is how regions pair what they carry.
static int64_t matching_bound(Bounds *bounds, Values values, int from_end, const Type *type) {
  const Value *value = from_end <= values.count ? values.at[values.count - from_end] : NULL;
  return value && value->type == type ? value_bound(bounds, value) : 0;
}

// What goes into the op, and what its regions give back.
static int64_t carried_bound(Bounds *bounds, const Op *op, int from_end, const Type *type) {
  int64_t bound = has_trait(op, LOOP) ? matching_bound(bounds, op->operands, from_end, type) : 0;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      if (block->last && !block->last->successors.count)
        bound = larger(bound, matching_bound(bounds, block->last->operands, from_end, type));
  return bound;
}

static int64_t parameter_bound(Bounds *bounds, const Op *function, int index) {
  int64_t bound = is_public(function) ? DYNAMIC : 0;
  FOR_EACH (user, users_of(bounds, function))
    bound = larger(bound, is_call(user) ? value_bound(bounds, user->operands.at[index]) : DYNAMIC);
  return bound;
}

// For a block that ends with `cond_br (counter < limit)`, where the counter is its argument.
static const Value *loop_limit(const Block *header, const Value **counter) {
  const Op *branch = header->last;
  const Op *test = meaning_of(branch) == OP_CF_COND_BR ? branch->operands.at[0]->op : NULL;
  if (!test || meaning_of(test) != OP_ARITH_CMPI || test->operands.at[0]->block != header)
    return NULL;
  *counter = test->operands.at[0];
  bool less = op_int(test, "predicate") == CMP_SLT || op_int(test, "predicate") == CMP_ULT;
  return less ? test->operands.at[1] : NULL;
}

static int64_t branch_argument_bound(Bounds *bounds, const Value *arg) {
  const Value *counter, *limit = loop_limit(arg->block, &counter);
  if (limit && counter == arg)
    return value_bound(bounds, limit);
  int64_t bound = 0;
  FOR_EACH (branch, users_of(bounds, arg->block))
    for (int i = 0; i < branch->successors.count; i++)
      if (branch->successors.at[i] == arg->block)
        bound = larger(bound, value_bound(bounds, successor_operands(branch, i).at[arg->index]));
  return bound;
}

static int64_t iteration_bound(Bounds *bounds, const Op *loop);

static int64_t argument_bound(Bounds *bounds, const Value *arg) {
  const Op *owner = block_owner(arg->block);
  if (arg->block != arg->block->region->blocks.at[0])
    return branch_argument_bound(bounds, arg);
  if (has_trait(owner, FUNCTION))
    return parameter_bound(bounds, owner, arg->index);
  if (owner->code == OP_SCF_FOR && !arg->index)
    return largest_of(bounds, SLICE(owner->operands, 0, 2));
  if (is_shaped(arg->type) && has_trait(owner, LOOP))
    return carried_bound(bounds, owner, arg->block->args.count - arg->index, arg->type);
  return is_index(arg->type) && !has_trait(owner, FORWARDS) ? iteration_bound(bounds, owner)
                                                            : DYNAMIC;
}

static int64_t magnitude(const Attr *number) {
  if (!number || number->kind != ATTR_INTEGER || number->type->width > 64 ||
      number->integer == DYNAMIC)
    return DYNAMIC;
  return number->integer < 0 ? -number->integer : number->integer;
}

static int64_t integer_result_bound(Bounds *bounds, const Op *op) {
  int64_t first = op->operands.count ? value_bound(bounds, op->operands.at[0]) : DYNAMIC;
  switch (meaning_of(op)) {
  case OP_ARITH_CONSTANT:
  case OP_INDEX_CONSTANT:
  case OP_LLVM_CONSTANT: return magnitude(op_attr(op, "value"));
  case OP_ARITH_ADDI:
  case OP_ARITH_SUBI: return size_add(first, value_bound(bounds, op->operands.at[1]));
  case OP_ARITH_MULI: return size_multiply(first, value_bound(bounds, op->operands.at[1]));
  case OP_ARITH_REMSI:
  case OP_ARITH_REMUI:
  case OP_ARITH_MINSI:
  case OP_ARITH_MINUI: return smaller(first, value_bound(bounds, op->operands.at[1]));
  case OP_ARITH_DIVSI:
  case OP_ARITH_DIVUI:
  case OP_ARITH_SHRSI:
  case OP_ARITH_EXTSI:
  case OP_ARITH_TRUNCI:
  case OP_ARITH_INDEX_CAST:
  case OP_LLVM_EXTRACTVALUE:
  case OP_MEMREF_DIM:
  case OP_TENSOR_DIM: return first;
  case OP_MEMREF_EXTRACT_STRIDED_METADATA:
  case OP_SPARSE_NUMBER_OF_ENTRIES: return element_bound(bounds, op->operands.at[0]);
  case OP_ARITH_MAXSI:
  case OP_ARITH_SELECT: return largest_of(bounds, op->operands);
  default: return DYNAMIC;
  }
}

static int64_t shaped_result_bound(Bounds *bounds, const Value *result) {
  const Op *op = result->op;
  if (destination_of(result))
    return value_bound(bounds, destination_of(result));
  if (op->code == OP_SPARSE_NEW || op->code == OP_MEMREF_LOAD || op->code == OP_LLVM_LOAD)
    return DYNAMIC;
  const Value *source = op->operands.count ? op->operands.at[0] : NULL;
  if (source && is_shaped(source->type) && rank_of(source->type) > rank_of(result->type) &&
      !is_unranked(result->type))
    return element_bound(bounds, source);
  int64_t bound = largest_of(bounds, op->operands);
  FOR_EACH (attr, op->attrs)
    FOR_EACH (size, is_shaped(result->type) ? attr.value->ints : (Ints){0})
      bound = larger(bound, MAX(size, 0));
  return bound;
}

static int64_t result_bound(Bounds *bounds, const Value *result) {
  const Op *op = result->op, *callee = is_call(op) ? referenced_symbol(op, "callee") : NULL;
  int from_end = op->results.count - result->index;
  if (has_trait(op, FORWARDS) && op->regions.count)
    return carried_bound(bounds, op, from_end, result->type);
  if (is_call(op))
    return callee && op_body(callee, 0) ? carried_bound(bounds, callee, from_end, result->type)
                                        : DYNAMIC;
  return is_integral(result->type) ? integer_result_bound(bounds, op)
                                   : shaped_result_bound(bounds, result);
}

// A loop may count an integer up without end, but seldom grows a buffer.
int64_t value_bound(Bounds *bounds, const Value *value) {
  const Type *type = value->type;
  int64_t known = 0, *slot;
  FOR_EACH (size, type->shape)
    known = MAX(known, size);
  if (is_bool(type) || (is_shaped(type) && has_static_shape(type)))
    return MAX(known, 1);
  int64_t bound = recall(bounds, value, is_integral(type) ? DYNAMIC : 0, &slot);
  if (!slot)
    return bound;
  bounds->depth++;
  *slot = larger(known, value->op ? result_bound(bounds, value) : argument_bound(bounds, value));
  bounds->depth--;
  return *slot;
}

int64_t element_bound(Bounds *bounds, const Value *shaped) {
  int64_t count = is_unranked(shaped->type) ? value_bound(bounds, shaped) : 1;
  FOR_EACH (size, shaped->type->shape)
    count = size_multiply(count, size == DYNAMIC ? value_bound(bounds, shaped) : size);
  return count;
}

// ---- Frequencies

static int64_t trip_bound(Bounds *bounds, const Value *lower, const Value *upper,
                          const Value *step) {
  int64_t span =
      size_add(value_bound(bounds, upper),
               known_int(lower) < 0 && known_int(lower) != DYNAMIC ? -known_int(lower) : 0);
  return span == DYNAMIC || known_int(step) <= 1 ? span : span / known_int(step) + 1;
}

static int64_t structured_bound(Bounds *bounds, const Op *op) {
  Ints sizes = static_loop_sizes(op);
  int64_t count = 1;
  for (int loop = 0; loop < sizes.count; loop++) {
    for (int i = 0; i < op->operands.count; i++)
      if (result_of_dim(indexing_maps(op).at[i], loop) >= 0)
        sizes.at[loop] = smaller(sizes.at[loop], value_bound(bounds, op->operands.at[i]));
    count = size_multiply(count, sizes.at[loop]);
  }
  return count;
}

// How often the op runs its regions. One that is not named here runs once for each element.
static int64_t iteration_bound(Bounds *bounds, const Op *loop) {
  if (is_structured(loop))
    return structured_bound(bounds, loop);
  if (loop->code == OP_SCF_FOR || loop->code == OP_SCF_PARALLEL || loop->code == OP_SCF_FORALL) {
    Values lower = loop_bounds(loop, "lower"), upper = loop_bounds(loop, "upper");
    Values steps = loop_bounds(loop, "step");
    int64_t count = 1;
    for (int i = 0; i < steps.count; i++)
      count = size_multiply(count, trip_bound(bounds, lower.at[i], upper.at[i], steps.at[i]));
    return count;
  }
  if (loop->code == OP_SCF_WHILE)
    return DYNAMIC;
  FOR_EACH (values, GROUPS(loop->operands, loop->results))
    FOR_EACH (value, values)
      if (is_tensor(value->type))
        return element_bound(bounds, value);
  return DYNAMIC;
}

static int64_t entry_block_runs(Bounds *bounds, const Op *owner) {
  if (has_trait(owner, FUNCTION)) {
    int64_t runs = !is_public(owner)                                               ? 0
                   : bounds->entry && same_text(symbol_name(owner), bounds->entry) ? 1
                                                                                   : DYNAMIC;
    FOR_EACH (user, users_of(bounds, owner))
      runs = size_add(runs, is_call(user) || !enclosing(user, FUNCTION)
                                ? block_runs(bounds, user->block)
                                : DYNAMIC);
    return runs;
  }
  int64_t runs = owner->block ? block_runs(bounds, owner->block) : 1;
  return has_trait(owner, LOOP) ? size_multiply(runs, iteration_bound(bounds, owner)) : runs;
}

// Multiplies the runs of each block between a loop's header and the block that branches back to it.
static void count_loop(Bounds *bounds, const Dominators *tree, const Block *header,
                       Blocks pending) {
  const Value *counter, *limit = loop_limit(header, &counter);
  int64_t trips = limit ? size_add(value_bound(bounds, limit), 1) : DYNAMIC;
  Map seen = scratch_map(bounds->ctx);
  while (pending.count) {
    const Block *block = pending.at[--pending.count];
    int64_t *runs = map_get(&bounds->bounds, block);
    if (!runs || !map_add(&seen, block))
      continue;
    *runs = size_multiply(*runs, dominates(tree, header, block) ? trips : DYNAMIC);
    FOR_EACH (branch, block == header ? (Ops){0} : users_of(bounds, block))
      PUSH(bounds->ctx, pending, branch->block);
  }
}

static void count_branching_region(Bounds *bounds, const Region *region, int64_t entered) {
  Blocks order = reverse_postorder(region);
  Dominators tree = find_dominators(region);
  FOR_EACH (block, DROP(order, 1))
    map_put(&bounds->bounds, block, arena_copy(&bounds->ctx->scratch, &entered, sizeof entered));
  Map earlier = scratch_map(bounds->ctx);
  FOR_EACH (block, order) {
    Blocks latches = {0};
    FOR_EACH (branch, users_of(bounds, block))
      if (!map_get(&earlier, branch->block))
        PUSH(bounds->ctx, latches, branch->block);
    if (latches.count)
      count_loop(bounds, &tree, block, latches);
    map_add(&earlier, block);
  }
}

int64_t block_runs(Bounds *bounds, const Block *block) {
  const Block *entry = block->region->blocks.at[0];
  int64_t *slot;
  recall(bounds, entry, DYNAMIC, &slot);
  if (slot) {
    bounds->depth++;
    *slot = entry_block_runs(bounds, block_owner(block));
    if (block->region->blocks.count > 1)
      count_branching_region(bounds, block->region, *slot);
    bounds->depth--;
  }
  const int64_t *runs = map_get(&bounds->bounds, block);
  return runs ? *runs : DYNAMIC;
}
