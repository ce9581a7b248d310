// Decodes a row's strings on first use, so that nothing runs at start-up.
#include "frontend/ir/schema.h"

#include <ctype.h>
#include <stdlib.h>

#include "frontend/ir/constraint.h"

typedef struct {
  Context *ctx;
  const OpInfo *info;
  const char *at;
} Reader;

_Noreturn static void bad_row(const Reader *r) {
  BUG("the row of %s is malformed before '%s'", r->info->name, r->at);
}

static bool skip(Reader *r, const char *text) {
  while (*r->at == ' ')
    r->at++;
  if (!starts_with(r->at, text))
    return false;
  r->at += strlen(text);
  return true;
}

static bool at_word(Reader *r) { return skip(r, "") && (isalnum(*r->at) || *r->at == '_'); }

static const char *read_word(Reader *r) {
  if (!at_word(r))
    bad_row(r);
  const char *start = r->at;
  while (isalnum(*r->at) || *r->at == '_')
    r->at++;
  return intern_bytes(&r->ctx->interner, start, (size_t)(r->at - start));
}

// rule := class ['<' rule '>'] ['|' rule]
static const TypeRule *read_rule(Reader *r, const char *class_name) {
  TypeRule *rule = NEW(&r->ctx->arena, TypeRule);
  rule->class = find_type_class(class_name);
  if (skip(r, "<")) {
    rule->element = read_rule(r, read_word(r));
    skip(r, ">");
  }
  if (skip(r, "|"))
    rule->alternative = read_rule(r, read_word(r));
  if (!rule->class)
    bad_row(r);
  return rule;
}

// slot := name ':' (LETTER | derivation '(' name ')' | rule) ['?' | '*'] ['~' name]
static Slot read_slot(Reader *r) {
  Slot slot = {.name = read_word(r)};
  skip(r, ":");
  const char *word = read_word(r);
  if (isupper(*word)) {
    slot.variable = *word;
  } else if (skip(r, "(")) {
    slot.derivation = find_derivation(word);
    slot.source = read_word(r);
    if (!slot.derivation || !skip(r, ")"))
      bad_row(r);
  } else {
    slot.rule = read_rule(r, word);
  }
  slot.arity = skip(r, "?") ? ARITY_OPTIONAL : skip(r, "*") ? ARITY_MANY : ARITY_ONE;
  if (skip(r, "~"))
    slot.static_attr = read_word(r);
  return slot;
}

// sig := slot* ['->' slot*] [';' (LETTER ':' rule)*]
static void read_signature(Reader *r, OpSchema *schema) {
  int variadic = 0;
  while (at_word(r)) {
    LIST_PUSH(&r->ctx->arena, schema->slots, read_slot(r));
    variadic += LAST(schema->slots).arity != ARITY_ONE;
  }
  schema->operand_slot_count = schema->slots.count;
  schema->segmented = variadic > 1 && !(r->info->traits & EQUAL_GROUPS);
  for (skip(r, "->"); at_word(r);)
    LIST_PUSH(&r->ctx->arena, schema->slots, read_slot(r));
  for (skip(r, ";"); at_word(r);) {
    Slot bound = read_slot(r);
    for (int i = 0; i < schema->slots.count; i++)
      if (schema->slots.at[i].variable == *bound.name)
        schema->slots.at[i].rule = bound.rule;
  }
}

// attr := name ':' (class | enum ['[]']) ['?' | '=' (number | case)]
static AttrSlot read_attr(Reader *r) {
  AttrSlot slot = {.name = read_word(r)};
  skip(r, ":");
  const char *word = read_word(r);
  slot.class = find_attr_class(word);
  slot.enumeration = slot.class ? NULL : find_enum(word);
  if (!slot.class && !slot.enumeration)
    bad_row(r);
  if (skip(r, "[]"))
    slot.class = find_attr_class("array");
  slot.has_default = skip(r, "=");
  slot.optional = slot.has_default || skip(r, "?") || same_text(word, "unit");
  if (slot.has_default) {
    const char *value = read_word(r);
    slot.default_value = slot.enumeration ? find_enum_case(slot.enumeration, value)->value
                                          : strtoll(value, NULL, 10);
  }
  return slot;
}

