// The ops of builtin and ub that reach codegen.
#include "codegen/generator.h"
#include "frontend/ir/verify.h"

// A cast that a partial lowering left has a meaning where both types are stored alike, as a memref
// and its descriptor are, or index and i64.
static void emit_unrealized_cast(Generator *g, const Op *op) {
  bool used = false;
  FOR_EACH (result, op->results)
    used |= result->uses != NULL;
  if (!used)
    return;
  REQUIRE(op,
          op->operands.count == 1 && op->results.count == 1 &&
              llvm_type(g, operand_type(op, 0)) == llvm_type(g, result_type(op)),
          "cannot be compiled, since (%s) and (%s) are not stored alike",
          types_text(g->ctx, types_of(op->operands)), types_text(g->ctx, types_of(op->results)));
  bind_packed(g, op_result(op), packed_value(g, op->operands.at[0]));
}

static void emit_unreachable(Generator *g, const Op *op) {
  (void)op;
  LLVMBuildUnreachable(g->b);
}

Emitter *const builtin_emitters[OP_COUNT] = {
    [OP_BUILTIN_UNREALIZED_CAST] = emit_unrealized_cast,
    [OP_UB_UNREACHABLE] = emit_unreachable,
};
