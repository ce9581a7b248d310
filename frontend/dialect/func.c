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

static void verify_call_indirect(const Op *op) {
  verify_call_types(op, DROP(op->operands, 1), operand_type(op, 0));
}

static void verify_constant(const Op *op) {
  require_types(op, "its result", types_of(op->results),
                TYPES(signature_of(require_symbol(op, "value", OP_FUNC_FUNC))));
}

static void parse_callee_type(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Type *type = parse_type(p);
  if (type->kind != TYPE_FUNCTION)
    error_at(p->ctx, op->loc, "expected a function type, but found %s", type_text(type));
  give_types(p, op, "callee", TYPES(type));
  give_types(p, op, "args", type->inputs);
  give_types(p, op, "results", type->results);
}

static void print_callee_type(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, operand_type(op, 0));
}

static const Directive directives[] = {
    {"callee_type", parse_callee_type, print_callee_type, NULL},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/func.def"
};

DIALECT(func, .directives = directives);
