// Source locations in LLVM IR: for DWARF, and for the sites that back traces go by.
#pragma once

#include "codegen/generator.h"

// Leaves `g->debug` NULL unless the machine asks for locations.
void begin_debug_info(Generator *g, const Op *module);

// What the builder makes next comes from `op`.
void locate_op(Generator *g, const Op *op);

// Also gives every function the tables that libunwind and debuggers need.
void finish_debug_info(Generator *g);

// For optimized IR. Marks the sites, if the machine asks for that, and leaves the machine code as
// it would be without.
void mark_sites(LLVMModuleRef module, const Machine *machine);

#define FOR_EACH_INSTRUCTION(instruction, function)                                                \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                          \
       block = LLVMGetNextBasicBlock(block))                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))
