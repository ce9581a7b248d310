// Declares a module's symbols, and sends each op to its emitter.
#include "codegen/generator.h"
#include "frontend/ir/verify.h"

void generate_op(Generator *g, const Op *op) {
  static Emitter *const *const tables[] = {memref_emitters, control_emitters, function_emitters,
                                           vector_emitters, llvm_emitters};
  g->loc = op->loc;
  if (has_trait(op, CONSTANT) || emit_elementwise(g, op))
    return;
  for (int i = 0; i < COUNT_OF(tables); i++) {
    if (tables[i][meaning_of(op)]) {
      tables[i][meaning_of(op)](g, op);
      return;
    }
  }
  op_error(op, "is not supported here");
}

void generate_body(Generator *g, const Block *body) {
  for (const Op *op = body->first; op != body->last; op = op->next)
    generate_op(g, op);
}

static void declare_symbol(Generator *g, const Op *op) {
  g->loc = op->loc;
  if (has_trait(op, FUNCTION))
    declare_function(g, op);
  else if (op->code == OP_MEMREF_GLOBAL)
    declare_memref_global(g, op);
  else if (op->code == OP_LLVM_GLOBAL)
    declare_llvm_global(g, op);
  else
    REQUIRE(op, has_trait(op, CONSTANT), "cannot be compiled outside a function");
}

void generate_module(const Op *module, LLVMModuleRef llvm, const Machine *machine) {
  Context *ctx = module->ctx;
  LLVMContextRef context = LLVMGetModuleContext(llvm);
  Generator g = {.ctx = ctx,
                 .machine = machine,
                 .llvm = context,
                 .module = llvm,
                 .b = LLVMCreateBuilderInContext(context),
                 .i32 = LLVMInt32TypeInContext(context),
                 .i64 = LLVMInt64TypeInContext(context),
                 .ptr = LLVMPointerTypeInContext(context, 0),
                 .symbols = scratch_map(ctx),
                 .types = scratch_map(ctx)};
  FOR_EACH_OP (op, op_body(module, 0))
    declare_symbol(&g, op);
  FOR_EACH_OP (op, op_body(module, 0))
    if (has_trait(op, FUNCTION))
      generate_op(&g, op);
  LLVMDisposeBuilder(g.b);
}
