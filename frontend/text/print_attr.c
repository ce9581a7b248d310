#include "frontend/ir/verify.h"
#include "frontend/text/encoding.h"
#include "frontend/text/lexer.h"
#include "frontend/text/printer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Larger constants are printed as hex, which is shorter and much faster to read.
enum { MOST_LISTED_ELEMENTS = 100 };

void print_integer(Printer *p, int64_t value) {
  char digits[20];
  size_t first = sizeof digits;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do
    digits[--first] = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0)
    digits[--first] = '-';
  text_append(&p->out, digits + first, sizeof digits - first);
}

void print_integers(Printer *p, Ints values) {
  for (int i = 0; i < values.count; i++)
    PRINT(p, i ? ", " : "", values.at[i]);
}

static void print_hex(Printer *p, Bytes bytes) {
  static const char digits[] = "0123456789ABCDEF";
  char *out = text_extend(&p->out, 2 * bytes.size);
  for (size_t i = 0; i < bytes.size; i++) {
    out[2 * i] = digits[bytes.at[i] >> 4 & 15];
    out[2 * i + 1] = digits[bytes.at[i] & 15];
  }
}

static void print_string(Printer *p, Bytes text) {
  PRINT(p, "\"");
  for (const char *c = text.at; c < text.at + text.size; c++) {
    bool plain = *c >= ' ' && *c <= '~' && *c != '"' && *c != '\\';
    text_append(&p->out, plain ? c : "\\", 1);
    if (!plain)
      print_hex(p, (Bytes){c, 1});
  }
  PRINT(p, "\"");
}

static void print_name(Printer *p, const char *name) {
  Bytes bytes = {name, strlen(name)};
  if (is_bare_word(bytes))
    PRINT(p, name);
  else
    print_string(p, bytes);
}

void print_symbol_name(Printer *p, const char *name) {
  PRINT(p, "@");
  print_name(p, name);
}

void print_dict(Printer *p, NamedAttrs entries) {
  PRINT(p, "{");
  for (int i = 0; i < entries.count; i++) {
    PRINT(p, i ? ", " : "");
    print_name(p, entries.at[i].name);
    if (entries.at[i].value->kind != ATTR_UNIT)
      PRINT(p, " = ", entries.at[i].value);
  }
  PRINT(p, "}");
}

void print_enum_value(Printer *p, const EnumInfo *enumeration, int64_t value) {
  const char *separator = "";
  for (const EnumCase *known = enumeration->cases; known->name; known++) {
    bool is_part = enumeration->is_flags && known->value && (value & known->value) == known->value;
    if (known->value != value && !is_part)
      continue;
    PRINT(p, separator, known->name);
    separator = enumeration->separator ? enumeration->separator : ", ";
    value &= ~known->value;
    if (!value)
      return;
  }
}

static void print_bits(Printer *p, Bytes bytes) {
  PRINT(p, "0x");
  for (size_t i = bytes.size; i--;)
    print_hex(p, (Bytes){bytes.at + i, 1});
}

// Without an exponent, if few enough digits read back as the same bits. Those then make an exact
// double, as the power of ten does, so their quotient is what a reader gets.
static bool print_plain_float(Printer *p, const Attr *attr) {
  int64_t scale = 10;
  for (double size = fabs(attr->real); size * (double)scale < 1e15 && scale < 1000000000000000;
       scale *= 10) {
    int64_t digits = (int64_t)(size * (double)scale + 0.5);
    double value = copysign((double)digits / (double)scale, attr->real);
    if (float_encode(attr->type->format, value) != float_bits(attr))
      continue;
    PRINT(p, signbit(value) ? "-" : "", digits / scale);
    size_t point = p->out.size;
    PRINT(p, scale + digits % scale);
    p->out.at[point] = '.';
    return true;
  }
  return false;
}

// The fewest digits that read back as the same bits; the bits themselves if there are none.
static void print_float(Printer *p, const Attr *attr) {
  double size = fabs(attr->real);
  if ((size == 0 || (size >= 1e-3 && size < 1e7)) && print_plain_float(p, attr))
    return;
  for (int decimals = 1; isfinite(size) && decimals < DBL_DECIMAL_DIG; decimals++) {
    char text[40];
    snprintf(text, sizeof text, "%.*e", decimals, attr->real);
    if (float_encode(attr->type->format, strtod(text, NULL)) == float_bits(attr)) {
      PRINT(p, text);
      return;
    }
  }
  print_bits(p, attr->bytes);
}

