// What mlirc refuses as too large. docs/semantics.md states the same limits.
#pragma once

enum {
  MAX_NESTING = 512, // of regions, types, attributes and affine expressions
  MAX_RANK = 64,     // so that a set of dimensions fits a uint64_t
  MAX_INTEGER_WIDTH = (1 << 24) - 1,
  MAX_DECIMAL_DIGITS = 10000,   // of an integer; hex has no limit
  MAX_AFFINE_NAMES = 4096,      // the dimensions, or the symbols, of one map
  MAX_ALIAS_GROWTH = 64,        // written out, aliases may make a file this many times as long,
  MAX_ALIAS_SLACK = 16 << 20,   // plus this many bytes
  MAX_VALUE_SCALARS = 32768,    // in a vector or aggregate that LLVM gets as one value
  MAX_SPREAD_BYTES = 256 << 20, // of a splat or sparse constant whose elements are all written out
};
