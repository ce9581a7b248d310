// `loc(...)`. Messages name places in the file that mlirc reads, so the location of an op is only
// checked. One that is an attribute is kept as text.
#include "frontend/text/parser_internal.h"

// Consumes the current token, and adds it to `out` if there is one.
static void keep(Parser *p, Text *out) {
  if (out)
    text_format(out, at_token(p, "at") || at_token(p, "to") ? " %.*s " : "%.*s", (int)p->token.size,
                p->token.at);
  advance(p);
}

static bool keep_if(Parser *p, Text *out, const char *text) {
  if (!at_token(p, text))
    return false;
  keep(p, out);
  return true;
}

static void keep_expected(Parser *p, Text *out, const char *text) {
  if (!keep_if(p, out, text))
    expect(p, text);
}

static void keep_number(Parser *p, Text *out) {
  if (!at_kind(p, TOKEN_INTEGER))
    expected(p, "a line or column number");
  keep(p, out);
}

// position := line [':' column ['to' [line] ':' column]]
static void parse_position(Parser *p, Text *out) {
  keep_number(p, out);
  if (!keep_if(p, out, ":"))
    return;
  keep_number(p, out);
  if (!keep_if(p, out, "to"))
    return;
  if (at_kind(p, TOKEN_INTEGER))
    keep(p, out);
  keep_expected(p, out, ":");
  keep_number(p, out);
}

static void parse_place(Parser *p, Text *out);

// fused := ['<' attribute '>'] '[' place, ... ']'
static void parse_fused(Parser *p, Text *out) {
  if (keep_if(p, out, "<")) {
    if (out)
      text_format(out, "%s", attr_text(parse_attr(p)));
    else if (at_alias(p))
      advance(p);
    else
      parse_attr(p);
    keep_expected(p, out, ">");
  }
  keep_expected(p, out, "[");
  for (bool more = !at_token(p, "]"); more; more = keep_if(p, out, ","))
    parse_place(p, out);
  keep_expected(p, out, "]");
}

static Parser inside_location_alias(const Parser *p) {
  Parser inside = at_alias_definition(p);
  if (!consume(&inside, "loc"))
    PARSE_ERROR(p, "expected a location, but '%s' is another attribute", token_text(p));
  expect(&inside, "(");
  return inside;
}

static void parse_place_alias(Parser *p, Text *out) {
  if (out) {
    Parser inside = inside_location_alias(p);
    const char *start = inside.token.at;
    parse_place(&inside, out);
    charge_expansion(p, (size_t)(inside.token.at - start));
  } else if (!p->splice) {
    LIST_PUSH(&p->file->arena, p->file->location_aliases, p->token.at);
  }
  advance(p);
}

// place := 'unknown' | string [':' position | '(' place ')'] | 'fused' fused | alias
//        | 'callsite' '(' place 'at' place ')'
static void parse_place(Parser *p, Text *out) {
  enter_nesting(p);
  if (at_kind(p, TOKEN_HASH)) {
    parse_place_alias(p, out);
  } else if (at_kind(p, TOKEN_STRING)) {
    keep(p, out);
    if (keep_if(p, out, ":")) {
      parse_position(p, out);
    } else if (keep_if(p, out, "(")) {
      parse_place(p, out);
      keep_expected(p, out, ")");
    }
  } else if (keep_if(p, out, "callsite")) {
    keep_expected(p, out, "(");
    parse_place(p, out);
    keep_expected(p, out, "at");
    parse_place(p, out);
    keep_expected(p, out, ")");
  } else if (keep_if(p, out, "fused")) {
    parse_fused(p, out);
  } else if (!keep_if(p, out, "unknown")) {
    expected(p, "a location");
  }
  leave_nesting(p);
}

static void parse_location(Parser *p, Text *out) {
  keep_expected(p, out, "loc");
  keep_expected(p, out, "(");
  parse_place(p, out);
  keep_expected(p, out, ")");
}

void skip_location(Parser *p) {
  if (at_token(p, "loc"))
    parse_location(p, NULL);
}

const Attr *parse_location_attr(Parser *p) {
  Text text = scratch_text(p->ctx);
  parse_location(p, &text);
  return opaque_attr(p->ctx, text_string(&text), NULL);
}

void check_location_aliases(const Parser *p) {
  FOR_EACH (use, p->file->location_aliases) {
    Parser at_use = *p;
    resume_at(&at_use, use);
    inside_location_alias(&at_use);
  }
}
