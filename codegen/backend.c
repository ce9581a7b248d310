// Running LLVM's passes and its code generator.
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "codegen/generator.h"

static void optimize(LLVMModuleRef module, const Machine *machine) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, true);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, true);
  LLVMErrorRef error = LLVMRunPasses(module, "default<O2>", machine->llvm, options);
  LLVMDisposePassBuilderOptions(options);
  if (error)
    BUG("%s", LLVMGetErrorMessage(error));
}

LLVMModuleRef generate_llvm(const Op *module, const Machine *machine) {
  LLVMModuleRef llvm = LLVMModuleCreateWithNameInContext("mlirc", LLVMContextCreate());
  char *triple = LLVMGetTargetMachineTriple(machine->llvm);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
  LLVMSetTarget(llvm, triple);
  LLVMSetModuleDataLayout(llvm, layout);
  LLVMDisposeMessage(triple);
  LLVMDisposeTargetData(layout);

  generate_module(module, llvm, machine);
  char *message = NULL;
  if (LLVMVerifyModule(llvm, LLVMReturnStatusAction, &message))
    error_at(module->ctx, NO_LOC, "LLVM rejects the program: %s", message);
  LLVMDisposeMessage(message);
  if (machine->optimize)
    optimize(llvm, machine);
  return llvm;
}

void dispose_llvm(LLVMModuleRef module) { LLVMContextDispose(LLVMGetModuleContext(module)); }

static Bytes keep(Context *ctx, const char *data, size_t size) {
  return (Bytes){arena_copy(&ctx->arena, data, size), size};
}

Bytes emit_code(Context *ctx, LLVMModuleRef module, const Machine *machine, OutputFormat format) {
  if (format == FORMAT_LLVM_IR) {
    char *text = LLVMPrintModuleToString(module);
    Bytes code = keep(ctx, text, strlen(text));
    LLVMDisposeMessage(text);
    return code;
  }
  LLVMMemoryBufferRef buffer;
  char *message;
  if (LLVMTargetMachineEmitToMemoryBuffer(
          machine->llvm, module, format == FORMAT_OBJECT ? LLVMObjectFile : LLVMAssemblyFile,
          &message, &buffer))
    error_at(ctx, NO_LOC, "%s", message);
  Bytes code = keep(ctx, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return code;
}
