// Linking an executable with lld, in this process.
#pragma once

#include "codegen/codegen.h"

// `inputs` are more objects, libraries, -l and -L.
void link_executable(Context *ctx, Objects objects, Names inputs, const char *output);
