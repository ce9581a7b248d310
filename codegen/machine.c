// Describing the machine to LLVM and to the schedule, and running LLVM's passes for it.
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "codegen/generator.h"

enum { KIB = 1024 };

// The first row whose feature the CPU has applies. Cache sizes are the smallest that are common.
static const struct {
  const char *feature;
  Target target;
} targets[] = {
    {"+avx512f", {64, 32, true, 32 * KIB, 1024 * KIB}},
    {"+avx2", {32, 16, true, 32 * KIB, 512 * KIB}},
    {"+neon", {16, 32, true, 64 * KIB, 512 * KIB}},
    {"", {16, 16, false, 32 * KIB, 256 * KIB}},
};

static Target target_with(const char *features) {
  int row = 0;
  while (!strstr(features, targets[row].feature))
    row++;
  return targets[row].target;
}

Machine host_machine(bool optimize) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName();
  char *features = LLVMGetHostCPUFeatures(), *message;
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, &message))
    BUG("%s", message);
  Machine machine = {
      LLVMCreateTargetMachine(target, triple, cpu, features,
                              optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                              LLVMRelocPIC, LLVMCodeModelSmall),
      target_with(features), optimize};
  LLVMDisposeMessage(triple);
  LLVMDisposeMessage(cpu);
  LLVMDisposeMessage(features);
  return machine;
}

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
