// One worklist drives every fold and rewrite. A change puts the ops around it back on the list.
#include "frontend/dialect/linalg.h"
#include "frontend/ir/cfg.h"
#include "lower/emit/vector.h"
#include "lower/passes.h"
#include "lower/simplify/rewrites.h"

bool is_dead(const Op *op) {
  FOR_EACH (result, op->results)
    if (result->uses)
      return false;
  return !has_trait(op, TERMINATOR) && has_only_effects(op, READS | ALLOCATES);
}

void remove_dead_ops(const Op *root) {
  Ops ops = nested_ops(root);
  for (int i = ops.count - 1; i >= 0; i--)
    if (is_dead(ops.at[i]))
      op_erase(ops.at[i]);
}

static bool fold(Builder *b, Op *op) {
  (void)b;
  Value *folded = info_of(op)->fold ? info_of(op)->fold(op) : NULL;
  if (has_trait(op, CONSTANT) && !is_tensor(result_type(op)))
    folded = constant(op_attr(op, "value"));
  if (folded)
    op_replace(op, VALUES(folded));
  return folded;
}

static bool drop_true_assert(Builder *b, Op *op) {
  (void)b;
  if (known_int(op->operands.at[0]) != -1)
    return false;
  op_erase(op);
  return true;
}

static const struct {
  OpCode code; // OP_NONE for every op
  Rewrite *rewrite;
} rewrites[] = {
    {OP_NONE, fold},
    {OP_NONE, infer_static_operands},
    {OP_CF_ASSERT, drop_true_assert},
    {OP_NONE, simplify_control_flow},
    {OP_SCF_FOR, drop_unused_results},
    {OP_SCF_FOR, infer_static_loop},
    {OP_SCF_IF, drop_unused_results},
    {OP_SCF_INDEX_SWITCH, drop_unused_results},
    {OP_LINALG_GENERIC, drop_copy},
    {OP_NONE, remake_uniform_view},
    {OP_TENSOR_CAST, shorten_cast_chain},
    {OP_TENSOR_COLLAPSE_SHAPE, infer_static_reshape},
    {OP_TENSOR_COLLAPSE_SHAPE, merge_reshapes},
    {OP_TENSOR_DIM, infer_dim},
    {OP_TENSOR_EXPAND_SHAPE, infer_static_reshape},
    {OP_TENSOR_EXPAND_SHAPE, merge_reshapes},
    {OP_TENSOR_EXTRACT, infer_static_access},
    {OP_TENSOR_EXTRACT_SLICE, infer_static_slice},
    {OP_TENSOR_EXTRACT_SLICE, drop_whole_slice},
    {OP_TENSOR_FROM_ELEMENTS, gather_constants},
    {OP_TENSOR_INSERT, infer_static_access},
    {OP_TENSOR_INSERT_SLICE, infer_static_slice},
    {OP_TENSOR_INSERT_SLICE, drop_whole_slice},
    {OP_VECTOR_MASK, unmask_access},
    {OP_VECTOR_TRANSFER_READ, infer_static_access},
    {OP_VECTOR_TRANSFER_WRITE, infer_static_access},
    {OP_TENSOR_EMPTY, infer_static_empty},
};

static bool simplify_op(Op *op) {
  if (op_parent(op)->code == OP_VECTOR_MASK) // it means something else there
    return false;
  if (is_dead(op)) {
    op_erase(op);
    return true;
  }
  Builder b = builder_before(op);
  for (int i = 0; i < COUNT_OF(rewrites); i++)
    if ((!rewrites[i].code || rewrites[i].code == op->code) && rewrites[i].rewrite(&b, op))
      return true;
  return false;
}

typedef struct {
  Ops queue;
  Map waiting;
  Ops neighbours; // of the op at hand
} Worklist;

static void enqueue(Worklist *list, Op *op) {
  if (op && op->block && map_add(&list->waiting, op))
    PUSH(op->ctx, list->queue, op);
}

// A loop that has been made anew may have other arguments.
static void enqueue_with_loop_body(Worklist *list, Op *op) {
  enqueue(list, op);
  if (op->code == OP_SCF_FOR)
    FOR_EACH_OP (inner, op_body(op, 0))
      enqueue(list, inner);
}

static void visit(Worklist *list, Op *op) {
  Block *block = op->block;
  Op *before = op->prev, *after = op->next;
  list->neighbours.count = 0;
  FOR_EACH (operand, op->operands)
    PUSH(op->ctx, list->neighbours, operand->op);
  FOR_EACH (result, op->results)
    FOR_EACH_USE (use, result)
      PUSH(op->ctx, list->neighbours, use->user);
  if (!simplify_op(op))
    return;
  if (!op->erased)
    enqueue(list, op);
  if (!(before && before->block != block) && !(after && after->block != block))
    for (Op *made = before ? before->next : block->first; made != after; made = made->next)
      enqueue_with_loop_body(list, made);
  FOR_EACH (neighbour, list->neighbours)
    enqueue(list, neighbour);
}

static void remove_unreachable_code(const Op *module) {
  WALK (op, module)
    FOR_EACH (region, op->regions)
      if (region->blocks.count > 1)
        remove_unreachable_blocks(region);
}

void canonicalize(Op *module, const LowerOptions *options) {
  (void)options;
  remove_unreachable_code(module);
  Worklist list = {.waiting = scratch_map(module->ctx)};
  WALK (op, module)
    enqueue(&list, op);
  for (int next = 0; next < list.queue.count; next++) {
    Op *op = list.queue.at[next];
    map_put(&list.waiting, op, NULL);
    if (!op->erased)
      visit(&list, op);
  }
  remove_unreachable_code(module);
  remove_dead_ops(module);
}
