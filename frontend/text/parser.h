// The parser, and the pieces that a dialect's own syntax is built from. Every function reports
// bad input itself and does not return from it.
#pragma once

#include "frontend/ir/op.h"
#include "frontend/text/lexer.h"

// The file's one module, or a new one that holds its ops. It has not been verified.
Op *parse_source(Context *ctx, const Source *source);

typedef struct ParsedFile ParsedFile;
typedef struct Scope Scope;
typedef struct Splice Splice;

// A copy of a parser can look ahead, or go back.
struct Parser {
  Context *ctx;
  ParsedFile *file; // NULL over text of mlirc's own, which has no aliases
  Token token;
  const char *previous_end; // of the token before
  const char *end;
  const Splice *splice; // while the tokens come from the upgrade of an older spelling
  Loc spliced_at;
  int depth;
  Scope *scope;
  bool in_llvm_type; // where `!llvm.` may be left out
};

// ---- Tokens. `text` is a keyword or punctuation.

void advance(Parser *p);
void resume_at(Parser *p, const char *at);
Token peek(const Parser *p);
static inline Loc here(const Parser *p) {
  return p->splice ? p->spliced_at : (Loc){.at = p->token.at};
}
static inline bool at_kind(const Parser *p, TokenKind kind) { return p->token.kind == kind; }

static inline bool token_is(Token token, const char *text) {
  if (*token.at != *text || !token.size)
    return false;
  return token.size == 1 ? !text[1]
                         : token.size == strlen(text) && !memcmp(token.at, text, token.size);
}

static inline bool at_token(const Parser *p, const char *text) { return token_is(p->token, text); }

static inline bool consume(Parser *p, const char *text) {
  if (!at_token(p, text))
    return false;
  advance(p);
  return true;
}

void expect(Parser *p, const char *text);

// "expected WHAT, but found TOKEN"
_Noreturn void expected(const Parser *p, const char *what);
#define PARSE_ERROR(p, ...) error_at((p)->ctx, here(p), __VA_ARGS__)

// Runs its body for each item of `open item, item, ... close`, where there may be none.
#define FOR_EACH_ITEM(p, open, close)                                                              \
  for (bool more = first_item(p, open, close); more; more = next_item(p, close))
bool first_item(Parser *p, const char *open, const char *close);
bool next_item(Parser *p, const char *close);

// Passes over a pair of brackets and all between them, or over another token and the `<...>` that
// follows it at once.
void skip_term(Parser *p);

// Bracket recursion with these, to enforce MAX_NESTING.
void enter_nesting(Parser *p);
static inline void leave_nesting(Parser *p) { p->depth--; }

// The results are interned.
const char *token_text(const Parser *p);
const char *parse_word(Parser *p);
const char *parse_word_or_string(Parser *p);
const char *parse_symbol_name(Parser *p);
Bytes parse_string(Parser *p);
int64_t parse_integer(Parser *p);

// `[1, 2]`
Ints parse_integer_list(Parser *p);

// ---- Types

const Type *parse_type(Parser *p);
bool at_type(const Parser *p);

// One or more, with commas.
Types parse_types(Parser *p);

// One type, or any number in parentheses.
Types parse_result_types(Parser *p);
const Type *parse_function_type(Parser *p);

// `4x?x` before an element type. `scalable` may be NULL.
Ints parse_dimensions(Parser *p, uint64_t *scalable);

// ---- Attributes

const Attr *parse_attr(Parser *p);

// An attribute that is written without `: type`, since that is known.
const Attr *parse_attr_of_type(Parser *p, const Type *type);
NamedAttrs parse_dict(Parser *p);

// One case, or several flags.
int64_t parse_enum_value(Parser *p, const EnumInfo *enumeration);

// Skips `loc(...)`, if it is there: messages name places in the file that mlirc reads.
void skip_location(Parser *p);

// The text of `<...>`, if that follows at once, with aliases written out.
const char *parse_opaque_body(Parser *p);

// The names that an affine expression may use. With `over_values` it has `%a` and `symbol(%b)`
// instead, which are collected as they occur.
typedef struct {
  Value *value;
  Loc loc;
} Operand;

typedef LIST(Operand) Operands;

#define OPERANDS(...) LIST_OF(Operands, Operand, __VA_ARGS__)

typedef struct {
  Names dims, symbols;
  bool over_values;
  Operands dim_values, symbol_values;
} AffineNames;

const AffineExpr *parse_affine_expr(Parser *p, AffineNames *names);

// What is between the angle brackets of `affine_map<...>` and `affine_set<...>`.
const Attr *parse_affine_map(Parser *p);
const Attr *parse_integer_set(Parser *p);

// ---- Values, blocks and regions

// A value may be used before it is defined. It has no type until it is first resolved.
Operand parse_operand(Parser *p);

// Any number, with commas.
Operands parse_operands(Parser *p);
Values resolve_operands(Parser *p, Operands operands, Types types);

typedef struct {
  const char *name;
  Loc loc;
  const Type *type;
} Argument;

typedef LIST(Argument) Arguments;

// `%name`, and `%name: type`
Argument parse_argument_name(Parser *p);
Argument parse_argument(Parser *p);
Block *parse_successor(Parser *p);

// ---- An op while its custom form is read. The give_ functions add to what a slot has.

struct OpParse {
  const OpSchema *schema;
  Loc loc;
  Operands *operands; // for each slot
  Types *types;       // likewise; what stays empty is inferred from the signature
  NamedAttrs attrs;
  Regions regions;
  Blocks successors;
};

void give_operands(Parser *p, OpParse *op, const char *slot, Operands operands);
void give_types(Parser *p, OpParse *op, const char *slot, Types types);
void give_attr(Parser *p, OpParse *op, const char *name, const Attr *value);

// Parses the op's next region, whose entry block has `args` unless it declares its own.
Region *parse_region(Parser *p, OpParse *op, Arguments args);

// Adds an empty region.
Region *give_region(Parser *p, OpParse *op);

// `{name = value, ...}` and `attributes {...}`, if they are there.
void parse_attr_dict(Parser *p, OpParse *op);
void parse_keyword_attr_dict(Parser *p, OpParse *op);

// `%a, %b : type, type`, or nothing.
void parse_typed_operands(Parser *p, OpParse *op, const char *slot);

// `[1, %a]`, or with other brackets.
void parse_mixed_list(Parser *p, OpParse *op, const char *slot, const char *open,
                      const char *close);

// `(%arg = %value, ...)`. The arguments have no types yet.
Arguments parse_assignments(Parser *p, OpParse *op, const char *slot);