// part := name ['*'] ['(' slot ['/' attr] ')']
static PartSlots read_parts(Reader *r) {
  PartSlots parts = {0};
  while (at_word(r)) {
    PartSlot part = {.name = read_word(r)};
    part.many = skip(r, "*");
    part.operands = skip(r, "(") ? read_word(r) : NULL;
    part.sizes = skip(r, "/") ? read_word(r) : NULL;
    skip(r, ")");
    LIST_PUSH(&r->ctx->arena, parts, part);
  }
  return parts;
}

// Moves on to another string of the row, once the last has been read to its end.
static Reader *start(Reader *r, const char *text) {
  if (*r->at)
    bad_row(r);
  r->at = text ? text : "";
  return r;
}

static OpSchema *decode(Context *ctx, const OpInfo *info) {
  OpSchema *schema = NEW(&ctx->arena, OpSchema);
  Reader r = {ctx, info, ""};
  schema->info = info;
  read_signature(start(&r, info->sig), schema);
  for (start(&r, info->attrs); at_word(&r);)
    LIST_PUSH(&ctx->arena, schema->attrs, read_attr(&r));
  FOR_EACH (slot, schema->slots)
    if (slot.static_attr && !find_attr_slot(schema, slot.static_attr))
      LIST_PUSH(&ctx->arena, schema->attrs,
                (AttrSlot){.name = slot.static_attr, .class = find_attr_class("i64array")});
  schema->regions = read_parts(start(&r, info->regions));
  schema->successors = read_parts(start(&r, info->successors));
  start(&r, NULL);
  return schema;
}

const OpSchema *op_schema(Context *ctx, OpCode code) {
  const OpInfo *info = op_info(code);
  OpSchema *schema = map_get(&ctx->derived, info);
  if (!schema) {
    schema = decode(ctx, info);
    map_put(&ctx->derived, info, schema);
  }
  return schema;
}

int find_slot(const OpSchema *schema, const char *name) {
  for (int i = 0; i < schema->slots.count; i++)
    if (same_text(schema->slots.at[i].name, name))
      return i;
  return -1;
}

int find_part(PartSlots parts, const char *name) {
  for (int i = 0; i < parts.count; i++)
    if (same_text(parts.at[i].name, name))
      return i;
  return -1;
}

const AttrSlot *find_attr_slot(const OpSchema *schema, const char *name) {
  for (int i = 0; i < schema->attrs.count; i++)
    if (same_text(schema->attrs.at[i].name, name))
      return &schema->attrs.at[i];
  return NULL;
}

const Type *derived_type(const OpSchema *schema, const Slot *slot, NamedAttrs attrs, Types types) {
  int source = find_slot(schema, slot->source);
  const Attr *attr = source < 0 ? find_attr(attrs, slot->source) : NULL;
  const Type *from = source >= 0 ? types.at[source] : attr ? attr->type : NULL;
  return from ? slot->derivation->derive(from) : NULL;
}

static const Type *infer_slot(Context *ctx, const OpSchema *schema, const Slot *slot,
                              NamedAttrs attrs, Types types) {
  if (slot->derivation)
    return derived_type(schema, slot, attrs, types);
  if (slot->rule && slot->rule->class->only && !slot->rule->alternative)
    return slot->rule->class->only(ctx);
  for (int i = 0; slot->variable && i < types.count; i++)
    if (types.at[i] && schema->slots.at[i].variable == slot->variable)
      return types.at[i];
  return NULL;
}

void infer_slot_types(Context *ctx, const OpSchema *schema, NamedAttrs attrs, Types types) {
  for (bool progress = true; progress;) {
    progress = false;
    for (int i = 0; i < types.count; i++) {
      if (types.at[i])
        continue;
      types.at[i] = infer_slot(ctx, schema, &schema->slots.at[i], attrs, types);
      progress |= types.at[i] != NULL;
    }
  }
}

bool divide_among(Slots slots, int total, int *sizes) {
  int variadic = 0;
  FOR_EACH (slot, slots)
    variadic += slot.arity != ARITY_ONE;
  int spare = total - (slots.count - variadic);
  if (spare < 0 || (variadic ? spare % variadic : spare))
    return false;
  for (int i = 0; i < slots.count; i++)
    sizes[i] = slots.at[i].arity == ARITY_ONE ? 1 : spare / MAX(variadic, 1);
  return true;
}
