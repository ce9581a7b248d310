// The syntax that func.func and llvm.func share.
#pragma once

#include "frontend/text/syntax.h"

typedef struct {
  Arguments args; // empty if they have no names
  Types inputs, results;
  bool variadic;
} Signature;

// `@name(%a: type {attrs}, ...) -> (type {attrs}, ...)`. Gives the op its name and those
// attributes.
Signature parse_function_header(Parser *p, OpParse *op);
void print_function_header(Printer *p, const Op *op);

// `attributes {...} { body }`, either of which may be absent.
void parse_function_body(Parser *p, OpParse *op, Signature signature);
void print_function_body(Printer *p, const Op *op, Names shown);

// `(type {attrs}, ...)`, where the attributes go in the array `name`.
Types parse_attributed_types(Parser *p, OpParse *op, const char *name);
void print_attributed_types(Printer *p, Types types, const Attr *dicts);
void verify_item_attrs(const Op *op, const char *name, Types items);

void verify_function(const Op *op);
void verify_return(const Op *op);
void verify_call_types(const Op *op, Values args, const Type *signature);

// Whether the argument is marked `bufferization.writable`.
bool is_writable_argument(const Op *function, int index);
