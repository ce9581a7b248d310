// An object file for a program's large constants, written without LLVM, which would copy them
// several times over.
#pragma once

#include "codegen/codegen.h"

// Holds the globals of DATA_PART. `sample` is any object for the same machine. This gives the
// memory of their attributes back to the system, so nothing may read those afterwards.
Bytes data_object(const Op *module, Bytes sample);

// What the linker calls a private symbol that several parts use. No library has such a name.
const char *shared_name(const Op *symbol);
