// Making a module into a whole program.
#pragma once

#include "frontend/ir/op.h"

#define ENTRY_SYMBOL "mlirc_entry"

// Adds `i32 mlirc_entry()`, which calls the function `name`, prints its results and gives the exit
// status. With `alone`, nothing else is linked in, so every other definition becomes private.
void add_entry(Op *module, const char *name, bool alone);
