// Where a program that runs in this process finds the symbols that it does not define.
#pragma once

#include "frontend/support/diagnostic.h"

// Loads a shared library, and tells whether that worked; if not, dlerror tells why. One of
// upstream's runner libraries is only remembered, since loading it takes longer than most programs
// do.
bool add_library(Context *ctx, const char *path);

// Looks in the libraries, the runtime, glibc and the compiler's builtins, and last in upstream's
// libraries. NULL if none has the symbol.
void *find_external(Context *ctx, const char *name);
