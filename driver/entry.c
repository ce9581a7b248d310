#include "driver/entry.h"

#include "frontend/ir/verify.h"
#include "lower/emit/control.h"
#include "lower/emit/print.h"

static Op *find_entry(const Op *module, const char *name) {
  Op *function = find_symbol(module, name);
  if (!function || !has_trait(function, FUNCTION)) {
    Names known = {0};
    FOR_EACH_OP (op, op_body(module, 0))
      if (has_trait(op, FUNCTION) && op_body(op, 0))
        PUSH(module->ctx, known, symbol_name(op));
    error_at(module->ctx, module->loc, "there is no function '%s' to start at; name one with -e%s",
             name, suggestion(module->ctx, name, known));
  }
  if (!op_body(function, 0) || signature_of(function)->inputs.count)
    error_at(module->ctx, function->loc,
             "the entry function '%s' must have a body and no arguments", name);
  return function;
}

static void print_result(Builder *b, Value *result) {
  const Type *type = result->type;
  if (is_tensor(type) || is_memref(type))
    error_at(b->ctx, b->loc, "the entry function's result %s cannot be printed", type_text(type));
  if (is_float(type))
    call_runtime(b, "mlirc_print_result",
                 VALUES(convert(b, result, float_type(b->ctx, FLOAT_F64), AS_SIGNED)), NO_TYPES);
  else
    emit_print(b, result, PUNCTUATION_NEWLINE);
}

static bool is_definition(const Op *symbol) {
  return has_trait(symbol, FUNCTION) ? op_body(symbol, 0) != NULL
                                     : op_attr(symbol, "initial_value") != NULL;
}

void add_entry(Op *module, const char *name, bool alone) {
  Context *ctx = module->ctx;
  Op *function = find_entry(module, name);
  if (find_symbol(module, ENTRY_SYMBOL))
    op_error(find_symbol(module, ENTRY_SYMBOL),
             "cannot be named " ENTRY_SYMBOL ", which mlirc needs");
  // The executable has a `main` of its own.
  FOR_EACH_OP (op, op_body(module, 0))
    if (has_trait(op, SYMBOL) && is_definition(op) && (alone || same_text(symbol_name(op), "main")))
      op_set_attr(op, "sym_visibility", string_attr(ctx, "private"));

  const Type *i32 = integer_type(ctx, 32);
  Builder b = builder_at_end(op_body(module, 0), function->loc);
  Op *entry =
      BUILD(&b, OP_FUNC_FUNC,
            .attrs = NAMED({"sym_name", string_attr(ctx, ENTRY_SYMBOL)},
                           {"function_type", type_attr(function_type(ctx, NO_TYPES, TYPES(i32)))}));
  b.block = region_add_block(entry->regions.at[0], block_create(ctx, NO_TYPES));
  Values results = BUILD(&b, function->code == OP_FUNC_FUNC ? OP_FUNC_CALL : OP_LLVM_CALL,
                         .types = signature_of(function)->results,
                         .attrs = NAMED({"callee", symbol_attr(ctx, name)}))
                       ->results;
  bool is_status = same_text(name, "main") && results.count == 1 && results.at[0]->type == i32;
  FOR_EACH (result, is_status ? NO_VALUES : results)
    print_result(&b, result);
  BUILD(&b, OP_FUNC_RETURN, is_status ? results : VALUES(zero_of(i32)));
}
