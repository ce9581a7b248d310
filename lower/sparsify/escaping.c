// A view of a sparse tensor's buffer that outlives the tensor would keep all of it from being
// freed. What leaves the region is therefore a copy, which is freed like any result of to_buffer.
#include "frontend/ir/encoding.h"
#include "lower/emit/memory.h"
#include "lower/sparsify/sparsify.h"

static bool ends_at(const Value *tensor, const Op *exit) {
  const Block *home = defining_block(tensor);
  FOR_EACH (operand, exit->operands)
    if (is_tensor(operand->type) && view_root(operand) == tensor)
      return false;
  return home->region == exit->block->region && tensor->op;
}

void copy_escaping_views(Op *exit) {
  Builder b = builder_before(exit);
  for (int i = 0; i < exit->operands.count; i++) {
    Value *view = exit->operands.at[i];
    const Type *type = view->type;
    if (!is_memref(type) || is_unranked(type) || !is_sparse(view_root(view)->type) ||
        !ends_at(view_root(view), exit))
      continue;
    Value *contents =
        cast(&b, OP_BUFFERIZATION_TO_TENSOR, view, tensor_type(type->shape, type->element));
    op_set_operand(exit, i, cast(&b, OP_BUFFERIZATION_TO_BUFFER, contents, type));
  }
}
