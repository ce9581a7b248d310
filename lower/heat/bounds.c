#include "lower/heat/bounds.h"

#include "frontend/dialect/arith.h"
#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "frontend/ir/cfg.h"
#include "lower/emit/control.h"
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
  Bounds bounds = {module->ctx, entry, scratch_map(module->ctx), scratch_map(module->ctx),
                   .queries = {.arena = &module->ctx->scratch}};
  WALK (op, module) {
    FOR_EACH (symbol, referenced_symbols(op))
      add_user(&bounds, symbol, op);
    FOR_EACH (successor, op->successors)
      add_user(&bounds, successor, op);
    if (op->code == OP_FUNC_CALL_INDIRECT)
      PUSH(op->ctx, bounds.indirect_calls, op);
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

// A query is about one part of a value: a dimension, or a member of a descriptor struct.
enum { EVERY_PART = -1 };

static int64_t part_bound(Bounds *bounds, const Value *value, int64_t part);

static int64_t largest_of(Bounds *bounds, Values values) {
  int64_t bound = 0;
  FOR_EACH (value, values)
    if (is_integral(value->type) || is_shaped(value->type))
      bound = larger(bound, value_bound(bounds, value));
  return bound;
}

// A value that a region op carries, by its distance from the end of the lists that hold it.
typedef struct {
  int from_end;
  const Type *type;
  int64_t part;
} Carried;

static int64_t matching_bound(Bounds *bounds, Values values, Carried carried) {
  const Value *value =
      carried.from_end <= values.count ? values.at[values.count - carried.from_end] : NULL;
  return value && value->type == carried.type ? part_bound(bounds, value, carried.part) : 0;
}

// What goes into the op, and what its regions give back.
static int64_t carried_bound(Bounds *bounds, const Op *op, Carried carried) {
  int64_t bound = has_trait(op, LOOP) ? matching_bound(bounds, op->operands, carried) : 0;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      if (block->last && !block->last->successors.count)
        bound = larger(bound, matching_bound(bounds, block->last->operands, carried));
  return bound;
}

static int64_t parameter_bound(Bounds *bounds, const Op *function, int index, int64_t part) {
  int64_t bound = is_public(function) ? DYNAMIC : 0;
  FOR_EACH (user, users_of(bounds, function))
    bound =
        larger(bound, is_call(user) ? part_bound(bounds, user->operands.at[index], part) : DYNAMIC);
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

static int64_t branch_argument_bound(Bounds *bounds, const Value *arg, int64_t part) {
  const Value *counter, *limit = loop_limit(arg->block, &counter);
  if (limit && counter == arg)
    return value_bound(bounds, limit);
  int64_t bound = 0;
  FOR_EACH (branch, users_of(bounds, arg->block))
    for (int i = 0; i < branch->successors.count; i++)
      if (branch->successors.at[i] == arg->block)
        bound =
            larger(bound, part_bound(bounds, successor_operands(branch, i).at[arg->index], part));
  return bound;
}

static int64_t iteration_bound(Bounds *bounds, const Op *loop);

static int64_t argument_bound(Bounds *bounds, const Value *arg, int64_t part) {
  const Op *owner = block_owner(arg->block);
  if (arg->block != arg->block->region->blocks.at[0])
    return branch_argument_bound(bounds, arg, part);
  if (has_trait(owner, FUNCTION))
    return parameter_bound(bounds, owner, arg->index, part);
  if (owner->code == OP_SCF_FOR && !arg->index)
    return largest_of(bounds, SLICE(owner->operands, 0, 2));
  if (is_shaped(arg->type) && has_trait(owner, LOOP))
    return carried_bound(bounds, owner,
                         (Carried){arg->block->args.count - arg->index, arg->type, part});
  return is_index(arg->type) && has_trait(owner, LOOP) && owner->code != OP_SCF_FOR
             ? iteration_bound(bounds, owner)
             : DYNAMIC;
}

static int64_t magnitude(const Attr *number) {
  if (!number || number->kind != ATTR_INTEGER || number->type->width > 64 ||
      number->integer == DYNAMIC)
    return DYNAMIC;
  return number->integer < 0 ? -number->integer : number->integer;
}

static int64_t member_number(const Op *op) {
  Ints position = op_ints(op, "position");
  return position.count == 2 ? position.at[0] * MAX_RANK + position.at[1] : 0;
}

static int64_t operand_bound(Bounds *bounds, const Op *op, int operand) {
  return value_bound(bounds, op->operands.at[operand]);
}

static int64_t integer_result_bound(Bounds *bounds, const Op *op) {
  switch (meaning_of(op)) {
  case OP_ARITH_CONSTANT:
  case OP_INDEX_CONSTANT:
  case OP_LLVM_CONSTANT: return magnitude(op_attr(op, "value"));
  case OP_ARITH_ADDI:
  case OP_ARITH_SUBI: return size_add(operand_bound(bounds, op, 0), operand_bound(bounds, op, 1));
  case OP_ARITH_MULI:
    return size_multiply(operand_bound(bounds, op, 0), operand_bound(bounds, op, 1));
  case OP_ARITH_REMSI:
  case OP_ARITH_REMUI:
  case OP_ARITH_MINSI:
  case OP_ARITH_MINUI: return smaller(operand_bound(bounds, op, 0), operand_bound(bounds, op, 1));
  case OP_ARITH_DIVSI:
  case OP_ARITH_DIVUI:
  case OP_ARITH_CEILDIVSI:
  case OP_ARITH_CEILDIVUI:
  case OP_ARITH_FLOORDIVSI:
  case OP_ARITH_SHRSI:
  case OP_ARITH_EXTSI:
  case OP_ARITH_TRUNCI:
  case OP_ARITH_INDEX_CAST: return operand_bound(bounds, op, 0);
  case OP_ARITH_MAXSI:
  case OP_ARITH_SELECT: return largest_of(bounds, op->operands);
  case OP_LLVM_EXTRACTVALUE:
    return member_number(op) ? part_bound(bounds, op->operands.at[0], member_number(op)) : DYNAMIC;
  case OP_MEMREF_DIM:
  case OP_TENSOR_DIM:
    return part_bound(bounds, op->operands.at[0], MAX(known_int(op->operands.at[1]), EVERY_PART));
  case OP_MEMREF_EXTRACT_STRIDED_METADATA:
  case OP_SPARSE_NUMBER_OF_ENTRIES: return element_bound(bounds, op->operands.at[0]);
  case OP_VECTOR_VSCALE: return 1;
  default: return DYNAMIC;
  }
}

static int64_t shaped_result_bound(Bounds *bounds, const Value *result, int64_t dim) {
  const Op *op = result->op;
  const Value *size = dim >= 0 ? known_dim(result, (int)dim) : NULL;
  const Value *source = destination_of(result) ? destination_of(result)
                        : op->operands.count   ? op->operands.at[0]
                                               : NULL;
  if (size)
    return value_bound(bounds, size);
  if (op->code == OP_SPARSE_NEW || op->code == OP_MEMREF_LOAD)
    return DYNAMIC;
  if (source && is_shaped(source->type) && rank_of(source->type) > rank_of(result->type) &&
      !is_unranked(result->type))
    return element_bound(bounds, source);
  if (destination_of(result) ||
      (op->operands.count == 1 && is_shaped(source->type) && !op->attrs.count))
    return part_bound(bounds, source, dim);
  int64_t bound = largest_of(bounds, op->operands);
  FOR_EACH (attr, op->attrs)
    FOR_EACH (constant_size, attr.value->ints)
      bound = larger(bound, MAX(constant_size, 0));
  return bound;
}

static int64_t result_bound(Bounds *bounds, const Value *result, int64_t part) {
  const Op *op = result->op, *callee = is_call(op) ? referenced_symbol(op, "callee") : NULL;
  Carried carried = {op->results.count - result->index, result->type, part};
  if (has_trait(op, FORWARDS) && op->regions.count)
    return carried_bound(bounds, op, carried);
  if (is_call(op))
    return callee && op_body(callee, 0) ? carried_bound(bounds, callee, carried) : DYNAMIC;
  if (op->code == OP_LLVM_INSERTVALUE)
    return member_number(op) == part ? operand_bound(bounds, op, 1)
                                     : part_bound(bounds, op->operands.at[0], part);
  if (is_integral(result->type))
    return integer_result_bound(bounds, op);
  return is_shaped(result->type) ? shaped_result_bound(bounds, result, part) : DYNAMIC;
}

// A loop may count an integer up without end, but seldom grows a buffer.
static int64_t part_bound(Bounds *bounds, const Value *value, int64_t part) {
  const Type *type = value->type;
  int64_t bound = 0, *slot;
  if (part == EVERY_PART && is_shaped(type) && !is_unranked(type)) {
    for (int dim = 0; dim < rank_of(type); dim++)
      bound = larger(bound, part_bound(bounds, value, dim));
    return bound;
  }
  if (is_shaped(type) && part >= 0 && part < rank_of(type) && type->shape.at[part] != DYNAMIC)
    return type->shape.at[part];
  if (is_bool(type))
    return 1;
  const intptr_t query[] = {(intptr_t)value, part};
  bound = recall(bounds, intern_bytes(&bounds->queries, query, sizeof query),
                 is_integral(type) ? DYNAMIC : 0, &slot);
  if (!slot)
    return bound;
  bounds->depth++;
  *slot = value->op ? result_bound(bounds, value, part) : argument_bound(bounds, value, part);
  bounds->depth--;
  return *slot;
}

int64_t value_bound(Bounds *bounds, const Value *value) {
  return part_bound(bounds, value, EVERY_PART);
}

int64_t element_bound(Bounds *bounds, const Value *shaped) {
  int64_t count = is_unranked(shaped->type) ? value_bound(bounds, shaped) : 1;
  for (int dim = 0; dim < rank_of(shaped->type); dim++)
    count = size_multiply(count, part_bound(bounds, shaped, dim));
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
    for (int i = 0; i < op->operands.count; i++) {
      int dim = result_of_dim(indexing_maps(op).at[i], loop);
      if (dim >= 0)
        sizes.at[loop] = smaller(sizes.at[loop], part_bound(bounds, op->operands.at[i], dim));
    }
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

// Any indirect call may reach a function whose address is taken.
static int64_t calls_through(Bounds *bounds, const Op *reference) {
  if (is_call(reference) || !enclosing(reference, FUNCTION))
    return block_runs(bounds, reference->block);
  int64_t runs = reference->code == OP_FUNC_CONSTANT && bounds->indirect_calls.count ? 0 : DYNAMIC;
  FOR_EACH (call, bounds->indirect_calls)
    runs = size_add(runs, block_runs(bounds, call->block));
  return runs;
}

static int64_t entry_block_runs(Bounds *bounds, const Op *owner) {
  if (has_trait(owner, FUNCTION)) {
    bool is_entry = bounds->entry && same_text(symbol_name(owner), bounds->entry);
    int64_t runs = is_entry ? 1 : is_public(owner) ? DYNAMIC : 0;
    FOR_EACH (user, users_of(bounds, owner))
      runs = size_add(runs, calls_through(bounds, user));
    return runs;
  }
  int64_t runs = owner->block ? block_runs(bounds, owner->block) : 1;
  return has_trait(owner, LOOP) ? size_multiply(runs, iteration_bound(bounds, owner)) : runs;
}

// The blocks from a loop's header to those that branch back to it.
static Blocks loop_blocks(const Bounds *bounds, const Block *header, Blocks pending) {
  Map seen = scratch_map(bounds->ctx);
  Blocks blocks = {0};
  while (pending.count) {
    Block *block = pending.at[--pending.count];
    if (!map_get(&bounds->bounds, block) || !map_add(&seen, block))
      continue;
    PUSH(bounds->ctx, blocks, block);
    FOR_EACH (branch, block == header ? (Ops){0} : users_of(bounds, block))
      PUSH(bounds->ctx, pending, branch->block);
  }
  return blocks;
}

// Such a loop spends its time in printf, however well it is compiled.
static bool only_prints(Blocks loop) {
  enum { MOST_BLOCKS = 4 };
  bool prints = false;
  FOR_EACH (block, loop.count <= MOST_BLOCKS ? loop : (Blocks){0}) {
    FOR_EACH_OP (op, block) {
      const Op *callee = is_call(op) ? referenced_symbol(op, "callee") : NULL;
      if (op->regions.count || (is_call(op) && (!callee || op_body(callee, 0))))
        return false;
      prints |= callee && starts_with(symbol_name(callee), "print");
    }
  }
  return prints;
}

static void count_loop(Bounds *bounds, const Dominators *tree, const Block *header,
                       Blocks latches) {
  Blocks loop = loop_blocks(bounds, header, latches);
  const Value *counter, *limit = loop_limit(header, &counter);
  int64_t trips = only_prints(loop) ? 1 : limit ? size_add(value_bound(bounds, limit), 1) : DYNAMIC;
  FOR_EACH (block, loop) {
    int64_t *runs = map_get(&bounds->bounds, block);
    *runs = size_multiply(*runs, dominates(tree, header, block) ? trips : DYNAMIC);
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
