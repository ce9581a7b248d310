// A program's large constants, which are the globals of DATA_PART. LLVM and lld would each copy
// them several times over, so those see only their names. The JIT uses the bytes where they are,
// and an executable gets them once it is linked.
#pragma once

#include "codegen/codegen.h"

// From the interned linker name of each to its bytes, aligned.
Map constant_addresses(const Op *module);

// Adds an object, if one is needed, that takes their addresses but no room in a file.
void reserve_constants(const Op *module, Objects *objects);

// The contents of a file, end to end.
typedef LIST(Bytes) FilePieces;

static inline FilePieces in_one_piece(Context *ctx, Bytes contents) {
  return COPY(ctx, ((FilePieces){&contents, 1, 0}));
}

FilePieces insert_constants(const Op *module, Bytes executable);

// What the linker calls a private symbol that several parts use. No library has such a name.
const char *shared_name(const Op *symbol);
