// A program's large constants, which are the globals of DATA_PART. LLVM and lld would each copy
// them several times over, so those see only their names. The JIT uses the bytes where they are,
// and an executable gets them once it is linked.
#pragma once

#include "codegen/codegen.h"

// From the interned linker name of each to its bytes, aligned.
Map constant_addresses(const Op *module);

// Adds an object that defines them, if there are any. A hollow one has no bytes, and is for a link
// whose layout no input or option of the user's can change.
void add_constants_object(const Op *module, Objects *objects, bool is_hollow);

// Fills in what a hollow object has left out.
FilePieces insert_constants(const Op *module, Bytes executable);

// What the linker calls a private symbol that several parts use. No library has such a name.
const char *shared_name(const Op *symbol);
