// The ops of builtin and ub that reach codegen.
#include "codegen/generator.h"
#include "frontend/ir/verify.h"

static bool is_llvm_pointer(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

// False unless the parts are alike, apart from their address spaces.
static bool cast_parts(Generator *g, const Op *op) {
  Parts from = parts_of(g, op->operands.at[0]),
        to = COPY(g->ctx, part_templates(g, result_type(op)));
  if (from.count != to.count)
    return false;
  for (int i = 0; i < to.count; i++) {
    LLVMTypeRef given = LLVMTypeOf(from.at[i]), wanted = LLVMTypeOf(to.at[i]);
    if (given != wanted && !(is_llvm_pointer(given) && is_llvm_pointer(wanted)))
      return false;
    to.at[i] = given == wanted ? from.at[i] : LLVMBuildPointerCast(g->b, from.at[i], wanted, "");
  }
  bind_parts(g, op_result(op), to);
  return true;
}

// A cast that a partial lowering left has a meaning where both types are stored alike, as a memref
// and its descriptor are, or index and i64.
static void emit_unrealized_cast(Generator *g, const Op *op) {
  bool used = false;
  FOR_EACH (result, op->results)
    used |= result->uses != NULL;
  if (!used)
    return;
  bool is_single = op->operands.count == 1 && op->results.count == 1;
  if (is_single && cast_parts(g, op))
    return;
  REQUIRE(op, is_single && llvm_type(g, operand_type(op, 0)) == llvm_type(g, result_type(op)),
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
