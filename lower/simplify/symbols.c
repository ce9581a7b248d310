#include "lower/simplify/symbols.h"

static void collect_references(const Op *op, const Attr *attr, Ops *symbols) {
  Op *symbol = attr->kind == ATTR_SYMBOL ? find_symbol(op, attr->bytes.at) : NULL;
  if (symbol)
    PUSH(op->ctx, *symbols, symbol);
  FOR_EACH (element, attr->elements)
    collect_references(op, element, symbols);
  FOR_EACH (entry, attr->entries)
    collect_references(op, entry.value, symbols);
}

Ops referenced_symbols(const Op *op) {
  Ops symbols = {0};
  FOR_EACH (attr, op->attrs)
    collect_references(op, attr.value, &symbols);
  return symbols;
}

void remove_unused_symbols(const Op *module) {
  Map used = scratch_map(module->ctx);
  Ops pending = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (!has_trait(op, SYMBOL) || is_public(op))
      PUSH(op->ctx, pending, op);
  while (pending.count) {
    Op *symbol = pending.at[--pending.count];
    if (!map_add(&used, symbol))
      continue;
    APPEND(module->ctx, pending, referenced_symbols(symbol));
    WALK (op, symbol)
      APPEND(module->ctx, pending, referenced_symbols(op));
  }
  FOR_EACH_OP (op, op_body(module, 0))
    if (!map_get(&used, op))
      op_erase(op);
}

Map exposed_symbols(const Op *module) {
  Map exposed = scratch_map(module->ctx);
  WALK (op, module)
    FOR_EACH (symbol, op->code == OP_FUNC_CALL ? (Ops){0} : referenced_symbols(op))
      map_add(&exposed, symbol);
  return exposed;
}
