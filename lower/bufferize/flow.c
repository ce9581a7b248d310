#include "lower/bufferize/flow.h"

#include "lower/bufferize/steps.h"

Flow find_flow(const Op *module) {
  Flow flow = {scratch_map(module->ctx)};
  WALK (op, module) {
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

// The search for what is computed from one address.
typedef struct {
  const Flow *flow;
  const Block *home; // of the memref
  Values pending;
  Map seen;
} Addresses;

static void add_addresses(Addresses *a, Values values) {
  FOR_EACH (value, values)
    if (value->type != bool_type(a->home->ctx) && map_add(&a->seen, value))
      PUSH(a->home->ctx, a->pending, value);
}

static void add_pointers(Addresses *a, Values values) {
  FOR_EACH (value, values)
    if (is_pointer(value->type))
      add_addresses(a, VALUES(value));
}

// A function with no body has an address for the time of the call, as it has a memref.
static bool follow_into_call(Addresses *a, const Use *use) {
  const Op *op = use->user;
  const Op *callee = op_attr(op, "callee") ? referenced_symbol(op, "callee") : NULL;
  if (!callee || is_inside(a->home->first, callee))
    return false;
  const Block *body = op_body(callee, 0);
  if (body && use_index(use) >= body->args.count)
    return false;
  if (body)
    add_addresses(a, SLICE(body->args, use_index(use), 1));
  add_pointers(a, op->results);
  return !same_text(symbol_name(callee), "free") && !same_text(symbol_name(callee), "realloc");
}

// An address that left the memref's region, or went round a loop with it, could outlive it.
static bool follow_forwarding(Addresses *a, const Use *use) {
  const Op *op = use->user;
  const Region *home = a->home->region;
  bool stays = op->successors.count == 1 && a->home == home->blocks.at[0];
  if (op->code == OP_FUNC_RETURN ||
      (has_trait(op, TERMINATOR) && op->block->region == home && !stays))
    return false;
  Values receivers = receivers_of(a->flow, use);
  add_addresses(a, receivers);
  return receivers.count || !has_trait(op, TERMINATOR);
}

// Tells whether the address is still in sight after this use.
static bool follow_address(Addresses *a, const Use *use) {
  const Op *op = use->user;
  if (op->code == OP_FUNC_CALL || op->code == OP_LLVM_CALL)
    return follow_into_call(a, use);
  if (has_trait(op, FORWARDS))
    return op->code != OP_FUNC_CALL_INDIRECT && follow_forwarding(a, use);
  if (has_trait(op, TERMINATOR) || op->regions.count)
    return false;
  if (has_only_effects(op, 0)) {
    add_addresses(a, op->results);
    return true;
  }
  if (op->code == OP_LLVM_STORE)
    return use_index(use) == 1;
  if (op->results.count)
    return has_only_effects(op, READS) || (is_pointer(used_value(use)->type) && !use_index(use));
  return op->code == OP_VECTOR_PRINT || starts_with(op_name(op), "llvm.intr.mem");
}

static bool trace_address(const Flow *flow, const Block *home, const Op *taken, Uses *uses) {
  Addresses a = {flow, home, NO_VALUES, scratch_map(home->ctx)};
  add_addresses(&a, taken->results);
  while (a.pending.count) {
    const Value *value = a.pending.at[--a.pending.count];
    FOR_EACH_USE (use, value) {
      if (is_memref(value->type) || !follow_address(&a, use))
        return false;
      if (ancestor_in(use->user, home->region))
        PUSH(home->ctx, *uses, use);
    }
  }
  return true;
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
      else if (op->code == OP_MEMREF_EXTRACT_POINTER
                   ? !trace_address(flow, defining_block(memref), op, &reach.all)
                   : hands_over(flow, use))
        PUSH(ctx, reach.handovers, op);
    }
  }
  return reach;
}
