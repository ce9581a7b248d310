// Calls of the C library, in a program that may have functions of its own with the same names.
#pragma once

#include "codegen/generator.h"

// Calls the version of a libm function for the type of the first argument, as a pure function.
LLVMValueRef call_libm(Generator *g, const char *name, LLVMTypeRef result, Parts args);

// Whether the program exports a name that LLVM may call in place of its intrinsic for `name`.
bool is_intrinsic_shadowed(const Generator *g, const char *name, LLVMTypeRef type);

// Keeps a symbol that the program defines from being taken for the library's.
void set_apart_from_libc(Generator *g, const Op *symbol);
