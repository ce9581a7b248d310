// Works out the layout that each view will have, and copies those that an op cannot use as they
// are.
#include "frontend/ir/cfg.h"
#include "frontend/ir/layout.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/steps.h"

typedef struct {
  const Ownership *o;
  Map types; // from a tensor to the type of its buffer, if that is not the usual one
} Layouts;

static const Type *layout_of(const Layouts *layouts, const Value *tensor) {
  const Type *known = map_get(&layouts->types, tensor);
  return known ? known : buffer_type(tensor->type);
}

static bool needs_plain_layout(const Op *op) {
  return op->code == OP_FUNC_CALL || op->code == OP_FUNC_CALL_INDIRECT ||
         op->code == OP_TENSOR_RESHAPE || op->code == OP_ARITH_SELECT;
}

static bool can_use_layout(const Op *op, const Type *buffer) {
  if (needs_plain_layout(op) || (op->code == OP_TENSOR_CAST && is_unranked(result_type(op))))
    return always_has_layout(buffer, with_layout(buffer, NULL));
  if (op->code == OP_BUFFERIZATION_TO_BUFFER)
    return !is_view(op) || always_has_layout(buffer, result_type(op));
  return op->code != OP_TENSOR_COLLAPSE_SHAPE || !is_view(op) || view_type(op, buffer);
}

static void inherit_layout(Layouts *layouts, const Value *tensor, const Value *source) {
  const Type *known = source ? map_get(&layouts->types, source) : NULL;
  if (known)
    map_put(&layouts->types, tensor, (void *)with_shape(known, tensor->type->shape));
}

static void note_layouts(Layouts *layouts, const Op *op) {
  const Chains *chains = &layouts->o->chains;
  if (is_view(op) && is_dense(result_type(op))) {
    Value *source = op->operands.at[0];
    const Type *type =
        view_type(op, is_tensor(source->type) ? layout_of(layouts, source) : source->type);
    if (type->layout)
      map_put(&layouts->types, op_result(op), (void *)type);
    return;
  }
  FOR_EACH (result, op->results)
    if (map_get(&chains->origins, result))
      inherit_layout(layouts, result, origin_of(chains, result));
  FOR_EACH (region, op->regions)
    FOR_EACH (arg, region->blocks.count ? region->blocks.at[0]->args : NO_VALUES)
      inherit_layout(layouts, arg, map_get(&chains->kept, arg));
}

static void make_contiguous_in(Layouts *layouts, const Op *op) {
  for (int i = 0; i < op->operands.count; i++) {
    const Type *buffer = map_get(&layouts->types, op->operands.at[i]);
    if (buffer && !can_use_layout(op, buffer))
      copy_operand(layouts->o, &op->uses[i], "its elements must be contiguous");
  }
  note_layouts(layouts, op);
  FOR_EACH (region, op->regions)
    FOR_EACH (block, reverse_postorder(region))
      FOR_EACH_OP (inner, block)
        make_contiguous_in(layouts, inner);
}

void make_contiguous(const Ownership *o, const Op *module) {
  Layouts layouts = {o, scratch_map(o->ctx)};
  make_contiguous_in(&layouts, module);
}
