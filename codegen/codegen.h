// From legalized IR to machine code, through LLVM-C.
#pragma once

#include <llvm-c/TargetMachine.h>

#include "lower/passes.h"

typedef enum { FOR_OBJECT, FOR_SHARED_LIBRARY, FOR_EXECUTABLE, FOR_JIT } Purpose;

typedef struct {
  const char *triple; // NULL for this machine's
  const char *cpu;    // NULL for this machine's, or with a triple for the oldest in common use
  Names features;     // such as "+avx2" and "-fma"
  bool optimize, debug_info;
  Purpose purpose;
  bool marks_sites; // for back traces
} MachineOptions;

typedef struct {
  LLVMTargetMachineRef llvm;
  Target target;
  bool optimize, debug_info, is_jit, marks_sites, is_x86;
  uint64_t cpu_features; // of a program: a bit for each row of cpu_features.def
} Machine;

Machine create_machine(Context *ctx, const MachineOptions *options);

// Leaves the LLVM module optimized for the machine, in a context of its own.
LLVMModuleRef generate_llvm(const Op *module, const Machine *machine);
void dispose_llvm(LLVMModuleRef module);

typedef enum { FORMAT_OBJECT, FORMAT_ASSEMBLY, FORMAT_LLVM_IR } OutputFormat;

// The bytes live in the context's arena.
Bytes emit_code(Context *ctx, LLVMModuleRef module, const Machine *machine, OutputFormat format);

typedef LIST(Bytes) Objects;
