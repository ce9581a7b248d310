// Generics are classified by their indexing maps and bodies, never by the name that the op had:
//
//   chain.c        neighbours that work row by row share a loop over the rows
//   stagger.c      on long rows, they share one vector loop too
//   group.c        an op takes in the fill before it and the elementwise op after it
//   nest.c         a group becomes a Nest, unless it is small or has no vector form (loops.c)
//   contraction.c  sums of products go to the register tile
//   general.c      all else goes to the vectorizer
#include "lower/schedule/schedule.h"

#include "frontend/ir/layout.h"
#include "lower/heat/heat.h"
#include "lower/simplify/rewrites.h"

static void remark(const Op *op, const LowerOptions *options, const char *what) {
  if (op && options->remarks)
    report(op->ctx, SEVERITY_REMARK, op->loc, "%s", what);
}

static void schedule_plainly(Op *op, const char *reason, const LowerOptions *options) {
  Builder b = builder_before(op);
  remark(op, options, format(op->ctx, "plain loops, since %s", reason));
  schedule_loops(&b, op, options);
  op_erase(op);
}

static void erase_if_unused(Value *memref) {
  FOR_EACH_USE (use, memref)
    if (use->user->code != OP_MEMREF_DEALLOC)
      return;
  FOR_EACH_USE (use, memref)
    op_erase(use->user);
  op_erase(memref->op);
}

// A call costs LLVM far less than loops do. It is as fast for zeros, unless they are few.
static bool is_left_to_runtime(const Op *op, const LowerOptions *options) {
  enum { LEAST_ELEMENTS = 1024 };
  const Value *value = options->optimize ? filled_value(op) : NULL;
  const Attr *number = value ? constant_of(value) : NULL;
  if (!number || !fits_fill_pattern(number))
    return false;
  const Type *type = LAST(op->operands)->type;
  bool is_as_fast = is_zero_attr(number) && (uint64_t)element_count(type) >= LEAST_ELEMENTS;
  return is_contiguous(type) && !type->memory_space && !is_in_task(op) &&
         (is_as_fast || is_cold(op, options));
}

static void fill_in_runtime(Op *op, const LowerOptions *options) {
  Builder b = builder_before(op);
  Value *memref = LAST(op->operands), *start = address_of(&b, memref);
  Value *size = mul(&b, size_of(&b, memref), idx(&b, storage_size(memref->type->element)));
  fill_bytes(&b, start, size, constant_of(filled_value(op)));
  remark(op, options, "filled by the runtime");
  op_erase(op);
}

static void schedule_group(Group group, const LowerOptions *options) {
  if (!group.initial && is_left_to_runtime(group.op, options))
    return; // until the end, since a buffer whose address is taken hides its uses
  const char *reason = why_plain(group.op, options);
  if (reason) {
    schedule_plainly(group.op, reason, options);
    return;
  }
  Ops ops = ops_of(group);
  Builder b = gather_ops(ops);
  b.loc = group.op->loc;
  Nest nest = nest_of(&b, group, options);
  const char *how = schedule_contraction(&b, nest);
  remark(group.initial, options, "merged into the op that it initializes");
  remark(group.op, options, how ? how : schedule_general(&b, nest));
  remark(group.epilogue, options, "merged into the op whose sums it finishes");
  for (int i = ops.count - 1; i >= 0; i--)
    op_erase(ops.at[i]);
}

// Sums that went straight into an epilogue, and rows of a chain, leave their buffers unused.
static void remove_unused_buffers(const Op *module) {
  remove_dead_ops(module);
  WALK (op, module) {
    if (op->code == OP_MEMREF_ALLOC)
      erase_if_unused(op_result(op));
  }
}

static void schedule_within(const Op *root, const LowerOptions *options) {
  WALK (op, root) {
    if (op->code != OP_LINALG_GENERIC)
      continue;
    const Op *rows = chain_rows(op, options);
    if (rows)
      schedule_within(rows, options);
    else
      schedule_group(group_at(op, options), options);
  }
}

static bool is_in_generic(const Op *op) {
  while ((op = op_parent(op)))
    if (op->code == OP_LINALG_GENERIC)
      return true;
  return false;
}

void schedule(Op *module, const LowerOptions *options) {
  Ops ops = nested_ops(module);
  bool any = false;
  for (int i = ops.count - 1; i >= 0; i--) {
    any |= ops.at[i]->code == OP_LINALG_GENERIC;
    if (ops.at[i]->code == OP_LINALG_GENERIC && is_in_generic(ops.at[i]))
      schedule_plainly(ops.at[i], "it is inside another linalg op", options);
  }
  if (!any)
    return;
  schedule_within(module, options);
  WALK (op, module)
    if (op->code == OP_LINALG_GENERIC)
      fill_in_runtime(op, options);
  remove_unused_buffers(module);
}
