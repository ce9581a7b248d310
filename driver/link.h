// Linking an executable with lld, in this process.
#pragma once

#include "frontend/support/diagnostic.h"

// `inputs` are more objects, libraries, -l and -L.
void link_executable(Context *ctx, Bytes object, Names inputs, const char *output);
