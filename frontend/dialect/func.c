#include "frontend/dialect/table.h"

#include "frontend/dialect/function.h"

static void parse_func(Parser *p, OpParse *op) {
  if (at_token(p, "public") || at_token(p, "private") || at_token(p, "nested"))
    give_attr(p, op, "sym_visibility", string_attr(p->ctx, parse_word(p)));
  Signature signature = parse_function_header(p, op);
  if (signature.variadic)
    error_at(p->ctx, op->loc, "only an llvm.func can be variadic");
  give_attr(p, op, "function_type",
            type_attr(function_type(p->ctx, signature.inputs, signature.results)));
  parse_function_body(p, op, signature);
}

static void print_func(Printer *p, const Op *op) {
  if (op_attr(op, "sym_visibility"))
    PRINT(p, " ", op_text(op, "sym_visibility"));
  print_function_header(p, op);
  print_function_body(p, op, NAMES("sym_visibility"));
}

static void verify_func(const Op *op) {
  REQUIRE(op, signature_of(op)->kind == TYPE_FUNCTION, "expects a function type");
  REQUIRE(op, op_body(op, 0) || !is_public(op), "has no body, so it must be private");
  verify_function(op);
}

static void verify_call(const Op *op) {
  verify_call_types(op, op->operands, signature_of(require_symbol(op, "callee", OP_FUNC_FUNC)));
}

static const OpInfo ops[] = {
#include "frontend/dialect/func.def"
};

DIALECT(func, );
