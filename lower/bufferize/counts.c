// Frees the buffers from to_buffer whose last use is known only at run time, by counting
// references.
//
// Each memref that may be such a buffer has a *counter*, which its views share. The count goes up
// when the memref is passed on, and down after its last use. The counter travels beside the memref
// through a *mailbox* on the stack, so that loops and branches keep their types.
#include "lower/bufferize/cells.h"
#include "lower/bufferize/counter.h"
#include "lower/bufferize/flow.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/memory.h"
#include "lower/simplify/symbols.h"

typedef struct {
  Context *ctx;
  Flow flow;
  Values holders; // the memrefs with a counter of their own
  Map reaches;    // from a holder to its Reach
  Map counters;   // from a holder
  Map mailboxes;  // from the op or block that receives
  Ops cell_stores;
} Counting;

// ---- Which memrefs are counted

static void add_holder(Counting *c, Value *memref) {
  if (map_get(&c->reaches, memref))
    return;
  Reach reach = reach_of(&c->flow, memref);
  map_put(&c->reaches, memref, arena_copy(&c->ctx->scratch, &reach, sizeof reach));
  PUSH(c->ctx, c->holders, memref);
}

static bool is_always_handed_over(const Flow *flow, const Op *mark) {
  FOR_EACH (op, reach_of(flow, op_result(mark)).handovers)
    if (op->block == mark->block)
      return true;
  return false;
}

static Counting find_holders(const Op *module) {
  Map none = scratch_map(module->ctx);
  Counting c = {module->ctx, follow_sparse_copies(module), NO_VALUES, none, none, none, {0}};
  WALK (op, module) {
    if (op->code == OP_MEMREF_STORE && map_get(&c.flow.cells, op->operands.at[1]))
      PUSH(c.ctx, c.cell_stores, op);
    if (op->code == OP_MEMREF_LOAD && map_get(&c.flow.cells, op->operands.at[0]))
      add_holder(&c, op_result(op));
    if (op->code == COUNTED_MARK && is_always_handed_over(&c.flow, op))
      op_replace(op, op->operands);
    else if (op->code == COUNTED_MARK)
      add_holder(&c, op_result(op));
  }
  for (int i = 0; i < c.holders.count; i++) {
    const Reach *reach = map_get(&c.reaches, c.holders.at[i]);
    FOR_EACH (use, reach->all)
      FOR_EACH (receiver, is_memref(used_value(use)->type) ? receivers_of(&c.flow, use) : NO_VALUES)
        add_holder(&c, receiver);
  }
  return c;
}

// The function whose parameter or result the value is, or NULL.
static Op *function_crossed(const Value *value) {
  if (value->op)
    return value->op->code == OP_FUNC_CALL ? referenced_symbol(value->op, "callee") : NULL;
  Op *owner = block_owner(value->block);
  return owner->code == OP_FUNC_FUNC && value->block == op_body(owner, 0) ? owner : NULL;
}

static Ops functions_crossed(const Counting *c) {
  Ops functions = {0};
  Map seen = scratch_map(c->ctx);
  FOR_EACH (holder, c->holders) {
    Op *function = function_crossed(holder);
    if (function && map_add(&seen, function))
      PUSH(c->ctx, functions, function);
  }
  return functions;
}

// Other callers know nothing of counters, so calls by name go to a private copy.
static void separate_callers(const Counting *c, const Op *module) {
  Map exposed = exposed_symbols(module), copies = scratch_map(c->ctx);
  FOR_EACH (function, functions_crossed(c)) {
    if (!is_public(function) && !op_attr(function, "llvm.emit_c_interface") &&
        !map_get(&exposed, function))
      continue;
    const char *name = fresh_symbol_name(function, symbol_name(function));
    Builder b = builder_after(function);
    Map map = scratch_map(c->ctx);
    map_put(&copies, function,
            BUILD(&b, OP_FUNC_FUNC, .regions = REGIONS(clone_region(function->regions.at[0], &map)),
                  .attrs = NAMED({"sym_name", string_attr(c->ctx, name)},
                                 {"sym_visibility", string_attr(c->ctx, "private")},
                                 {"function_type", op_attr(function, "function_type")},
                                 {"no_inline", op_attr(function, "no_inline")})));
  }
  WALK (op, module) {
    const Op *copy =
        op->code == OP_FUNC_CALL ? map_get(&copies, referenced_symbol(op, "callee")) : NULL;
    if (copy)
      op_set_attr(op, "callee", symbol_attr(c->ctx, symbol_name(copy)));
  }
}

