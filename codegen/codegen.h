// From legalized IR to machine code, through LLVM-C.
#pragma once

#include <llvm-c/TargetMachine.h>

#include "lower/passes.h"

typedef struct {
  LLVMTargetMachineRef llvm;
  Target target;
  bool optimize;
} Machine;

typedef struct {
  const char *triple; // NULL for this machine's
  Names features;     // such as "+avx2" and "-fma"
  bool optimize;
} MachineOptions;

Machine create_machine(Context *ctx, const MachineOptions *options);

// Leaves the LLVM module optimized for the machine, in a context of its own.
LLVMModuleRef generate_llvm(const Op *module, const Machine *machine);
void dispose_llvm(LLVMModuleRef module);

typedef enum { FORMAT_OBJECT, FORMAT_ASSEMBLY, FORMAT_LLVM_IR } OutputFormat;

// The bytes live in the context's arena.
Bytes emit_code(Context *ctx, LLVMModuleRef module, const Machine *machine, OutputFormat format);

typedef LIST(Bytes) Objects;

// The address of a symbol that the program does not define, or NULL.
typedef void *Resolver(Context *ctx, const char *name);

// Reports an error at the first function that is used and that `resolve` does not know.
void require_defined(const Op *module, Resolver *resolve);

// Links objects into this process, where they stay, and gives the address of one of their symbols.
uintptr_t load_objects(Context *ctx, Objects objects, Resolver *resolve, const char *symbol);
