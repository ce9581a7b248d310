// Making a module into a whole program.
#pragma once

#include "frontend/ir/op.h"

#define ENTRY_SYMBOL "mlirc_entry"

typedef enum {
  ENTRY_ALONE = 1 << 0, // nothing else is linked in, so every other definition turns private
  ENTRY_PRINTS_STATUS = 1 << 1, // an i32 from `main` is a result like any other
  ENTRY_TAKES_OPTIONS = 1 << 2, // --output and --bench work even if the function needs no data
  ENTRY_MAY_REPEAT = 1 << 3,    // --bench may be among the options
} EntryFlags;

// The function `name`, which must have a body.
Op *find_entry(const Op *module, const char *name);

// Adds `i32 mlirc_entry()`, which runs the constructors, calls the function `name`, prints its
// results and gives the exit status.
void add_entry(Op *module, const char *name, EntryFlags flags);
