#include "lower/bufferize/ownership.h"

#include "frontend/dialect/linalg.h"
#include "frontend/ir/cfg.h"

static Value *used_value(const Use *use) { return use->user->operands.at[use_index(use)]; }

static bool is_view(const Op *op) {
  return has_trait(op, VIEW) ||
         (op->code == OP_BUFFERIZATION_TO_BUFFER && op_attr(op, "read_only"));
}

Value *holder_of(Value *value) {
  while (value->op && has_trait(value->op, VIEW) && is_tensor(value->type) &&
         value->op->code != OP_TENSOR_EXTRACT_SLICE)
    value = value->op->operands.at[0];
  return value;
}

// Without `restrict`, the memref may change while the tensor lives, so to_tensor copies it.
bool is_owner(const Ownership *o, const Value *value) {
  const Op *op = value->op;
  if (!is_tensor(value->type))
    return op && op->code == OP_BUFFERIZATION_TO_BUFFER && !is_view(op);
  if (!op) {
    const Op *owner = block_owner(value->block);
    return !has_trait(owner, FUNCTION) || value->block != op_body(owner, 0) ||
           map_get(&o->owned_parameters, value);
  }
  return !is_view(op) && !has_trait(op, CONSTANT) &&
         !(op->code == OP_BUFFERIZATION_TO_TENSOR && op_attr(op, "restrict"));
}

static bool is_destination(const Op *op, int operand) {
  const char *name = info_of(op)->destination;
  Values group = name ? op_group(op, name) : NO_VALUES;
  return name && op->operands.at + operand >= group.at &&
         op->operands.at + operand < group.at + group.count;
}

bool is_consumed(const Ownership *o, const Use *use) {
  const Op *op = use->user;
  if (!is_tensor(used_value(use)->type))
    return false;
  if (op->code == OP_FUNC_CALL) {
    const Block *callee = op_body(referenced_symbol(op, "callee"), 0);
    return callee && map_get(&o->owned_parameters, callee->args.at[use_index(use)]);
  }
  if (op->code == OP_BUFFERIZATION_TO_BUFFER)
    return !is_view(op);
  return has_trait(op, FORWARDS) || is_destination(op, use_index(use));
}

bool ignores_contents(const Use *use) {
  const Op *op = use->user;
  if (op->code == OP_BUFFERIZATION_MATERIALIZE)
    return use_index(use) == 1;
  return op->code == OP_TENSOR_DIM || op->code == OP_BUFFERIZATION_DEALLOC_TENSOR ||
         (op->code == OP_LINALG_GENERIC && overwrites_operand(op, use_index(use)));
}

bool is_branching(const Op *op) {
  return op->regions.count && has_trait(op, FORWARDS) && !has_trait(op, LOOP) &&
         info_of(op)->terminator;
}

static bool lets_memref_escape(const Use *use) {
  const Op *op = use->user;
  if (op->code == OP_FUNC_CALL) {
    FOR_EACH (result, op->results)
      if (is_memref(result->type))
        return true;
    return false;
  }
  return has_trait(op, FORWARDS) || op->code == OP_MEMREF_DEALLOC ||
         op->code == OP_MEMREF_REALLOC || op->code == OP_BUILTIN_UNREALIZED_CAST ||
         (op->code == OP_MEMREF_STORE && !use_index(use));
}

static void collect_uses(Context *ctx, Lifetime *lifetime) {
  for (Values pending = COPY(ctx, VALUES(lifetime->holder)); pending.count;) {
    const Value *value = pending.at[--pending.count];
    FOR_EACH_USE (use, value) {
      const Op *op = use->user;
      if (op->code == OP_TENSOR_DIM || op->code == OP_MEMREF_DIM)
        continue;
      PUSH(ctx, lifetime->uses, use);
      lifetime->escapes |= is_memref(value->type) && lets_memref_escape(use);
      if (is_view(op) || (op->code == OP_BUFFERIZATION_TO_TENSOR && op_attr(op, "restrict")))
        PUSH(ctx, pending, op_result(op));
    }
  }
}

