// Making ops, and reading and changing their operands and attributes.
#include "frontend/ir/op.h"

static void link_use(Use *use, Value *value) {
  use->next = value->uses;
  use->link = &value->uses;
  if (use->next)
    use->next->link = &use->next;
  value->uses = use;
}

static void unlink_use(Use *use) {
  *use->link = use->next;
  if (use->next)
    use->next->link = use->link;
}

static void set_operands(Op *op, Values operands) {
  for (int i = 0; i < op->operands.count; i++)
    unlink_use(&op->uses[i]);
  op->operands = LIST_COPY(&op->ctx->arena, operands);
  op->uses = NEW_ARRAY(&op->ctx->arena, Use, operands.count);
  for (int i = 0; i < operands.count; i++) {
    op->uses[i].user = op;
    link_use(&op->uses[i], operands.at[i]);
  }
}

void op_set_operand(Op *op, int index, Value *value) {
  unlink_use(&op->uses[index]);
  op->operands.at[index] = value;
  link_use(&op->uses[index], value);
}

void replace_uses(Value *value, Value *replacement) {
  while (value->uses && value != replacement)
    op_set_operand(value->uses->user, use_index(value->uses), replacement);
}

Value *value_create(const Type *type) {
  Value *value = NEW(&type->ctx->arena, Value);
  value->type = type;
  return value;
}

Types types_of(Values values) {
  Types types = {0};
  FOR_EACH (value, values)
    PUSH(value->type->ctx, types, value->type);
  return types;
}

// Moves the constants of a mixed group to its static attribute, and returns the other values.
static Values split_mixed(Context *ctx, const Slot *slot, Values mixed, NamedAttrs *attrs) {
  Values dynamic = {0};
  FOR_EACH (value, mixed)
    if (known_int(value) == DYNAMIC)
      PUSH(ctx, dynamic, value);
  PUSH(ctx, *attrs, (NamedAttr){slot->static_attr, i64_array_attr(ctx, known_ints(mixed))});
  return dynamic;
}

static void divide_values(const Op *op, Slots slots, int total, const char *what, int *sizes) {
  if (!divide_among(slots, total, sizes))
    error_at(op->ctx, op->loc, "'%s' cannot have %d %s%s", op_name(op), total, what, plural(total));
}

// Most ops have one of a few lists of sizes, so they share them.
static void share_group_sizes(Op *op, const int *sizes) {
  static const int ones[] = {1, 1, 1, 1};
  size_t size = sizeof *sizes * (size_t)op->schema->slots.count;
  bool all_ones = size <= sizeof ones && !memcmp(sizes, ones, size);
  op->group_sizes = all_ones ? ones : intern_bytes(&op->ctx->interner, sizes, size);
}

static void attach_operands(Op *op, OpParts *parts, int *sizes) {
  Slots slots = SLICE(op->schema->slots, 0, op->schema->operand_slot_count);
  if (!parts->groups.count)
    divide_values(op, slots, parts->operands.count, "operand", sizes);
  else if (parts->groups.count != slots.count)
    BUG("%s needs %d operand groups", op_name(op), slots.count);
  for (int i = 0; i < parts->groups.count; i++) {
    Values group = parts->groups.at[i];
    if (slots.at[i].static_attr && !find_attr(parts->attrs, slots.at[i].static_attr))
      group = split_mixed(op->ctx, &slots.at[i], group, &parts->attrs);
    sizes[i] = group.count;
    APPEND(op->ctx, parts->operands, group);
  }
  set_operands(op, parts->operands);
}

static Types infer_results(const Op *op, const OpParts *parts) {
  const OpSchema *schema = op->schema;
  if (schema->info->infer)
    return schema->info->infer(parts);
  Types types = ZEROED(op->ctx, Types, schema->slots.count);
  for (int i = 0; i < schema->operand_slot_count; i++)
    types.at[i] = op->group_sizes[i] ? op_slot(op, i).at[0]->type : NULL;
  infer_slot_types(op->ctx, schema, op->attrs, types);
  Types results = {0};
  for (int i = schema->operand_slot_count; i < types.count; i++)
    if (schema->slots.at[i].arity == ARITY_ONE && types.at[i])
      PUSH(op->ctx, results, types.at[i]);
  return results;
}

static void attach_results(Op *op, Types types, int *sizes) {
  int first = op->schema->operand_slot_count;
  divide_values(op, DROP(op->schema->slots, first), types.count, "result", sizes + first);
  op->results = (Values){NEW_ARRAY(&op->ctx->arena, Value *, types.count), types.count, 0};
  for (int i = 0; i < types.count; i++) {
    op->results.at[i] = value_create(types.at[i]);
    op->results.at[i]->op = op;
    op->results.at[i]->index = i;
  }
}

