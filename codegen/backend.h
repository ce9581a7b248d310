// Compiling a whole program in the parts that lower/heat has divided it into.
#pragma once

#include "codegen/codegen.h"

// The cold part gets the fast back end. The parts are compiled side by side, and must be linked
// together and with the large constants.
Objects compile_in_parts(const Op *module, const Machine *machine);
