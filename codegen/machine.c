// Describing the machine to LLVM and to the schedule.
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

Machine create_machine(Context *ctx, const MachineOptions *options) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName();
  char *host_features = LLVMGetHostCPUFeatures(), *message;
  const char *features = host_features;
  FOR_EACH (feature, options->features)
    features = format(ctx, "%s,%s", features, feature);
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, &message))
    BUG("%s", message);
  Machine machine = {
      LLVMCreateTargetMachine(target, triple, cpu, features,
                              options->optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                              LLVMRelocPIC, LLVMCodeModelSmall),
      target_with(features), options->optimize};
  LLVMDisposeMessage(triple);
  LLVMDisposeMessage(cpu);
  LLVMDisposeMessage(host_features);
  return machine;
}
