// vector.print of a scalar, a string or punctuation, as calls to the runtime.
#include "codegen/numbers.h"
#include "frontend/dialect/vector.h"
#include "frontend/ir/verify.h"

static LLVMValueRef in_memory(Generator *g, LLVMValueRef value) {
  LLVMValueRef slot = entry_alloca(g, LLVMTypeOf(value));
  LLVMBuildStore(g->b, value, slot);
  return slot;
}

static void print_float(Generator *g, const Type *type, LLVMValueRef value) {
  bool is_wide = type->width > 64;
  value = LLVMBuildFPCast(g->b, computable(g, type, value),
                          llvm_type(g, float_type(g->ctx, is_wide ? FLOAT_F128 : FLOAT_F64)), "");
  call_external(g, is_wide ? "mlirc_print_f128" : "printF64", NULL,
                PARTS(is_wide ? in_memory(g, value) : value));
}

static void print_integer(Generator *g, const Type *type, LLVMValueRef value) {
  bool is_unsigned = is_index(type) || is_bool(type) || type->flags & TYPE_UNSIGNED;
  int words = type->width <= 64 ? 1 : (type->width + is_unsigned + 63) / 64;
  value = LLVMBuildIntCast2(g->b, value, LLVMIntTypeInContext(g->llvm, 64 * (unsigned)words),
                            !is_unsigned, "");
  if (words > 1)
    call_external(g, "mlirc_print_wide_integer", NULL, PARTS(in_memory(g, value), int64(g, words)));
  else
    call_external(g, is_unsigned ? "printU64" : "printI64", NULL, PARTS(value));
}

static void print_number(Generator *g, const Op *op, const Value *value) {
  const Type *type = value->type;
  REQUIRE(op, is_integral(type) || is_float(type), "cannot print %s", type_text(type));
  (is_float(type) ? print_float : print_integer)(g, type, scalar(g, value));
}

void emit_print_scalar(Generator *g, const Op *op) {
  static const char *const marks[] = {[PUNCTUATION_NEWLINE] = "printNewline",
                                      [PUNCTUATION_COMMA] = "printComma",
                                      [PUNCTUATION_OPEN] = "printOpen",
                                      [PUNCTUATION_CLOSE] = "printClose"};
  const Attr *text = op_attr(op, "stringLiteral");
  if (op_value(op, "source"))
    print_number(g, op, op_value(op, "source"));
  if (text)
    call_external(g, "printString", NULL, PARTS(string_constant(g, text->bytes)));
  else if (marks[op_int(op, "punctuation")])
    call_external(g, marks[op_int(op, "punctuation")], NULL, (Parts){0});
}
