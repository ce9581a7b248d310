// Tokens. Punctuation and keywords have no kinds of their own: the parser compares their text.
#pragma once

#include "frontend/support/diagnostic.h"

typedef enum {
  TOKEN_END,
  TOKEN_PUNCTUATION,
  TOKEN_WORD,
  TOKEN_INTEGER,
  TOKEN_FLOAT,
  TOKEN_STRING, // with its quotes
  TOKEN_VALUE,  // %name
  TOKEN_BLOCK,  // ^name
  TOKEN_SYMBOL, // @name or @"name"
  TOKEN_HASH,   // #name
  TOKEN_BANG,   // !name
} TokenKind;

typedef struct {
  TokenKind kind;
  const char *at;
  size_t size;
} Token;

// The first token at or after `at`. `*end` must be a zero byte.
Token lex(Context *ctx, const char *at, const char *end);

// What a quoted string stands for. Without escapes, it points into the source.
Bytes unquote(Context *ctx, const char *quote, size_t size);

// Whether the name can be written without quotes.
bool is_bare_word(Bytes name);

// -1 for any other character.
int hex_digit_value(char c);