static void print_number(Printer *p, const Attr *attr) {
  const Type *type = attr->type;
  if (attr->kind == ATTR_FLOAT) {
    print_float(p, attr);
  } else if (is_signless(type) && type->width == 1) {
    PRINT(p, attr->integer ? "true" : "false");
  } else if ((type->width > 64 &&
              memcmp(attr->bytes.at, integer_attr(type, attr->integer)->bytes.at,
                     attr->bytes.size) != 0) ||
             (type->flags & TYPE_UNSIGNED && attr->integer < 0)) {
    print_bits(p, attr->bytes);
  } else {
    PRINT(p, attr->integer);
  }
}

static void print_element(Printer *p, const Type *type, const char *bytes) {
  if (!is_complex(type)) {
    Attr number = peek_number(type, bytes);
    print_number(p, &number);
    return;
  }
  for (size_t part = 0; part < 2; part++) {
    PRINT(p, part ? ", " : "(");
    print_element(p, type->element, bytes + part * attr_element_size(type->element));
  }
  PRINT(p, ")");
}

static void print_nested(Printer *p, const Attr *dense, int depth, int64_t *next) {
  if (depth == rank_of(dense->type)) {
    print_element(p, dense->type->element, element_bytes(dense, (*next)++));
    return;
  }
  PRINT(p, "[");
  for (int64_t i = 0; i < dense->type->shape.at[depth]; i++) {
    PRINT(p, i ? ", " : "");
    print_nested(p, dense, depth + 1, next);
  }
  PRINT(p, "]");
}

static void print_listed(Printer *p, const Attr *dense) {
  int64_t next = 0;
  print_nested(p, dense, 0, &next);
}

static void print_dense(Printer *p, const Attr *dense) {
  int64_t count = element_count(dense->type);
  PRINT(p, "dense<");
  if (is_splat(dense)) {
    print_element(p, dense->type->element, dense->bytes.at);
  } else if (count > MOST_LISTED_ELEMENTS && !is_bool(dense->type->element)) {
    PRINT(p, "\"0x");
    print_hex(p, dense->bytes);
    PRINT(p, "\"");
  } else if (count) {
    print_listed(p, dense);
  }
  PRINT(p, ">");
}

static void print_sparse(Printer *p, const Attr *sparse) {
  PRINT(p, "sparse<");
  if (element_count(sparse->elements.at[1]->type)) {
    print_listed(p, sparse->elements.at[0]);
    PRINT(p, ", ");
    print_listed(p, sparse->elements.at[1]);
  }
  PRINT(p, ">");
}

static void print_dense_array(Printer *p, const Attr *array) {
  PRINT(p, "array<", array->type);
  for (int i = 0; i < array->ints.count; i++) {
    PRINT(p, i ? ", " : ": ");
    print_element(p, array->type, (const char *)&array->ints.at[i]);
  }
  PRINT(p, ">");
}

static void print_affine_operand(Printer *p, const AffineExpr *expr, bool parenthesize, Values dims,
                                 Values symbols) {
  PRINT(p, parenthesize ? "(" : "");
  print_affine_expr(p, expr, dims, symbols);
  PRINT(p, parenthesize ? ")" : "");
}

static bool is_negative(const AffineExpr *term) {
  const AffineExpr *factor = term->kind == AFFINE_MUL ? term->rhs : term;
  return factor->kind == AFFINE_CONSTANT && factor->value < 0 && factor->value != INT64_MIN;
}

void print_affine_expr(Printer *p, const AffineExpr *expr, Values dims, Values symbols) {
  static const char *const operators[] = {[AFFINE_MUL] = " * ",
                                          [AFFINE_MOD] = " mod ",
                                          [AFFINE_FLOORDIV] = " floordiv ",
                                          [AFFINE_CEILDIV] = " ceildiv "};
  if (expr->kind == AFFINE_CONSTANT) {
    PRINT(p, expr->value);
  } else if (expr->kind == AFFINE_DIM && dims.count) {
    PRINT(p, dims.at[expr->value]);
  } else if (expr->kind == AFFINE_SYMBOL && symbols.count) {
    PRINT(p, "symbol(", symbols.at[expr->value], ")");
  } else if (!expr->lhs) {
    PRINT(p, expr->kind == AFFINE_DIM ? "d" : "s", expr->value);
  } else if (expr->kind == AFFINE_ADD) {
    const AffineExpr *term = is_negative(expr->rhs) ? affine_scale(expr->rhs, -1) : expr->rhs;
    print_affine_expr(p, expr->lhs, dims, symbols);
    PRINT(p, is_negative(expr->rhs) ? " - " : " + ");
    print_affine_operand(p, term, term->kind == AFFINE_ADD, dims, symbols);
  } else {
    print_affine_operand(p, expr->lhs, expr->lhs->depth, dims, symbols);
    PRINT(p, operators[expr->kind]);
    print_affine_operand(p, expr->rhs, expr->rhs->depth, dims, symbols);
  }
}

