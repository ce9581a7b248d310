// New tensors: their zeros, and where their elements had best go in the first place.
#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "lower/bufferize/steps.h"

static bool is_dense_empty(const Value *value) {
  return defined_by(value, OP_TENSOR_EMPTY) && is_dense(value->type);
}

static Value *clone_result(Builder *b, const Op *op) {
  Map map = scratch_map(b->ctx);
  return op_result(clone_op(b, op, &map));
}

static Value *filled_with(Builder *b, Value *filler, Value *empty) {
  return op_result(fill(b, filler, empty));
}

// A tensor that is `filler` throughout is cheaper to make again than to copy, and a buffer that is
// made just before its consumer is in use for the shortest time. Readers share one.
static void remake_for_each_use(const Ownership *o, Value *tensor, const Op *empty, Value *filler) {
  Value *shared = empty == tensor->op ? NULL : tensor;
  Uses uses = real_uses(tensor);
  bool is_sliced = false, is_read = false; // a slice must go back into the tensor that it came from
  FOR_EACH (use, uses) {
    is_sliced |= use->user->code == OP_TENSOR_EXTRACT_SLICE;
    is_read = is_read || needs_contents(use);
  }
  FOR_EACH (use, uses) {
    bool needs_fill = filler && (is_sliced ? is_read : needs_contents(use));
    if (is_consumed(o, use) && !(is_sliced && inserts_slice(use->user))) {
      Builder b = builder_before(use->user);
      b.loc = tensor->op->loc;
      Value *own = clone_result(&b, empty);
      op_set_operand(use->user, use_index(use), needs_fill ? filled_with(&b, filler, own) : own);
    } else if (needs_fill && shared != tensor) {
      Builder b = builder_after(tensor->op);
      shared = shared ? shared : filled_with(&b, filler, clone_result(&b, empty));
      op_set_operand(use->user, use_index(use), shared);
    }
  }
}

void make_fresh_tensors(const Ownership *o, const Op *module) {
  WALK (op, module) {
    Value *filler = op->results.count ? filled_value(op) : NULL;
    if (filler && is_dense_empty(LAST(op->operands)))
      remake_for_each_use(o, op_result(op), LAST(op->operands)->op, filler);
    else if (op->code == OP_TENSOR_EMPTY && is_dense(result_type(op)))
      remake_for_each_use(o, op_result(op), op,
                          op_attr(op, OVERWRITTEN) ? NULL : zero_of(result_type(op)->element));
  }
}

// ---- Moving ops up

static bool has_sizes(const Value *tensor, Values sizes) {
  for (int dim = 0; dim < sizes.count; dim++)
    if (known_dim(tensor, dim) != sizes.at[dim])
      return false;
  return true;
}

static bool has_one_consumer(const Value *tensor) {
  int count = 0;
  FOR_EACH_USE (use, tensor)
    count += !asks_only_for_shape(use->user) && use->user->code != OP_TENSOR_EXTRACT_SLICE;
  return count == 1;
}

// An update may move only if little else reads the old tensor, and no check of sizes guards it.
static bool is_cheap_to_move(const Op *op) {
  if (op->code == OP_TENSOR_INSERT_SLICE || filled_value(op))
    return has_one_consumer(destination_of(op_result(op))) &&
           (op->regions.count || has_sizes(op->operands.at[0], slice_sizes(op)));
  return !op->regions.count && !info_of(op)->destination && has_only_effects(op, 0) &&
         (!has_trait(op, MAY_TRAP) || op->code == OP_TENSOR_DIM);
}

static bool plan_moves(Value *value, const Op *op, Ops *moves) {
  enum { MOST_MOVES = 16 };
  Op *maker = value->op;
  if (!maker || maker->block != op->block || comes_before(maker, op))
    return true;
  if (maker == op || !has_only_effects(maker, 0) || !is_cheap_to_move(maker) ||
      moves->count == MOST_MOVES)
    return false;
  PUSH(op->ctx, *moves, maker);
  Values needed = maker->operands;
  if (maker->regions.count)
    PUSH(op->ctx, needed, filled_value(maker));
  FOR_EACH (operand, needed)
    if (!plan_moves(operand, op, moves))
      return false;
  return true;
}

