// The JIT takes the same object that would be written to a file. Its undefined symbols resolve in
// this process, which exports the runtime.
#include <llvm-c/LLJIT.h>

#include "codegen/generator.h"
#include "lower/simplify/symbols.h"

void require_defined(const Op *module, bool (*is_defined)(const char *name)) {
  Map checked = scratch_map(module->ctx);
  WALK (op, module)
    FOR_EACH (symbol, referenced_symbols(op))
      if (has_trait(symbol, FUNCTION) && !op_body(symbol, 0) && map_add(&checked, symbol) &&
          !is_defined(external_name(symbol)))
        error_at(op->ctx, symbol->loc,
                 "undefined function '%s': it has no body, and no library has it",
                 external_name(symbol));
}

static void require_success(Context *ctx, LLVMErrorRef error) {
  if (error)
    error_at(ctx, NO_LOC, "cannot load the program: %s", LLVMGetErrorMessage(error));
}

uintptr_t load_object(Context *ctx, Bytes object, const char *symbol) {
  LLVMOrcLLJITRef jit;
  require_success(ctx, LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(object.at, object.size, "program");
  require_success(ctx, LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), buffer));
  LLVMOrcExecutorAddress address;
  require_success(ctx, LLVMOrcLLJITLookup(jit, &address, symbol));
  return (uintptr_t)address;
}
