#include "lower/bufferize/flow.h"

#include "lower/bufferize/steps.h"

Flow find_flow(const Op *module) {
  Map none = scratch_map(module->ctx);
  Flow flow = {none, {0}, none, none};
  WALK (op, module) {
    if (op->code == OP_FUNC_FUNC && op_body(op, 0))
      PUSH(op->ctx, flow.functions, op);
    if (op->code != OP_FUNC_CALL)
      continue;
    const Op *callee = referenced_symbol(op, "callee");
    if (!map_get(&flow.calls, callee))
      map_put(&flow.calls, callee, NEW(&op->ctx->scratch, Ops));
    Ops *calls = map_get(&flow.calls, callee);
    PUSH(op->ctx, *calls, op);
  }
  return flow;
}

Ops calls_of(const Flow *flow, const Op *function) {
  const Ops *calls = map_get(&flow->calls, function);
  return calls ? *calls : (Ops){0};
}

typedef struct {
  Context *ctx;
  int from_end; // operands that only steer, such as bounds, come before those that are passed on
  Values found;
} Receivers;

static void receive(Receivers *r, Values values) {
  if (r->from_end <= values.count)
    PUSH(r->ctx, r->found, values.at[values.count - r->from_end]);
}

static void receive_from_terminator(Receivers *r, const Flow *flow, const Op *op) {
  const Op *parent = op_parent(op);
  if (op->successors.count) {
    receive(r, op->successors.at[0]->args);
  } else if (op->code == OP_FUNC_RETURN) {
    FOR_EACH (call, calls_of(flow, parent))
      receive(r, call->results);
  } else if (op->code == OP_SCF_CONDITION) {
    receive(r, parent->results);
    receive(r, op_body(parent, 1)->args);
  } else if (has_trait(parent, FORWARDS)) {
    if (parent->code != OP_SCF_WHILE)
      receive(r, parent->results);
    if (has_trait(parent, LOOP))
      receive(r, op_body(parent, 0)->args);
  }
}

Values receivers_of(const Flow *flow, const Use *use) {
  const Op *op = use->user;
  Receivers r = {op->ctx, op->operands.count - use_index(use), NO_VALUES};
  if (!has_trait(op, FORWARDS) || op->code == OP_FUNC_CALL_INDIRECT)
    return NO_VALUES;
  if (has_trait(op, TERMINATOR)) {
    receive_from_terminator(&r, flow, op);
  } else if (op->code == OP_FUNC_CALL) {
    const Block *body = op_body(referenced_symbol(op, "callee"), 0);
    receive(&r, body ? body->args : NO_VALUES);
  } else if (op->code == OP_ARITH_SELECT) {
    return op->results;
  } else {
    if (op->code != OP_SCF_WHILE)
      receive(&r, op->results);
    if (has_trait(op, LOOP))
      receive(&r, op_body(op, 0)->args);
  }
  return r.found;
}

// Whether no function that the call may lead to frees, keeps or returns the operand.
static bool is_only_lent(const Flow *flow, const Use *use, Reach *reach) {
  Context *ctx = use->user->ctx;
  Flow plain = {flow->calls, {0}, scratch_map(ctx), scratch_map(ctx)};
  Values pending = {0};
  FOR_EACH (function, flow->functions)
    if (signature_of(function) == operand_type(use->user, 0))
      PUSH(ctx, pending, op_body(function, 0)->args.at[use_index(use) - 1]);
  bool is_lent = true;
  FOR_EACH (result, use->user->results)
    is_lent &= !is_memref(result->type);
  Map seen = scratch_map(ctx);
  for (int i = 0; i < pending.count; i++) {
    Reach inner = map_add(&seen, pending.at[i]) ? reach_of(&plain, pending.at[i]) : (Reach){0};
    FOR_EACH (passing, inner.all)
      APPEND(ctx, pending,
             is_memref(used_value(passing)->type) ? receivers_of(flow, passing) : NO_VALUES);
    FOR_EACH (op, inner.handovers)
      if (op->code == OP_MEMREF_STORE || inner.hidden_store)
        reach->hidden_store = inner.hidden_store ? inner.hidden_store : op;
    is_lent &= !inner.handovers.count;
  }
  return is_lent;
}

static bool hands_over(const Flow *flow, const Use *use) {
  const Op *op = use->user;
  if (frees_or_keeps(use))
    return true;
  if (op->code == OP_FUNC_CALL && op_body(referenced_symbol(op, "callee"), 0))
    return false;
  if (op->code != OP_FUNC_CALL && has_trait(op, FORWARDS | TERMINATOR))
    return !receivers_of(flow, use).count;
  FOR_EACH (result, op->results) // which may be the same buffer
    if (is_memref(result->type) && !has_trait(op, VIEW) && op->code != OP_MEMREF_LOAD)
      return true;
  return false;
}

// More is done to follow a sparse copy, since nobody else would free it.
static bool stays_in_sight(const Flow *flow, const Value *memref, const Use *use, Reach *reach) {
  const Op *op = use->user;
  bool is_sparse_copy = map_get(&flow->sparse_copies, memref);
  if (op->code == OP_MEMREF_EXTRACT_POINTER ||
      (op->code == OP_BUILTIN_UNREALIZED_CAST && is_sparse_copy))
    return trace_address(flow, memref, op, reach);
  if (op->code == OP_FUNC_CALL_INDIRECT && is_sparse_copy)
    return is_only_lent(flow, use, reach);
  return (op->code == OP_MEMREF_STORE && map_get(&flow->cells, op->operands.at[1])) ||
         !hands_over(flow, use);
}

Reach reach_of(const Flow *flow, Value *memref) {
  Context *ctx = memref->type->ctx;
  Reach reach = {0};
  Values pending = COPY(ctx, VALUES(memref));
  while (pending.count) {
    const Value *value = pending.at[--pending.count];
    FOR_EACH_USE (use, value) {
      Op *op = use->user;
      PUSH(ctx, reach.all, use);
      if (has_trait(op, VIEW) && !use_index(use))
        PUSH(ctx, pending, op_result(op));
      else if (!stays_in_sight(flow, memref, use, &reach))
        PUSH(ctx, reach.handovers, op);
    }
  }
  return reach;
}