bool make_available(Value *value, Op *op) {
  Ops moves = {0};
  if (!plan_moves(value, op, &moves))
    return false;
  for (int i = moves.count - 1; i >= 0; i--)
    if (comes_before(op, moves.at[i]))
      op_insert(moves.at[i], op->block, op);
  return true;
}

// ---- Destinations

static Value *view_of_destination(Builder *b, const Op *store, const Type *type) {
  OpParts parts = op_parts(store);
  Value *view =
      inserts_slice(store)
          ? BUILD_VALUE(b, OP_TENSOR_EXTRACT_SLICE, .groups = DROP(parts.groups, 1),
                        .types = TYPES(operand_type(store, 0)), .attrs = parts.attrs)
          : BUILD_VALUE(b, OP_BUFFERIZATION_TO_TENSOR, VALUES(store->operands.at[1]),
                        .types = TYPES(tensor_type(operand_type(store, 1)->shape, type->element)),
                        .attrs = parts.attrs);
  return cast(b, OP_TENSOR_CAST, view, type);
}

static Values stored_sizes(const Op *store) {
  if (inserts_slice(store))
    return slice_sizes(store);
  Builder b = builder_before((Op *)store);
  return dims_of(&b, store->operands.at[1]);
}

//   %e = tensor.empty                      %e = tensor.extract_slice %t[w]
//   %u = update %e                    ->   %u = update %e
//   tensor.insert_slice %u into %t[w]      tensor.insert_slice %u into %t[w]
//
// If the slice cannot be lent after all, its consumer gets a tensor.empty again.
static void place_in_destination(const Ownership *o, const Chains *chains, const Op *store) {
  Value *empty = origin_of(chains, store->operands.at[0]);
  Uses uses = real_uses(empty);
  if (!is_dense_empty(empty) || uses.count != 1 || !has_sizes(empty, stored_sizes(store)))
    return;
  Op *first = uses.at[0]->user;
  if (first == store || first->block != store->block || needs_contents(uses.at[0]) ||
      !is_last_use(o, &store->uses[0]))
    return;
  FOR_EACH (operand, DROP(store->operands, 1))
    if (!make_available(operand, first))
      return;
  Builder b = builder_before(first);
  op_set_operand(first, use_index(uses.at[0]), view_of_destination(&b, store, empty->type));
}

void place_in_destinations(const Ownership *o, const Op *module) {
  Chains chains = find_chains(module);
  WALK (op, module)
    if ((inserts_slice(op) ||
         (op->code == OP_BUFFERIZATION_MATERIALIZE && op_attr(op, "restrict"))) &&
        !touches(op, is_sparse) && !touches(op, is_unranked))
      place_in_destination(o, &chains, op);
}

// ---- Inputs

static bool try_output(const Ownership *o, Op *generic, int output, Value *input) {
  Value *empty = generic->operands.at[output];
  if (input->type != empty->type || !is_owner(o, holder_of(input)))
    return false;
  op_set_operand(generic, output, input);
  if (can_take(o, &generic->uses[output]))
    return true;
  op_set_operand(generic, output, empty);
  return false;
}

void reuse_inputs(const Ownership *o, const Op *module) {
  WALK (op, module) {
    if (op->code != OP_LINALG_GENERIC)
      continue;
    for (int output = input_count(op); output < op->operands.count; output++)
      if (is_dense_empty(op->operands.at[output]) && overwrites_operand(op, output))
        FOR_EACH (input, op_group(op, "inputs"))
          if (try_output(o, op, output, input))
            break;
  }
}
