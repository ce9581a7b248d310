// Finds where the copies of sparse tensors' buffers go. The program never frees one, so a store
// into memory cannot hand it over. The cells of that memory count references instead; see cells.h.
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/flow.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/structured.h"
#include "lower/simplify/symbols.h"

typedef struct {
  Context *ctx;
  Flow *flow;
  Map exposed;
  Map aliases; // from a memref of memrefs to Values that may be the same memory
  Values copies;
} Search;

static bool holds_memrefs(const Type *type) { return is_memref(type) && is_memref(type->element); }

// ---- Only loads and stores may move what is in cells

static void run_generic(Builder *b, const Op *generic, Values sizes, Values indices) {
  if (indices.count < sizes.count) {
    Loop loop = count_begin(b, sizes.at[indices.count]);
    PUSH(b->ctx, indices, loop.index);
    run_generic(b, generic, sizes, indices);
    loop_end(b, &loop);
    return;
  }
  Values args = {0};
  Groups places = {0};
  FOR_EACH (operand, generic->operands) {
    PUSH(b->ctx, places, apply_affine_map(b, indexing_maps(generic).at[args.count], indices));
    Value *arg = is_memref(operand->type) ? load(b, operand, LAST(places)) : operand;
    PUSH(b->ctx, args, arg);
  }
  int output = input_count(generic);
  FOR_EACH (yield, emit_iteration(b, generic, args, indices)) {
    store(b, yield, generic->operands.at[output], places.at[output]);
    output++;
  }
}

static void spell_out_generic(Op *generic) {
  Builder b = builder_before(generic);
  run_generic(&b, generic, loop_sizes(&b, generic), NO_VALUES);
  op_erase(generic);
}

static void make_generic(Op *copy) {
  Builder b = builder_before(copy);
  const Attr *map = identity_map(b.ctx, rank_of(operand_type(copy, 0)));
  Generic each =
      generic_begin(&b, SLICE(copy->operands, 0, 1), copy->operands.at[1], ATTRS(map, map));
  generic_end(&each, each.args.at[0]);
  op_erase(copy);
}

static void spell_out_moves(const Op *module) {
  WALK (op, module)
    if (op->code == OP_MEMREF_COPY && touches(op, holds_memrefs) && !touches(op, is_unranked))
      make_generic(op);
  WALK (op, module)
    if (op->code == OP_LINALG_GENERIC && touches(op, holds_memrefs))
      spell_out_generic(op);
}

// ---- Which memrefs may be the same memory

static void add_alias(Search *s, const Value *memory, Value *alias) {
  if (!map_get(&s->aliases, memory))
    map_put(&s->aliases, memory, NEW(&s->ctx->scratch, Values));
  Values *known = map_get(&s->aliases, memory);
  PUSH(s->ctx, *known, alias);
}

static void join(Search *s, Value *memory, Values others) {
  FOR_EACH (other, others) {
    add_alias(s, memory, other);
    add_alias(s, other, memory);
  }
}

static bool passes_memory_on(const Op *op) {
  return has_trait(op, VIEW) || op->code == COUNTED_MARK;
}

static void find_aliases(Search *s, const Op *module) {
  Map globals = scratch_map(s->ctx); // from each to the first memref that stands for it
  WALK (op, module) {
    for (int i = 0; i < op->operands.count; i++)
      if (holds_memrefs(operand_type(op, i)))
        join(s, op->operands.at[i],
             passes_memory_on(op) ? SLICE(op->results, 0, 1) : receivers_of(s->flow, &op->uses[i]));
    if (op->code != OP_MEMREF_GET_GLOBAL || !holds_memrefs(result_type(op)))
      continue;
    const Op *global = referenced_symbol(op, "name");
    if (!map_get(&globals, global))
      map_put(&globals, global, op_result(op));
    join(s, map_get(&globals, global), op->results);
  }
}

// ---- Whether all that happens to the memory is in sight

static bool is_seen_outside(const Search *s, const Op *symbol) {
  return is_public(symbol) || !is_definition(symbol) || op_attr(symbol, "llvm.emit_c_interface") ||
         (has_trait(symbol, FUNCTION) && map_get(&s->exposed, symbol));
}

static bool is_plain_forwarding(const Search *s, const Op *op) {
  if (op->code == OP_FUNC_CALL)
    return !is_seen_outside(s, referenced_symbol(op, "callee"));
  if (op->code == OP_FUNC_RETURN)
    return !is_seen_outside(s, op_parent(op));
  return has_trait(op, FORWARDS) && op->code != OP_FUNC_CALL_INDIRECT;
}

static bool has_known_origin(const Search *s, const Value *memory) {
  const Op *op = memory->op ? memory->op : block_owner(memory->block);
  Strides strides;
  if (!is_unranked(memory->type) && !find_strides(memory->type, &strides))
    return false;
  if (!memory->op && memory->block != memory->block->region->blocks.at[0])
    return true;
  if (op->code == OP_FUNC_FUNC)
    return !is_seen_outside(s, op);
  if (op->code == OP_MEMREF_GET_GLOBAL)
    return !is_seen_outside(s, referenced_symbol(op, "name"));
  if (passes_memory_on(op))
    return holds_memrefs(operand_type(op, 0));
  return is_allocation(memory) || is_plain_forwarding(s, op);
}

