// Linking objects into this process.
#pragma once

#include "codegen/codegen.h"

// The address of a symbol that the program does not define, or NULL.
typedef void *Resolver(Context *ctx, const char *name);

// Reports an error at the first function that is used and that `resolve` does not know.
void require_defined(const Op *module, Resolver *resolve);

typedef struct {
  uintptr_t entry;
  Ints text_addresses; // of each object's `.text`
} LoadedProgram;

// The module's objects stay for as long as the process. `for_tools` tells gdb and perf about them.
LoadedProgram load_objects(const Op *module, Objects objects, Resolver *resolve, const char *entry,
                           bool for_tools);

// Tells libunwind about the loaded function, if any, that has this address. Allocates nothing.
void register_loaded_code(uintptr_t address);
