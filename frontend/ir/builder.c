#include "frontend/ir/builder.h"

#include "frontend/ir/cfg.h"

Op *build(Builder *b, OpCode code, OpParts parts) {
  Op *op = op_create(b->ctx, code, parts);
  op_insert(op, b->block, b->before);
  return op;
}

static Value *fold_in_place(Op *op) {
  Value *folded = info_of(op)->fold ? info_of(op)->fold(op) : NULL;
  if (folded)
    op_erase(op);
  return folded;
}

Value *build_value(Builder *b, OpCode code, OpParts parts) {
  Op *op = build(b, code, parts);
  Value *folded = fold_in_place(op);
  return folded ? folded : op_result(op);
}

Value *mapped(const Map *map, Value *value) {
  Value *replacement = map_get(map, value);
  return replacement ? replacement : value;
}

Values mapped_values(const Map *map, Values values) {
  Values replacements = {0};
  FOR_EACH (value, values)
    PUSH(value->type->ctx, replacements, mapped(map, value));
  return replacements;
}

void map_values(Map *map, Values from, Values to) {
  for (int i = 0; i < from.count; i++)
    map_put(map, from.at[i], to.at[i]);
}

Region *clone_region(const Region *region, Map *map) {
  Region *copy = region_create(region->ctx);
  Blocks order = reverse_postorder(region);
  FOR_EACH (block, order) {
    Block *twin = region_add_block(copy, block_create(region->ctx, types_of(block->args)));
    map_put(map, block, twin);
    map_values(map, block->args, twin->args);
  }
  FOR_EACH (block, order) {
    Builder b = builder_at_end(map_get(map, block), NO_LOC);
    FOR_EACH_OP (op, block)
      clone_op(&b, op, map);
  }
  return copy;
}

Op *clone_op(Builder *b, const Op *op, Map *map) {
  OpParts parts = op_parts(op);
  for (int i = 0; i < parts.groups.count; i++)
    parts.groups.at[i] = mapped_values(map, parts.groups.at[i]);
  for (int i = 0; i < parts.successors.count; i++)
    if (map_get(map, parts.successors.at[i]))
      parts.successors.at[i] = map_get(map, parts.successors.at[i]);
  parts.regions = (Regions){0};
  FOR_EACH (region, op->regions)
    PUSH(b->ctx, parts.regions, clone_region(region, map));
  Op *copy = op_create(b->ctx, op->code, parts);
  op_insert(copy, b->block, b->before);
  map_values(map, op->results, copy->results);
  return copy;
}

Values clone_body(Builder *b, const Block *body, Values args) {
  Map map = scratch_map(b->ctx);
  map_values(&map, body->args, args);
  for (const Op *op = body->first; op != body->last; op = op->next) {
    Value *folded = fold_in_place(clone_op(b, op, &map));
    if (folded)
      map_put(&map, op_result(op), folded);
  }
  return mapped_values(&map, body->last->operands);
}

Values inline_body(Builder *b, Block *body, Values args) {
  for (int i = 0; i < body->args.count; i++)
    replace_uses(body->args.at[i], args.at[i]);
  while (body->first != body->last)
    op_insert(body->first, b->block, b->before);
  return COPY(b->ctx, body->last->operands);
}
