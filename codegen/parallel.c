// scf.parallel: the body becomes `void task(captures *, i64 index)`, which the runtime's pool calls
// once for each iteration. The captures are the parts of the values that it uses from outside.
#include "codegen/memref.h"
#include "frontend/ir/verify.h"
#include "lower/emit/control.h"

static Values captured_values(const Op *op) {
  Map seen = scratch_map(op->ctx);
  Values captured = {0};
  WALK (inner, op)
    FOR_EACH (operand, inner->operands)
      if (!constant_of(operand) && !is_defined_inside(operand, op) && map_add(&seen, operand))
        PUSH(op->ctx, captured, operand);
  return captured;
}

static LLVMValueRef generate_task(Generator *g, const Op *op, Values captured, LLVMTypeRef record) {
  Generator outer = *g;
  const Block *body = op_body(op, 0);
  LLVMTypeRef type = llvm_function_type(g, NULL, PARTS(LLVMConstNull(g->ptr), int64(g, 0)));
  LLVMValueRef task =
      add_function(g, format(g->ctx, "%s.task", symbol_name(enclosing(op, FUNCTION))), type);
  LLVMSetLinkage(task, LLVMInternalLinkage);
  start_function(g, task, body);
  unsigned field = 0;
  FOR_EACH (value, captured) {
    Parts parts = COPY(g->ctx, *(Parts *)map_get(&outer.values, value));
    for (int i = 0; i < parts.count; i++) {
      if (LLVMIsConstant(parts.at[i]))
        continue;
      LLVMValueRef slot = LLVMBuildStructGEP2(g->b, record, LLVMGetParam(task, 0), field++, "");
      parts.at[i] = LLVMBuildLoad2(g->b, LLVMTypeOf(parts.at[i]), slot, "");
    }
    bind_parts(g, value, parts);
  }
  bind_parts(g, body->args.at[0], PARTS(LLVMGetParam(task, 1)));
  state_memref_facts(g, op, captured);
  generate_body(g, body);
  LLVMBuildRetVoid(g->b);
  outer.symbols = g->symbols;
  outer.types = g->types;
  *g = outer;
  return task;
}

void emit_parallel(Generator *g, const Op *op) {
  REQUIRE(op, is_task_loop(op), "is not supported here");
  Values captured = captured_values(op);
  Parts fields = {0};
  LLVMTypes types = {0};
  FOR_EACH (part, all_parts(g, captured)) {
    if (!LLVMIsConstant(part)) {
      PUSH(g->ctx, fields, part);
      PUSH(g->ctx, types, LLVMTypeOf(part));
    }
  }
  LLVMTypeRef record = LLVMStructTypeInContext(g->llvm, types.at, (unsigned)types.count, false);
  LLVMValueRef captures = entry_alloca(g, record);
  for (int i = 0; i < fields.count; i++)
    LLVMBuildStore(g->b, fields.at[i],
                   LLVMBuildStructGEP2(g->b, record, captures, (unsigned)i, ""));

  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b);
  LLVMValueRef task = generate_task(g, op, captured, record);
  LLVMPositionBuilderAtEnd(g->b, current);
  call_external(g, "mlirc_run_tasks", NULL,
                PARTS(task, captures, scalar(g, op_value(op, "upper"))));
}
