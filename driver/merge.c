#include "driver/merge.h"

#include "frontend/dialect/llvm.h"
#include "frontend/ir/verify.h"
#include "lower/prepare/prepare.h"

static const Type *type_of_symbol(const Op *symbol) {
  FOR_EACH (name, NAMES("function_type", "type", "global_type"))
    if (op_attr(symbol, name))
      return op_attr(symbol, name)->type;
  return NULL;
}

bool is_exported(const Op *symbol) {
  int64_t linkage = op_attr(symbol, "linkage") ? op_int(symbol, "linkage") : LINKAGE_EXTERNAL;
  return is_public(symbol) && linkage != LINKAGE_INTERNAL && linkage != LINKAGE_PRIVATE;
}

static bool gives_way(const Op *symbol) {
  return !is_definition(symbol) ||
         (op_attr(symbol, "linkage") && op_int(symbol, "linkage") != LINKAGE_EXTERNAL);
}

static void resolve(Op *earlier, Op *later) {
  Context *ctx = later->ctx;
  if ((is_definition(earlier) && !is_exported(earlier)) ||
      (is_definition(later) && !is_exported(later)))
    return;
  if (!gives_way(earlier) && !gives_way(later))
    error_at(ctx, later->loc, "'%s' is also defined at %s", symbol_name(later),
             loc_text(ctx, earlier->loc));
  if (type_of_symbol(earlier) != type_of_symbol(later))
    error_at(ctx, later->loc, "'%s' has the type %s here, but %s at %s", symbol_name(later),
             type_text(type_of_symbol(later)), type_text(type_of_symbol(earlier)),
             loc_text(ctx, earlier->loc));
  op_erase(!is_definition(earlier) || !gives_way(later) ? earlier : later);
}

void merge_modules(Op *module, Op *other) {
  FOR_EACH_OP (op, op_body(other, 0)) {
    Op *earlier =
        has_trait(op, SYMBOL) && type_of_symbol(op) ? find_symbol(module, symbol_name(op)) : NULL;
    if (earlier && type_of_symbol(earlier))
      resolve(earlier, op);
  }
  op_set_attr(other, "sym_name", NULL);
  op_insert(other, op_body(module, 0), NULL);
  flatten_modules(module, NULL);
}
