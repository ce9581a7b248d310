// Complex numbers as two parts, and the functions of them that libm has.
#include "codegen/libc.h"
#include "codegen/numbers.h"

static void emit_create(Generator *g, const Op *op) {
  bind_parts(g, op_result(op), all_parts(g, op->operands));
}

static void emit_part(Generator *g, const Op *op) {
  bind_parts(g, op_result(op),
             SLICE(parts_of(g, op->operands.at[0]), op->code == OP_COMPLEX_IM, 1));
}

// Narrower types are computed as f64, which C passes as two separate parts on every target.
static const Type *working_type(const Op *op) {
  const Type *element = operand_type(op, 0)->element;
  return element->width < 64 ? float_type(op->ctx, FLOAT_F64) : element;
}

static Parts working_parts(Generator *g, const Op *op) {
  Parts parts = all_parts(g, op->operands);
  for (int i = 0; i < parts.count; i++)
    parts.at[i] = LLVMBuildFPCast(g->b, computable(g, operand_type(op, 0)->element, parts.at[i]),
                                  llvm_type(g, working_type(op)), "");
  return parts;
}

static void bind_rounded(Generator *g, const Op *op, Parts parts) {
  const Type *element = operand_type(op, 0)->element;
  for (int i = 0; i < parts.count; i++)
    parts.at[i] = is_small_float(element)
                      ? round_to_small_float(g, element, parts.at[i])
                      : LLVMBuildFPCast(g->b, parts.at[i], llvm_type(g, element), "");
  bind_parts(g, op_result(op), parts);
}

static void emit_abs(Generator *g, const Op *op) {
  Parts parts = working_parts(g, op);
  bind_rounded(g, op, PARTS(call_libm(g, "hypot", LLVMTypeOf(parts.at[0]), parts)));
}

// x86-64 passes and returns a pair of f128 in memory.
static LLVMValueRef call_in_memory(Generator *g, const char *name, const Type *type, Parts parts) {
  LLVMTypeRef pair = llvm_type(g, type);
  Parts slots = PARTS(entry_alloca(g, pair));
  for (int i = 0; i < parts.count; i += 2) {
    PUSH(g->ctx, slots, entry_alloca(g, pair));
    LLVMBuildStore(g->b, pack(g, type, SLICE(parts, i, 2)), LAST(slots));
  }
  LLVMValueRef call = call_external(g, format(g->ctx, "%sf128", name), NULL, slots);
  for (int i = 0; i < slots.count; i++) {
    const char *kind = i ? "byval" : "sret";
    unsigned id = LLVMGetEnumAttributeKindForName(kind, strlen(kind));
    LLVMAddCallSiteAttribute(call, (unsigned)i + 1, LLVMCreateTypeAttribute(g->llvm, id, pair));
  }
  return LLVMBuildLoad2(g->b, pair, slots.at[0], "");
}

// C leaves a zero power of zero open; MLIR makes every zero power 1.
static void fix_zero_power(Generator *g, Parts exponent, Parts result) {
  LLVMTypeRef type = LLVMTypeOf(result.at[0]);
  LLVMValueRef zero = LLVMConstNull(type);
  LLVMValueRef re_zero = LLVMBuildFCmp(g->b, LLVMRealOEQ, exponent.at[0], zero, "");
  LLVMValueRef is_zero =
      LLVMBuildAnd(g->b, re_zero, LLVMBuildFCmp(g->b, LLVMRealOEQ, exponent.at[1], zero, ""), "");
  for (int i = 0; i < 2; i++)
    result.at[i] = LLVMBuildSelect(g->b, is_zero, LLVMConstReal(type, !i), result.at[i], "");
}

// complex.NAME is libm's cNAME.
static void emit_function(Generator *g, const Op *op) {
  const char *name = format(g->ctx, "c%s", strchr(op_name(op), '.') + 1);
  const Type *type = complex_type(working_type(op));
  Parts args = working_parts(g, op);
  bool in_memory = type->element->width == 128 && g->machine->is_x86;
  Parts result = unpack(g, type,
                        in_memory ? call_in_memory(g, name, type, args)
                                  : call_libm(g, name, llvm_type(g, type), args));
  if (op->code == OP_COMPLEX_POW)
    fix_zero_power(g, DROP(args, 2), result);
  bind_rounded(g, op, result);
}

Emitter *const complex_emitters[OP_COUNT] = {
    [OP_COMPLEX_ABS] = emit_abs,       [OP_COMPLEX_COS] = emit_function,
    [OP_COMPLEX_CREATE] = emit_create, [OP_COMPLEX_EXP] = emit_function,
    [OP_COMPLEX_IM] = emit_part,       [OP_COMPLEX_LOG] = emit_function,
    [OP_COMPLEX_POW] = emit_function,  [OP_COMPLEX_RE] = emit_part,
    [OP_COMPLEX_SIN] = emit_function,  [OP_COMPLEX_SQRT] = emit_function,
    [OP_COMPLEX_TAN] = emit_function,  [OP_COMPLEX_TANH] = emit_function,
};
