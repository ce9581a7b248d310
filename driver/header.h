// --emit-header: what C and C++ need to call a module's public functions.
#pragma once

#include "frontend/ir/op.h"

// Gives each public function a C interface, and describes those. The module is not yet lowered.
Bytes make_header(Op *module);
