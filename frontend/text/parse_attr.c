#include "frontend/ir/verify.h"
#include "frontend/text/parser_internal.h"

static bool body_follows(const Parser *p) { return p->token.at[p->token.size] == '<'; }

bool at_alias(const Parser *p) {
  return !memchr(p->token.at, '.', p->token.size) && !body_follows(p);
}

const void *parse_alias(Parser *p) {
  const void *value = map_get(&p->aliases, token_text(p));
  if (!value)
    PARSE_ERROR(p, "the alias '%s' is not defined", token_text(p));
  advance(p);
  return value;
}

const Dialect *parse_dialect_name(Parser *p, const char **mnemonic) {
  const char *name = token_text(p) + 1;
  size_t length = strcspn(name, ".");
  const Dialect *dialect = find_dialect(name, length);
  if (!dialect)
    PARSE_ERROR(p, "'%s' is from the dialect '%.*s', which mlirc does not support", token_text(p),
                (int)length, name);
  *mnemonic = name + length + (name[length] == '.');
  advance(p);
  return dialect;
}

const char *parse_opaque_body(Parser *p) {
  Text text = scratch_text(p->ctx);
  int depth = 0;
  for (bool more = at_token(p, "<") && p->token.at == p->previous_end; more; more = depth > 0) {
    if (at_kind(p, TOKEN_END))
      expected(p, "'>'");
    depth += at_token(p, "<") - at_token(p, ">");
    if (p->token.at != p->previous_end)
      text_append(&text, " ", 1);
    bool is_attr = at_kind(p, TOKEN_HASH);
    if ((is_attr || at_kind(p, TOKEN_BANG)) && at_alias(p)) {
      text_format(&text, "%s", is_attr ? attr_text(parse_alias(p)) : type_text(parse_alias(p)));
    } else {
      text_append(&text, p->token.at, p->token.size);
      advance(p);
    }
  }
  return text_string(&text);
}

void skip_location(Parser *p) {
  if (!at_token(p, "loc") || !token_is(peek(p), "("))
    return;
  advance(p);
  int depth = 0;
  do {
    if (at_kind(p, TOKEN_END))
      expected(p, "')' to close the location");
    depth += at_token(p, "(") - at_token(p, ")");
    advance(p);
  } while (depth);
}

int64_t parse_enum_value(Parser *p, const EnumInfo *enumeration) {
  int64_t value = 0;
  do {
    Loc loc = here(p);
    const char *word = parse_word_or_string(p);
    const EnumCase *found = find_enum_case(enumeration, word);
    if (!found) {
      Text known = scratch_text(p->ctx);
      for (const EnumCase *other = enumeration->cases; other->name; other++)
        text_format(&known, "%s%s", known.size ? ", " : "", other->name);
      error_at(p->ctx, loc, "expected one of %s, but found '%s'", text_string(&known), word);
    }
    value |= found->value;
  } while (enumeration->is_flags && (consume(p, ",") || consume(p, "|")));
  return value;
}

// '#' dialect '.' mnemonic '<' ... '>', or for an enumeration '#' dialect '<' mnemonic case '>'
static const Attr *parse_dialect_attr(Parser *p) {
  Loc loc = here(p);
  const char *mnemonic;
  const Dialect *dialect = parse_dialect_name(p, &mnemonic);
  bool wrapped = !*mnemonic && consume(p, "<");
  if (wrapped)
    mnemonic = parse_word(p);
  const EnumInfo *enumeration = find_enum(format(p->ctx, "%s.%s", dialect->name, mnemonic));
  const Attr *attr = NULL;
  if (enumeration) {
    bool bracketed = consume(p, "<");
    attr = enum_attr(p->ctx, enumeration, parse_enum_value(p, enumeration));
    if (bracketed)
      expect(p, ">");
  } else if (dialect->parse_attr) {
    attr = dialect->parse_attr(p, mnemonic);
  }
  if (!attr)
    error_at(p->ctx, loc, "unknown attribute '#%s.%s'", dialect->name, mnemonic);
  if (wrapped)
    expect(p, ">");
  return attr;
}

NamedAttrs parse_dict(Parser *p) {
  NamedAttrs entries = {0};
  Map seen = scratch_map(p->ctx);
  FOR_EACH_ITEM (p, "{", "}") {
    Loc loc = here(p);
    if (!at_kind(p, TOKEN_WORD) && (!at_kind(p, TOKEN_STRING) || p->token.size == 2))
      expected(p, "the name of an attribute");
    const char *name = parse_word_or_string(p);
    if (!map_add(&seen, name))
      error_at(p->ctx, loc, "the attribute '%s' is given twice", name);
    PUSH(p->ctx, entries, (NamedAttr){name, consume(p, "=") ? parse_attr(p) : unit_attr(p->ctx)});
  }
  return entries;
}

