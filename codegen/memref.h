// What the files that translate memref ops and control flow share.
#pragma once

#include "codegen/control.h"

void bind_descriptor(Generator *g, const Value *memref, Descriptor d);

// A row-major descriptor of this type, with no pointers yet.
Descriptor contiguous_descriptor(Generator *g, const Type *type, Values dynamic_sizes);

// ---- memref_facts.c

Emitter emit_assume_alignment, emit_distinct_objects;

// At the start of a function or task, for the values that come into it.
void state_memref_facts(Generator *g, const Op *scope, Values inputs);

// ---- memref_storage.c

Emitter emit_alloc, emit_alloca, emit_dealloc, emit_realloc, emit_copy, emit_get_global;

// Room on the stack for what `memref` points to. A loop gets the same room each time, unless the
// memref may outlive its iteration.
LLVMValueRef stack_room(Generator *g, const Value *memref, LLVMTypeRef type, LLVMValueRef count);

// Whether each run of a loop's block takes more stack, which nothing needs afterwards.
bool grows_stack(const Block *body);

// These release what was put on the stack between them.
LLVMValueRef save_stack(Generator *g);
void restore_stack(Generator *g, LLVMValueRef saved);

// ---- memref_access.c

Emitter emit_load, emit_store, emit_atomic_rmw, emit_generic_atomic_rmw, emit_prefetch;
