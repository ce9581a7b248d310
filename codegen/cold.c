#include "codegen/cold.h"

#include "frontend/support/list.h"

// A larger aggregate is data rather than a descriptor, and is best left whole.
enum { MOST_MEMBERS = 16 };

// 0 for anything but a small struct or array.
static unsigned member_count(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  uint64_t count = kind == LLVMStructTypeKind && !LLVMIsPackedStruct(type)
                       ? LLVMCountStructElementTypes(type)
                   : kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                               : 0;
  return count <= MOST_MEMBERS ? (unsigned)count : 0;
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned index) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                     : LLVMGetElementType(type);
}

static LLVMValueRef member_address(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef address,
                                   unsigned index) {
  LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
  LLVMValueRef path[] = {LLVMConstNull(i32), LLVMConstInt(i32, index, false)};
  return index ? LLVMBuildGEP2(b, type, address, path, 2, "") : address;
}

// What was inserted at `index`, or else NULL, with `*aggregate` moved past the other insertions.
static LLVMValueRef inserted_member(LLVMValueRef *aggregate, unsigned index) {
  for (; LLVMIsAInsertValueInst(*aggregate); *aggregate = LLVMGetOperand(*aggregate, 0))
    if (LLVMGetIndices(*aggregate)[0] == index)
      return LLVMGetNumIndices(*aggregate) == 1 ? LLVMGetOperand(*aggregate, 1) : NULL;
  return LLVMIsConstant(*aggregate) ? LLVMGetAggregateElement(*aggregate, index) : NULL;
}

static LLVMValueRef member_of(LLVMBuilderRef b, LLVMValueRef aggregate, unsigned index) {
  LLVMValueRef member = inserted_member(&aggregate, index);
  return member ? member : LLVMBuildExtractValue(b, aggregate, index, "");
}

static void store_members(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef address) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (!member_count(type))
    LLVMSetAlignment(LLVMBuildStore(b, value, address), 1);
  for (unsigned i = 0; i < member_count(type); i++) {
    LLVMValueRef member = member_of(b, value, i);
    store_members(b, member, member_address(b, type, address, i));
  }
}

static LLVMValueRef load_members(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef address) {
  if (!member_count(type)) {
    LLVMValueRef scalar = LLVMBuildLoad2(b, type, address, "");
    LLVMSetAlignment(scalar, 1);
    return scalar;
  }
  LLVMValueRef value = LLVMGetPoison(type);
  for (unsigned i = 0; i < member_count(type); i++)
    value = LLVMBuildInsertValue(
        b, value, load_members(b, member_type(type, i), member_address(b, type, address, i)), i,
        "");
  return value;
}

static LLVMValueRef expand_intrinsic(LLVMBuilderRef b, LLVMValueRef call) {
  static const struct {
    const char *prefix;
    LLVMIntPredicate keeps_first;
  } extremes[] = {{"llvm.smin.i", LLVMIntSLT},
                  {"llvm.smax.i", LLVMIntSGT},
                  {"llvm.umin.i", LLVMIntULT},
                  {"llvm.umax.i", LLVMIntUGT}};
  if (LLVMGetNumArgOperands(call) != 2)
    return NULL;
  size_t length;
  const char *name = LLVMGetValueName2(LLVMGetCalledValue(call), &length);
  LLVMValueRef x = LLVMGetOperand(call, 0), y = LLVMGetOperand(call, 1);
  if (starts_with(name, "llvm.ptrmask.p0")) {
    LLVMValueRef bits = LLVMBuildPtrToInt(b, x, LLVMTypeOf(y), "");
    return LLVMBuildIntToPtr(b, LLVMBuildAnd(b, bits, y, ""), LLVMTypeOf(x), "");
  }
  for (int i = 0; i < COUNT_OF(extremes); i++)
    if (starts_with(name, extremes[i].prefix))
      return LLVMBuildSelect(b, LLVMBuildICmp(b, extremes[i].keeps_first, x, y, ""), x, y, "");
  return NULL;
}

static bool is_plain_access(LLVMValueRef access, LLVMValueRef value) {
  return member_count(LLVMTypeOf(value)) && !LLVMGetVolatile(access);
}

// What replaces the instruction: itself if it only has to go, and NULL if it stays.
static LLVMValueRef rewrite(LLVMBuilderRef b, LLVMValueRef instruction) {
  LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMExtractValue:
    return LLVMGetNumIndices(instruction) == 1
               ? inserted_member(&first, LLVMGetIndices(instruction)[0])
               : NULL;
  case LLVMLoad:
    return is_plain_access(instruction, instruction)
               ? load_members(b, LLVMTypeOf(instruction), first)
               : NULL;
  case LLVMStore:
    if (!is_plain_access(instruction, first))
      return NULL;
    store_members(b, first, LLVMGetOperand(instruction, 1));
    return instruction;
  case LLVMCall: return LLVMIsAIntrinsicInst(instruction) ? expand_intrinsic(b, instruction) : NULL;
  default: return NULL;
  }
}

static void rewrite_block(LLVMBuilderRef b, LLVMBasicBlockRef block) {
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next; instruction;
       instruction = next) {
    next = LLVMGetNextInstruction(instruction);
    LLVMPositionBuilderBefore(b, instruction);
    LLVMValueRef replacement = rewrite(b, instruction);
    if (replacement && replacement != instruction)
      LLVMReplaceAllUsesWith(instruction, replacement);
    if (replacement)
      LLVMInstructionEraseFromParent(instruction);
  }
}

static void remove_unused_aggregates(LLVMBasicBlockRef block) {
  for (LLVMValueRef instruction = LLVMGetLastInstruction(block), previous; instruction;
       instruction = previous) {
    previous = LLVMGetPreviousInstruction(instruction);
    if (LLVMIsAInsertValueInst(instruction) && !LLVMGetFirstUse(instruction))
      LLVMInstructionEraseFromParent(instruction);
  }
}

void simplify_for_fast_selection(LLVMModuleRef module) {
  LLVMBuilderRef b = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      rewrite_block(b, block);
    for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block;
         block = LLVMGetPreviousBasicBlock(block))
      remove_unused_aggregates(block);
  }
  LLVMDisposeBuilder(b);
}
