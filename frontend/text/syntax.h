// A row's `syntax` string, decoded. frontend/dialect/all.def has the legend.
#pragma once

#include "frontend/text/parser.h"
#include "frontend/text/printer.h"

// `@name(args)` in a syntax string. Attributes among the arguments stay out of `@attrs`.
struct Directive {
  const char *name;
  void (*parse)(Parser *p, OpParse *op, Names args);
  void (*print)(Printer *p, const Op *op, Names args);
  bool (*starts)(const Parser *p); // needed only to lead an optional group
};

typedef enum {
  ELEMENT_LITERAL,
  ELEMENT_OPERANDS,
  ELEMENT_ATTR,
  ELEMENT_REGION,
  ELEMENT_SUCCESSOR,
  ELEMENT_ATTR_DICT,
  ELEMENT_KEYWORD_ATTR_DICT,
  ELEMENT_DIRECTIVE,
  ELEMENT_OPTIONAL,
  ELEMENT_CLAUSES,
} ElementKind;

typedef struct Element Element;
typedef LIST(Element) Elements;

struct Element {
  ElementKind kind;
  const char *text; // of a literal
  Names names;      // the one variable, or a directive's arguments
  int slot;         // of operands
  const Directive *directive;
  Elements body, otherwise; // clauses are optional groups in `body`
};

typedef struct {
  Elements elements;
  Names shown_attrs;
} Syntax;

const Syntax *op_syntax(Context *ctx, const OpSchema *schema);

// The directives that every dialect may use, ended by a row with no name.
extern const Directive common_directives[];
