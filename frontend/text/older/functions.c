// The functions that rules of several dialects use.
#include "frontend/text/older/rule.h"

static const char *element(Rewrite *r, const Hole *type) {
  (void)r;
  return type_text(element_of(hole_type(type)));
}

static const char *dialect_of_type(Rewrite *r, const Hole *type) {
  (void)r;
  return is_vector(hole_type(type)) ? "vector" : "tensor";
}

static const char *type_of(Rewrite *r, const Hole *value) {
  if (!hole_value(value))
    PARSE_ERROR(r->p, "in this older form, %s must be defined before the op", hole_text(value));
  return type_text(hole_value(value)->type);
}

static const char *tensor_of(Rewrite *r, const Hole *memref) {
  const Type *type = hole_type(memref);
  if (!is_memref(type))
    return NULL;
  return type_text(make_type(r->ctx, (Type){.kind = TYPE_TENSOR,
                                            .flags = type->flags,
                                            .shape = type->shape,
                                            .element = type->element}));
}

static const char *literal(Rewrite *r, const Hole *value) {
  if (hole_constant(value) == DYNAMIC)
    PARSE_ERROR(r->p, "%s must be a constant, since today's op has it as an attribute",
                hole_text(value));
  return format(r->ctx, "%lld", (long long)hole_constant(value));
}

// `1 : i64, 2 : i64` without the types, if it has any.
static const char *untyped(Rewrite *r, const Hole *list) {
  Parser ahead = list->start;
  while (ahead.token.at != list->end && !at_token(&ahead, ":"))
    advance(&ahead);
  if (ahead.token.at == list->end)
    return NULL;
  Names numbers = {0};
  FOR_EACH (item, hole_items(list))
    PUSH(r->ctx, numbers,
         format(r->ctx, "%.*s", (int)strcspn(hole_text(&item), ":"), hole_text(&item)));
  return joined(r->ctx, numbers);
}

// A dictionary's entries, to follow another entry.
static const char *more_entries(Rewrite *r, const Hole *dict) {
  const char *text = hole_text(dict);
  int length = (int)strlen(text) - 2;
  return length > 1 ? format(r->ctx, ", %.*s", length, text + 1) : "";
}

// Of a list with every size of !t, those that the type leaves dynamic.
static const char *dynamic_sizes(Rewrite *r, const Hole *list) {
  const Type *type = hole_type(hole_named(r, "!t"));
  Holes sizes = hole_items(list);
  if (sizes.count != rank_of(type))
    PARSE_ERROR(r->p, "expected %d size%s for %s", rank_of(type), plural(rank_of(type)),
                type_text(type));
  Names dynamic = {0};
  for (int i = 0; i < sizes.count; i++) {
    int64_t size = type->shape.at[i];
    Parser at_size = sizes.at[i].start;
    if (size == DYNAMIC)
      PUSH(r->ctx, dynamic, hole_text(&sizes.at[i]));
    else if (!at_kind(&at_size, TOKEN_VALUE) && parse_integer(&at_size) != size)
      PARSE_ERROR(r->p, "these sizes are not those of %s", type_text(type));
  }
  return joined(r->ctx, dynamic);
}

static const char *last_type(Rewrite *r, const Hole *unused) {
  (void)unused;
  return r->last_type;
}

static const RuleFunction functions[] = {
    {"element", element},           {"dialect_of_type", dialect_of_type},
    {"type_of", type_of},           {"tensor_of", tensor_of},
    {"literal", literal},           {"untyped", untyped},
    {"more_entries", more_entries}, {"dynamic_sizes", dynamic_sizes},
    {"last_type", last_type},       {0},
};

const RuleSet older_shared = {(const Rule[]){{0}}, functions};
