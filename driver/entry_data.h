// Calling an entry function on the data that --input names.
#pragma once

#include "frontend/ir/builder.h"

Values call_symbol(Builder *b, const Op *function, Values args);

// Builds the reading of the arguments, the call and the writing of the results. Gives the exit
// status, which may be the one result. `may_repeat` adds the loop for --bench, which makes all the
// code hot.
Value *call_with_data(Builder *b, Op *function, bool returns_status, bool may_repeat);
