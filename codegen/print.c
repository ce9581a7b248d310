// vector.print of a scalar, a string or punctuation, as calls to the runtime.
#include "codegen/generator.h"
#include "frontend/dialect/vector.h"
#include "frontend/ir/verify.h"

static void print_number(Generator *g, const Op *op, const Value *value) {
  const Type *type = value->type;
  REQUIRE(op, (is_integral(type) || is_float(type)) && type->width <= 64, "cannot print %s",
          type_text(type));
  if (is_float(type)) {
    LLVMValueRef wide =
        LLVMBuildFPCast(g->b, scalar(g, value), LLVMDoubleTypeInContext(g->llvm), "");
    call_external(g, "printF64", NULL, PARTS(wide));
    return;
  }
  bool is_unsigned = is_index(type) || is_bool(type) || type->flags & TYPE_UNSIGNED;
  call_external(g, is_unsigned ? "printU64" : "printI64", NULL,
                PARTS(LLVMBuildIntCast2(g->b, scalar(g, value), g->i64, !is_unsigned, "")));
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
