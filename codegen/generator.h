// What the files that translate ops to LLVM IR share.
//
// A value is held as its *parts*, each an LLVM scalar or 1-D vector: a memref as the fields of its
// descriptor, an n-D vector as its rows, a complex number as two floats. They are packed into
// upstream's aggregates only in memory and across calls, so LLVM has no shuffling to clean up.
#pragma once

#include <llvm-c/Core.h>

#include "codegen/codegen.h"

typedef LIST(LLVMValueRef) Parts;
typedef LIST(LLVMTypeRef) LLVMTypes;

#define PARTS(...) LIST_OF(Parts, LLVMValueRef, __VA_ARGS__)

typedef struct DebugInfo DebugInfo;

typedef struct {
  Context *ctx;
  const Machine *machine;
  const Op *source; // the module
  LLVMContextRef llvm;
  LLVMModuleRef module;
  LLVMBuilderRef b;
  LLVMTypeRef i32, i64, ptr;
  Map symbols, types; // the LLVM objects for ours
  DebugInfo *debug;   // NULL if the machine needs no locations
  Loc loc;            // of the op at hand
  // These belong to the LLVM function at hand.
  LLVMValueRef function;
  Map values, blocks;
  const Block *entry; // the one block that runs exactly once
} Generator;

// `part` is one of lower/heat/heat.h, or ALL_PARTS.
enum { ALL_PARTS = -1 };
void generate_module(const Op *module, int part, LLVMModuleRef llvm, const Machine *machine);

// Each table is indexed by op code, and `generate_op` looks in all of them.
typedef void Emitter(Generator *g, const Op *op);
extern Emitter *const builtin_emitters[OP_COUNT];
extern Emitter *const control_emitters[OP_COUNT];
extern Emitter *const function_emitters[OP_COUNT];
extern Emitter *const llvm_emitters[OP_COUNT];
extern Emitter *const memref_emitters[OP_COUNT];
extern Emitter *const vector_emitters[OP_COUNT];

// Tells whether the op is one that works lane by lane.
bool emit_elementwise(Generator *g, const Op *op);
Emitter emit_parallel, emit_print_scalar;

void generate_op(Generator *g, const Op *op);

// All but the terminator.
void generate_body(Generator *g, const Block *body);
void generate_blocks(Generator *g, const Region *region);

// ---- values.c

// The type in memory.
LLVMTypeRef llvm_type(Generator *g, const Type *type);

// A constant for each part that the type decides, and poison for the others.
Parts part_templates(Generator *g, const Type *type);
LLVMValueRef pack(Generator *g, const Type *type, Parts parts);
Parts unpack(Generator *g, const Type *type, LLVMValueRef packed);

Parts parts_of(Generator *g, const Value *value);
Parts all_parts(Generator *g, Values values);
LLVMValueRef packed_value(Generator *g, const Value *value);
static inline LLVMValueRef scalar(Generator *g, const Value *value) {
  return parts_of(g, value).at[0];
}

// Parts that the type decides are replaced by their constants.
void bind_parts(Generator *g, const Value *value, Parts parts);
void bind_packed(Generator *g, const Value *value, LLVMValueRef packed);

// A constant of `type`, in memory form. The attribute may have other integer types.
LLVMValueRef llvm_constant(Generator *g, const Attr *attr, LLVMTypeRef type);

// ---- helpers.c

static inline LLVMValueRef int64(const Generator *g, int64_t value) {
  return LLVMConstInt(g->i64, (uint64_t)value, true);
}

// Index arithmetic that leaves out what zero and one make needless.
LLVMValueRef index_add(Generator *g, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef index_mul(Generator *g, LLVMValueRef a, LLVMValueRef b);

LLVMTypeRef llvm_function_type(Generator *g, LLVMTypeRef result, Parts args);
LLVMBasicBlockRef new_block(Generator *g);

// In the function's entry block, so that a loop does not make it again.
LLVMValueRef entry_alloca(Generator *g, LLVMTypeRef type);
LLVMValueRef string_constant(Generator *g, Bytes text);

// "FILE:LINE:COL" of the op at hand, for the runtime's messages.
LLVMValueRef location_string(Generator *g);

// A function of the runtime or of libc. `result` is NULL for void.
LLVMValueRef call_external(Generator *g, const char *name, LLVMTypeRef result, Parts args);

// `overloads` are the types in the intrinsic's full name.
#define OVERLOADS(...) LIST_OF(LLVMTypes, LLVMTypeRef, __VA_ARGS__)
LLVMValueRef call_intrinsic(Generator *g, const char *name, LLVMTypes overloads, Parts args);
LLVMAttributeRef enum_attribute(Generator *g, const char *name, uint64_t value);
void add_function_attribute(Generator *g, LLVMValueRef function, const char *name);

// ---- function.c

void declare_function(Generator *g, const Op *function);

// The linker's name for a function with no body.
const char *external_name(const Op *function);

// Adds a function and makes it the one at hand, with an empty entry block.
LLVMValueRef add_function(Generator *g, const char *name, LLVMTypeRef type);
void start_function(Generator *g, LLVMValueRef function, const Block *entry);

// ---- memref.c

// A view of a ranked memref's parts.
typedef struct {
  LLVMValueRef allocated, aligned, offset;
  Parts sizes, strides;
} Descriptor;

Descriptor descriptor_of(Generator *g, const Value *memref);
LLVMValueRef element_address(Generator *g, const Value *memref, Values indices);

// What may be assumed of an element's address.
unsigned element_alignment(Generator *g, const Type *element);

void declare_memref_global(Generator *g, const Op *global);
void declare_llvm_global(Generator *g, const Op *global);
LLVMLinkage linkage_of(const Op *symbol);
