// What the emitters of vector ops share.
#pragma once

#include "codegen/generator.h"

static inline unsigned lane_count(LLVMValueRef row) { return LLVMGetVectorSize(LLVMTypeOf(row)); }
LLVMValueRef splat_row(Generator *g, LLVMValueRef value, unsigned lanes);

// vector_shuffle.c: any op that `source_lanes` describes.
Emitter emit_rearrangement;

// The same row, for an op that is marked IN_STEP.
LLVMValueRef keep_in_step(Generator *g, LLVMValueRef row);

// vector_memory.c: ops on one row.
Emitter emit_vector_load, emit_vector_store, emit_vector_masked_access, emit_vector_type_cast;
