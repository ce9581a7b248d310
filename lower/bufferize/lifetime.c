// How long a buffer is needed, and so whether a use may take it over.
#include "frontend/dialect/linalg.h"
#include "frontend/ir/cfg.h"
#include "frontend/ir/encoding.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/memory.h"

bool asks_only_for_shape(const Op *op) {
  return op->code == OP_TENSOR_DIM || op->code == OP_TENSOR_RANK || op->code == OP_MEMREF_DIM ||
         op->code == OP_MEMREF_RANK;
}

Uses real_uses(const Value *value) {
  Uses uses = {0};
  FOR_EACH_USE (use, value)
    if (!asks_only_for_shape(use->user))
      PUSH(value->type->ctx, uses, use);
  return uses;
}

Uses uses_of_storage(Value *memref) {
  Context *ctx = memref->type->ctx;
  Uses uses = real_uses(viewed_whole(memref));
  for (int i = 0; i < uses.count; i++)
    if (has_trait(uses.at[i]->user, VIEW) && !use_index(uses.at[i]))
      APPEND(ctx, uses, real_uses(op_result(uses.at[i]->user)));
  return uses;
}

// The search for everything that may stand for a buffer.
typedef struct {
  Lifetime *lifetime;
  const Region *home;
  Values pending;
  Map seen;
} Aliases;

static void add_memrefs(Aliases *aliases, Values values) {
  FOR_EACH (value, values)
    if (is_memref(value->type) && map_add(&aliases->seen, value))
      PUSH(value->type->ctx, aliases->pending, value);
}

static void add_all_memrefs_of(Aliases *aliases, const Op *op) {
  add_memrefs(aliases, op->results);
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      add_memrefs(aliases, block->args);
}

bool frees_or_keeps(const Use *use) {
  switch (use->user->code) {
  case OP_MEMREF_STORE: return !use_index(use);
  case OP_MEMREF_DEALLOC:
  case OP_MEMREF_REALLOC:
  case OP_MEMREF_EXTRACT_POINTER:
  case OP_BUILTIN_UNREALIZED_CAST:
  case OP_FUNC_CALL_INDIRECT: return true;
  default: return false;
  }
}

// A buffer from the entry block is the same one wherever a branch takes it.
static bool is_harmless_jump(const Aliases *aliases, const Op *op) {
  return op->code == OP_CF_BR && op->block->region == aliases->home &&
         defining_block(aliases->lifetime->holder) == aliases->home->blocks.at[0];
}

static bool has_explicit_end(const Value *tensor) {
  FOR_EACH_USE (use, tensor)
    if (op_attr(use->user, EXPLICIT_END))
      return true;
  return false;
}

// The program never frees a sparse tensor's buffer, so the tensor lives as long as the local memory
// that the buffer is stored in. Tells whether the use is one that this accounts for.
static bool follow_through_memory(Aliases *aliases, const Use *use) {
  const Op *op = use->user;
  const Value *holder = aliases->lifetime->holder;
  if (!is_sparse(holder->type))
    return false;
  if (frees_or_keeps(use) && has_explicit_end(holder))
    return true;
  if (op->code == OP_MEMREF_STORE && !use_index(use)) {
    Value *memory = view_root(op->operands.at[1]);
    if (!is_allocation(memory) || memory->op->block != defining_block(holder))
      return false;
    add_memrefs(aliases, VALUES(memory));
    return true;
  }
  if (!is_memref(used_value(use)->type->element))
    return false;
  if (op->code == OP_MEMREF_LOAD)
    add_memrefs(aliases, op->results);
  else if (op->code != OP_MEMREF_STORE && op->code != OP_MEMREF_DEALLOC && !has_trait(op, FORWARDS))
    aliases->lifetime->escapes = true;
  return op->code == OP_MEMREF_DEALLOC;
}

// Any memref that an op gives may be one that it was given. The search goes on inside the
// functions that get the memref, but only to see whether they free or keep it.
static void follow_memref(Aliases *aliases, const Use *use, bool is_local) {
  const Op *op = use->user;
  if (follow_through_memory(aliases, use))
    return;
  aliases->lifetime->escapes |= frees_or_keeps(use);
  if (op->code == OP_FUNC_CALL) {
    const Block *body = op_body(referenced_symbol(op, "callee"), 0);
    add_memrefs(aliases, body ? SLICE(body->args, use_index(use), 1) : NO_VALUES);
  }
  if (!has_trait(op, TERMINATOR)) {
    if (has_trait(op, FORWARDS))
      add_all_memrefs_of(aliases, op);
  } else if (is_harmless_jump(aliases, op)) {
    add_memrefs(aliases, SLICE(op->successors.at[0]->args, use_index(use), 1));
  } else if (is_local && op->block->region == aliases->home) {
    aliases->lifetime->escapes = true;
  } else {
    add_all_memrefs_of(aliases, op_parent(op));
  }
}

