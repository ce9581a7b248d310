// What codegen needs to know of the llvm dialect.
#pragma once

#include "frontend/ir/op.h"

// Upstream's numbers.
typedef enum {
  LINKAGE_EXTERNAL,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_LINKONCE,
  LINKAGE_LINKONCE_ODR,
  LINKAGE_WEAK,
  LINKAGE_WEAK_ODR,
  LINKAGE_APPENDING,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_EXTERN_WEAK,
  LINKAGE_COMMON,
} Linkage;

// In `rawConstantIndices`, stands for the next operand.
#define GEP_DYNAMIC INT32_MIN
