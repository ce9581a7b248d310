// Unrolling the loops that run a nest in a few known stages, such as strides that halve.
#pragma once

#include "lower/passes.h"

// Each stage then has its stride as a constant, and its own branches to be predicted.
void unroll_stages(const Op *module, const LowerOptions *options);
