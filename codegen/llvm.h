// What the files that translate the llvm dialect share.
#pragma once

#include "codegen/numbers.h"
#include "frontend/dialect/llvm.h"

// ---- values.c

// A small struct or array is held as its leaves, so that building a descriptor makes no code.
// Anything else that LLVM has is one part.
int leaf_count(const Type *type);

// However large the type is. Any number past the limit is given as one more than that.
int count_leaves(const Type *type, int limit);

// A struct or an array.
LLVMValueRef constant_aggregate(LLVMTypeRef type, Parts members);

// ---- function.c

LLVMTypeRef llvm_signature(Generator *g, const Type *signature);

// ---- llvm_globals.c

// The section, alignment, visibility and so on of a function, global or alias.
void set_symbol_properties(const Op *op, LLVMValueRef symbol);
Emitter emit_llvm_address, emit_llvm_global, emit_llvm_structors;

// ---- llvm_calls.c

// Puts one of the `llvm.` attributes of a parameter or result on a function or call. The index
// counts parameters from 1, and is 0 for the result.
void add_parameter_attrs(Generator *g, LLVMValueRef target, unsigned index, const Attr *dict);

// For an llvm.func or a call: its convention, and its own and its parameters' attributes.
void add_llvm_attrs(Generator *g, const Op *op, LLVMValueRef target);
Emitter emit_llvm_call, emit_llvm_landingpad, emit_llvm_indirectbr, emit_llvm_blockaddress;

// ---- llvm_intrinsics.c

Emitter emit_plain_intrinsic, emit_named_intrinsic, emit_strided_access, emit_coro_end,
    emit_inline_asm;

static inline Parts packed_values(Generator *g, Values values) {
  Parts packed = {0};
  FOR_EACH (value, values)
    PUSH(g->ctx, packed, packed_value(g, value));
  return packed;
}

// For an op with one result or none.
static inline void bind_result(Generator *g, const Op *op, LLVMValueRef packed) {
  if (op->results.count)
    bind_packed(g, op_result(op), packed);
}

static inline LLVMTypeRef llvm_result(Generator *g, const Op *op) {
  return op->results.count ? llvm_type(g, result_type(op)) : LLVMVoidTypeInContext(g->llvm);
}
