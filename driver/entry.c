#include "driver/entry.h"

#include "driver/entry_data.h"
#include "driver/merge.h"
#include "driver/splats.h"
#include "frontend/ir/verify.h"
#include "lower/emit/control.h"
#include "lower/emit/print.h"

Op *find_entry(const Op *module, const char *name) {
  Op *function = find_symbol(module, name);
  if (!function || !has_trait(function, FUNCTION)) {
    Names known = {0};
    FOR_EACH_OP (op, op_body(module, 0))
      if (has_trait(op, FUNCTION) && op_body(op, 0))
        PUSH(module->ctx, known, symbol_name(op));
    error_at(module->ctx, module->loc, "there is no function '%s' to start at; name one with -e%s",
             name, suggestion(module->ctx, name, known));
  }
  if (!op_body(function, 0))
    error_at(module->ctx, function->loc, "the entry function '%s' must have a body", name);
  return function;
}

static void print_result(Builder *b, Value *result) {
  const Type *type = result->type;
  if (is_float(type))
    call_runtime(b, "mlirc_print_result",
                 VALUES(convert(b, result, float_type(b->ctx, FLOAT_F64), AS_SIGNED)), NO_TYPES);
  else
    emit_print(b, result, PUNCTUATION_NEWLINE);
}

static Value *call_plainly(Builder *b, const Op *function, bool returns_status) {
  Values results = call_symbol(b, function, NO_VALUES);
  if (returns_status)
    return results.at[0];
  FOR_EACH (result, results)
    print_result(b, result);
  return zero_of(integer_type(b->ctx, 32));
}

static bool needs_data(const Type *signature) {
  FOR_EACH (type, signature->results)
    if (is_tensor(type) || is_memref(type))
      return true;
  return signature->inputs.count;
}

// Removes the ops called `name`, and gives the functions that their attribute `list` names, by
// rising priority.
static Ops take_by_priority(const Op *module, const char *name, const char *list) {
  Ops functions = {0};
  Ints priorities = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (!same_text(op_name(op), name))
      continue;
    Attrs symbols = op_attr(op, list)->elements;
    for (int i = 0; i < symbols.count; i++) {
      int64_t priority = op_attr(op, "priorities")->elements.at[i]->integer;
      PUSH(op->ctx, functions, NULL);
      PUSH(op->ctx, priorities, 0);
      int place = functions.count - 1;
      for (; place && priorities.at[place - 1] > priority; place--) {
        functions.at[place] = functions.at[place - 1];
        priorities.at[place] = priorities.at[place - 1];
      }
      functions.at[place] = find_symbol(op, symbols.at[i]->bytes.at);
      priorities.at[place] = priority;
    }
    op_erase(op);
  }
  return functions;
}

// The JIT has no loader to do this, and executables are to behave alike.
static void run_constructors(Builder *b, const Op *module) {
  FOR_EACH (function, take_by_priority(module, "llvm.mlir.global_dtors", "dtors")) {
    Value *address =
        BUILD_VALUE(b, OP_LLVM_ADDRESSOF, .types = TYPES(pointer_type(b->ctx)),
                    .attrs = NAMED({"global_name", symbol_attr(b->ctx, symbol_name(function))}));
    call_runtime(b, "mlirc_at_exit", VALUES(address), NO_TYPES);
  }
  FOR_EACH (function, take_by_priority(module, "llvm.mlir.global_ctors", "ctors"))
    call_symbol(b, function, NO_VALUES);
}

void add_entry(Op *module, const char *name, EntryFlags flags) {
  Context *ctx = module->ctx;
  Op *function = find_entry(module, name);
  if (find_symbol(module, ENTRY_SYMBOL))
    op_error(find_symbol(module, ENTRY_SYMBOL),
             "cannot be named " ENTRY_SYMBOL ", which mlirc needs");
  // The executable has a `main` of its own.
  FOR_EACH_OP (op, op_body(module, 0))
    if (has_trait(op, SYMBOL) && is_definition(op) &&
        (flags & ENTRY_ALONE || same_text(symbol_name(op), "main")))
      op_set_attr(op, "sym_visibility", string_attr(ctx, "private"));

  const Type *i32 = integer_type(ctx, 32);
  Builder b = builder_at_end(op_body(module, 0), function->loc);
  Op *entry =
      BUILD(&b, OP_FUNC_FUNC,
            .attrs = NAMED({"sym_name", string_attr(ctx, ENTRY_SYMBOL)},
                           {"function_type", type_attr(function_type(ctx, NO_TYPES, TYPES(i32)))}));
  b.block = region_add_block(entry->regions.at[0], block_create(ctx, NO_TYPES));
  if (flags & ENTRY_ALONE)
    fill_splat_globals(&b, module);
  run_constructors(&b, module);
  Types results = signature_of(function)->results;
  bool returns_status = !(flags & ENTRY_PRINTS_STATUS) && same_text(name, "main") &&
                        results.count == 1 && results.at[0] == i32;
  Value *status = flags & ENTRY_TAKES_OPTIONS || needs_data(signature_of(function))
                      ? call_with_data(&b, function, returns_status, flags & ENTRY_MAY_REPEAT)
                      : call_plainly(&b, function, returns_status);
  BUILD(&b, OP_FUNC_RETURN, VALUES(status));
}
