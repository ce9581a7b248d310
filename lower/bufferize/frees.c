// Frees each buffer on every path where no op takes it over, right after its last use there.
#include "frontend/ir/cfg.h"
#include "lower/bufferize/counter.h"
#include "lower/bufferize/steps.h"

typedef struct {
  Op *last;
  bool taken_by_last, taken_inside_last;
} LastUse;

static LastUse find_last_use(const Ownership *o, const Lifetime *lifetime, const Block *block) {
  LastUse found = {0};
  FOR_EACH (use, lifetime->uses) {
    Op *op = ancestor_in(use->user, block->region);
    if (!op || op->block != block || (found.last && comes_before(op, found.last)))
      continue;
    if (op != found.last)
      found = (LastUse){.last = op};
    if (is_consumed(o, use))
      *(op == use->user ? &found.taken_by_last : &found.taken_inside_last) = true;
  }
  return found;
}

static void free_buffer(Builder b, const Lifetime *lifetime) {
  Value *holder = lifetime->holder;
  if (lifetime->counter)
    drop_reference(&b, holder, lifetime->counter);
  else
    BUILD(&b, is_tensor(holder->type) ? OP_BUFFERIZATION_DEALLOC_TENSOR : OP_MEMREF_DEALLOC,
          VALUES(holder));
}

static Block *body_or_new(const Op *branch, Region *region) {
  if (!region->blocks.count) {
    Block *block = region_add_block(region, block_create(region->ctx, NO_TYPES));
    Builder b = builder_at_end(block, branch->loc);
    BUILD(&b, info_of(branch)->terminator, NO_VALUES);
  }
  return region->blocks.at[0];
}

// For a block that the buffer does not outlive.
static void release_in(const Ownership *o, const Lifetime *lifetime, Block *block) {
  Value *holder = lifetime->holder;
  LastUse use = find_last_use(o, lifetime, block);
  if (use.taken_inside_last) {
    FOR_EACH (region, use.last->regions)
      release_in(o, lifetime, body_or_new(use.last, region));
  } else if (!use.last) {
    bool defined_here = holder->op && holder->op->block == block;
    free_buffer(defined_here ? builder_after(holder->op) : builder_before(block->first), lifetime);
  } else if (!use.taken_by_last) {
    free_buffer(has_trait(use.last, TERMINATOR) ? builder_before(use.last)
                                                : builder_after(use.last),
                lifetime);
  }
}

void release_after_uses(const Ownership *o, const Lifetime *lifetime) {
  Map seen = scratch_map(o->ctx);
  Blocks pending = COPY(o->ctx, BLOCKS(defining_block(lifetime->holder)));
  while (pending.count) {
    Block *block = pending.at[--pending.count];
    if (!is_live_out(lifetime, block)) {
      release_in(o, lifetime, block);
      continue;
    }
    FOR_EACH (successor, successors_of(block))
      if (map_add(&seen, successor))
        PUSH(o->ctx, pending, successor);
  }
}

Value *mark_counted(Value *memref) {
  Builder b = builder_after(memref->op);
  Op *mark = BUILD(&b, COUNTED_MARK, VALUES(memref), .types = TYPES(memref->type));
  op_set_attr(mark, SPARSE_COPY, op_attr(memref->op, SPARSE_COPY));
  replace_uses(memref, op_result(mark));
  op_set_operand(mark, 0, memref);
  return op_result(mark);
}

static void release(const Ownership *o, Value *holder) {
  if (!is_owner(o, holder))
    return;
  Lifetime lifetime = lifetime_of(o, holder);
  if (!lifetime.escapes)
    release_after_uses(o, &lifetime);
  else if (is_memref(holder->type))
    mark_counted(holder);
}

void insert_frees(const Ownership *o, const Op *module) {
  WALK (op, module) {
    FOR_EACH (result, op->results)
      release(o, result);
    FOR_EACH (region, op->regions)
      FOR_EACH (block, region->blocks)
        FOR_EACH (arg, block->args)
          release(o, arg);
  }
}