// As --sanitize and bufferization.dealloc take an address, which they never follow.
static bool only_identifies(const Value *address) {
  FOR_EACH_USE (use, address)
    if (use->user->code != OP_ARITH_CMPI &&
        (use->user->code != OP_FUNC_CALL ||
         !starts_with(symbol_name(referenced_symbol(use->user, "callee")), "mlirc_")))
      return false;
  return true;
}

static bool is_known_use(const Search *s, const Use *use) {
  const Op *op = use->user;
  switch (op->code) {
  case OP_MEMREF_STORE: return use_index(use);
  case OP_MEMREF_EXTRACT_POINTER: return only_identifies(op_result(op));
  case OP_MEMREF_DEALLOC:
  case OP_MEMREF_LOAD: return true;
  default:
    return passes_memory_on(op) || asks_only_for_shape(op) ||
           (is_plain_forwarding(s, op) &&
            (op->code == OP_FUNC_RETURN || receivers_of(s->flow, use).count));
  }
}

// ---- The search

static _Noreturn void refuse(const Op *store, const Op *cause) {
  op_error(store,
           "puts a sparse tensor's buffer where mlirc cannot see its last use%s%s; end the "
           "tensor's block with 'bufferization.dealloc_tensor', or store a copy of your own",
           cause ? ", because of " : "", cause ? loc_text(store->ctx, cause->loc) : "");
}

// A free then tells when its cells end.
static void move_to_heap(Search *s, Op *alloca) {
  Builder b = builder_before(alloca);
  Value *memory = op_result(build(&b, OP_MEMREF_ALLOC, op_parts(alloca)));
  op_replace(alloca, VALUES(memory));
  map_add(&s->flow->cells, memory);
  map_add(&s->flow->cells, mark_counted(memory));
}

static Values all_aliases(const Search *s, Value *first) {
  Map seen = scratch_map(s->ctx);
  Values found = {0}, pending = COPY(s->ctx, VALUES(first));
  while (pending.count) {
    Value *memory = pending.at[--pending.count];
    if (!map_add(&seen, memory))
      continue;
    const Values *aliases = map_get(&s->aliases, memory);
    APPEND(s->ctx, pending, aliases ? *aliases : NO_VALUES);
    PUSH(s->ctx, found, memory);
  }
  return found;
}

// An op by which the memory may change out of sight, or NULL.
static const Op *find_exposure(const Search *s, Values aliases) {
  FOR_EACH (memory, aliases) {
    if (!has_known_origin(s, memory))
      return memory->op ? memory->op : block_owner(memory->block);
    FOR_EACH_USE (use, memory)
      if (!is_known_use(s, use))
        return use->user;
  }
  return NULL;
}

static void add_cells(Search *s, Value *memory) {
  map_add(&s->flow->cells, memory);
  FOR_EACH_USE (use, memory)
    if (use->user->code == OP_MEMREF_LOAD)
      PUSH(s->ctx, s->copies, op_result(use->user));
  if (defined_by(memory, OP_MEMREF_ALLOCA))
    move_to_heap(s, memory->op);
}

// Memory from the store's own block is never refused. If it cannot be followed, the store hands the
// copy over to the program.
static void follow_store(Search *s, const Op *store) {
  const Value *root = view_root(store->operands.at[1]);
  Values aliases = all_aliases(s, store->operands.at[1]);
  const Op *exposure = find_exposure(s, aliases);
  bool is_ranked = !is_unranked(operand_type(store, 0)); // or else its descriptor is on the stack
  if (!exposure && is_ranked) {
    FOR_EACH (memory, aliases)
      add_cells(s, memory);
  } else if (!is_allocation(root) || root->op->block != store->block) {
    refuse(store, exposure);
  }
}

// A caller outside the module owns what is stored in its memory, as it owns a result.
static bool stores_for_caller(const Search *s, const Op *store) {
  const Value *memory = view_root(store->operands.at[1]);
  const Op *function = memory->op ? NULL : block_owner(memory->block);
  return function && function->code == OP_FUNC_FUNC && memory->block == op_body(function, 0) &&
         !map_get(&s->exposed, function) && !calls_of(s->flow, function).count;
}

static void follow_copy(Search *s, Value *copy) {
  Reach reach = reach_of(s->flow, copy);
  if (reach.hidden_store)
    refuse(reach.hidden_store, NULL);
  FOR_EACH (use, reach.all)
    if (is_memref(used_value(use)->type))
      APPEND(s->ctx, s->copies, receivers_of(s->flow, use));
  FOR_EACH (op, reach.handovers)
    if (op->code == OP_MEMREF_STORE && !map_get(&s->flow->cells, op->operands.at[1]) &&
        !stores_for_caller(s, op))
      follow_store(s, op);
}

static Values marked_copies(const Op *module) {
  Values copies = {0};
  WALK (op, module)
    if (op->code == COUNTED_MARK && op_attr(op, SPARSE_COPY))
      PUSH(op->ctx, copies, op_result(op));
  return copies;
}

Flow follow_sparse_copies(const Op *module) {
  if (!marked_copies(module).count)
    return find_flow(module);
  spell_out_moves(module);
  Flow flow = find_flow(module);
  Search s = {module->ctx, &flow, exposed_symbols(module), scratch_map(module->ctx),
              marked_copies(module)};
  find_aliases(&s, module);
  for (int i = 0; i < s.copies.count; i++)
    if (map_add(&flow.sparse_copies, s.copies.at[i]))
      follow_copy(&s, s.copies.at[i]);
  return flow;
}