static bool is_default(const Op *op, NamedAttr attr) {
  const AttrSlot *slot = find_attr_slot(op->schema, attr.name);
  if (!slot || !slot->has_default)
    return false;
  if (slot->enumeration)
    return attr.value == enum_attr(op->ctx, slot->enumeration, slot->default_value);
  return attr.value->kind == ATTR_INTEGER &&
         (int64_t)unsigned_value(attr.value) == slot->default_value;
}

// Defaults are dropped, so that equal ops have equal attributes.
static void set_attrs(Op *op, NamedAttrs attrs) {
  op->attrs = (NamedAttrs){NEW_ARRAY(&op->ctx->arena, NamedAttr, attrs.count), 0, 0};
  FOR_EACH (attr, attrs)
    if (attr.value && !is_default(op, attr))
      op->attrs.at[op->attrs.count++] = (NamedAttr){intern(op->ctx, attr.name), attr.value};
  sort_attrs(op->attrs);
}

static void attach_regions(Op *op, Regions regions) {
  if (!regions.count)
    FOR_EACH (slot, op->schema->regions)
      if (!slot.many)
        PUSH(op->ctx, regions, region_create(op->ctx));
  op->regions = LIST_COPY(&op->ctx->arena, regions);
  FOR_EACH (region, regions)
    region->op = op;
}

Op *op_create(Context *ctx, OpCode code, OpParts parts) {
  Op *op = NEW(&ctx->arena, Op);
  *op = (Op){.ctx = ctx, .schema = op_schema(ctx, code), .code = code, .loc = parts.loc};
  int *sizes = NEW_ARRAY(&ctx->scratch, int, op->schema->slots.count);
  op->group_sizes = sizes;
  parts.attrs.capacity = 0;
  attach_operands(op, &parts, sizes);
  set_attrs(op, parts.attrs);
  attach_results(op, parts.types.count ? parts.types : infer_results(op, &parts), sizes);
  share_group_sizes(op, sizes);
  attach_regions(op, parts.regions);
  op->successors = LIST_COPY(&ctx->arena, parts.successors);
  return op;
}

OpParts op_parts(const Op *op) {
  OpParts parts = {.loc = op->loc,
                   .types = types_of(op->results),
                   .attrs = op->attrs,
                   .regions = op->regions,
                   .successors = COPY(op->ctx, op->successors)};
  for (int i = 0; i < op->schema->operand_slot_count; i++)
    PUSH(op->ctx, parts.groups, COPY(op->ctx, op_slot(op, i)));
  return parts;
}

void op_erase(Op *op) {
  if (op->erased)
    return;
  op_insert(op, NULL, NULL);
  for (int i = 0; i < op->operands.count; i++)
    unlink_use(&op->uses[i]);
  op->erased = true;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      while (region->op == op && block->last)
        op_erase(block->last);
}

void op_replace(Op *op, Values replacements) {
  for (int i = 0; i < op->results.count; i++)
    replace_uses(op->results.at[i], replacements.at[i]);
  op_erase(op);
}

Values op_slot(const Op *op, int slot) {
  bool is_result = slot >= op->schema->operand_slot_count;
  int first = 0;
  for (int i = is_result ? op->schema->operand_slot_count : 0; i < slot; i++)
    first += op->group_sizes[i];
  return SLICE(is_result ? op->results : op->operands, first, op->group_sizes[slot]);
}

static int slot_named(const Op *op, const char *name) {
  int slot = find_slot(op->schema, name);
  if (slot < 0)
    BUG("%s has no group named %s", op_name(op), name);
  return slot;
}

Values op_group(const Op *op, const char *name) { return op_slot(op, slot_named(op, name)); }

Value *op_value(const Op *op, const char *name) {
  Values group = op_group(op, name);
  return group.count ? group.at[0] : NULL;
}

Ints op_static(const Op *op, const char *name) {
  return op_ints(op, op->schema->slots.at[slot_named(op, name)].static_attr);
}

Values op_mixed(const Op *op, const char *name) {
  Value **dynamic = op_group(op, name).at;
  Values mixed = {0};
  FOR_EACH (value, op_static(op, name))
    PUSH(op->ctx, mixed, value == DYNAMIC ? *dynamic++ : index_constant(op->ctx, value));
  return mixed;
}

// Replaces `old`, which lies within a slot, by `values`.
static void splice_operands(Op *op, int slot, Values old, Values values) {
  int first = (int)(old.at - op->operands.at);
  Values operands = SLICE(op->operands, 0, first);
  APPEND(op->ctx, operands, values);
  APPEND(op->ctx, operands, DROP(op->operands, first + old.count));
  int *sizes =
      arena_copy(&op->ctx->scratch, op->group_sizes, sizeof(int) * (size_t)op->schema->slots.count);
  sizes[slot] += values.count - old.count;
  share_group_sizes(op, sizes);
  set_operands(op, operands);
}

