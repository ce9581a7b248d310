#include "frontend/text/syntax.h"

typedef struct {
  Context *ctx;
  const OpSchema *schema;
  Syntax *syntax;
  const char *rest;
  const char *word; // empty at the end
} Decoder;

static void next_word(Decoder *d) {
  d->rest += strspn(d->rest, " ");
  size_t length = strcspn(d->rest, " ");
  d->word = intern_bytes(&d->ctx->interner, d->rest, length);
  d->rest += length;
}

static bool take(Decoder *d, const char *word) {
  if (!same_text(d->word, word))
    return false;
  next_word(d);
  return true;
}

static void mention(Decoder *d, Element *element, const char *name) {
  int slot = find_slot(d->schema, name);
  bool in_type = element->directive && same_text(element->directive->name, "type");
  const char *attr = slot >= 0 ? d->schema->slots.at[slot].static_attr : name;
  if (attr && !in_type)
    LIST_PUSH(&d->ctx->arena, d->syntax->shown_attrs, attr);
  LIST_PUSH(&d->ctx->arena, element->names, name);
}

static Element decode_variable(Decoder *d, const char *name) {
  const OpSchema *schema = d->schema;
  Element element = {.kind = find_slot(schema, name) >= 0               ? ELEMENT_OPERANDS
                             : find_attr_slot(schema, name)             ? ELEMENT_ATTR
                             : find_part(schema->regions, name) >= 0    ? ELEMENT_REGION
                             : find_part(schema->successors, name) >= 0 ? ELEMENT_SUCCESSOR
                                                                        : ELEMENT_LITERAL};
  if (element.kind == ELEMENT_LITERAL)
    BUG("the syntax of %s has the unknown variable $%s", schema->info->name, name);
  element.slot = find_slot(schema, name);
  mention(d, &element, name);
  return element;
}

static const Directive *find_directive(const Directive *table, const char *name, size_t length) {
  for (; table && table->name; table++)
    if (!strncmp(table->name, name, length) && !table->name[length])
      return table;
  return NULL;
}

// directive := name ['(' name (',' name)* ')']
static Element decode_directive(Decoder *d, const char *text) {
  size_t length = strcspn(text, "(");
  Element element = {.kind = ELEMENT_DIRECTIVE};
  element.directive = find_directive(dialect_of(d->schema->info->code)->directives, text, length);
  if (!element.directive)
    element.directive = find_directive(common_directives, text, length);
  if (!element.directive)
    BUG("the syntax of %s has the unknown directive @%s", d->schema->info->name, text);
  for (text += length; *text == '(' || *text == ','; text += length) {
    length = strcspn(++text, ",)");
    mention(d, &element, intern_bytes(&d->ctx->interner, text, length));
  }
  return element;
}

static Elements decode_sequence(Decoder *d);

static Element decode_element(Decoder *d) {
  const char *word = d->word;
  Element element = {.kind = ELEMENT_LITERAL, .text = word};
  next_word(d);
  if (same_text(word, "{?")) {
    element = (Element){ELEMENT_OPTIONAL, .body = decode_sequence(d)};
    if (take(d, "?:"))
      element.otherwise = decode_sequence(d);
    take(d, "?}");
  } else if (same_text(word, "{*")) {
    element.kind = ELEMENT_CLAUSES;
    do
      LIST_PUSH(&d->ctx->arena, element.body,
                (Element){ELEMENT_OPTIONAL, .body = decode_sequence(d)});
    while (take(d, "*|"));
    take(d, "*}");
  } else if (same_text(word, "@attrs")) {
    element.kind = ELEMENT_ATTR_DICT;
  } else if (same_text(word, "@attributes")) {
    element.kind = ELEMENT_KEYWORD_ATTR_DICT;
  } else if (*word == '@' || *word == '$') {
    element = *word == '@' ? decode_directive(d, word + 1) : decode_variable(d, word + 1);
  }
  return element;
}

static Elements decode_sequence(Decoder *d) {
  Elements elements = {0};
  while (find_name(NAMES("", "?:", "?}", "*|", "*}"), d->word) < 0)
    LIST_PUSH(&d->ctx->arena, elements, decode_element(d));
  return elements;
}

const Syntax *op_syntax(Context *ctx, const OpSchema *schema) {
  Syntax *syntax = map_get(&ctx->derived, schema);
  if (!syntax) {
    syntax = NEW(&ctx->arena, Syntax);
    Decoder d = {ctx, schema, syntax, schema->info->syntax, NULL};
    next_word(&d);
    syntax->elements = decode_sequence(&d);
    if (*d.word)
      BUG("the syntax of %s has a stray %s", schema->info->name, d.word);
    map_put(&ctx->derived, schema, syntax);
  }
  return syntax;
}
