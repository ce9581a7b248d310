// Fewer trips to the heap, for the buffers that bufferization made. A small one that stays in its
// block goes on the stack. One that is freed serves for the next of its size, in the same block or
// in the loop's next iteration.
#include "frontend/dialect/shaped.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/memory.h"

// A function that makes calls may recurse, so it gets less.
enum { LARGEST_ON_STACK = 4096, LEAF_FRAME = 32768, CALLER_FRAME = 1024 };

typedef struct {
  const Map *program_allocations;
  int64_t stack_left; // in the function at hand
} Recycler;

// An allocation and its release, in one block.
typedef struct {
  Op *alloc, *dealloc;
} Span;

typedef LIST(Span) Spans;

static Value *released_buffer(const Op *dealloc) { return view_root(dealloc->operands.at[0]); }

static bool is_ours(const Recycler *r, const Op *op) {
  return op && op->code == OP_MEMREF_ALLOC && !map_get(r->program_allocations, op);
}

static bool is_sequential(const Op *op) {
  return op->code == OP_SCF_FOR || op->code == OP_SCF_WHILE;
}

// The block where a stack slot is made once for each call or thread, or NULL.
static Block *frame_of(const Op *op) {
  do
    op = op_parent(op);
  while (is_sequential(op) || is_branching(op));
  return op->code == OP_FUNC_FUNC || op->code == OP_SCF_FORALL ? op_body(op, 0) : NULL;
}

static bool move_to_stack(Recycler *r, Span span) {
  const Type *type = result_type(span.alloc);
  int64_t bytes = size_multiply(element_count(type), storage_size(type->element));
  Block *frame = frame_of(span.alloc);
  if (bytes == DYNAMIC || bytes > MIN(LARGEST_ON_STACK, r->stack_left) || !frame)
    return false;
  r->stack_left -= bytes;
  Builder b = builder_at_start(frame, span.alloc->loc);
  op_erase(span.dealloc);
  op_replace(span.alloc, BUILD(&b, OP_MEMREF_ALLOCA, .types = TYPES(type))->results);
  return true;
}

// The buffers that a block has released so far, by type.
typedef struct {
  Map by_type; // to Spans
  Spans all;   // those that have been used again have an erased `dealloc`
} Pool;

static void release_into(Pool *pool, Span span) {
  Context *ctx = span.alloc->ctx;
  Spans *spans = map_get(&pool->by_type, result_type(span.alloc));
  if (!spans) {
    spans = NEW(&ctx->scratch, Spans);
    map_put(&pool->by_type, result_type(span.alloc), spans);
  }
  PUSH(ctx, *spans, span);
  PUSH(ctx, pool->all, span);
}

// The one that was released last is the likeliest to be in the cache.
static void take_from(Pool *pool, Op *alloc) {
  Spans *spans = map_get(&pool->by_type, result_type(alloc));
  if (!spans || !spans->count || !SAME_LIST(LAST(*spans).alloc->operands, alloc->operands))
    return;
  Span last = spans->at[--spans->count];
  op_erase(last.dealloc);
  op_replace(alloc, last.alloc->results);
}

static bool hoist_size(Value *size, Op *loop, int depth) {
  Op *op = size->op;
  if (!is_defined_inside(size, loop))
    return true;
  if (!op || !depth || op->regions.count || !has_only_effects(op, 0) ||
      (has_trait(op, MAY_TRAP) && (op->code != OP_MEMREF_DIM || is_unranked(operand_type(op, 0)))))
    return false;
  FOR_EACH (operand, op->operands)
    if (!hoist_size(operand, loop, depth - 1))
      return false;
  op_insert(op, loop->block, loop);
  return true;
}

// The loop may not run at all, and then its sizes may be negative.
static bool hoist_allocation(Op *alloc, Op *loop) {
  enum { DEEPEST_SIZE = 4 };
  FOR_EACH (size, alloc->operands)
    if (!hoist_size(size, loop, DEEPEST_SIZE))
      return false;
  op_insert(alloc, loop->block, loop);
  Builder b = builder_before(alloc);
  for (int i = 0; i < alloc->operands.count; i++)
    op_set_operand(alloc, i, binary(&b, OP_ARITH_MAXSI, alloc->operands.at[i], idx(&b, 0)));
  return true;
}

