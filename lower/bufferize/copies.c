// Gives a copy to each use that consumes a tensor whose buffer it cannot take.
#include "frontend/ir/verify.h"
#include "lower/bufferize/steps.h"

static Value *copy_of(const Ownership *o, Builder *b, Value *tensor, const char *reason) {
  if (o->options->remarks)
    report(b->ctx, SEVERITY_REMARK, b->loc, "a %s is copied here, since %s",
           type_text(tensor->type), reason);
  return BUILD_VALUE(b, OP_BUFFERIZATION_ALLOC_TENSOR,
                     .groups = GROUPS(NO_VALUES, VALUES(tensor), NO_VALUES));
}

void copy_operand(const Ownership *o, const Use *use, const char *reason) {
  Builder b = builder_before(use->user);
  Value *tensor = used_value(use);
  bool is_blank = (is_sparse(tensor->type) && defined_by(tensor, OP_TENSOR_EMPTY)) ||
                  (!is_unranked(tensor->type) && !needs_contents(use));
  op_set_operand(use->user, use_index(use),
                 is_blank ? empty_tensor(&b, tensor->type, dims_of(&b, tensor))
                          : copy_of(o, &b, tensor, reason));
}

static const char *explain(const Use *use, Obstacle obstacle) {
  Context *ctx = use->user->ctx;
  const Value *holder = holder_of(used_value(use));
  if (obstacle.kind == IS_REPEATED)
    return "it comes from outside the loop, and the next iteration needs it unchanged";
  if (obstacle.kind == IS_BORROWED)
    return constant_of(holder)                               ? "it is a constant"
           : holder->op                                      ? "it is a view"
           : has_trait(block_owner(holder->block), FUNCTION) ? "it belongs to the caller"
                                                             : "all iterations share it";
  if (!obstacle.later.count)
    return "it is still needed afterwards";
  const Op *later = obstacle.later.at[0]->user;
  return later == use->user ? "the op also reads it as another operand"
                            : format(ctx, "it is still needed at %s", loc_text(ctx, later->loc));
}

// Only to compare sizes, taking a dynamic one to be large.
static double weight_of(const Type *tensor) {
  double weight = 1;
  FOR_EACH (size, tensor->shape)
    weight *= size == DYNAMIC ? 1024 : (double)size;
  return weight;
}

static bool can_read_earlier(const Op *read, Op *writer) {
  if (read->code != OP_TENSOR_EXTRACT || read->block != writer->block)
    return false;
  // A check in between may be what keeps the indices in bounds.
  enum { FARTHEST = 32 };
  int distance = 0;
  for (const Op *op = writer; op != read; op = op->next)
    if (++distance > FARTHEST || !has_only_effects(op, 0))
      return false;
  FOR_EACH (operand, read->operands)
    if (!make_available(operand, writer))
      return false;
  return true;
}

// Where the old tensor is needed only for single elements or for slices, it is cheaper to read
// those first and to copy these.
static bool clear_the_way(const Ownership *o, const Use *use, Uses later) {
  const Value *holder = holder_of(used_value(use));
  Ops reads = {0}, slices = {0};
  Map seen = scratch_map(o->ctx);
  double weight = 0;
  FOR_EACH (other, later) {
    Op *slice = slice_between(other, holder);
    if (!slice && !can_read_earlier(other->user, use->user))
      return false;
    if (!slice) {
      PUSH(o->ctx, reads, other->user);
    } else if (map_add(&seen, slice)) {
      PUSH(o->ctx, slices, slice);
      weight += weight_of(result_type(slice)) / (has_static_shape(result_type(slice)) ? 1 : 2);
    }
  }
  if (!later.count || weight >= weight_of(holder->type))
    return false;
  FOR_EACH (read, reads)
    op_insert(read, read->block, use->user);
  FOR_EACH (slice, slices) {
    Builder b = builder_after(slice);
    const char *reason = format(o->ctx, "what it is a slice of changes at %s",
                                o->options->remarks ? loc_text(o->ctx, use->user->loc) : "");
    Value *copy = copy_of(o, &b, op_result(slice), reason);
    replace_uses(op_result(slice), copy);
    op_set_operand(copy->op, 0, op_result(slice));
  }
  return true;
}

static void make_takeable(const Ownership *o, const Use *use) {
  Obstacle obstacle = find_obstacle(o, use);
  if (obstacle.kind && !(needs_contents(use) && clear_the_way(o, use, obstacle.later)))
    copy_operand(o, use, o->options->remarks ? explain(use, obstacle) : NULL);
}

// The iterations of an scf.forall write straight into a shared tensor.
static bool reads_own_destination(const Op *insertion) {
  const Value *source = insertion->operands.at[0];
  while (source->op && is_view(source->op))
    source = source->op->operands.at[0];
  return defined_by(source, OP_ARITH_SELECT) ||
         (source->block == insertion->block && is_tensor(source->type));
}

void insert_copies(const Ownership *o, const Op *module) {
  WALK (op, module) {
    for (int i = 0; i < op->operands.count; i++)
      if (is_consumed(o, &op->uses[i]))
        make_takeable(o, &op->uses[i]);
    if (op->code == OP_TENSOR_PARALLEL_INSERT_SLICE && reads_own_destination(op))
      copy_operand(o, &op->uses[0], "the loop writes to what it is a part of");
  }
}