static void print_affine(Printer *p, const Attr *attr) {
  bool is_set = attr->kind == ATTR_INTEGER_SET;
  PRINT(p, is_set ? "affine_set<(" : "affine_map<(");
  for (int i = 0; i < attr->dim_count; i++)
    PRINT(p, i ? ", d" : "d", i);
  PRINT(p, ")");
  for (int i = 0; i < attr->symbol_count; i++)
    PRINT(p, i ? ", s" : "[s", i, i + 1 == attr->symbol_count ? "]" : "");
  PRINT(p, is_set ? " : (" : " -> (");
  for (int i = 0; i < attr->exprs.count; i++) {
    PRINT(p, i ? ", " : "");
    print_affine_expr(p, attr->exprs.at[i], NO_VALUES, NO_VALUES);
    PRINT(p, !is_set ? "" : attr->ints.at[i] ? " == 0" : " >= 0");
  }
  PRINT(p, ")>");
}

static void print_stride(Printer *p, const char *prefix, int64_t stride) {
  if (stride == DYNAMIC)
    PRINT(p, prefix, "?");
  else
    PRINT(p, prefix, stride);
}

static void print_strided(Printer *p, const Attr *layout) {
  PRINT(p, "strided<[");
  for (int i = 0; i < layout->ints.count; i++)
    print_stride(p, i ? ", " : "", layout->ints.at[i]);
  PRINT(p, "]");
  if (layout->integer)
    print_stride(p, ", offset: ", layout->integer);
  PRINT(p, ">");
}

static void print_enum_attr(Printer *p, const Attr *attr) {
  const char *mnemonic = attr->enumeration->mnemonic;
  int dialect_length = (int)strcspn(mnemonic, ".");
  if (attr->enumeration->is_bare)
    text_format(&p->out, "#%.*s<%s ", dialect_length, mnemonic, mnemonic + dialect_length + 1);
  else
    PRINT(p, "#", mnemonic, "<");
  print_enum_value(p, attr->enumeration, attr->integer);
  PRINT(p, ">");
}

void print_attr_without_type(Printer *p, const Attr *attr) {
  switch (attr->kind) {
  case ATTR_UNIT: PRINT(p, "unit"); break;
  case ATTR_INTEGER:
  case ATTR_FLOAT: print_number(p, attr); break;
  case ATTR_STRING: print_string(p, attr->bytes); break;
  case ATTR_TYPE: PRINT(p, attr->type); break;
  case ATTR_SYMBOL:
    print_symbol_name(p, attr->bytes.at);
    FOR_EACH (nested, attr->elements)
      PRINT(p, "::", nested);
    break;
  case ATTR_ARRAY:
    PRINT(p, "[");
    for (int i = 0; i < attr->elements.count; i++)
      PRINT(p, i ? ", " : "", attr->elements.at[i]);
    PRINT(p, "]");
    break;
  case ATTR_DICT: print_dict(p, attr->entries); break;
  case ATTR_DENSE_ARRAY: print_dense_array(p, attr); break;
  case ATTR_DENSE: print_dense(p, attr); break;
  case ATTR_SPARSE: print_sparse(p, attr); break;
  case ATTR_AFFINE_MAP:
  case ATTR_INTEGER_SET: print_affine(p, attr); break;
  case ATTR_STRIDED: print_strided(p, attr); break;
  case ATTR_ENUM: print_enum_attr(p, attr); break;
  case ATTR_ENCODING: print_encoding(p, attr->sparse); break;
  case ATTR_OPAQUE: PRINT(p, attr->bytes.at); break;
  }
}

static bool shows_type(const Attr *attr) {
  if (attr->kind == ATTR_INTEGER)
    return !is_signless(attr->type) || attr->type->width != 1;
  return attr->type && attr->kind != ATTR_TYPE && attr->kind != ATTR_DENSE_ARRAY;
}

void print_attr(Printer *p, const Attr *attr) {
  print_attr_without_type(p, attr);
  if (shows_type(attr))
    PRINT(p, " : ", attr->type);
}

const char *attr_text(const Attr *attr) {
  Printer p = {.ctx = attr->ctx, .out = scratch_text(attr->ctx)};
  print_attr(&p, attr);
  return text_string(&p.out);
}
