// From legalized IR to machine code, through LLVM-C.
#pragma once

#include <llvm-c/TargetMachine.h>

#include "lower/passes.h"

typedef struct {
  LLVMTargetMachineRef llvm;
  Target target;
  bool optimize;
} Machine;

Machine host_machine(bool optimize);

// Leaves the LLVM module optimized for the machine, in a context of its own.
LLVMModuleRef generate_llvm(const Op *module, const Machine *machine);
void dispose_llvm(LLVMModuleRef module);

typedef enum { FORMAT_OBJECT, FORMAT_ASSEMBLY, FORMAT_LLVM_IR } OutputFormat;

// The bytes live in the context's arena.
Bytes emit_code(Context *ctx, LLVMModuleRef module, const Machine *machine, OutputFormat format);

// Reports an error at the first use of a function that `is_defined` does not know.
void require_defined(const Op *module, bool (*is_defined)(const char *name));

// Links an object into this process, where it stays, and gives the address of one of its symbols.
uintptr_t load_object(Context *ctx, Bytes object, const char *symbol);
