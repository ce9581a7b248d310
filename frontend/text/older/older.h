// Spellings of releases 14 to 21. The parser calls these where one may stand, and they upgrade it
// on the spot, so that no later stage meets one.
#pragma once

#include "frontend/text/parser_internal.h"

// ---- Ops

typedef struct Rule Rule;
typedef LIST(const Rule *) Rules;

// Today's name for an op that kept its syntax; any other name itself.
const char *renamed_op(const char *name);

// Whether no release after 15 reads this name.
bool ends_with_15(const char *name);

// The rules for the ops that are written with this name.
Rules rules_for(Context *ctx, const char *name);

// With the parser at the op's name: if a rule fits, splices in today's text for the op, with these
// result names, and returns true.
bool rewrite_older_op(Parser *p, Rules rules, ResultNames results);

// ---- Types and attributes. Those that return a pointer give NULL for today's spelling.

// These stand after the mnemonic.
const Type *parse_older_llvm_type(Parser *p, const char *mnemonic);
void upgrade_encoding(Parser *p);

// At the start of an attribute.
void upgrade_attr(Parser *p);

// `offset: 0, strides: [1]`, after a memref's element type.
const Attr *parse_older_layout(Parser *p);

// The spelling of this layout that came first, in a file that has the older kind.
const Attr *agreed_layout(Parser *p, const Type *memref, const Attr *map);

const EnumCase *find_older_enum_case(const EnumInfo *enumeration, const char *name);

// NULL for an attribute that is dropped.
const char *renamed_attr(const char *name);

// ---- What shows only in parsed ops

void upgrade_generic_attrs(Parser *p, OpParse *op);
void upgrade_structure(Parser *p, Op *op);
void upgrade_symbols(const Op *module);
