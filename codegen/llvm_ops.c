// The ops of the llvm dialect that have no twin elsewhere.
#include "codegen/generator.h"
#include "frontend/dialect/llvm.h"

void declare_llvm_global(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_type(g, op_attr(op, "global_type")->type);
  LLVMValueRef global = LLVMAddGlobal(g->module, type, symbol_name(op));
  const Attr *value = op_attr(op, "value");
  LLVMSetLinkage(global, linkage_of(op));
  if (value || LLVMGetLinkage(global) != LLVMExternalLinkage)
    LLVMSetInitializer(global, value ? llvm_constant(g, value, type) : LLVMConstNull(type));
  LLVMSetGlobalConstant(global, op_attr(op, "constant") != NULL);
  LLVMSetAlignment(global, (unsigned)op_int(op, "alignment"));
  map_put(&g->symbols, op, global);
}

static void bind_result(Generator *g, const Op *op, LLVMValueRef value) {
  bind_parts(g, op_result(op), PARTS(value));
}

static void emit_constant(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_type(g, result_type(op));
  bind_result(g, op,
              op->code == OP_LLVM_CONSTANT ? llvm_constant(g, op_attr(op, "value"), type)
              : op->code == OP_LLVM_ZERO   ? LLVMConstNull(type)
              : op->code == OP_LLVM_UNDEF  ? LLVMGetUndef(type)
                                           : LLVMGetPoison(type));
}

static void emit_addressof(Generator *g, const Op *op) {
  bind_result(g, op, map_get(&g->symbols, referenced_symbol(op, "global_name")));
}

static LLVMValueRef aligned(const Op *op, LLVMValueRef access) {
  if (op_attr(op, "alignment"))
    LLVMSetAlignment(access, (unsigned)op_int(op, "alignment"));
  return access;
}

static void emit_alloca(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_type(g, op_attr(op, "elem_type")->type);
  bind_result(g, op,
              aligned(op, LLVMBuildArrayAlloca(g->b, type, scalar(g, op->operands.at[0]), "")));
}

static void emit_gep(Generator *g, const Op *op) {
  Value **dynamic = op_group(op, "indices").at;
  Parts indices = {0};
  FOR_EACH (index, op_ints(op, "rawConstantIndices"))
    PUSH(g->ctx, indices,
         index == GEP_DYNAMIC ? scalar(g, *dynamic++)
                              : LLVMConstInt(g->i32, (uint64_t)index, true));
  bind_result(g, op,
              LLVMBuildGEPWithNoWrapFlags(g->b, llvm_type(g, op_attr(op, "elem_type")->type),
                                          scalar(g, op->operands.at[0]), indices.at,
                                          (unsigned)indices.count, "",
                                          (LLVMGEPNoWrapFlags)op_int(op, "noWrapFlags")));
}

static void emit_load(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_type(g, result_type(op));
  bind_result(g, op, aligned(op, LLVMBuildLoad2(g->b, type, scalar(g, op->operands.at[0]), "")));
}

static void emit_store(Generator *g, const Op *op) {
  aligned(op, LLVMBuildStore(g->b, scalar(g, op->operands.at[0]), scalar(g, op->operands.at[1])));
}

static void emit_extractvalue(Generator *g, const Op *op) {
  LLVMValueRef value = scalar(g, op->operands.at[0]);
  FOR_EACH (index, op_ints(op, "position"))
    value = LLVMBuildExtractValue(g->b, value, (unsigned)index, "");
  bind_result(g, op, value);
}

// LLVM-C inserts at one level only.
static LLVMValueRef insert_at(Generator *g, LLVMValueRef container, LLVMValueRef member,
                              Ints position) {
  if (!position.count)
    return member;
  unsigned index = (unsigned)position.at[0];
  if (position.count > 1)
    member =
        insert_at(g, LLVMBuildExtractValue(g->b, container, index, ""), member, DROP(position, 1));
  return LLVMBuildInsertValue(g->b, container, member, index, "");
}

static void emit_insertvalue(Generator *g, const Op *op) {
  bind_result(g, op,
              insert_at(g, scalar(g, op->operands.at[0]), scalar(g, op->operands.at[1]),
                        op_ints(op, "position")));
}

Emitter *const llvm_emitters[OP_COUNT] = {
    [OP_LLVM_ADDRESSOF] = emit_addressof,
    [OP_LLVM_ALLOCA] = emit_alloca,
    [OP_LLVM_CONSTANT] = emit_constant,
    [OP_LLVM_EXTRACTVALUE] = emit_extractvalue,
    [OP_LLVM_GEP] = emit_gep,
    [OP_LLVM_INSERTVALUE] = emit_insertvalue,
    [OP_LLVM_LOAD] = emit_load,
    [OP_LLVM_POISON] = emit_constant,
    [OP_LLVM_STORE] = emit_store,
    [OP_LLVM_UNDEF] = emit_constant,
    [OP_LLVM_ZERO] = emit_constant,
};
