// A linalg.generic with sparse operands, as loops over their buffers.
#pragma once

#include "lower/bufferize/lowering.h"

LowerOp lower_sparse_kernel;
