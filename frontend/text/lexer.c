#include "frontend/text/lexer.h"

typedef enum { DIGIT = 1, LETTER = 2, WORD_MARK = 4, DASH = 8, BLANK = 16, MARK = 32 } CharClass;

static const unsigned char char_classes[256] = {
    ['0' ... '9'] = DIGIT, ['a' ... 'z'] = LETTER, ['A' ... 'Z'] = LETTER,
    ['_'] = LETTER,        ['$'] = WORD_MARK,      ['.'] = WORD_MARK,
    ['-'] = DASH | MARK,   [' '] = BLANK,          ['\t' ... '\r'] = BLANK,
    ['(' ... ','] = MARK,  ['<' ... '?'] = MARK,   ['{' ... '}'] = MARK,
    ['['] = MARK,          [']'] = MARK,           [':'] = MARK,
    ['/'] = MARK,
};

static bool is_a(char c, CharClass any) { return char_classes[(unsigned char)c] & any; }
static bool is_digit(char c) { return is_a(c, DIGIT); }
static bool is_letter(char c) { return is_a(c, LETTER); }
static bool is_word_part(char c) { return is_a(c, DIGIT | LETTER | WORD_MARK); }

int hex_digit_value(char c) {
  if (is_digit(c))
    return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

bool is_bare_word(Bytes name) {
  for (size_t i = 0; i < name.size; i++)
    if (!is_word_part(name.at[i]))
      return false;
  return name.size && is_letter(name.at[0]);
}

// Blanks that editors and mail clients put in: no-break spaces, zero-width space, byte-order mark.
static size_t wide_blank_size(const char *at) {
  static const char *const blanks[] = {"\u00A0", "\u2007", "\u202F", "\u200B", "\uFEFF"};
  for (int i = 0; i < COUNT_OF(blanks); i++)
    if (starts_with(at, blanks[i]))
      return strlen(blanks[i]);
  return 0;
}

static const char *skip_blanks(const char *at) {
  for (;;) {
    if (is_a(*at, BLANK))
      at++;
    else if (at[0] == '/' && at[1] == '/')
      at += strcspn(at, "\r\n");
    else if (*at & 0x80 && wide_blank_size(at))
      at += wide_blank_size(at);
    else
      return at;
  }
}

static const char *skip_digits(const char *at) {
  while (is_digit(*at))
    at++;
  return at;
}

static const char *skip_word(const char *at) {
  while (is_word_part(*at))
    at++;
  return at;
}

static void reject_curly_quote(Context *ctx, const char *at) {
  FOR_EACH (quote, NAMES("\u201C", "\u201D", "\u201E", "\u2018", "\u2019"))
    if (starts_with(at, quote))
      error_at(ctx, (Loc){.at = at}, "this is a curly quote; MLIR needs the straight one, '\"'");
}

static const char *skip_string(Context *ctx, const char *quote) {
  for (const char *at = quote + 1;; at += 2) {
    at += strcspn(at, "\"\\\n");
    if (*at == '"')
      return at + 1;
    if (*at != '\\') {
      for (const char *inside = quote; inside < at; inside++)
        reject_curly_quote(ctx, inside);
      error_at(ctx, (Loc){.at = quote}, "expected '\"' to close this string");
    }
    if (!(at[1] && strchr("\"\\nt", at[1])) &&
        (hex_digit_value(at[1]) < 0 || hex_digit_value(at[2]) < 0))
      error_at(ctx, (Loc){.at = at},
               "expected n, t, a quote, a backslash or two hex digits after '\\'");
  }
}

static Token token(TokenKind kind, const char *at, const char *end) {
  return (Token){kind, at, (size_t)(end - at)};
}

// number := '0x' hex+ | digit+ ['.' digit* [('e' | 'E') ['+' | '-'] digit+]]
static Token lex_number(const char *start) {
  const char *at = start;
  if (at[0] == '0' && at[1] == 'x' && hex_digit_value(at[2]) >= 0) {
    for (at += 2; hex_digit_value(*at) >= 0;)
      at++;
    return token(TOKEN_INTEGER, start, at);
  }
  at = skip_digits(at);
  if (*at != '.')
    return token(TOKEN_INTEGER, start, at);
  at = skip_digits(at + 1);
  if (*at == 'e' || *at == 'E') {
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    at = is_digit(*exponent) ? skip_digits(exponent) : at;
  }
  return token(TOKEN_FLOAT, start, at);
}

// name := sigil (digit+ | (letter | '$' | '.' | '-') (word-part | '-')*)
static Token lex_name(Context *ctx, TokenKind kind, const char *sigil) {
  const char *at = skip_digits(sigil + 1);
  if (at == sigil + 1)
    while (is_a(*at, DIGIT | LETTER | WORD_MARK | DASH))
      at++;
  if (at == sigil + 1)
    error_at(ctx, (Loc){.at = sigil}, "expected a name after '%c'", *sigil);
  return token(kind, sigil, at);
}

static Token lex_symbol(Context *ctx, const char *at) {
  if (at[1] != '"' && !is_letter(at[1]))
    error_at(ctx, (Loc){.at = at}, "expected a letter, '_' or a string after '@'");
  return token(TOKEN_SYMBOL, at, at[1] == '"' ? skip_string(ctx, at + 1) : skip_word(at + 1));
}

static Token lex_punctuation(Context *ctx, const char *at) {
  if (at[0] == '-' && at[1] == '>')
    return token(TOKEN_PUNCTUATION, at, at + 2);
  if (is_a(*at, MARK) && at[1] != '-')
    return token(TOKEN_PUNCTUATION, at, at + 1);
  FOR_EACH (mark, NAMES("...", "{-#", "#-}"))
    if (starts_with(at, mark))
      return token(TOKEN_PUNCTUATION, at, at + strlen(mark));
  if (is_a(*at, MARK))
    return token(TOKEN_PUNCTUATION, at, at + 1);
  reject_curly_quote(ctx, at);
  if (*at > ' ' && *at <= '~')
    error_at(ctx, (Loc){.at = at}, "unexpected character '%c'", *at);
  if (*at == '\033')
    error_at(ctx, (Loc){.at = at},
             "this is a terminal's colour code; save the text without colours");
  if (!*at)
    error_at(ctx, (Loc){.at = at}, "this is a zero byte, which MLIR text cannot hold");
  error_at(ctx, (Loc){.at = at}, "unexpected byte 0x%02X", (unsigned char)*at);
}

Token lex(Context *ctx, const char *at, const char *end) {
  at = skip_blanks(at);
  if (at == end)
    return token(TOKEN_END, at, at);
  if (is_letter(*at))
    return token(TOKEN_WORD, at, skip_word(at));
  if (is_digit(*at))
    return lex_number(at);
  switch (*at) {
  case '"': return token(TOKEN_STRING, at, skip_string(ctx, at));
  case '%': return lex_name(ctx, TOKEN_VALUE, at);
  case '^': return lex_name(ctx, TOKEN_BLOCK, at);
  case '!': return lex_name(ctx, TOKEN_BANG, at);
  case '@': return lex_symbol(ctx, at);
  case '#':
    return starts_with(at, "#-}") ? lex_punctuation(ctx, at) : lex_name(ctx, TOKEN_HASH, at);
  default: return lex_punctuation(ctx, at);
  }
}

Bytes unquote(Context *ctx, const char *quote, size_t size) {
  Bytes inside = {quote + 1, size - 2};
  if (!memchr(inside.at, '\\', inside.size))
    return inside;
  Text text = scratch_text(ctx);
  for (const char *at = inside.at; at < inside.at + inside.size; at++) {
    char c = *at;
    if (c == '\\' && hex_digit_value(at[1]) >= 0) {
      c = (char)(hex_digit_value(at[1]) * 16 + hex_digit_value(at[2]));
      at += 2;
    } else if (c == '\\') {
      at++;
      c = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
    }
    text_append(&text, &c, 1);
  }
  return text_bytes(&text);
}
