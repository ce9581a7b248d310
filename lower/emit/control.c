#include "lower/emit/control.h"

#include "frontend/ir/verify.h"

// The simple operations in a task. Waking a thread costs about as much as one such task.
enum { TASK_WORK = 1 << 15, MOST_TASKS = 256 };

static Block *enter(Builder *b, const Op *op, int region, Types arg_types) {
  b->block = region_add_block(op->regions.at[region], block_create(b->ctx, arg_types));
  b->before = NULL;
  return b->block;
}

static Values leave(Builder *b, Op *op, Values yields) {
  BUILD(b, op->code == OP_SCF_PARALLEL ? OP_SCF_REDUCE : OP_SCF_YIELD, yields);
  b->block = op->block;
  b->before = op->next;
  return op->results;
}

Loop for_begin(Builder *b, Value *lower, Value *upper, Value *step, Values inits) {
  Op *op = BUILD(b, OP_SCF_FOR, .groups = GROUPS(VALUES(lower), VALUES(upper), VALUES(step), inits),
                 .types = types_of(inits));
  Values args = enter(b, op, 0, types_of(DROP(op->operands, 2)))->args;
  return (Loop){op, args.at[0], DROP(args, 1)};
}

Values for_end(Builder *b, const Loop *loop, Values yields) { return leave(b, loop->op, yields); }

Loop count_begin(Builder *b, Value *count) {
  return for_begin(b, idx(b, 0), count, idx(b, 1), NO_VALUES);
}

void loop_end(Builder *b, const Loop *loop) { leave(b, loop->op, NO_VALUES); }

Values loop_bounds(const Op *loop, const char *slot) {
  return loop->code == OP_SCF_FORALL ? op_mixed(loop, slot) : op_group(loop, slot);
}

void keep_rolled(Op *loop) { op_set_attr(loop, "mlirc.rolled", unit_attr(loop->ctx)); }

Loop tasks_begin(Builder *b, Value *count) {
  if (known_int(count) == 1) {
    Loop once = count_begin(b, count);
    once.index = idx(b, 0);
    return once;
  }
  Op *op = BUILD(b, OP_SCF_PARALLEL,
                 .groups = GROUPS(VALUES(idx(b, 0)), VALUES(count), VALUES(idx(b, 1)), NO_VALUES),
                 .attrs = NAMED({"mlirc.tasks", unit_attr(b->ctx)}));
  return (Loop){op, enter(b, op, 0, TYPES(count->type))->args.at[0], NO_VALUES};
}

bool is_task_loop(const Op *op) {
  return op->code == OP_SCF_PARALLEL && op_attr(op, "mlirc.tasks") && op->operands.count == 3 &&
         !known_int(op_value(op, "lower")) && known_int(op_value(op, "step")) == 1;
}

bool is_in_task(const Op *op) {
  while (op && !is_task_loop(op))
    op = op_parent(op);
  return op;
}

Block *frame_entry(const Builder *b) {
  Op *scope = block_owner(b->block);
  while (!has_trait(scope, ISOLATED) && scope->code != OP_SCF_PARALLEL)
    scope = op_parent(scope);
  return op_body(scope, 0);
}

bool pays_for_threads(const Value *work) { return (uint64_t)known_int(work) / TASK_WORK > 1; }

Value *task_count(Builder *b, Value *count, Value *work) {
  Value *parts =
      min_index(b, binary(b, OP_ARITH_DIVUI, work, idx(b, TASK_WORK)), idx(b, MOST_TASKS));
  return binary(b, OP_ARITH_MAXSI, min_index(b, parts, count), idx(b, 1));
}

Range share_of(Builder *b, Value *count, Value *part, Value *parts) {
  Value *begin = binary(b, OP_ARITH_DIVUI, mul(b, count, part), parts);
  return (Range){begin, binary(b, OP_ARITH_DIVUI, mul(b, count, add(b, part, idx(b, 1))), parts)};
}

SharedLoop shared_begin(Builder *b, Range range, Value *work) {
  if (!pays_for_threads(work)) {
    Loop plain = for_begin(b, range.begin, range.end, idx(b, 1), NO_VALUES);
    return (SharedLoop){.inner = plain, .index = plain.index};
  }
  Value *count = sub(b, range.end, range.begin), *parts = task_count(b, count, work);
  SharedLoop loop = {.tasks = tasks_begin(b, parts)};
  Range share = share_of(b, count, loop.tasks.index, parts);
  Value *begin = add(b, range.begin, share.begin);
  loop.inner = for_begin(b, begin, add(b, range.begin, share.end), idx(b, 1), NO_VALUES);
  loop.index = loop.inner.index;
  return loop;
}

void shared_end(Builder *b, const SharedLoop *loop) {
  loop_end(b, &loop->inner);
  if (loop->tasks.op)
    loop_end(b, &loop->tasks);
}

Loop while_begin(Builder *b, Values inits) {
  Op *op = BUILD(b, OP_SCF_WHILE, inits, .types = types_of(inits));
  return (Loop){op, NULL, enter(b, op, 0, types_of(inits))->args};
}

void while_do(Builder *b, Loop *loop, Value *condition) {
  BUILD(b, OP_SCF_CONDITION, .groups = GROUPS(VALUES(condition), loop->carried));
  loop->carried = enter(b, loop->op, 1, types_of(loop->carried))->args;
}

Values while_end(Builder *b, const Loop *loop, Values yields) { return leave(b, loop->op, yields); }

Branch if_begin(Builder *b, Value *condition) {
  Op *op = BUILD(b, OP_SCF_IF, VALUES(condition));
  enter(b, op, 0, NO_TYPES);
  return (Branch){op};
}

// Only now are the result types known, so the op is made again.
void if_else(Builder *b, Branch *branch, Values yields) {
  Op *untyped = branch->op;
  leave(b, untyped, yields);
  branch->op = BUILD(b, OP_SCF_IF, untyped->operands, .types = types_of(yields),
                     .regions = untyped->regions);
  op_erase(untyped);
  enter(b, branch->op, 1, NO_TYPES);
}

Values if_end(Builder *b, const Branch *branch, Values yields) {
  return leave(b, branch->op, yields);
}

void check(Builder *b, Value *condition, const char *message) {
  if (known_int(condition) == DYNAMIC || !known_int(condition))
    BUILD(b, OP_CF_ASSERT, VALUES(condition),
          .attrs = NAMED({"msg", string_attr(b->ctx, message)}));
}

Op *module_of(const Builder *b) {
  Op *owner = block_owner(b->block);
  return has_trait(owner, SYMBOL_TABLE) ? owner : enclosing(owner, SYMBOL_TABLE);
}

Values call_runtime(Builder *b, const char *name, Values args, Types results) {
  Context *ctx = b->ctx;
  Op *module = module_of(b), *callee = find_symbol(module, name);
  const Attr *type = type_attr(function_type(ctx, types_of(args), results));
  if (!callee) {
    Builder top = builder_at_start(op_body(module, 0), b->loc);
    callee = BUILD(&top, OP_FUNC_FUNC,
                   .attrs = NAMED({"sym_name", string_attr(ctx, name)}, {"function_type", type},
                                  {"sym_visibility", string_attr(ctx, "private")}));
  }
  REQUIRE(callee, op_attr(callee, "function_type") == type,
          "has the name of a function in mlirc's runtime, whose type is %s", attr_text(type));
  return BUILD(b, OP_FUNC_CALL, args, .types = results,
               .attrs = NAMED({"callee", symbol_attr(ctx, name)}))
      ->results;
}
