// What mlirc refuses as too large. docs/semantics.md states the same limits.
#pragma once

enum {
  MAX_NESTING = 512, // of regions, types, attributes and affine expressions
  MAX_RANK = 64,     // so that a set of dimensions fits a uint64_t
  MAX_INTEGER_WIDTH = (1 << 24) - 1,
};
