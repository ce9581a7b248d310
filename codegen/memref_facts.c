// Telling LLVM what is known of memrefs: that they are separate buffers, and how they are aligned.
// It sees that for itself in the function that allocates them, but not in a callee or a task.
#include "codegen/memref.h"
#include "lower/loops/dependence.h"
#include "lower/loops/overlap.h"

enum { MOST_MEMREFS = 12 };

static void assume(Generator *g, const char *fact, Parts args) {
  if (!g->machine->optimize)
    return;
  const char *name = "llvm.assume";
  LLVMValueRef callee =
      LLVMGetIntrinsicDeclaration(g->module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
  LLVMValueRef truth = LLVMConstAllOnes(LLVMInt1TypeInContext(g->llvm));
  LLVMOperandBundleRef bundle =
      LLVMCreateOperandBundle(fact, strlen(fact), args.at, (unsigned)args.count);
  LLVMBuildCallWithOperandBundles(g->b, LLVMGlobalGetValueType(callee), callee, &truth, 1, &bundle,
                                  1, "");
  LLVMDisposeOperandBundle(bundle);
}

static void assume_separate(Generator *g, const Value *a, const Value *b) {
  assume(g, "separate_storage", PARTS(descriptor_of(g, a).aligned, descriptor_of(g, b).aligned));
}

void emit_assume_alignment(Generator *g, const Op *op) {
  LLVMValueRef first = element_address(g, op->operands.at[0], NO_VALUES);
  assume(g, "align", PARTS(first, int64(g, op_int(op, "alignment"))));
  bind_parts(g, op_result(op), parts_of(g, op->operands.at[0]));
}

void emit_distinct_objects(Generator *g, const Op *op) {
  for (int i = 0; i < op->operands.count; i++) {
    FOR_EACH (other, SLICE(op->operands, 0, i))
      assume_separate(g, op->operands.at[i], other);
    bind_parts(g, op->results.at[i], parts_of(g, op->operands.at[i]));
  }
}

static const Map *callers_in(Generator *g, const Op *module) {
  if (!map_get(&g->symbols, module)) {
    Map callers = find_callers(module);
    map_put(&g->symbols, module, arena_copy(&g->ctx->scratch, &callers, sizeof callers));
  }
  return map_get(&g->symbols, module);
}

// Facts cost compile time, and matter only for the scalar loops that LLVM may still rearrange.
void state_memref_facts(Generator *g, const Op *scope, Values inputs) {
  Ops stores = {0};
  FOR_EACH (op, g->machine->optimize ? nested_ops(scope) : (Ops){0})
    if (op->code == OP_MEMREF_STORE && enclosing(op, LOOP))
      PUSH(g->ctx, stores, op);
  Values memrefs = {0};
  FOR_EACH (input, stores.count ? inputs : NO_VALUES) {
    if (!is_memref(input->type) || is_unranked(input->type) || memrefs.count == MOST_MEMREFS)
      continue;
    const Map *callers = callers_in(g, enclosing(scope, SYMBOL_TABLE));
    int64_t alignment = known_alignment(callers, input);
    if (alignment > 1)
      assume(g, "align", PARTS(descriptor_of(g, input).aligned, int64(g, alignment)));
    FOR_EACH (other, memrefs)
      if ((is_written(stores, input) || is_written(stores, other)) &&
          are_separate(callers, input, other))
        assume_separate(g, input, other);
    PUSH(g->ctx, memrefs, input);
  }
}
