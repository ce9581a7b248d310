// Gives a copy to each use that consumes a tensor whose buffer it cannot take.
#include "lower/bufferize/ownership.h"
#include "lower/emit/memory.h"

// Making the contents again is cheaper than copying them, where they are one value.
static Value *make_copy(Builder *b, Value *tensor, bool contents_matter) {
  Value *filler = tensor->op ? filled_value(tensor->op) : NULL;
  if (contents_matter && !filler && !defined_by(tensor, OP_TENSOR_EMPTY))
    return BUILD_VALUE(b, OP_BUFFERIZATION_ALLOC_TENSOR,
                       .groups = GROUPS(NO_VALUES, VALUES(tensor), NO_VALUES));
  Value *empty = empty_tensor(b, tensor->type, dims_of(b, tensor));
  return contents_matter && filler ? op_result(fill(b, filler, empty)) : empty;
}

static Value *copy_for(Builder *b, Value *tensor, bool contents_matter) {
  if (!is_unranked(tensor->type))
    return make_copy(b, tensor, contents_matter);
  const Op *cast_op = defined_by(tensor, OP_TENSOR_CAST);
  if (!cast_op)
    error_at(b->ctx, b->loc, "mlirc cannot copy this unranked tensor");
  return cast(b, OP_TENSOR_CAST, copy_for(b, cast_op->operands.at[0], true), tensor->type);
}

static bool may_have_strides(Value *tensor) {
  const Op *op = holder_of(tensor)->op;
  return op && (op->code == OP_TENSOR_EXTRACT_SLICE ||
                (op->code == OP_BUFFERIZATION_TO_TENSOR && operand_type(op, 0)->layout));
}

static bool needs_contiguous_operands(const Op *op) {
  return op->code == OP_FUNC_CALL || op->code == OP_TENSOR_COLLAPSE_SHAPE ||
         op->code == OP_TENSOR_EXPAND_SHAPE || op->code == OP_BUFFERIZATION_TO_BUFFER;
}

void insert_copies(const Ownership *o, const Op *module) {
  WALK (op, module) {
    for (int i = 0; i < op->operands.count; i++) {
      Value *operand = op->operands.at[i];
      const Use *use = &op->uses[i];
      if (!is_tensor(operand->type))
        continue;
      if (is_consumed(o, use) ? !can_take(o, use)
                              : needs_contiguous_operands(op) && may_have_strides(operand)) {
        Builder b = builder_before(op);
        op_set_operand(op, i, copy_for(&b, operand, !ignores_contents(use)));
      }
    }
  }
}
