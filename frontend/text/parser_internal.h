// What the parser's files share among themselves.
#pragma once

#include "frontend/text/parser.h"

// ---- scope.c

void open_scope(Parser *p, bool isolated);
void close_scope(Parser *p);
void define_values(Parser *p, const char *name, Loc loc, Values values);
Block *define_block(Parser *p);

// ---- parse_constant.c

// A number, or `true` or `false`, which is converted only once its type is known.
typedef struct {
  Token token;
  bool negative;
} Literal;

Literal parse_literal(Parser *p);
void append_literal(Parser *p, Text *bytes, Literal literal, const Type *type);

// These start at the `<` after their keyword. `type` is NULL if it follows in the text.
const Attr *parse_dense(Parser *p, const Type *type);
const Attr *parse_sparse(Parser *p, const Type *type);
const Attr *parse_dense_array(Parser *p);

// ---- parse_attr.c

// Consumes `#dialect.word` or `!dialect.word`, and returns the dialect and the word.
const Dialect *parse_dialect_name(Parser *p, const char **mnemonic);

// Whether the current `#name` or `!name` is an alias rather than a dialect's.
bool at_alias(const Parser *p);
const void *parse_alias(Parser *p);

// ---- syntax_parse.c

void parse_by_syntax(Parser *p, OpParse *op);

// ---- older.c

// An op's name in an earlier release.
typedef struct {
  const char *name;
  OpCode code;
  void (*parse)(Parser *p, OpParse *op); // NULL if the syntax is today's
} OlderOp;

const OlderOp *find_older_op(const char *name);
