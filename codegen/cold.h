// Preparing LLVM IR for the fast back end.
#pragma once

#include <llvm-c/Core.h>

// LLVM's fast instruction selector hands a whole block to the slow one if it meets a struct or one
// of several intrinsics. This rewrites those with what it does know.
void simplify_for_fast_selection(LLVMModuleRef module);
