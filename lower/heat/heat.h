// How much effort each piece of code deserves.
//
// Optimizing a loop nest takes LLVM about as long as running a few million unoptimized operations.
// `estimate_work` bounds how many each top-level op can run, while tensors still show their sizes.
// What stays below that is *cold*: it gets plain loops and the fast back end. Whatever cannot be
// bounded is hot.
//
// The verdict is kept by source location, which every op inherits from the op it was lowered from.
#pragma once

#include "lower/passes.h"

bool is_cold(const Op *op, const LowerOptions *options);

// `partition` gives each function a part, and each part is compiled by itself. Part 0 has the cold
// functions and most data. DATA_PART has the large constants whose attributes hold their very
// bytes.
enum {
  COLD_PART,
  FIRST_HOT_PART,
  // The many kernels of a long program, which the schedule has vectorized and unrolled already.
  // Most of LLVM's passes have nothing to add to them.
  FIRST_KERNEL_PART = FIRST_HOT_PART + 8,
  DATA_PART = FIRST_KERNEL_PART + 8,
};

static inline int part_of(const Op *symbol) { return (int)op_int(symbol, "mlirc.part"); }
