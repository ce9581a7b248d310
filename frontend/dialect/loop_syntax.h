// What the loops and branches of scf, affine and omp share in their syntax and their checks.
#pragma once

#include "frontend/text/syntax.h"

// `(%i, %j)`, as indices.
Arguments parse_induction_variables(Parser *p);

// `KEYWORD (%a, %b)`
void parse_operand_tuple(Parser *p, OpParse *op, const char *keyword, const char *slot);

// `[KEYWORD (%arg = %init, ...) -> types]`, for the slots `inits` and `results`.
Arguments parse_carried(Parser *p, OpParse *op, const char *keyword);
void print_carried(Printer *p, const Op *op, const char *keyword);
void type_arguments(Parser *p, const OpParse *op, Arguments args, Types types);

// The one region, whose arguments are named already, and then the other attributes.
void parse_loop_body(Parser *p, OpParse *op, Arguments args);
void print_loop_body(Printer *p, const Op *op, Names shown_attrs);

// @arrow(slot): `-> (types)`, or nothing.
void parse_arrow(Parser *p, OpParse *op, Names args);
void print_arrow(Printer *p, const Op *op, Names args);

// @parens(slot): `(1, %a)`
void parse_parens(Parser *p, OpParse *op, Names args);
void print_parens(Printer *p, const Op *op, Names args);

// The body takes `count` indices and then values like the slot `inits`, and so are the results.
void verify_loop_types(const Op *op, int count);

// For an op with the regions `then` and `otherwise`.
void verify_if(const Op *op);

// Each terminator that leaves the op gives values like its results.
void verify_yields(const Op *op);

// The same, as the hook of a terminator.
void verify_yield(const Op *op);