// ---- Mailboxes

typedef struct {
  Value *mailbox, *index;
} Place;

static const Type *mailbox_type(Context *ctx, int size) {
  return memref_type(INTS(size), counter_type(ctx));
}

// On the stack of the function or parallel iteration that `block` is in.
static Value *mailbox_for(Counting *c, const void *receiver, const Block *block, int size) {
  if (!map_get(&c->mailboxes, receiver)) {
    while (has_trait(block_owner(block), FORWARDS) && block_owner(block)->code != OP_SCF_FORALL)
      block = block_owner(block)->block;
    Builder b = builder_at_start(block->region->blocks.at[0], block->first->loc);
    map_put(&c->mailboxes, receiver,
            BUILD_VALUE(&b, OP_MEMREF_ALLOCA, .types = TYPES(mailbox_type(c->ctx, size))));
  }
  return map_get(&c->mailboxes, receiver);
}

// An op's mailbox has a place for each result, and then one for each operand.
static Place place_in(Counting *c, const Op *op, int index) {
  return (Place){mailbox_for(c, op, op->block, op->results.count + op->operands.count),
                 index_constant(c->ctx, index)};
}

// A loop's result shares its place with the argument that gets the same operands.
static Place place_of_receiver(Counting *c, const Value *value) {
  if (value->op)
    return place_in(c, value->op, value->index);
  const Block *block = value->block;
  const Op *owner = block_owner(block);
  if (block != block->region->blocks.at[0])
    return (Place){mailbox_for(c, block, block, block->args.count),
                   index_constant(c->ctx, value->index)};
  if (owner->code == OP_FUNC_FUNC)
    return place_in(c, owner, signature_of(owner)->results.count + value->index);
  if (owner->code == OP_SCF_FOR)
    return place_in(c, owner, value->index - 1);
  return place_in(c, owner, value->index + (block == op_body(owner, 0) ? owner->results.count : 0));
}

static Place place_of_sender(Counting *c, const Use *use, const Value *receiver) {
  const Op *op = use->user;
  if (op->code == OP_FUNC_CALL)
    return place_in(c, op, op->results.count + use_index(use));
  return op->code == OP_FUNC_RETURN ? place_in(c, op_parent(op), use_index(use))
                                    : place_of_receiver(c, receiver);
}

// A function uses the mailbox of the call.
static void pass_mailbox(Counting *c, Op *function) {
  Types inputs = COPY(c->ctx, signature_of(function)->inputs);
  Types results = signature_of(function)->results;
  const Type *type = mailbox_type(c->ctx, results.count + inputs.count);
  PUSH(c->ctx, inputs, type);
  op_set_attr(function, "function_type", type_attr(function_type(c->ctx, inputs, results)));
  op_set_attr(function, "arg_attrs", NULL);
  block_add_arg(op_body(function, 0), type);
  FOR_EACH (call, calls_of(&c->flow, function)) {
    Values args = COPY(c->ctx, call->operands);
    PUSH(c->ctx, args, place_in(c, call, 0).mailbox);
    op_set_group(call, "args", args);
    op_set_attr(call, "arg_attrs", NULL);
  }
  map_put(&c->mailboxes, function, LAST(op_body(function, 0)->args));
}

// ---- Counting

