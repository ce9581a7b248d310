// What the parser's files share among themselves.
#pragma once

#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"

// What all the parsers of one file share.
struct ParsedFile {
  const Source *source;
  Arena arena;            // for what outlasts an op, since the scratch arena is released after each
  Arena scopes;           // released after each isolated region
  Map aliases;            // by their names with the sigil
  Map blobs;              // by their names, and the end of each section by its start
  Map notes;              // what one part of the parser remembers about an object, by its address
  Map types;              // by their text
  Map spellings;          // of ops, by their tokens
  Names location_aliases; // the uses, which may come before the definitions
  size_t expansion;       // the bytes that aliases have stood for so far
  const char *resident;   // the text from here on has not been discarded
  Text kept_aliases;
  bool uses_kept_aliases;
  int deepest;
  int fresh_names;
  bool is_before_16, is_before_17; // whether a spelling so far has shown that
  bool has_all_blobs, has_schedule, has_typed_pointers, has_in_place_updates;
};

// ---- parse_file.c

// These keep a large file from staying in memory. The text can still be read.
void forget_text(const Parser *p, Bytes text);
void forget_text_so_far(const Parser *p);

// ---- tokens.c

// Goes on with `text`, and then with the current token. Messages about the text point at `loc`.
void splice(Parser *p, Bytes text, Loc loc);

// ---- alias.c

// Whether the current token is a `#name` or `!name` that is no dialect's.
bool at_alias(const Parser *p);
const void *parse_alias(Parser *p);
void parse_alias_definition(Parser *p);

// A parser that stands after the `=` that defines the current alias.
Parser at_alias_definition(const Parser *p);
void charge_expansion(Parser *p, size_t size);

// ---- location.c

const Attr *parse_location_attr(Parser *p);
void check_location_aliases(const Parser *p);

// ---- resource.c

void parse_resource_section(Parser *p);
const Attr *parse_dense_resource(Parser *p, const Type *type);

// ---- transform.c

// False if the current token is not the name of a transform op.
bool skip_transform_op(Parser *p);

// Erases the modules that held only schedules.
void drop_transform_modules(const Op *module);

// ---- parse_op.c

typedef struct {
  Bytes text;
  Loc loc;
  int64_t count;
} ResultName;

typedef LIST(ResultName) ResultNames;

void parse_op(Parser *p, Block *block);

// ---- scope.c

void open_scope(Parser *p, bool isolated);
void close_scope(Parser *p);

// The list must last as long as the scope.
void define_values(Parser *p, Bytes name, Loc loc, Values values);
Block *define_block(Parser *p);

// ---- parse_number.c

// A number, or `true` or `false`, which is converted only once its type is known.
typedef struct {
  Token token;
  Loc loc;
  bool negative;
} Literal;

Literal parse_literal(Parser *p);
void append_literal(Parser *p, Text *bytes, Literal literal, const Type *type);

// The interned bytes of a string "0x...", without the first `skipped`.
Bytes decode_hex(const Parser *p, Token string, size_t skipped);

// ---- parse_constant.c

// These start at the `<` after their keyword. `type` is NULL if it follows in the text.
const Attr *parse_dense(Parser *p, const Type *type);
const Attr *parse_sparse(Parser *p, const Type *type);
const Attr *parse_dense_array(Parser *p);

// The `>` that ends a constant, and its type unless that is known.
const Type *parse_constant_type(Parser *p, const Type *type);

// ---- parse_attr.c

// Consumes `#dialect.word` or `!dialect.word`, and returns the dialect and the word.
const Dialect *parse_dialect_name(Parser *p, const char **mnemonic);

// An integer, or `?` for DYNAMIC.
int64_t parse_stride(Parser *p);

// The text of the current `#name<...>` or `!name<...>`.
const char *parse_opaque(Parser *p);

// ---- syntax_parse.c

void parse_by_syntax(Parser *p, OpParse *op);
