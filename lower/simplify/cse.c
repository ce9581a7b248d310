// Common subexpressions. An op is looked up by all that it is made of, among those that dominate
// it.
#include "frontend/ir/cfg.h"
#include "frontend/ir/encoding.h"
#include "lower/passes.h"

typedef struct {
  Interner keys;
  Map available;
  Text key;
} Table;

static const void *key_of(Table *table, const Op *op) {
  // What linalg.index gives depends on the op around it. A tensor from outside a loop or branch
  // can less often be updated in place.
  bool is_local = op->code == OP_LINALG_INDEX || is_tensor(result_type(op));
  const void *identity[] = {op->schema, is_local ? op->block : NULL};
  table->key.size = 0;
  text_append(&table->key, identity, sizeof identity);
  text_append(&table->key, op->group_sizes, sizeof(int) * (size_t)op->schema->slots.count);
  text_append(&table->key, op->operands.at, LIST_SIZE(op->operands));
  text_append(&table->key, op->attrs.at, LIST_SIZE(op->attrs));
  FOR_EACH (result, op->results)
    text_append(&table->key, &result->type, sizeof(const Type *));
  return intern_bytes(&table->keys, table->key.at, table->key.size);
}

// Sharing a sparse tensor between two updates would cost a copy, which is more than it saves.
static bool is_shareable(const Op *op) {
  return op->results.count && !op->regions.count && !is_sparse(result_type(op)) &&
         op_parent(op)->code != OP_VECTOR_MASK && has_only_effects(op, 0);
}

static void merge_in_region(Table *table, const Region *region);

static void merge_in_block(Table *table, const Block *block, Map *added, Ops *kept) {
  FOR_EACH_OP (op, block) {
    Map outer = table->available;
    if (has_trait(op, ISOLATED))
      table->available = scratch_map(op->ctx);
    FOR_EACH (region, op->regions)
      merge_in_region(table, region);
    if (has_trait(op, ISOLATED))
      table->available = outer;
    if (!is_shareable(op))
      continue;
    const void *key = key_of(table, op);
    const Op *same = map_get(&table->available, key);
    if (same) {
      op_replace(op, same->results);
    } else {
      map_put(&table->available, key, op);
      map_put(added, op, (void *)key);
      PUSH(op->ctx, *kept, op);
    }
  }
}

static void forget(Table *table, const Map *added, Ops ops) {
  FOR_EACH (op, ops)
    map_put(&table->available, map_get(added, op), NULL);
}

// The entry block dominates the rest, so its ops stay available in them.
static void merge_in_region(Table *table, const Region *region) {
  Map added = scratch_map(region->ctx);
  Ops in_entry = {0};
  FOR_EACH (block, reverse_postorder(region)) {
    Ops in_block = {0};
    merge_in_block(table, block, &added, block == region->blocks.at[0] ? &in_entry : &in_block);
    forget(table, &added, in_block);
  }
  forget(table, &added, in_entry);
}

void eliminate_common_subexpressions(Op *module, const LowerOptions *options) {
  (void)options;
  Context *ctx = module->ctx;
  Table table = {{.arena = &ctx->scratch}, scratch_map(ctx), scratch_text(ctx)};
  merge_in_region(&table, module->regions.at[0]);
}
