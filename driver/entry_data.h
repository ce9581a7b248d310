// Calling an entry function on the data that --input names.
#pragma once

#include "frontend/ir/builder.h"

Values call_symbol(Builder *b, const Op *function, Values args);

// Builds the reading of the arguments, the call, which --bench repeats, and the writing of the
// results. Gives the exit status, which may be the one result.
Value *call_with_data(Builder *b, Op *function, bool returns_status);
