// Short ways to say common things to LLVM-C.
#include "codegen/generator.h"

static bool is_number(LLVMValueRef value, int64_t number) {
  return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == number;
}

LLVMValueRef index_add(Generator *g, LLVMValueRef a, LLVMValueRef b) {
  return is_number(a, 0) ? b : is_number(b, 0) ? a : LLVMBuildNSWAdd(g->b, a, b, "");
}

LLVMValueRef index_mul(Generator *g, LLVMValueRef a, LLVMValueRef b) {
  if (is_number(a, 0) || is_number(b, 1))
    return a;
  return is_number(b, 0) || is_number(a, 1) ? b : LLVMBuildNSWMul(g->b, a, b, "");
}

LLVMTypeRef llvm_function_type(Generator *g, LLVMTypeRef result, Parts args) {
  LLVMTypes types = {0};
  FOR_EACH (arg, args)
    PUSH(g->ctx, types, LLVMTypeOf(arg));
  return LLVMFunctionType(result ? result : LLVMVoidTypeInContext(g->llvm), types.at,
                          (unsigned)types.count, false);
}

LLVMBasicBlockRef new_block(Generator *g) {
  return LLVMAppendBasicBlockInContext(g->llvm, g->function, "");
}

LLVMValueRef entry_alloca(Generator *g, LLVMTypeRef type) {
  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b), entry = LLVMGetEntryBasicBlock(g->function);
  LLVMPositionBuilder(g->b, entry, LLVMGetFirstInstruction(entry));
  LLVMValueRef slot = LLVMBuildAlloca(g->b, type, "");
  LLVMPositionBuilderAtEnd(g->b, current);
  return slot;
}

LLVMValueRef string_constant(Generator *g, Bytes text) {
  const void *key = intern_bytes(&g->ctx->interner, text.at, text.size);
  LLVMValueRef global = map_get(&g->symbols, key);
  if (global)
    return global;
  LLVMValueRef contents = LLVMConstStringInContext2(g->llvm, text.at, text.size, false);
  global = LLVMAddGlobal(g->module, LLVMTypeOf(contents), "");
  LLVMSetInitializer(global, contents);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, true);
  LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
  LLVMSetAlignment(global, 1);
  map_put(&g->symbols, key, global);
  return global;
}

LLVMValueRef location_string(Generator *g) {
  const char *text = loc_text(g->ctx, g->loc);
  return string_constant(g, (Bytes){text, strlen(text)});
}

LLVMValueRef call_external(Generator *g, const char *name, LLVMTypeRef result, Parts args) {
  LLVMTypeRef type = llvm_function_type(g, result, args);
  LLVMValueRef callee = LLVMGetNamedFunction(g->module, name);
  // A private function of the program may have the name, but it is not the one meant.
  if (callee && LLVMGetLinkage(callee) == LLVMInternalLinkage) {
    const char *other = format(g->ctx, "%s.private", name);
    LLVMSetValueName2(callee, other, strlen(other));
    callee = NULL;
  }
  callee = callee ? callee : LLVMAddFunction(g->module, name, type);
  return LLVMBuildCall2(g->b, type, callee, args.at, (unsigned)args.count, "");
}

LLVMValueRef call_intrinsic(Generator *g, const char *name, LLVMTypes overloads, Parts args) {
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  if (!id)
    BUG("LLVM has no intrinsic %s", name);
  LLVMValueRef callee =
      LLVMGetIntrinsicDeclaration(g->module, id, overloads.at, (size_t)overloads.count);
  return LLVMBuildCall2(g->b, LLVMGlobalGetValueType(callee), callee, args.at, (unsigned)args.count,
                        "");
}

LLVMAttributeRef enum_attribute(Generator *g, const char *name, uint64_t value) {
  return LLVMCreateEnumAttribute(g->llvm, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                 value);
}

void add_function_attribute(Generator *g, LLVMValueRef function, const char *name) {
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, enum_attribute(g, name, 0));
}
