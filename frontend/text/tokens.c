// The parser's view of the token stream.
#include "frontend/text/parser_internal.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_QUOTED_TOKEN = 40 };

// Where to go on after the spliced text.
struct Splice {
  const char *rest, *end;
  const Splice *outer;
};

void resume_at(Parser *p, const char *at) {
  p->previous_end = at;
  p->token = lex(p->ctx, at, p->end);
  if (p->token.kind == TOKEN_END && p->splice) {
    const Splice *finished = p->splice;
    p->end = finished->end;
    p->splice = finished->outer;
    resume_at(p, finished->rest);
  }
}

void splice(Parser *p, Bytes text, Loc loc) {
  Splice *added = NEW(&p->ctx->scratch, Splice);
  *added = (Splice){p->previous_end, p->end, p->splice};
  p->splice = added;
  p->spliced_at = loc;
  p->end = text.at + text.size;
  resume_at(p, text.at);
}

void advance(Parser *p) { resume_at(p, p->token.at + p->token.size); }

Token peek(const Parser *p) {
  Parser ahead = *p;
  advance(&ahead);
  return ahead.token;
}

// What is missing at the end of a line is reported there, not at the start of the next.
void expected(const Parser *p, const char *what) {
  bool on_later_line = memchr(p->previous_end, '\n', (size_t)(p->token.at - p->previous_end));
  Loc loc = on_later_line && !p->splice ? (Loc){.at = p->previous_end} : here(p);
  if (at_kind(p, TOKEN_END))
    error_at(p->ctx, loc, "expected %s, but the file ends", what);
  error_at(p->ctx, loc, "expected %s, but found '%.*s'", what,
           (int)MIN(p->token.size, LONGEST_QUOTED_TOKEN), p->token.at);
}

void expect(Parser *p, const char *text) {
  if (!consume(p, text))
    expected(p, format(p->ctx, "'%s'", text));
}

bool first_item(Parser *p, const char *open, const char *close) {
  expect(p, open);
  return !consume(p, close);
}

bool next_item(Parser *p, const char *close) {
  if (consume(p, ","))
    return true;
  if (!consume(p, close))
    expected(p, format(p->ctx, "',' or '%s'", close));
  return false;
}

// Angle brackets count only outside the others, where they cannot be comparisons.
void skip_term(Parser *p) {
  bool is_name = !at_kind(p, TOKEN_PUNCTUATION) && !at_kind(p, TOKEN_END);
  if (is_name)
    advance(p);
  if (is_name && (!at_token(p, "<") || p->token.at != p->previous_end))
    return;
  Loc start = here(p);
  int angles = 0, others = 0;
  do {
    if (at_kind(p, TOKEN_END))
      error_at(p->ctx, start, "the file ends before this is closed");
    char mark = at_kind(p, TOKEN_PUNCTUATION) ? *p->token.at : ' ';
    others +=
        (mark == '(' || mark == '[' || mark == '{') - (mark == ')' || mark == ']' || mark == '}');
    angles += others ? 0 : (mark == '<') - (mark == '>');
    advance(p);
  } while (others > 0 || (angles > 0 && !others));
}

void enter_nesting(Parser *p) {
  if (p->file)
    p->file->deepest = MAX(p->file->deepest, p->depth + 1);
  if (++p->depth > MAX_NESTING)
    PARSE_ERROR(p, "this is nested more than %d deep, which is mlirc's limit", MAX_NESTING);
}

const char *token_text(const Parser *p) {
  return intern_bytes(&p->ctx->interner, p->token.at, p->token.size);
}

const char *parse_word(Parser *p) {
  if (!at_kind(p, TOKEN_WORD))
    expected(p, "a keyword");
  const char *word = token_text(p);
  advance(p);
  return word;
}

Bytes parse_string(Parser *p) {
  if (!at_kind(p, TOKEN_STRING))
    expected(p, "a string");
  Bytes text = unquote(p->ctx, p->token.at, p->token.size);
  advance(p);
  return text;
}

static const char *intern_name(Parser *p, Loc loc, Bytes name) {
  if (memchr(name.at, 0, name.size))
    error_at(p->ctx, loc, "a name cannot hold a zero byte");
  return intern_bytes(&p->ctx->interner, name.at, name.size);
}

const char *parse_word_or_string(Parser *p) {
  Loc loc = here(p);
  return at_kind(p, TOKEN_STRING) ? intern_name(p, loc, parse_string(p)) : parse_word(p);
}

const char *parse_symbol_name(Parser *p) {
  if (!at_kind(p, TOKEN_SYMBOL))
    expected(p, "a symbol such as @name");
  Bytes name = {p->token.at + 1, p->token.size - 1};
  if (*name.at == '"')
    name = unquote(p->ctx, name.at, name.size);
  const char *interned = intern_name(p, here(p), name);
  advance(p);
  return interned;
}

int64_t parse_integer(Parser *p) {
  bool negative = consume(p, "-");
  if (!at_kind(p, TOKEN_INTEGER))
    expected(p, "an integer");
  errno = 0;
  uint64_t magnitude = strtoull(p->token.at, NULL, p->token.at[1] == 'x' ? 16 : 10);
  if (errno || magnitude > (uint64_t)INT64_MAX + negative)
    PARSE_ERROR(p, "this integer does not fit in 64 bits");
  advance(p);
  return (int64_t)(negative ? -magnitude : magnitude);
}

Ints parse_integer_list(Parser *p) {
  Ints values = {0};
  FOR_EACH_ITEM (p, "[", "]")
    PUSH(p->ctx, values, parse_integer(p));
  return values;
}