void op_set_slot(Op *op, int slot, Values values) {
  splice_operands(op, slot, op_slot(op, slot), values);
}

void op_set_group(Op *op, const char *name, Values values) {
  op_set_slot(op, slot_named(op, name), values);
}

// Only the last successor slot may hold many.
static int successor_slot(const Op *op, int successor) {
  return MIN(successor, op->schema->successors.count - 1);
}

Values successor_operands(const Op *op, int successor) {
  int slot = successor_slot(op, successor);
  PartSlot part = op->schema->successors.at[slot];
  Values group = op_group(op, part.operands);
  if (!part.many)
    return group;
  Ints sizes = op_ints(op, part.sizes);
  int64_t first = 0;
  for (int i = 0; i < successor - slot; i++)
    first += sizes.at[i];
  return SLICE(group, first, sizes.at[successor - slot]);
}

void set_successor_operands(Op *op, int successor, Values values) {
  int slot = successor_slot(op, successor);
  PartSlot part = op->schema->successors.at[slot];
  splice_operands(op, slot_named(op, part.operands), successor_operands(op, successor), values);
  if (part.many) {
    Ints sizes = COPY(op->ctx, op_ints(op, part.sizes));
    sizes.at[successor - slot] = values.count;
    op_set_attr(op, part.sizes, i32_array_attr(op->ctx, sizes));
  }
}

Value *destination_of(const Value *result) {
  const Op *op = result->op;
  if (!op || !info_of(op)->destination || !is_tensor(result->type))
    return NULL;
  return op_group(op, info_of(op)->destination).at[result->index];
}

int64_t op_int(const Op *op, const char *name) {
  const Attr *attr = op_attr(op, name);
  if (attr)
    return attr->type && is_bool(attr->type) ? attr->integer != 0 : attr->integer;
  const AttrSlot *slot = find_attr_slot(op->schema, name);
  return slot ? slot->default_value : 0;
}

Ints op_ints(const Op *op, const char *name) {
  const Attr *attr = op_attr(op, name);
  return attr ? attr_ints(attr) : (Ints){0};
}

const char *op_text(const Op *op, const char *name) {
  const Attr *attr = op_attr(op, name);
  return attr ? attr->bytes.at : NULL;
}

void op_set_attr(Op *op, const char *name, const Attr *value) {
  NamedAttrs attrs = NAMED({name, value});
  FOR_EACH (attr, op->attrs)
    if (!same_text(attr.name, name))
      PUSH(op->ctx, attrs, attr);
  set_attrs(op, attrs);
  if (op->block && same_text(name, "sym_name"))
    op_insert(op, op->block, op->next);
}

Value *constant(const Attr *attr) {
  Context *ctx = attr->ctx;
  Op *op = map_get(&ctx->derived, attr);
  if (!op) {
    bool is_pair = attr->kind == ATTR_ARRAY;
    const Type *type = is_pair ? complex_type(attr->elements.at[0]->type) : attr->type;
    op = op_create(ctx, is_pair ? OP_COMPLEX_CONSTANT : OP_ARITH_CONSTANT,
                   (OpParts){.types = TYPES(type), .attrs = NAMED({"value", attr})});
    map_put(&ctx->derived, attr, op);
  }
  return op_result(op);
}

const Attr *constant_of(const Value *value) {
  return value->op && has_trait(value->op, CONSTANT) ? op_attr(value->op, "value") : NULL;
}

int64_t known_int(const Value *value) {
  const Attr *attr = constant_of(value);
  return attr && attr->kind == ATTR_INTEGER && attr->type->width <= 64 ? attr->integer : DYNAMIC;
}

Ints known_ints(Values values) {
  Ints ints = {0};
  FOR_EACH (value, values)
    PUSH(value->type->ctx, ints, known_int(value));
  return ints;
}

Value *index_constant(Context *ctx, int64_t value) {
  // Passes ask for the small ones all the time, so each has a key that is quick to find.
  static const char keys[256];
  const char *key = value >= 0 && value < COUNT_OF(keys) ? &keys[value] : NULL;
  Value *known = key ? map_get(&ctx->derived, key) : NULL;
  if (known)
    return known;
  known = constant(integer_attr(index_type(ctx), value));
  if (key)
    map_put(&ctx->derived, key, known);
  return known;
}

bool touches(const Op *op, bool (*is_wanted)(const Type *)) {
  FOR_EACH (values, GROUPS(op->operands, op->results))
    FOR_EACH (value, values)
      if (is_wanted(value->type))
        return true;
  return false;
}
