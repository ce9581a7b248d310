// The hooks and directives that the rows of llvm.def name.
#pragma once

#include "frontend/dialect/llvm.h"
#include "frontend/ir/verify.h"
#include "frontend/text/syntax.h"

typedef void Verifier(const Op *op);
typedef Types Inference(const OpParts *parts);
typedef void DirectiveParser(Parser *p, OpParse *op, Names args);
typedef void DirectivePrinter(Printer *p, const Op *op, Names args);

// ---- llvm.c

// @word(attr): an enumeration's case as a bare word, left out for the first case.
DirectiveParser parse_llvm_word;
DirectivePrinter print_llvm_word;

// ---- llvm_symbols.c

void parse_llvm_func(Parser *p, OpParse *op);
void print_llvm_func(Printer *p, const Op *op);
DirectiveParser parse_global_value, parse_global_type;
DirectivePrinter print_global_value, print_global_type;
Verifier verify_llvm_func, verify_llvm_func_body, verify_llvm_global, verify_llvm_alias,
    verify_llvm_initializer, verify_llvm_structors, verify_llvm_comdat, verify_llvm_address;

// ---- llvm_control.c

DirectiveParser parse_callee, parse_bundles, parse_call_type, parse_llvm_cases,
    parse_branch_targets, parse_landing_clauses;
DirectivePrinter print_callee, print_bundles, print_call_type, print_llvm_cases,
    print_branch_targets, print_landing_clauses;
Verifier verify_llvm_return, verify_llvm_switch, verify_llvm_call, verify_llvm_invoke,
    verify_llvm_call_intrinsic, verify_llvm_bundles, verify_llvm_landingpad, verify_llvm_inline_asm,
    verify_llvm_blocktag, verify_llvm_blockaddress;

// ---- llvm_values.c

DirectiveParser parse_container;
DirectivePrinter print_container;
Verifier verify_llvm_constant, verify_llvm_cast, verify_llvm_bitcast, verify_llvm_member,
    verify_llvm_shuffle, verify_llvm_subvector, verify_llvm_interleave, verify_llvm_matrix_product;
Inference infer_llvm_shuffle;
Value *fold_llvm_extractvalue(const Op *op);

// ---- llvm_memory.c

DirectiveParser parse_gep_indices;
DirectivePrinter print_gep_indices;
Verifier verify_llvm_alloca, verify_llvm_gep, verify_llvm_access, verify_llvm_atomicrmw,
    verify_llvm_cmpxchg, verify_llvm_fence;
Inference infer_llvm_cmpxchg, infer_llvm_pointer;

// Whether values of the type can be in memory.
bool is_sized(const Type *type);