static void find_live_blocks(const Ownership *o, Lifetime *lifetime) {
  const Block *home = defining_block(lifetime->holder);
  Blocks pending = {0};
  FOR_EACH (use, lifetime->uses)
    PUSH(o->ctx, pending, ancestor_in(use->user, home->region)->block);
  while (pending.count) {
    const Block *block = pending.at[--pending.count];
    const Blocks *predecessors = map_get(&o->predecessors, block);
    if (block != home && map_add(&lifetime->live_blocks, block) && predecessors)
      APPEND(o->ctx, pending, *predecessors);
  }
}

Lifetime lifetime_of(const Ownership *o, Value *holder) {
  Lifetime lifetime = {holder, .live_blocks = scratch_map(o->ctx)};
  collect_uses(o->ctx, &lifetime);
  if (defining_block(holder)->region->blocks.count > 1)
    find_live_blocks(o, &lifetime);
  return lifetime;
}

bool is_live_out(const Lifetime *lifetime, const Block *block) {
  FOR_EACH (successor, successors_of(block))
    if (map_get(&lifetime->live_blocks, successor))
      return true;
  return false;
}

// An elementwise op may write each element of a buffer right after it has read that element.
static bool reads_in_step(const Use *read, const Use *write) {
  const Op *op = write->user;
  if (op->code != OP_LINALG_GENERIC || use_index(read) >= input_count(op) ||
      used_value(read) != used_value(write) || used_value(read)->type->encoding)
    return false;
  const Attr *map = indexing_maps(op).at[use_index(write)];
  return is_permutation(map) && map == indexing_maps(op).at[use_index(read)];
}

// Whether `other` may run during or after `use`, in one pass through the block `home`.
static bool may_follow(const Use *use, const Use *other, const Block *home) {
  if (other->user == use->user)
    return other != use && !reads_in_step(other, use);
  for (const Op *op = use->user;; op = op_parent(op)) {
    const Op *beside = ancestor_in(other->user, op->block->region);
    if (beside == op)
      return op == use->user; // otherwise the two are in different branches of `op`
    if (beside)
      return beside->block == op->block && comes_before(op, beside);
    if (op->block->region == home->region)
      return false;
  }
}

bool can_take(const Ownership *o, const Use *use) {
  Value *holder = holder_of(used_value(use));
  if (!is_owner(o, holder))
    return false;
  const Block *home = defining_block(holder);
  const Op *outermost = use->user;
  while (outermost->block->region != home->region) {
    outermost = op_parent(outermost);
    if (!is_branching(outermost))
      return false;
  }
  Lifetime lifetime = lifetime_of(o, holder);
  FOR_EACH (other, lifetime.uses)
    if (may_follow(use, other, home))
      return false;
  return !lifetime.escapes && !is_live_out(&lifetime, outermost->block);
}

// Tries the parameter as an owner, and keeps it one if that saves a copy.
static bool adopt_parameter(Ownership *o, Value *parameter) {
  if (!is_tensor(parameter->type) || !map_add(&o->owned_parameters, parameter))
    return false;
  FOR_EACH (use, lifetime_of(o, parameter).uses)
    if (holder_of(used_value(use)) == parameter && is_consumed(o, use) && can_take(o, use))
      return true;
  map_put(&o->owned_parameters, parameter, NULL);
  return false;
}

static void add_predecessor(Ownership *o, const Block *block, Block *predecessor) {
  Blocks *known = map_get(&o->predecessors, block);
  if (!known) {
    known = NEW(&o->ctx->scratch, Blocks);
    map_put(&o->predecessors, block, known);
  }
  PUSH(o->ctx, *known, predecessor);
}

Ownership analyze_ownership(const Op *module) {
  Ownership o = {module->ctx, scratch_map(module->ctx), scratch_map(module->ctx)};
  Values parameters = {0};
  WALK (op, module) {
    FOR_EACH (successor, op->successors)
      add_predecessor(&o, successor, op->block);
    if (op->code == OP_FUNC_FUNC && op_body(op, 0) && !is_public(op))
      APPEND(o.ctx, parameters, op_body(op, 0)->args);
  }
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (parameter, parameters)
      changed |= adopt_parameter(&o, parameter);
  }
  return o;
}
