// Whether a use needs what a tensor holds. It does not if every element is written before any is
// read: by one op, by a row of insertions that tile it, or by loops that insert at each place.
#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "lower/bufferize/steps.h"

enum { DEEPEST_SEARCH = 8, MOST_PIECES = 256 };

static bool needs_within(const Use *use, int depth);

static bool any_use_needs(const Value *tensor, int depth) {
  FOR_EACH_USE (use, tensor)
    if (needs_within(use, depth + 1))
      return true;
  return false;
}

// The one use that does more than look at sizes or overwrite a slice, or NULL.
static const Use *sole_writer(const Value *tensor, int depth) {
  const Use *found = NULL;
  FOR_EACH (use, real_uses(tensor)) {
    if (use->user->code == OP_TENSOR_EXTRACT_SLICE && !any_use_needs(op_result(use->user), depth))
      continue;
    if (found)
      return NULL;
    found = use;
  }
  return found;
}

// The box that an insertion or an unmasked vector write sets in its destination, if `use` is that.
static bool find_written_box(const Use *use, Window *box) {
  const Op *op = use->user;
  if (use_index(use) != 1 || touches(op, is_sparse))
    return false;
  if (inserts_slice(op)) {
    *box = window_of(op);
    FOR_EACH (step, box->steps)
      if (known_int(step) != 1)
        return false;
    return true;
  }
  bool is_plain_write = op->code == OP_VECTOR_TRANSFER_WRITE && !op_value(op, "mask") &&
                        !operand_type(op, 0)->scalable && !is_vector(result_type(op)->element) &&
                        is_projected_permutation(op_attr(op, "permutation_map"));
  if (!is_plain_write && op->code != OP_TENSOR_INSERT)
    return false;
  *box = (Window){.offsets = op_group(op, "indices")};
  for (int dim = 0; dim < box->offsets.count; dim++) {
    int along = is_plain_write ? result_of_dim(op_attr(op, "permutation_map"), dim) : -1;
    PUSH(op->ctx, box->sizes,
         index_constant(op->ctx, along < 0 ? 1 : operand_type(op, 0)->shape.at[along]));
  }
  return true;
}

static bool is_static_box_within(Window box, Ints shape) {
  for (int dim = 0; dim < shape.count; dim++) {
    int64_t offset = known_int(box.offsets.at[dim]), size = known_int(box.sizes.at[dim]);
    if (offset < 0 || size < 0 || size > shape.at[dim] || offset > shape.at[dim] - size)
      return false;
  }
  return true;
}

static bool are_apart(Window a, Window b) {
  for (int dim = 0; dim < a.sizes.count; dim++) {
    int64_t first = known_int(a.offsets.at[dim]), second = known_int(b.offsets.at[dim]);
    if (first + known_int(a.sizes.at[dim]) <= second ||
        second + known_int(b.sizes.at[dim]) <= first)
      return true;
  }
  return false;
}

static bool is_tiled_by_insertions(const Use *use, int depth) {
  const Type *type = used_value(use)->type;
  int64_t missing = is_unranked(type) ? DYNAMIC : element_count(type);
  LIST(Window) pieces = {0};
  Window box;
  while (missing != DYNAMIC && pieces.count < MOST_PIECES && use && use->user->results.count &&
         find_written_box(use, &box) && is_static_box_within(box, type->shape)) {
    FOR_EACH (piece, pieces)
      if (!are_apart(piece, box))
        return false;
    PUSH(type->ctx, pieces, box);
    missing -= shape_size(known_ints(box.sizes));
    if (!missing)
      return true;
    use = sole_writer(op_result(use->user), depth);
  }
  return false;
}

// A loop's index, which runs from 0 up to `upper`.
typedef struct {
  Value *index, *upper, *step;
} Counter;

typedef LIST(Counter) Counters;

static bool add_counters(const Op *loop, Counters *counters) {
  bool is_for = loop->code == OP_SCF_FOR;
  Values lower = is_for ? SLICE(loop->operands, 0, 1) : op_mixed(loop, "lower");
  Values upper = is_for ? SLICE(loop->operands, 1, 1) : op_mixed(loop, "upper");
  Values step = is_for ? SLICE(loop->operands, 2, 1) : op_mixed(loop, "step");
  for (int i = 0; i < lower.count; i++) {
    if (known_int(lower.at[i]))
      return false;
    PUSH(loop->ctx, *counters, (Counter){op_body(loop, 0)->args.at[i], upper.at[i], step.at[i]});
  }
  return true;
}

// Whether pieces of `size` at `offset` make up 0..extent as the counter runs.
static bool sweeps(Counter counter, const Value *offset, const Value *size, const Value *extent) {
  if (offset == counter.index)
    return size == counter.step && extent == counter.upper;
  const Op *scaled = defined_by(offset, OP_ARITH_MULI);
  return scaled && scaled->operands.at[0] == counter.index && scaled->operands.at[1] == size &&
         known_int(counter.step) == 1 && extent && known_int(extent) != DYNAMIC &&
         size_multiply(known_int(counter.upper), known_int(size)) == known_int(extent);
}

// Each counter must sweep a dimension of its own, and the box span the others.
static bool sweeps_all(Counters counters, Window box, const Value *tensor) {
  for (int dim = 0; dim < box.sizes.count; dim++) {
    const Value *extent = known_dim(tensor, dim);
    int i = 0;
    while (i < counters.count &&
           !sweeps(counters.at[i], box.offsets.at[dim], box.sizes.at[dim], extent))
      i++;
    if (i < counters.count)
      counters.at[i] = counters.at[--counters.count];
    else if (known_int(box.offsets.at[dim]) || box.sizes.at[dim] != extent)
      return false;
  }
  return !counters.count;
}

static bool is_written_by_loops(const Use *use, int depth) {
  const Value *tensor = used_value(use);
  Counters counters = {0};
  while (use->user->code == OP_SCF_FOR || use->user->code == OP_SCF_FORALL) {
    const Op *loop = use->user;
    int init = use_index(use) - (loop->operands.count - loop->results.count);
    use = sole_writer(carried_argument(loop, init), depth);
    if (!use || !add_counters(loop, &counters))
      return false;
    const Op *yield = op_body(loop, 0)->last;
    if (loop->code == OP_SCF_FORALL
            ? use->user->code != OP_TENSOR_PARALLEL_INSERT_SLICE
            : yield->operands.at[init]->op != use->user || use->user->results.count != 1 ||
                  !has_one_use(op_result(use->user)))
      return false;
  }
  Window box;
  return find_written_box(use, &box) && sweeps_all(counters, box, tensor);
}

static bool needs_within(const Use *use, int depth) {
  const Op *op = use->user;
  int operand = use_index(use);
  if (asks_only_for_shape(op) || (op->code == OP_BUFFERIZATION_MATERIALIZE && operand))
    return false;
  if (op->code == OP_LINALG_GENERIC)
    return operand < input_count(op)
               ? op_body(op, 0)->args.at[operand]->uses || is_sparse(operand_type(op, operand))
               : !overwrites_operand(op, operand);
  if (depth > DEEPEST_SEARCH || is_sparse(used_value(use)->type))
    return true;
  if (is_view(op) && !operand && is_tensor(result_type(op)))
    return any_use_needs(op_result(op), depth);
  if (op->code == OP_FUNC_CALL) {
    const Block *callee = op_body(referenced_symbol(op, "callee"), 0);
    return !callee || any_use_needs(callee->args.at[operand], depth + 2);
  }
  return !is_written_by_loops(use, depth) && !is_tiled_by_insertions(use, depth);
}

bool needs_contents(const Use *use) { return needs_within(use, 0); }