static const Attr *parse_array(Parser *p) {
  Attrs elements = {0};
  FOR_EACH_ITEM (p, "[", "]")
    PUSH(p->ctx, elements, parse_attr(p));
  return array_attr(p->ctx, elements);
}

static const Attr *parse_number(Parser *p, const Type *type) {
  Literal literal = parse_literal(p);
  if (!type && literal.token.kind == TOKEN_WORD)
    type = bool_type(p->ctx);
  else if (!type && consume(p, ":"))
    type = parse_type(p);
  else if (!type)
    type = literal.token.kind == TOKEN_FLOAT ? float_type(p->ctx, FLOAT_F64)
                                             : integer_type(p->ctx, 64);
  Text bytes = scratch_text(p->ctx);
  append_literal(p, &bytes, literal, type);
  return scalar_attr(type, bytes.at);
}

static const Attr *parse_string_attr(Parser *p, const Type *type) {
  Attr string = {.kind = ATTR_STRING, .bytes = parse_string(p)};
  if (!type && consume(p, ":"))
    string.type = parse_type(p);
  return make_attr(p->ctx, string);
}

// '@' name ('::' '@' name)*
static const Attr *parse_symbol_attr(Parser *p) {
  Attr symbol = *symbol_attr(p->ctx, parse_symbol_name(p));
  while (at_token(p, ":") && token_is(peek(p), ":")) {
    advance(p);
    advance(p);
    PUSH(p->ctx, symbol.elements, symbol_attr(p->ctx, parse_symbol_name(p)));
  }
  return make_attr(p->ctx, symbol);
}

static int64_t parse_stride(Parser *p) { return consume(p, "?") ? DYNAMIC : parse_integer(p); }

// '[' stride, ... ']' [',' 'offset' ':' stride]
static const Attr *parse_strides(Parser *p) {
  Attr layout = {.kind = ATTR_STRIDED};
  FOR_EACH_ITEM (p, "[", "]")
    PUSH(p->ctx, layout.ints, parse_stride(p));
  if (consume(p, ",")) {
    expect(p, "offset");
    expect(p, ":");
    layout.integer = parse_stride(p);
  }
  return make_attr(p->ctx, layout);
}

static const Attr *in_angles(Parser *p, const Attr *(*parse_inside)(Parser *)) {
  expect(p, "<");
  const Attr *attr = parse_inside(p);
  expect(p, ">");
  return attr;
}

static const Attr *parse_keyword_attr(Parser *p, const Type *type) {
  if (at_token(p, "true") || at_token(p, "false"))
    return parse_number(p, type);
  if (consume(p, "dense"))
    return parse_dense(p, type);
  if (consume(p, "sparse"))
    return parse_sparse(p, type);
  if (consume(p, "array"))
    return parse_dense_array(p);
  if (consume(p, "affine_map"))
    return in_angles(p, parse_affine_map);
  if (consume(p, "affine_set"))
    return in_angles(p, parse_integer_set);
  if (consume(p, "strided"))
    return in_angles(p, parse_strides);
  if (consume(p, "unit"))
    return unit_attr(p->ctx);
  if (at_token(p, "loc")) {
    static const char unknown[] = "loc(unknown)";
    skip_location(p);
    return make_attr(p->ctx, (Attr){.kind = ATTR_OPAQUE, .bytes = {unknown, sizeof unknown - 1}});
  }
  if (!at_type(p))
    expected(p, "an attribute");
  return type_attr(parse_type(p));
}

static const Attr *parse_any_attr(Parser *p, const Type *type) {
  switch (p->token.kind) {
  case TOKEN_INTEGER:
  case TOKEN_FLOAT: return parse_number(p, type);
  case TOKEN_STRING: return parse_string_attr(p, type);
  case TOKEN_SYMBOL: return parse_symbol_attr(p);
  case TOKEN_HASH: return at_alias(p) ? parse_alias(p) : parse_dialect_attr(p);
  default: break;
  }
  if (at_token(p, "-"))
    return parse_number(p, type);
  if (at_token(p, "["))
    return parse_array(p);
  if (at_token(p, "{"))
    return dict_attr(p->ctx, parse_dict(p));
  return parse_keyword_attr(p, type);
}

const Attr *parse_attr_of_type(Parser *p, const Type *type) {
  enter_nesting(p);
  const Attr *attr = parse_any_attr(p, type);
  leave_nesting(p);
  return attr;
}

const Attr *parse_attr(Parser *p) { return parse_attr_of_type(p, NULL); }
