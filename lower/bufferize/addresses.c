// Follows the address of a memref, to find how long its buffer is needed.
#include "lower/bufferize/flow.h"
#include "lower/emit/memory.h"

typedef struct {
  Value *value;
  bool is_memory; // it leads to a place where the address is stored, and not to the buffer
} Lead;

typedef struct {
  const Flow *flow;
  const Block *home;   // of the memref
  bool follows_memory; // of that block
  LIST(Lead) pending;
  Map seen[2];     // by `is_memory`
  bool is_memory;  // of the lead that is being followed
  bool is_nested;  // such a lead has been stored in turn, so what is loaded may be one
  Values memories; // where it is stored
  const Op *store; // the latest of the address
} Addresses;

static void add_leads(Addresses *a, Values values, bool is_memory) {
  FOR_EACH (value, values)
    if (value->type != bool_type(a->home->ctx) && map_add(&a->seen[is_memory], value))
      PUSH(a->home->ctx, a->pending, (Lead){value, is_memory});
}

static void add_addresses(Addresses *a, Values values) { add_leads(a, values, a->is_memory); }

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

static bool is_store(const Use *use) {
  return (use->user->code == OP_LLVM_STORE || use->user->code == OP_MEMREF_STORE) &&
         !use_index(use);
}

static bool follow_into_memory(Addresses *a, const Op *store) {
  Value *memory = view_root(store->operands.at[1]);
  while (defined_by(memory, OP_LLVM_GEP))
    memory = memory->op->operands.at[0];
  a->store = store;
  if (a->is_memory && !a->is_nested) {
    a->is_nested = true;
    a->seen[true] = scratch_map(a->home->ctx);
    add_leads(a, a->memories, true);
  }
  PUSH(a->home->ctx, a->memories, memory);
  add_leads(a, VALUES(memory), true);
  return a->follows_memory && (is_allocation(memory) || defined_by(memory, OP_LLVM_ALLOCA)) &&
         memory->op->block == a->home;
}

static bool follow_out_of_memory(Addresses *a, const Op *op) {
  add_leads(a, op->results, a->is_nested);
  return op->code == OP_LLVM_LOAD || op->code == OP_LLVM_STORE || op->code == OP_MEMREF_LOAD ||
         op->code == OP_MEMREF_STORE || op->code == OP_MEMREF_DEALLOC ||
         op->code == OP_VECTOR_PRINT;
}

static bool is_size_of_descriptor(const Op *op) {
  return op->code == OP_LLVM_EXTRACTVALUE && is_integral(result_type(op)) &&
         defined_by(op->operands.at[0], OP_BUILTIN_UNREALIZED_CAST);
}

// Tells whether the address is still in sight after this use.
static bool follow_address(Addresses *a, const Use *use) {
  const Op *op = use->user;
  if (is_store(use))
    return follow_into_memory(a, op);
  if (op->code == OP_FUNC_CALL || op->code == OP_LLVM_CALL)
    return follow_into_call(a, use);
  if (has_trait(op, FORWARDS))
    return op->code != OP_FUNC_CALL_INDIRECT && follow_forwarding(a, use);
  if (has_trait(op, TERMINATOR) || op->regions.count)
    return false;
  if (is_size_of_descriptor(op))
    return true;
  if (has_only_effects(op, 0)) {
    add_addresses(a, op->results);
    return true;
  }
  if (a->is_memory)
    return follow_out_of_memory(a, op);
  if (op->code == OP_LLVM_STORE)
    return true;
  if (op->results.count)
    return has_only_effects(op, READS) || (is_pointer(used_value(use)->type) && !use_index(use));
  return op->code == OP_VECTOR_PRINT || starts_with(op_name(op), "llvm.intr.mem");
}

bool trace_address(const Flow *flow, const Value *memref, const Op *taken, Reach *reach) {
  const Block *home = defining_block(memref);
  Addresses a = {flow, home, map_get(&flow->sparse_copies, memref),
                 .seen = {scratch_map(home->ctx), scratch_map(home->ctx)}};
  add_addresses(&a, taken->results);
  while (a.pending.count) {
    const Value *value = LAST(a.pending).value;
    a.is_memory = a.pending.at[--a.pending.count].is_memory;
    FOR_EACH_USE (use, value) {
      if ((is_memref(value->type) && !a.is_memory) || !follow_address(&a, use)) {
        if (a.store && !has_trait(use->user, FORWARDS) && use->user->code != OP_LLVM_CALL)
          reach->hidden_store = a.store;
        return false;
      }
      if (ancestor_in(use->user, home->region))
        PUSH(home->ctx, reach->all, use);
    }
  }
  return true;
}
