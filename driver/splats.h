// A large global that repeats one number is filled when the program starts, so that neither the
// compiler nor the executable has to hold it.
#pragma once

#include "frontend/ir/builder.h"

// The builder stands where nothing else has run yet.
void fill_splat_globals(Builder *b, const Op *module);
