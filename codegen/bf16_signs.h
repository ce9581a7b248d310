#pragma once

#include <llvm-c/Core.h>

// Goes right before the code generator, since passes can make the patterns that it guards.
void protect_bf16_signs(LLVMModuleRef module);
