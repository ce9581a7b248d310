// What the files that compute with numbers share.
#pragma once

#include "codegen/generator.h"

// ---- small_float.c: the float types that LLVM lacks are held as integers.

static inline bool is_small_float(const Type *type) {
  return is_float(type) && type->format > &float_formats[FLOAT_F128];
}

// A scalar or vector of `element` as one that LLVM can compute with: a small float as f32, and
// anything else as it is.
LLVMValueRef computable(Generator *g, const Type *element, LLVMValueRef value);

// Rounds a scalar or vector of LLVM's floats to the bits of a small float, ties to even.
LLVMValueRef round_to_small_float(Generator *g, const Type *element, LLVMValueRef value);

// `element`, or a vector of it with the lanes of `like`.
LLVMTypeRef with_lanes(LLVMTypeRef element, LLVMValueRef like);

// A constant in each lane of `type`.
LLVMValueRef splat_of(Generator *g, LLVMValueRef constant, LLVMTypeRef type);

// ---- elementwise.c

// Gives an instruction the op's fast-math, overflow and exactness flags.
void set_flags(const Op *op, LLVMValueRef result);

extern Emitter *const complex_emitters[OP_COUNT];
