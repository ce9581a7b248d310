// Takes the hot loops out of long functions, and divides the hot functions into parts that can be
// compiled at the same time. The parts do not depend on the number of cores, so the code does not.
#include "lower/heat/heat.h"
#include "lower/heat/outline.h"
#include "lower/simplify/symbols.h"

// In ops. Each function and each part has a fixed cost in LLVM, which these sizes pay for.
enum { MOST_COLD_IN_HOT_FUNCTION = 48, LONG_FUNCTION = 1500, LEAST_PART = 600 };
enum { MANY_KERNELS = 8 };

static int size_of(const Op *op) { return 1 + nested_ops(op).count; }

static bool is_hot_loop(const Op *op, const LowerOptions *options) {
  if (is_cold(op, options))
    return false;
  WALK (inner, op)
    if (has_trait(inner, LOOP))
      return true;
  return has_trait(op, LOOP);
}

static void outline_hot_loops(Outliner *outliner, const Op *function, const LowerOptions *options) {
  Ops loops = {0};
  int cold = 0;
  FOR_EACH_OP (op, op_body(function, 0)) {
    if (is_hot_loop(op, options))
      PUSH(op->ctx, loops, op);
    else if (is_cold(op, options) || is_cold(function, options))
      cold += size_of(op);
  }
  bool is_long = loops.count > 1 && size_of(function) > LONG_FUNCTION;
  FOR_EACH (loop, cold > MOST_COLD_IN_HOT_FUNCTION || is_long ? loops : (Ops){0})
    if (op_parent(loop) == function)
      outline(outliner, loop);
}

static bool is_hot_function(const Op *function, const LowerOptions *options) {
  if (!is_cold(function, options))
    return true;
  Blocks blocks = function->regions.at[0]->blocks;
  FOR_EACH (block, blocks)
    FOR_EACH_OP (op, block)
      if (block == blocks.at[0] ? is_hot_loop(op, options)
                                : !is_cold(block->last, options) || is_hot_loop(op, options))
        return true;
  return false;
}

// Functions that may be inlined into each other form a group, as a tree with the size at its root.
typedef struct Group {
  struct Group *parent;
  int size, part;
} Group;

static Group *root_of(Group *group) {
  while (group->parent) {
    group->parent = group->parent->parent ? group->parent->parent : group->parent;
    group = group->parent;
  }
  return group;
}

static void join_callees(const Map *groups, const Op *function) {
  WALK (op, function) {
    FOR_EACH (callee, referenced_symbols(op)) {
      if (!map_get(groups, callee) || op_attr(callee, "no_inline"))
        continue;
      Group *own = root_of(map_get(groups, function)), *other = root_of(map_get(groups, callee));
      if (own != other) {
        other->parent = own;
        own->size += other->size;
      }
    }
  }
}

static void assign_parts(Context *ctx, Ops hot, int first_part, int end_part) {
  Map groups = scratch_map(ctx);
  int total = 0, sizes[DATA_PART] = {0};
  FOR_EACH (function, hot) {
    Group *group = NEW(&ctx->scratch, Group);
    total += group->size = size_of(function);
    map_put(&groups, function, group);
  }
  FOR_EACH (function, hot)
    join_callees(&groups, function);
  int last_part = MIN(end_part - 1, first_part + total / LEAST_PART);
  FOR_EACH (function, hot) {
    Group *group = root_of(map_get(&groups, function));
    if (!group->part) {
      for (int part = group->part = last_part; part >= first_part; part--)
        group->part = sizes[part] <= sizes[group->part] ? part : group->part;
      sizes[group->part] += group->size;
    }
    op_set_attr(function, "mlirc.part", i64_attr(ctx, group->part));
  }
}

// An alias or a block's address must be in the object that holds what it names.
static bool must_stay_whole(const Op *module) {
  WALK (op, module)
    if (find_name(NAMES("llvm.mlir.alias", "llvm.mlir.ifunc", "llvm.blockaddress"), op_name(op)) >=
        0)
      return true;
  return false;
}

static bool is_vectorized(const Op *function) {
  bool has_vectors = false;
  WALK (op, function) {
    const Op *callee = op->code == OP_FUNC_CALL ? referenced_symbol(op, "callee") : NULL;
    if (callee && op_body(callee, 0))
      return false;
    has_vectors |= op->results.count && is_vector(result_type(op));
  }
  return has_vectors && op_attr(function, "no_inline");
}

static bool is_large_data(const Op *op) {
  enum { LEAST_BYTES = 1 << 14 };
  const Attr *value = op->code == OP_MEMREF_GLOBAL ? op_attr(op, "initial_value") : NULL;
  if (!value || value->kind != ATTR_DENSE || value->bytes.size < LEAST_BYTES)
    return false;
  const Type *type = op_attr(op, "type")->type;
  return op_attr(op, "constant") && !is_public(op) && op_int(op, "alignment") <= DATA_ALIGNMENT &&
         !type->layout &&
         (int64_t)value->bytes.size == element_count(type) * storage_size(type->element);
}

void partition(Op *module, const LowerOptions *options) {
  Context *ctx = module->ctx;
  remove_unused_symbols(module); // such as the weights that have been packed
  FOR_EACH_OP (op, op_body(module, 0))
    op_set_attr(op, "mlirc.part", is_large_data(op) ? i64_attr(ctx, DATA_PART) : NULL);
  if (!options->heat)
    return;
  Outliner outliner = {{.arena = &ctx->scratch}, scratch_map(ctx)};
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_FUNC_FUNC && op->regions.at[0]->blocks.count == 1)
      outline_hot_loops(&outliner, op, options);
  Ops hot = {0}, kernels = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (!has_trait(op, FUNCTION) || !op_body(op, 0) || !is_hot_function(op, options))
      continue;
    if (outliner.functions.count >= MANY_KERNELS && is_vectorized(op))
      PUSH(ctx, kernels, op);
    else
      PUSH(ctx, hot, op);
  }
  assign_parts(ctx, hot, FIRST_HOT_PART, FIRST_KERNEL_PART);
  assign_parts(ctx, kernels, FIRST_KERNEL_PART, DATA_PART);
  if (hot.count + kernels.count && must_stay_whole(module))
    FOR_EACH_OP (op, op_body(module, 0))
      op_set_attr(op, "mlirc.part", i64_attr(ctx, FIRST_HOT_PART));
}
