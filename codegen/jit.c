// The JIT takes the same objects that would be written to files.
#include <llvm-c/LLJIT.h>

#include "codegen/generator.h"
#include "lower/simplify/symbols.h"

static bool needs_definition(const Op *symbol) {
  return has_trait(symbol, FUNCTION) && !op_body(symbol, 0) &&
         linkage_of(symbol) != LLVMExternalWeakLinkage &&
         !starts_with(symbol_name(symbol), "llvm.");
}

void require_defined(const Op *module, Resolver *resolve) {
  Map checked = scratch_map(module->ctx);
  WALK (op, module)
    FOR_EACH (symbol, referenced_symbols(op))
      if (needs_definition(symbol) && map_add(&checked, symbol) &&
          !resolve(op->ctx, external_name(symbol)))
        error_at(op->ctx, symbol->loc,
                 "undefined function '%s': it has no body, and no library has it",
                 external_name(symbol));
}

static void require_success(Context *ctx, LLVMErrorRef error) {
  if (error)
    error_at(ctx, NO_LOC, "cannot load the program: %s", LLVMGetErrorMessage(error));
}

typedef struct {
  Context *ctx;
  Resolver *resolve;
} Externals;

static LLVMErrorRef define_externals(LLVMOrcDefinitionGeneratorRef generator, void *state,
                                     LLVMOrcLookupStateRef *lookup, LLVMOrcLookupKind kind,
                                     LLVMOrcJITDylibRef library, LLVMOrcJITDylibLookupFlags flags,
                                     LLVMOrcCLookupSet wanted, size_t count) {
  (void)generator, (void)lookup, (void)kind, (void)flags;
  const Externals *externals = state;
  LIST(LLVMOrcCSymbolMapPair) found = {0};
  for (size_t i = 0; i < count; i++) {
    void *address =
        externals->resolve(externals->ctx, LLVMOrcSymbolStringPoolEntryStr(wanted[i].Name));
    if (!address)
      continue;
    LLVMOrcRetainSymbolStringPoolEntry(wanted[i].Name);
    PUSH(externals->ctx, found,
         {wanted[i].Name, {(uintptr_t)address, {LLVMJITSymbolGenericFlagsExported, 0}}});
  }
  return found.count
             ? LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(found.at, (size_t)found.count))
             : NULL;
}

uintptr_t load_objects(Context *ctx, Objects objects, Resolver *resolve, const char *symbol) {
  LLVMOrcLLJITRef jit;
  require_success(ctx, LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  Externals externals = {ctx, resolve};
  LLVMOrcJITDylibAddGenerator(
      library, LLVMOrcCreateCustomCAPIDefinitionGenerator(define_externals, &externals, NULL));
  FOR_EACH (object, objects) {
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.at, object.size, "program");
    require_success(ctx, LLVMOrcLLJITAddObjectFile(jit, library, buffer));
  }
  LLVMOrcExecutorAddress address;
  require_success(ctx, LLVMOrcLLJITLookup(jit, &address, symbol));
  return (uintptr_t)address;
}