static void receive_counter(Counting *c, Value *holder) {
  Builder b = holder->op ? builder_after(holder->op) : builder_before(holder->block->first);
  if (defined_by(holder, COUNTED_MARK)) {
    map_put(&c->counters, holder, new_counter(&b, true));
    return;
  }
  if (defined_by(holder, OP_MEMREF_LOAD)) {
    map_put(&c->counters, holder, counter_of_loaded(holder->op));
    return;
  }
  Place from = place_of_receiver(c, holder);
  map_put(&c->counters, holder, load(&b, from.mailbox, VALUES(from.index)));
}

// A memref of the program's own gets a counter that never frees it.
static Value *new_reference(const Counting *c, Builder *b, Value *memref) {
  Value *counter = map_get(&c->counters, view_root(memref));
  if (!counter)
    return new_counter(b, false);
  add_references(b, counter, 1);
  return counter;
}

static void send_counter(Counting *c, const Use *use, const Value *receiver) {
  Op *op = use->user;
  Place to = place_of_sender(c, use, receiver);
  Builder b = builder_before(op);
  Branch chosen = {0};
  if (op->code == OP_ARITH_SELECT) {
    Value *wanted = number_of(bool_type(c->ctx), use_index(use) == 1);
    chosen = if_begin(&b, compare(&b, CMP_EQ, op->operands.at[0], wanted));
  }
  store(&b, new_reference(c, &b, used_value(use)), to.mailbox, VALUES(to.index));
  if (chosen.op)
    if_end(&b, &chosen, NO_VALUES);
}

static void send_counters(Counting *c, const Op *op) {
  for (int i = 0; i < op->operands.count; i++) {
    Values receivers =
        is_memref(operand_type(op, i)) ? receivers_of(&c->flow, &op->uses[i]) : NO_VALUES;
    if (receivers.count && map_get(&c->counters, receivers.at[0]))
      send_counter(c, &op->uses[i], receivers.at[0]);
  }
}

static void release_holder(const Counting *c, const Ownership *o, Value *holder) {
  Value *counter = map_get(&c->counters, holder);
  Reach reach = reach_of(&c->flow, holder);
  FOR_EACH (op, reach.handovers) {
    Builder b = builder_before(op);
    disown(&b, counter);
  }
  // Even a memref with no uses has to wait for its counter.
  if (counter->op->operands.count)
    PUSH(c->ctx, reach.all, counter->op->uses);
  FOR_EACH_USE (use, counter)
    PUSH(c->ctx, reach.all, use);
  Lifetime lifetime = {holder, reach.all, scratch_map(c->ctx), .counter = counter};
  find_live_blocks(o, &lifetime);
  release_after_uses(o, &lifetime);
}

static bool has_marks(const Op *module) {
  WALK (op, module)
    if (op->code == COUNTED_MARK)
      return true;
  return false;
}

void count_references(const Op *module, const LowerOptions *options) {
  if (!has_marks(module))
    return;
  Counting c = find_holders(module);
  separate_callers(&c, module);
  c = find_holders(module);
  FOR_EACH (function, functions_crossed(&c))
    pass_mailbox(&c, function);
  FOR_EACH (holder, c.holders)
    receive_counter(&c, holder);
  WALK (op, module)
    send_counters(&c, op);
  FOR_EACH (op, c.cell_stores) {
    Builder b = builder_before(op);
    replace_in_cell(&b, op, new_reference(&c, &b, op->operands.at[0]));
  }
  Ownership o = analyze_ownership(module, options);
  FOR_EACH (holder, c.holders)
    release_holder(&c, &o, holder);
  WALK (op, module) {
    Builder b = builder_before(op);
    if (op->code == COUNTED_MARK)
      op_replace(op, op->operands);
    else if (op->code == OP_MEMREF_DEALLOC && map_get(&c.flow.cells, op->operands.at[0]))
      empty_cells(&b, op->operands.at[0]);
  }
}
