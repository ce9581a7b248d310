#include "lower/heat/outline.h"

#include "frontend/ir/builder.h"
#include "frontend/text/printer.h"
#include "lower/emit/memory.h"

// What lives on the stack must stay in the frame of those that use it. Tasks are functions of
// their own, so they gain nothing from the code around them.
static bool may_move(const Op *op, const Op *loop) {
  if (!op || op->loc.at != loop->loc.at || op->loc.inlined != loop->loc.inlined ||
      is_task_loop(loop) || has_trait(op, TERMINATOR) || op->code == OP_MEMREF_ALLOCA ||
      op->code == OP_LLVM_ALLOCA)
    return false;
  FOR_EACH (result, op->results)
    if (is_unranked(result->type))
      return false;
  return true;
}

static bool is_used_outside(const Value *value, const Op *function) {
  FOR_EACH_USE (use, value)
    if (!is_inside(use->user, function))
      return true;
  return false;
}

// A variable that only the nest reads and writes goes with it, where it can live in a register.
static bool is_own_variable(const Value *value, const Op *function) {
  if (!defined_by(value, OP_MEMREF_ALLOCA) || value->op->operands.count)
    return false;
  FOR_EACH_USE (use, value)
    if (!is_inside(use->user, function) || has_trait(use->user, VIEW | FORWARDS) ||
        use->user->code == OP_MEMREF_EXTRACT_POINTER)
      return false;
  return true;
}

// Layers that differ only in their weights are equal once those are passed in. LLVM can do more
// with a few numbers that it sees.
static bool is_weights(const Value *value) {
  enum { MOST_SEEN_ELEMENTS = 32 };
  return is_constant_global(value) && element_count(value->type) > MOST_SEEN_ELEMENTS;
}

// Turns what the body uses from outside into arguments, and returns what to pass for them.
static Values capture(Op *function, Block *body) {
  Map arguments = scratch_map(function->ctx);
  Values captured = {0};
  WALK (op, function) {
    for (int i = 0; i < op->operands.count; i++) {
      Value *value = op->operands.at[i];
      if (is_floating(value) || is_defined_inside(value, function))
        continue;
      if (!map_get(&arguments, value) && is_own_variable(value, function)) {
        op_insert(value->op, body, body->first);
        continue;
      }
      if (!map_get(&arguments, value) && value->op && !value->op->operands.count &&
          has_only_effects(value->op, 0) && !is_weights(value)) {
        Builder top = builder_at_start(body, op->loc);
        clone_op(&top, value->op, &arguments);
      } else if (!map_get(&arguments, value)) {
        PUSH(op->ctx, captured, value);
        map_put(&arguments, value, block_add_arg(body, value->type));
      }
      op_set_operand(op, i, mapped(&arguments, value));
    }
  }
  return captured;
}

// A failed assert names its place, so that is part of what the function does.
static const void *text_of(Outliner *outliner, const Op *function) {
  Text text = scratch_text(function->ctx);
  Bytes printed = print_module(function, true);
  text_append(&text, printed.at, printed.size);
  WALK (op, function)
    if (op->code == OP_CF_ASSERT)
      text_append(&text, &op->loc, sizeof op->loc);
  return intern_bytes(&outliner->texts, text.at, text.size);
}

// Gives a function with no name, type or return yet. `after` is the first op that stays.
static Op *move_into_function(Op *loop, Op *after) {
  Context *ctx = loop->ctx;
  Op *parent = op_parent(loop), *first = loop;
  while (may_move(first->prev, loop))
    first = first->prev;

  Builder top = builder_before(parent);
  top.loc = loop->loc;
  Op *function = BUILD(&top, OP_FUNC_FUNC,
                       .attrs = NAMED({"sym_visibility", string_attr(ctx, "private")},
                                      {"no_inline", unit_attr(ctx)}));
  Block *body = region_add_block(function->regions.at[0], block_create(ctx, NO_TYPES));
  for (Op *op = first, *next; op != after; op = next) {
    next = op->next;
    op_insert(op, body, NULL);
  }
  WALK (op, function)
    if (op->results.count && is_weights(op_result(op)))
      op_insert(op, after->block, after);
  return function;
}

// Erases the function if there is an equal one, and then gives that one's name.
static const char *name_or_share(Outliner *outliner, Op *function, const Op *parent) {
  Context *ctx = function->ctx;
  const void *text = text_of(outliner, function);
  const Op *equal = map_get(&outliner->functions, text);
  if (equal) {
    op_erase(function);
    return symbol_name(equal);
  }
  const char *name = fresh_symbol_name(parent, format(ctx, "%s.loop", symbol_name(parent)));
  op_set_attr(function, "sym_name", string_attr(ctx, name));
  map_put(&outliner->functions, text, function);
  return name;
}

Op *outline(Outliner *outliner, Op *loop) {
  Context *ctx = loop->ctx;
  Op *parent = op_parent(loop), *after = loop->next;
  while (may_move(after, loop))
    after = after->next;
  Op *function = move_into_function(loop, after);
  Block *body = op_body(function, 0);
  Values arguments = capture(function, body), results = {0};
  FOR_EACH_OP (op, body)
    FOR_EACH (result, op->results)
      if (is_used_outside(result, function))
        PUSH(ctx, results, result);

  Builder b = builder_before(after);
  b.loc = loop->loc;
  Op *call = BUILD(&b, OP_FUNC_CALL, arguments, .types = types_of(results));
  for (int i = 0; i < results.count; i++)
    FOR_EACH_USE (use, results.at[i])
      if (!is_inside(use->user, function))
        op_set_operand(use->user, use_index(use), call->results.at[i]);
  b = builder_at_end(body, loop->loc);
  BUILD(&b, OP_FUNC_RETURN, results);
  op_set_attr(function, "function_type",
              type_attr(function_type(ctx, types_of(arguments), types_of(results))));

  op_set_attr(call, "callee", symbol_attr(ctx, name_or_share(outliner, function, parent)));
  return call;
}
