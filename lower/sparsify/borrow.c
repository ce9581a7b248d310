// An assembled tensor that is only read needs no copy of the buffers that it is made from.
#include "frontend/dialect/linalg.h"
#include "lower/sparsify/sparsify.h"
#include "lower/sparsify/storage.h"

enum { MOST_CALLS_FOLLOWED = 64 };

static bool only_reads(const Use *use, int *budget);

// Only private functions, and arguments that are marked, are ever handed a tensor to keep.
static bool callee_only_reads(const Use *use, int *budget) {
  const Op *callee = referenced_symbol(use->user, "callee");
  if (op_attr(callee, "arg_attrs") || --*budget < 0)
    return false;
  if (is_public(callee) || !op_body(callee, 0))
    return true;
  FOR_EACH_USE (inner, op_body(callee, 0)->args.at[use_index(use)])
    if (!only_reads(inner, budget))
      return false;
  return true;
}

static bool only_reads(const Use *use, int *budget) {
  const Op *op = use->user;
  switch (op->code) {
  case OP_LINALG_GENERIC: return use_index(use) < input_count(op);
  case OP_FUNC_CALL: return callee_only_reads(use, budget);
  case OP_BUFFERIZATION_DEALLOC_TENSOR:
  case OP_SPARSE_CONVERT:
  case OP_SPARSE_NUMBER_OF_ENTRIES:
  case OP_SPARSE_OUT:
  case OP_SPARSE_PRINT:
  case OP_TENSOR_DIM:
  case OP_TENSOR_EXTRACT: return true;
  default: return false;
  }
}

// NULL unless all uses only read.
static Op *last_reader(Op *assemble) {
  Op *last = assemble;
  int budget = MOST_CALLS_FOLLOWED;
  FOR_EACH_USE (use, op_result(assemble)) {
    Op *user = ancestor_in(use->user, assemble->block->region);
    if (!only_reads(use, &budget) || user->block != assemble->block)
      return NULL;
    if (user->code != OP_BUFFERIZATION_DEALLOC_TENSOR && comes_before(last, user))
      last = user;
  }
  return last;
}

// An operand may stand for a memref of the program's.
static bool may_write_memory(const Op *op, int *budget) {
  const Op *callee = op->code == OP_FUNC_CALL ? referenced_symbol(op, "callee") : NULL;
  if (op->code == OP_FUNC_CALL_INDIRECT || op->code == OP_LLVM_CALL ||
      (callee && (--*budget < 0 || may_write_memory(callee, budget))))
    return true;
  FOR_EACH (operand, op->operands)
    if ((is_memref(operand->type) || is_pointer(operand->type)) && !has_only_effects(op, READS))
      return true;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      FOR_EACH_OP (inner, block)
        if (may_write_memory(inner, budget))
          return true;
  return false;
}

// A prefetch of each operand after the last reader does nothing, but keeps its buffer as it is.
void borrow_buffers(Op *assemble) {
  Op *last = last_reader(assemble);
  if (!last || batch_count(result_type(assemble)))
    return;
  int budget = MOST_CALLS_FOLLOWED;
  for (const Op *op = assemble; op != last->next; op = op->next)
    if (may_write_memory(op, &budget))
      return;
  Context *ctx = assemble->ctx;
  Builder after = builder_after(last);
  op_set_attr(assemble, BORROWS, unit_attr(ctx));
  FOR_EACH (operand, assemble->operands) {
    Value *buffer =
        BUILD_VALUE(&after, OP_BUFFERIZATION_TO_BUFFER, VALUES(operand),
                    .types = TYPES(memref_type(operand->type->shape, operand->type->element)),
                    .attrs = NAMED({"read_only", unit_attr(ctx)}));
    Values origin = {0};
    for (int dim = 0; dim < rank_of(operand->type); dim++)
      PUSH(ctx, origin, idx(&after, 0));
    prefetch_element(&after, buffer, origin);
  }
}