static void hoist(Span span, Op *loop) {
  if (span.dealloc->erased || !hoist_allocation(span.alloc, loop))
    return;
  Builder b = builder_after(loop);
  deallocate(&b, op_result(span.alloc));
  op_erase(span.dealloc);
}

// A loop that makes a new buffer from the last and frees that needs only two, and can swap them.
static void swap_buffers(const Recycler *r, Op *loop, Op *dealloc) {
  Block *body = op_body(loop, 0);
  Value *old = released_buffer(dealloc);
  if (old->block != body)
    return;
  Op *yield = body->last, *alloc = yield->operands.at[old->index - 1]->op;
  if (!is_ours(r, alloc) || alloc->block != body || !comes_before(alloc, dealloc))
    return;
  Values sizes = all_sizes(old->type, alloc->operands);
  for (int dim = 0; dim < sizes.count; dim++)
    if (known_dim(op_group(loop, "inits").at[old->index - 1], dim) != sizes.at[dim])
      return;
  if (!hoist_allocation(alloc, loop))
    return;
  op_erase(dealloc);
  replace_uses(op_result(alloc), block_add_arg(body, old->type));
  Values yields = yield->operands;
  PUSH(loop->ctx, yields, old);
  op_set_slot(yield, 0, yields);
  OpParts parts = op_parts(loop);
  PUSH(loop->ctx, LAST(parts.groups), op_result(alloc));
  PUSH(loop->ctx, parts.types, old->type);
  Builder b = builder_before(loop);
  Op *wider = build(&b, OP_SCF_FOR, parts);
  deallocate(&b, LAST(wider->results));
  op_replace(loop, SLICE(wider->results, 0, loop->results.count));
}

static void recycle_in_block(Recycler *r, Block *block) {
  Pool pool = {.by_type = scratch_map(block->ctx)};
  Ops allocs_and_deallocs = {0};
  FOR_EACH_OP (op, block)
    if (op->code == OP_MEMREF_DEALLOC || is_ours(r, op))
      PUSH(block->ctx, allocs_and_deallocs, op);
  FOR_EACH (op, allocs_and_deallocs) {
    Op *alloc = op->code == OP_MEMREF_DEALLOC ? released_buffer(op)->op : NULL;
    if (is_ours(r, op))
      take_from(&pool, op);
    else if (is_ours(r, alloc) && alloc->block == block)
      release_into(&pool, (Span){alloc, op});
  }
  FOR_EACH (span, pool.all)
    if (!span.dealloc->erased && !move_to_stack(r, span) && is_sequential(block_owner(block)))
      hoist(span, block_owner(block));
  FOR_EACH (op, allocs_and_deallocs)
    if (!op->erased && op->code == OP_MEMREF_DEALLOC && block_owner(block)->code == OP_SCF_FOR)
      swap_buffers(r, block_owner(block), op);
}

// Inner blocks go first, so that what leaves a loop can go further.
static void recycle_in_op(Recycler *r, const Op *op) {
  FOR_EACH (region, op->regions) {
    FOR_EACH (block, region->blocks) {
      FOR_EACH_OP (inner, block)
        recycle_in_op(r, inner);
      recycle_in_block(r, block);
    }
  }
}

static bool may_recurse(const Op *function) {
  WALK (op, function)
    if (op->code == OP_FUNC_CALL_INDIRECT ||
        (op->code == OP_FUNC_CALL && op_body(referenced_symbol(op, "callee"), 0)))
      return true;
  return false;
}

void recycle_buffers(const Op *module, const Map *program_allocations) {
  WALK (op, module) {
    if (op->code != OP_FUNC_FUNC)
      continue;
    Recycler r = {program_allocations, may_recurse(op) ? CALLER_FRAME : LEAF_FRAME};
    recycle_in_op(&r, op);
  }
}
