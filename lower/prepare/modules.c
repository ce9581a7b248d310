// Moves the symbols of nested modules into the outermost one, as if they were linked: a declaration
// gives way to a function of its name and type, and other clashes are settled by renaming.
#include "lower/prepare/prepare.h"

typedef struct {
  Map by_name;   // the symbol that has each name in the end
  Map new_names; // of symbols
  Ops modules;   // each before those inside it
} Plan;

static bool is_module(const Op *op) { return op->code == OP_BUILTIN_MODULE; }
static bool is_declaration(const Op *op) { return has_trait(op, FUNCTION) && !op_body(op, 0); }

static bool declares(const Op *declaration, const Op *function) {
  return is_declaration(declaration) && function->code == declaration->code &&
         signature_of(function) == signature_of(declaration) &&
         (is_declaration(function) || is_public(function));
}

static void name_symbol(Plan *plan, Op *symbol) {
  Context *ctx = symbol->ctx;
  const char *name = symbol_name(symbol);
  Op *holder = map_get(&plan->by_name, name);
  if (holder && !declares(symbol, holder) && !declares(holder, symbol)) {
    // Declarations and public symbols need their names, to be linked by them.
    bool has_claim = is_declaration(symbol) || (is_public(symbol) && !is_public(holder));
    Op *renamed = has_claim && !is_declaration(holder) ? holder : symbol;
    const char *fresh = name;
    for (size_t number = plan->by_name.count; map_get(&plan->by_name, fresh); number++)
      fresh = intern(ctx, format(ctx, "%s_%zu", name, number));
    map_put(&plan->by_name, fresh, renamed);
    map_put(&plan->new_names, renamed, (void *)fresh);
    if (renamed == symbol)
      return;
  }
  if (!holder || !declares(symbol, holder))
    map_put(&plan->by_name, name, symbol);
}

static const char *final_name(const Plan *plan, const Op *symbol) {
  const char *name = map_get(&plan->new_names, symbol);
  return name ? name : symbol_name(symbol);
}

static const Attr *relinked(const Plan *plan, const Op *user, const Attr *attr) {
  Attr changed = *attr;
  if (attr->kind == ATTR_ARRAY) {
    changed.elements = (Attrs){0};
    FOR_EACH (element, attr->elements)
      PUSH(user->ctx, changed.elements, relinked(plan, user, element));
    return make_attr(user->ctx, changed);
  }
  const Op *symbol =
      attr->kind == ATTR_SYMBOL ? find_symbol(op_parent(user), attr->bytes.at) : NULL;
  for (; symbol && is_module(symbol) && changed.elements.count;
       changed.elements = DROP(changed.elements, 1))
    symbol = find_symbol(symbol, changed.elements.at[0]->bytes.at);
  if (!symbol)
    return attr;
  changed.bytes = symbol_attr(user->ctx, final_name(plan, symbol))->bytes;
  return make_attr(user->ctx, changed);
}

static void relink(const Plan *plan, Op *op) {
  FOR_EACH (attr, op->attrs) {
    const Attr *value = relinked(plan, op, attr.value);
    if (value != attr.value)
      op_set_attr(op, attr.name, value);
  }
}

static bool is_named_symbol(const Op *op) { return has_trait(op, SYMBOL) && !is_module(op); }

static void hoist(const Plan *plan, Op *op, Block *top) {
  if (is_named_symbol(op) && map_get(&plan->by_name, final_name(plan, op)) != op) {
    op_erase(op);
    return;
  }
  if (is_named_symbol(op))
    op_set_attr(op, "sym_name", string_attr(op->ctx, final_name(plan, op)));
  if (op->block != top)
    op_insert(op, top, NULL);
}

void flatten_modules(Op *module, const LowerOptions *options) {
  (void)options;
  Context *ctx = module->ctx;
  Plan plan = {scratch_map(ctx), scratch_map(ctx), {0}};
  PUSH(ctx, plan.modules, module);
  Ops members = {0};
  for (int i = 0; i < plan.modules.count; i++)
    FOR_EACH_OP (op, op_body(plan.modules.at[i], 0))
      PUSH(ctx, *(is_module(op) ? &plan.modules : &members), op);
  if (plan.modules.count == 1)
    return;
  FOR_EACH (op, members)
    if (is_named_symbol(op))
      name_symbol(&plan, op);
  WALK (op, module)
    relink(&plan, op);
  FOR_EACH (op, members)
    hoist(&plan, op, op_body(module, 0));
  FOR_EACH (nested, DROP(plan.modules, 1))
    op_erase(nested);
}
