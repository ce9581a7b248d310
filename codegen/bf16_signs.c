// Where only the sign bit of a bf16 is needed, LLVM 22's x86 code generator reads it as that of a
// wider float, and then gives a wrong result or aborts. Empty assembly keeps it from seeing that.
#include "codegen/bf16_signs.h"

#include "frontend/support/list.h"

static bool is_bf16(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMBFloatTypeKind;
}

static LLVMValueRef hidden_bits(LLVMBuilderRef b, LLVMValueRef number) {
  static const char same_register[] = "=r,0";
  LLVMTypeRef i16 = LLVMInt16TypeInContext(LLVMGetTypeContext(LLVMTypeOf(number)));
  LLVMTypeRef type = LLVMFunctionType(i16, &i16, 1, false);
  LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, same_register, sizeof same_register - 1,
                                          false, false, LLVMInlineAsmDialectATT, false);
  LLVMValueRef bits = LLVMBuildBitCast(b, number, i16, "");
  return LLVMBuildCall2(b, type, nothing, &bits, 1, "");
}

static bool signs_a_constant(LLVMValueRef call) {
  size_t length;
  return is_bf16(call) && LLVMIsACallInst(call) &&
         same_text(LLVMGetValueName2(LLVMGetCalledValue(call), &length), "llvm.copysign.bf16") &&
         LLVMIsConstant(LLVMGetOperand(call, 0));
}

static void protect(LLVMBuilderRef b, LLVMValueRef instruction) {
  if (LLVMIsABitCastInst(instruction) && is_bf16(LLVMGetOperand(instruction, 0)) &&
      LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind) {
    LLVMPositionBuilderBefore(b, instruction);
    LLVMReplaceAllUsesWith(instruction, hidden_bits(b, LLVMGetOperand(instruction, 0)));
  } else if (signs_a_constant(instruction)) {
    LLVMPositionBuilderBefore(b, instruction);
    LLVMValueRef bits = hidden_bits(b, LLVMGetOperand(instruction, 0));
    LLVMSetOperand(instruction, 0, LLVMBuildBitCast(b, bits, LLVMTypeOf(instruction), ""));
  }
}

void protect_bf16_signs(LLVMModuleRef module) {
  LLVMBuilderRef b = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(f); block;
         block = LLVMGetNextBasicBlock(block))
      for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i))
        protect(b, i);
  LLVMDisposeBuilder(b);
}
