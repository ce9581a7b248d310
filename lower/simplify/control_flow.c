// Branches and loops whose course is known.
#include "lower/simplify/rewrites.h"

static bool run_only(Builder *b, Op *op, int region) {
  Block *taken = op_body(op, region);
  op_replace(op, taken ? inline_body(b, taken, NO_VALUES) : NO_VALUES);
  return true;
}

static bool forward_result(Value *result, Value *known) {
  if (!result->uses)
    return false;
  replace_uses(result, known);
  return true;
}

static bool inline_constant_if(Builder *b, Op *op) {
  int64_t condition = known_int(op->operands.at[0]);
  if (condition != DYNAMIC)
    return run_only(b, op, condition ? 0 : 1);
  bool changed = false;
  FOR_EACH (result, op->results) {
    Value *yielded = op_body(op, 0)->last->operands.at[result->index];
    if (yielded == op_body(op, 1)->last->operands.at[result->index])
      changed |= forward_result(result, yielded);
  }
  return changed;
}

static bool inline_constant_switch(Builder *b, Op *op) {
  int64_t flag = known_int(op->operands.at[0]);
  return flag != DYNAMIC && run_only(b, op, 1 + find_int(op_ints(op, "cases"), flag));
}

static bool inline_region(Builder *b, Op *op) {
  return op->regions.at[0]->blocks.count == 1 && op_body(op, 0)->last->code == OP_SCF_YIELD &&
         !op_attr(op, "no_inline") && run_only(b, op, 0);
}

// A call counts, as it may be inlined later.
static bool inline_idle_scope(Builder *b, Op *op) {
  WALK (inner, op)
    if (inner->code == OP_MEMREF_ALLOCA || inner->code == OP_LLVM_ALLOCA ||
        inner->code == OP_FUNC_CALL)
      return false;
  return run_only(b, op, 0);
}

static bool forward_unchanged_values(Op *loop) {
  const Block *body = op_body(loop, 0);
  bool changed = false;
  FOR_EACH (result, loop->results) {
    Value *init = op_group(loop, "inits").at[result->index],
          *arg = body->args.at[1 + result->index];
    Value *yielded = body->last->operands.at[result->index];
    if (yielded == arg || yielded == init) {
      changed |= forward_result(arg, init);
      changed |= forward_result(result, init);
    }
  }
  return changed;
}

// One that runs once, or not at all.
static bool inline_short_loop(Builder *b, Op *op) {
  Ints bounds = known_ints(SLICE(op->operands, 0, 3));
  int64_t lower = bounds.at[0], upper = bounds.at[1], step = bounds.at[2];
  bool is_empty = op->operands.at[0] == op->operands.at[1];
  if (!is_empty && (lower < 0 || upper < 0 || step <= 0 || upper - lower > step))
    return forward_unchanged_values(op);
  Values args = VALUES(op_value(op, "lower"));
  APPEND(b->ctx, args, op_group(op, "inits"));
  op_replace(op, upper > lower ? inline_body(b, op_body(op, 0), args) : DROP(args, 1));
  return true;
}

static bool inline_failing_while(Builder *b, Op *op) {
  if (known_int(op_body(op, 0)->last->operands.at[0]) != 0)
    return false;
  Values tested = inline_body(b, op_body(op, 0), op->operands);
  op_replace(op, DROP(tested, 1));
  return true;
}

static bool drop_empty_parallel_loop(Builder *b, Op *op) {
  (void)b;
  bool is_mixed = op->code == OP_SCF_FORALL;
  Ints lower = is_mixed ? op_static(op, "lower") : known_ints(op_group(op, "lower"));
  Ints upper = is_mixed ? op_static(op, "upper") : known_ints(op_group(op, "upper"));
  for (int i = 0; i < lower.count; i++) {
    if (upper.at[i] != DYNAMIC && upper.at[i] <= lower.at[i]) {
      op_replace(op, op_group(op, "inits"));
      return true;
    }
  }
  return false;
}

static int taken_successor(const Op *op, const Attr *flag) {
  if (op->code == OP_CF_COND_BR)
    return flag->integer ? 0 : 1;
  for (int i = 1; i < op->successors.count; i++)
    if (dense_element(densify(op_attr(op, "case_values")), i - 1) == flag)
      return i;
  return 0;
}

static bool take_constant_branch(Builder *b, Op *op) {
  const Attr *flag = constant_of(op->operands.at[0]);
  if (!flag || flag->kind != ATTR_INTEGER || flag->type != operand_type(op, 0))
    return false;
  int taken = taken_successor(op, flag);
  BUILD(b, OP_CF_BR, successor_operands(op, taken), .successors = SLICE(op->successors, taken, 1));
  op_erase(op);
  return true;
}

// This may leave blocks unreachable.
bool simplify_control_flow(Builder *b, Op *op) {
  static Rewrite *const rewrites[OP_COUNT] = {
      [OP_CF_COND_BR] = take_constant_branch,
      [OP_CF_SWITCH] = take_constant_branch,
      [OP_MEMREF_ALLOCA_SCOPE] = inline_idle_scope,
      [OP_SCF_EXECUTE_REGION] = inline_region,
      [OP_SCF_FOR] = inline_short_loop,
      [OP_SCF_FORALL] = drop_empty_parallel_loop,
      [OP_SCF_IF] = inline_constant_if,
      [OP_SCF_INDEX_SWITCH] = inline_constant_switch,
      [OP_SCF_PARALLEL] = drop_empty_parallel_loop,
      [OP_SCF_WHILE] = inline_failing_while,
  };
  return rewrites[op->code] && rewrites[op->code](b, op);
}
