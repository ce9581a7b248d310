// Aliases of attributes and types. Everything else sees them written out, so each one remembers
// how deep and how long that is, and its uses are charged against the limits.
//
// Debug information shares too much to be written out. Its aliases stay names, and the printer
// repeats their definitions.
#include "frontend/text/parser_internal.h"

typedef struct {
  const char *definition;
  const void *value; // NULL until it is read
  int depth;
  size_t size;
  bool is_kept;
} Alias;

bool at_alias(const Parser *p) {
  return (at_kind(p, TOKEN_HASH) || at_kind(p, TOKEN_BANG)) &&
         !memchr(p->token.at, '.', p->token.size) && p->token.at[p->token.size] != '<';
}

static Alias *find_alias(const Parser *p) {
  Alias *alias = map_get(&p->file->aliases, token_text(p));
  if (!alias)
    PARSE_ERROR(p, "the alias '%s' is not defined", token_text(p));
  return alias;
}

void charge_expansion(Parser *p, size_t size) {
  ParsedFile *file = p->file;
  file->expansion += size;
  if (file->expansion > MAX_ALIAS_GROWTH * file->source->text.size + MAX_ALIAS_SLACK)
    PARSE_ERROR(p, "the aliases make this file over %d times as long, which is mlirc's limit",
                MAX_ALIAS_GROWTH);
}

Parser at_alias_definition(const Parser *p) {
  Parser inside = {p->ctx, p->file, .depth = p->depth, .scope = p->scope};
  inside.end = p->file->source->text.at + p->file->source->text.size;
  resume_at(&inside, find_alias(p)->definition);
  return inside;
}

static void read_definition(Parser *p, Alias *alias, bool is_type) {
  ParsedFile *file = p->file;
  size_t expansion = file->expansion;
  int deepest = file->deepest;
  file->deepest = p->depth;
  alias->value = is_type ? (const void *)parse_type(p) : (const void *)parse_attr(p);
  alias->size = (size_t)(p->previous_end - alias->definition) + file->expansion - expansion;
  alias->depth = file->deepest - p->depth;
  file->deepest = MAX(deepest, file->deepest);
}

const void *parse_alias(Parser *p) {
  Alias *alias = find_alias(p);
  if (!alias->value) {
    Parser inside = at_alias_definition(p);
    read_definition(&inside, alias, false);
  }
  p->file->uses_kept_aliases |= alias->is_kept;
  charge_expansion(p, alias->size);
  p->depth += alias->depth - 1;
  enter_nesting(p);
  p->depth -= alias->depth;
  advance(p);
  return alias->value;
}

static void keep_definition(Parser *p, Alias *alias, const char *name) {
  bool were_used = p->file->uses_kept_aliases;
  const char *definition = parse_opaque(p);
  text_format(&p->file->kept_aliases, "%s = %s\n", name, definition);
  p->file->uses_kept_aliases = were_used;
  alias->value = opaque_attr(p->ctx, name, NULL);
  alias->is_kept = true;
}

// alias := '#' name '=' attribute | '!' name '=' type
void parse_alias_definition(Parser *p) {
  const char *name = token_text(p);
  if (strchr(name, '.'))
    PARSE_ERROR(p, "an alias cannot have a '.' in its name, which is for dialects");
  if (map_get(&p->file->aliases, name))
    PARSE_ERROR(p, "the alias '%s' is already defined", name);
  advance(p);
  expect(p, "=");
  bool is_type = *name == '!';
  if (is_type)
    consume(p, "type"); // as release 14 has it
  Alias *alias = NEW(&p->file->arena, Alias);
  alias->definition = p->token.at;
  // Mostly only other locations refer to a location, so it is read when an attribute does.
  if (!is_type && at_token(p, "loc"))
    skip_location(p);
  else if (!is_type && starts_with(p->token.at, "#llvm.di_"))
    keep_definition(p, alias, name);
  else
    read_definition(p, alias, is_type);
  map_put(&p->file->aliases, name, alias);
}