static void collect_uses(Context *ctx, Lifetime *lifetime, Value *first) {
  Aliases aliases = {lifetime, defining_block(lifetime->holder)->region, COPY(ctx, VALUES(first)),
                     scratch_map(ctx)};
  while (aliases.pending.count) {
    const Value *value = aliases.pending.at[--aliases.pending.count];
    FOR_EACH_USE (use, value) {
      const Op *op = use->user;
      if (asks_only_for_shape(op))
        continue;
      bool is_local = is_tensor(value->type) || ancestor_in(op, aliases.home);
      if (is_local && !(is_memref(value->type) && is_harmless_jump(&aliases, op)))
        PUSH(ctx, lifetime->uses, use);
      if (is_view(op) && !use_index(use))
        PUSH(ctx, aliases.pending, op_result(op));
      else if (is_memref(value->type))
        follow_memref(&aliases, use, is_local);
      else if (op->code == OP_ARITH_SELECT && map_add(&aliases.seen, op))
        PUSH(ctx, aliases.pending, op_result(op));
    }
  }
}

bool may_outlive_holder(Value *view) {
  Lifetime lifetime = {.holder = view_root(view)};
  collect_uses(view->type->ctx, &lifetime, view);
  return lifetime.escapes;
}

void find_live_blocks(const Ownership *o, Lifetime *lifetime) {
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
  collect_uses(o->ctx, &lifetime, holder);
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

bool may_follow(const Op *op, const Op *other, const Block *home) {
  for (const Op *outer = op;; outer = op_parent(outer)) {
    const Op *beside = ancestor_in(other, outer->block->region);
    if (beside == outer)
      return outer == op; // otherwise the two are in different branches of `outer`
    if (beside)
      return beside->block == outer->block && comes_before(outer, beside);
    if (outer->block->region == home->region)
      return false;
  }
}

// An elementwise op may write each element of a buffer right after it has read that element.
static bool reads_in_step(const Use *read, const Use *write) {
  const Op *op = write->user;
  if (read->user != op || op->code != OP_LINALG_GENERIC || use_index(read) >= input_count(op) ||
      used_value(read) != used_value(write) || touches(op, is_sparse))
    return false;
  const Attr *map = indexing_maps(op).at[use_index(write)];
  return is_permutation(map) && map == indexing_maps(op).at[use_index(read)];
}

static Obstacle find_other_needs(const Ownership *o, const Use *use, Value *holder) {
  const Block *home = defining_block(holder);
  const Op *outermost = use->user;
  while (outermost->block->region != home->region) {
    outermost = op_parent(outermost);
    if (!is_branching(outermost))
      return (Obstacle){.kind = IS_REPEATED};
  }
  // The newest use is mostly the last, so a tensor with many consumers is not searched for each.
  const Use *newest = used_value(use)->uses;
  if (newest != use && is_consumed(o, newest) && may_follow(use->user, newest->user, home))
    return (Obstacle){IS_NEEDED_LATER, COPY(o->ctx, USES(newest))};
  Lifetime lifetime = lifetime_of(o, holder);
  if (lifetime.escapes || is_live_out(&lifetime, outermost->block))
    return (Obstacle){.kind = IS_NEEDED_LATER};
  Uses later = {0};
  FOR_EACH (other, lifetime.uses)
    if (other != use && may_follow(use->user, other->user, home) && !reads_in_step(other, use))
      PUSH(o->ctx, later, other);
  return (Obstacle){later.count ? IS_NEEDED_LATER : NO_OBSTACLE, later};
}

Obstacle find_obstacle(const Ownership *o, const Use *use) {
  Value *holder = holder_of(used_value(use));
  return is_owner(o, holder) || is_lender(o, holder) ? find_other_needs(o, use, holder)
                                                     : (Obstacle){.kind = IS_BORROWED};
}

bool is_last_use(const Ownership *o, const Use *use) {
  return !find_other_needs(o, use, holder_of(used_value(use))).kind;
}

Op *slice_between(const Use *use, const Value *holder) {
  Op *slice = NULL;
  for (const Value *value = used_value(use); value != holder; value = value->op->operands.at[0]) {
    if (!value->op || !is_view(value->op))
      return NULL;
    if (value->op->code == OP_TENSOR_EXTRACT_SLICE)
      slice = value->op;
  }
  return slice;
}
