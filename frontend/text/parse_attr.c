#include "frontend/text/older/older.h"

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
  if (!at_token(p, "<") || p->token.at != p->previous_end)
    return "";
  Parser past = *p;
  skip_term(&past);
  Text text = scratch_text(p->ctx);
  while (p->token.at != past.token.at) {
    if (p->token.at != p->previous_end)
      text_append(&text, " ", 1);
    if (at_alias(p)) {
      bool is_attr = at_kind(p, TOKEN_HASH);
      text_format(&text, "%s", is_attr ? attr_text(parse_alias(p)) : type_text(parse_alias(p)));
    } else {
      text_append(&text, p->token.at, p->token.size);
      advance(p);
    }
  }
  return text_string(&text);
}

const char *parse_opaque(Parser *p) {
  const char *name = token_text(p);
  advance(p);
  return format(p->ctx, "%s%s", name, parse_opaque_body(p));
}

// Another dialect's attribute is passed on as text, unless it looks like a slip for one of ours.
static bool at_foreign_attr(const Parser *p) {
  const char *name = token_text(p) + 1;
  size_t length = strcspn(name, ".");
  if (find_dialect(name, length))
    return false;
  Names known = {0};
  FOR_EACH (dialect, all_dialects())
    if (strlen(dialect->name) > 4) // anything is close to a shorter name
      PUSH(p->ctx, known, dialect->name);
  const char *hint = suggestion(p->ctx, format(p->ctx, "%.*s", (int)length, name), known);
  if (*hint)
    PARSE_ERROR(p, "unknown dialect '%.*s'%s", (int)length, name, hint);
  return true;
}

static const Attr *parse_foreign_attr(Parser *p, const Type *type) {
  const char *text = parse_opaque(p);
  return opaque_attr(p->ctx, text, !type && consume(p, ":") ? parse_type(p) : type);
}

// 'distinct' '[' number ']' '<' [attribute] '>'
static const Attr *parse_distinct(Parser *p) {
  Loc loc = here(p);
  expect(p, "[");
  if (!at_kind(p, TOKEN_INTEGER))
    expected(p, "the number of the distinct attribute");
  const char *name = intern(p->ctx, format(p->ctx, "distinct[%lld]", (long long)parse_integer(p)));
  expect(p, "]");
  expect(p, "<");
  const Attr *value = at_token(p, ">") ? unit_attr(p->ctx) : parse_attr(p);
  const Attr *earlier = map_get(&p->file->notes, name);
  if (earlier && earlier != value)
    error_at(p->ctx, loc, "%s already stands for %s", name, attr_text(earlier));
  map_put(&p->file->notes, name, (void *)value);
  expect(p, ">");
  const char *inside = value->kind == ATTR_UNIT ? "" : attr_text(value);
  return opaque_attr(p->ctx, format(p->ctx, "%s<%s>", name, inside), NULL);
}

int64_t parse_enum_value(Parser *p, const EnumInfo *enumeration) {
  int64_t value = 0;
  do {
    Loc loc = here(p);
    const char *word = parse_word_or_string(p);
    const EnumCase *found = find_enum_case(enumeration, word);
    found = found ? found : find_older_enum_case(enumeration, word);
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
    if (same_text(mnemonic, "encoding"))
      upgrade_encoding(p);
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
    const char *written = parse_word_or_string(p), *name = renamed_attr(written);
    name = name && name != written ? intern(p->ctx, name) : name;
    if (name && !map_add(&seen, name))
      error_at(p->ctx, loc, "the attribute '%s' is given twice", name);
    NamedAttr entry = {name, consume(p, "=") ? parse_attr(p) : unit_attr(p->ctx)};
    if (entry.name)
      PUSH(p->ctx, entries, entry);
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

int64_t parse_stride(Parser *p) { return consume(p, "?") ? DYNAMIC : parse_integer(p); }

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
  if (consume(p, "dense_resource"))
    return parse_dense_resource(p, type);
  if (consume(p, "distinct"))
    return parse_distinct(p);
  if (at_token(p, "loc"))
    return parse_location_attr(p);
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
  case TOKEN_HASH:
    if (at_alias(p))
      return parse_alias(p);
    return at_foreign_attr(p) ? parse_foreign_attr(p, type) : parse_dialect_attr(p);
  default: break;
  }
  if (at_token(p, "-"))
    return parse_number(p, type);
  upgrade_attr(p);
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
