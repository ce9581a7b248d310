// Decides which borrowed storage a chain of updates may write in place:
//
//   %s = tensor.extract_slice %t[w]        a slice, if the chain ends by going back where it came
//   %u = update %s                         from, and nothing looks at that place in the meantime
//   %r = tensor.insert_slice %u into %t[w]
//
// Likewise a writable to_tensor that is materialized in its own memref, and a writable argument
// whose chain never leaves the function. Where there is no loan, the first update gets a copy.
#include "lower/bufferize/steps.h"

typedef struct {
  Ownership *o;
  Chains chains;
  Map returns;     // from a lender to the op that puts its chain's last tensor back
  Map surrendered; // the set of origins whose buffer some op wants for good
} Lending;

static bool same_window(Window a, Window b) {
  return SAME_LIST(a.offsets, b.offsets) && SAME_LIST(a.sizes, b.sizes) &&
         SAME_LIST(a.steps, b.steps);
}

static bool are_apart(Window a, Window b) {
  for (int dim = 0; dim < a.sizes.count; dim++) {
    Ints first = known_ints(VALUES(a.offsets.at[dim], a.sizes.at[dim], a.steps.at[dim]));
    Ints second = known_ints(VALUES(b.offsets.at[dim], b.sizes.at[dim], b.steps.at[dim]));
    for (int side = 0; side < 2 && first.at[2] == 1 && second.at[2] == 1; side++) {
      Ints low = side ? second : first, high = side ? first : second;
      int64_t end = size_add(low.at[0], low.at[1]);
      if (end != DYNAMIC && end <= high.at[0])
        return true;
    }
  }
  return false;
}

static void note_return(Lending *l, Op *store) {
  Value *lender = origin_of(&l->chains, store->operands.at[0]);
  const Op *view = lender->op;
  if (view && is_lender(l->o, lender) && view->block == store->block &&
      view->operands.at[0] == store->operands.at[1] &&
      inserts_slice(store) == (view->code == OP_TENSOR_EXTRACT_SLICE) &&
      (!inserts_slice(store) || same_window(window_of(view), window_of(store))) &&
      is_last_use(l->o, &store->uses[0]))
    map_put(&l->returns, lender, store);
}

static void note_consumers(Lending *l, const Op *op) {
  for (int i = 0; i < op->operands.count; i++) {
    if (!is_consumed(l->o, &op->uses[i]))
      continue;
    Value *origin = origin_of(&l->chains, holder_of(op->operands.at[i]));
    if (!continues_chain(&l->chains, &op->uses[i]) ||
        origin != origin_of(&l->chains, op->operands.at[i]))
      map_add(&l->surrendered, origin);
  }
}

// The first op of the lender's block that may write through it or through a slice of it.
static const Op *first_writer(const Lending *l, Value *lender, const Op *store) {
  const Op *first = store;
  FOR_EACH (use, lifetime_of(l->o, lender).uses) {
    const Op *op = ancestor_in(use->user, store->block->region);
    if (is_consumed(l->o, use) && op->block == store->block && comes_before(op, first))
      first = op;
  }
  return first;
}

static bool is_between(const Op *op, const Op *first, const Op *last) {
  op = ancestor_in(op, first->block->region);
  return op && op->block == first->block && !comes_before(op, first) && !comes_before(last, op);
}

// Whether something else may look at the lent place while the chain is changing it.
static bool is_observed(const Lending *l, Value *lender, const Op *store) {
  const Op *view = lender->op, *first = first_writer(l, lender, store);
  Value *whole = view->operands.at[0];
  if (!inserts_slice(store)) {
    FOR_EACH (use, uses_of_storage(whole))
      if (use->user != view && use->user != store &&
          (use->user->code == OP_BUFFERIZATION_TO_TENSOR || is_between(use->user, view, store)))
        return true;
    return false;
  }
  Value *holder = holder_of(whole);
  FOR_EACH (use, lifetime_of(l->o, holder).uses) {
    const Op *user = use->user;
    const Op *slice = user->code == OP_TENSOR_EXTRACT_SLICE && used_value(use) == whole
                          ? user
                          : slice_between(use, holder);
    if (use == &store->uses[1] || slice == view ||
        (user->code == OP_TENSOR_PARALLEL_INSERT_SLICE && use_index(use) == 1) ||
        (slice && slice->operands.at[0] == whole && are_apart(window_of(slice), window_of(view))))
      continue;
    if (may_follow(first, user, defining_block(holder)))
      return true;
  }
  return false;
}

// NULL if the loan is safe.
static const char *objection_to(const Lending *l, Value *lender) {
  const Op *store = map_get(&l->returns, lender);
  if (map_get(&l->surrendered, lender))
    return lender->op ? "it is a view, and a buffer of its own is needed"
                      : "it belongs to the caller";
  if (!lender->op)
    return NULL;
  if (!store || store->operands.at[1] != lender->op->operands.at[0] ||
      origin_of(&l->chains, store->operands.at[0]) != lender)
    return "it is a view, and the result does not go straight back to the same place";
  return is_observed(l, lender, store) ? "what it is a view of is still needed unchanged" : NULL;
}

static void decide_loan(Lending *l, Value *lender) {
  if (!is_lender(l->o, lender))
    return;
  const char *objection = objection_to(l, lender);
  if (objection) {
    FOR_EACH (use, lifetime_of(l->o, lender).uses)
      if (is_consumed(l->o, use) && holder_of(used_value(use)) == lender)
        copy_operand(l->o, use, objection);
    return;
  }
  map_add(&l->o->loans, lender);
  if (lender->op)
    op_set_attr(map_get(&l->returns, lender), IN_PLACE, unit_attr(l->o->ctx));
}

// Outer loans come first, since a slice of a slice can be lent only if that is.
void decide_loans(Ownership *o, const Op *module) {
  Lending l = {o, find_chains(module), scratch_map(o->ctx), scratch_map(o->ctx)};
  WALK (op, module) {
    note_consumers(&l, op);
    if ((inserts_slice(op) || op->code == OP_BUFFERIZATION_MATERIALIZE) && !touches(op, is_sparse))
      note_return(&l, op);
  }
  WALK (op, module) {
    FOR_EACH (value,
              op->code == OP_FUNC_FUNC && op_body(op, 0) ? op_body(op, 0)->args : op->results)
      decide_loan(&l, value);
  }
}
