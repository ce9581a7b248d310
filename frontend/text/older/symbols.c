// The older names of runtime functions, and variadic calls that do not state the callee's type.
#include "frontend/text/older/older.h"

#include <ctype.h>

static const char wrapper_prefix[] = "_mlir_ciface_";

// print_memref_2d_f32 became printMemref2dF32.
static const char *camel_case(Context *ctx, const char *name) {
  Text text = scratch_text(ctx);
  for (const char *c = name + (*name == '_'); *c; c++) {
    bool starts_word = *c == '_' && c[1];
    c += starts_word;
    *text_extend(&text, 1) = (char)(starts_word ? toupper(*c) : *c);
  }
  return text_string(&text);
}

// NULL if the name is not an older one.
static const char *runtime_name(Context *ctx, const char *name) {
  if (starts_with(name, wrapper_prefix)) {
    const char *wrapped = runtime_name(ctx, name + strlen(wrapper_prefix));
    return wrapped ? format(ctx, "%s%s", wrapper_prefix, wrapped) : NULL;
  }
  if (same_text(name, "printCString"))
    return "printString";
  Names others = NAMES("nano_time", "print_flops", "_mlir_alloc", "_mlir_aligned_alloc",
                       "_mlir_free", "_mlir_aligned_free");
  bool is_older = starts_with(name, "print_memref_") || find_name(others, name) >= 0;
  return is_older ? camel_case(ctx, name) : NULL;
}

static const Type *variadic_type(const Op *function) {
  const Attr *type = function->code == OP_LLVM_FUNC ? op_attr(function, "function_type") : NULL;
  return type && type->type && type->type->flags & TYPE_VARIADIC ? type->type : NULL;
}

// A file may have both names, and then one declaration serves if they agree.
static void rename_declaration(Op *function, const char *name, Map *renamed) {
  const Op *twin = find_symbol(op_parent(function), name);
  if (twin && (twin->code != function->code || op_body(twin, 0) ||
               op_attr(twin, "function_type") != op_attr(function, "function_type")))
    return;
  map_put(renamed, symbol_attr(function->ctx, symbol_name(function)),
          (void *)symbol_attr(function->ctx, name));
  if (twin)
    op_erase(function);
  else
    op_set_attr(function, "sym_name", string_attr(function->ctx, name));
}

static void upgrade_uses(const Op *root, const Map *renamed) {
  WALK (op, root) {
    FOR_EACH (attr, op->attrs)
      if (map_get(renamed, attr.value))
        op_set_attr(op, attr.name, map_get(renamed, attr.value));
    if (op->code != OP_LLVM_CALL || op_attr(op, "var_callee_type"))
      continue;
    const Op *callee = referenced_symbol(op, "callee");
    if (callee && variadic_type(callee))
      op_set_attr(op, "var_callee_type", type_attr(variadic_type(callee)));
  }
}

void upgrade_symbols(const Op *module) {
  if (!module->regions.count || !op_body(module, 0))
    return;
  Map renamed = scratch_map(module->ctx);
  bool has_variadic = false;
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code == OP_BUILTIN_MODULE)
      upgrade_symbols(op);
    if (!has_trait(op, FUNCTION) || !symbol_name(op))
      continue;
    has_variadic |= variadic_type(op) != NULL;
    const char *name = op_body(op, 0) ? NULL : runtime_name(op->ctx, symbol_name(op));
    if (name)
      rename_declaration(op, name, &renamed);
  }
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code != OP_BUILTIN_MODULE && (renamed.count || has_variadic))
      upgrade_uses(op, &renamed);
}
