// Between the spirv dialect and its twins in math and arith.
#pragma once

#include "lower/passes.h"

// Rewrites each math op that SPIR-V has an instruction for: OpenCL's if the module's target has the
// Kernel capability, or else GLSL's. The rest stay, since a formula would lose digits or specials.
Pass convert_math_to_spirv;

// Leaves no spirv op.
Pass lower_spirv;
