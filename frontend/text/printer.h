// The printer, and the pieces that a dialect's own syntax is built from.
#pragma once

#include <stdio.h>

#include "frontend/ir/op.h"

// Text that upstream 22 reads. It lives in the scratch arena.
Bytes print_module(const Op *module, bool generic);

// Likewise, but a piece at a time. The caller checks the stream for errors.
void write_module(const Op *module, bool generic, FILE *stream);

struct Printer {
  Context *ctx;
  Text out;
  FILE *stream; // if set, takes what is in `out` between ops
  size_t flushed;
  bool generic;
  int indent;
  Map type_texts; // empty, with no arena, except for a whole module
  Map numbers;    // of ops with results, arguments and blocks
  int next_value, next_block;
  bool in_llvm_type; // where `!llvm.` is left out
};

// Prints each argument, at most ten, according to its type. Lists get commas.
#define PRINT(p, ...) (PRINT_TEN(p, __VA_ARGS__, "", "", "", "", "", "", "", "", "", ""))
#define PRINT_TEN(p, a, b, c, d, e, f, g, h, i, j, ...)                                            \
  PRINT_ONE(p, a), PRINT_ONE(p, b), PRINT_ONE(p, c), PRINT_ONE(p, d), PRINT_ONE(p, e),             \
      PRINT_ONE(p, f), PRINT_ONE(p, g), PRINT_ONE(p, h), PRINT_ONE(p, i), PRINT_ONE(p, j),         \
      (void)sizeof(char[sizeof #__VA_ARGS__ <= 40 ? 1 : -1])
// clang-format off
#define PRINT_ONE(p, item) _Generic((item),                                                        \
    char *: print_text, const char *: print_text,                                                  \
    int: print_integer, int64_t: print_integer, Ints: print_integers,                              \
    Value *: print_value, const Value *: print_value, Values: print_values,                        \
    const Type *: print_type, Types: print_types,                                                  \
    const Attr *: print_attr, Block *: print_label)(p, item)
// clang-format on

static inline void print_text(Printer *p, const char *text) {
  if (*text)
    text_append(&p->out, text, strlen(text));
}

void print_integer(Printer *p, int64_t value);
void print_integers(Printer *p, Ints values);
void print_newline(Printer *p);

// ---- Types and attributes

void print_type(Printer *p, const Type *type);
void print_types(Printer *p, Types types);

// One type, or any number in parentheses.
void print_result_types(Printer *p, Types types);
void print_function_type(Printer *p, Types inputs, Types results);

void print_attr(Printer *p, const Attr *attr);
void print_attr_without_type(Printer *p, const Attr *attr);
void print_symbol_name(Printer *p, const char *name);
void print_dict(Printer *p, NamedAttrs entries);
void print_enum_value(Printer *p, const EnumInfo *enumeration, int64_t value);

// With values, prints `%a` and `symbol(%b)` in place of `d0` and `s0`.
void print_affine_expr(Printer *p, const AffineExpr *expr, Values dims, Values symbols);

// ---- Parts of ops

void print_value(Printer *p, const Value *value);
void print_values(Printer *p, Values values);
void print_label(Printer *p, const Block *block);

// `%a, %b : type, type`, or nothing.
void print_typed_values(Printer *p, Values values);

// `%a: type, %b: type`
void print_arguments(Printer *p, Values args);

// `(%arg = %value, ...)`
void print_assignments(Printer *p, Values args, Values values);
void print_mixed_list(Printer *p, const Op *op, const char *slot, const char *open,
                      const char *close);

// ` {...}` and ` attributes {...}` with all but the `shown` attributes, if any are left.
void print_attr_dict(Printer *p, const Op *op, Names shown);
void print_keyword_attr_dict(Printer *p, const Op *op, Names shown);

typedef enum { ENTRY_ARGS_SHOWN, ENTRY_ARGS_HIDDEN } EntryArgs;

// Hide the entry block's arguments when the op's own syntax has named them.
void print_region(Printer *p, const Region *region, EntryArgs entry_args);

void print_by_syntax(Printer *p, const Op *op);
