#include "frontend/text/encoding.h"
#include "frontend/text/older/older.h"

#include <errno.h>
#include <stdlib.h>

// The lexer reads `4x8xf32` as `4` and a word, and `0x8` as one number, so this reads characters.
static int64_t parse_size(Parser *p) {
  char *end;
  errno = 0;
  int64_t size = strtoll(p->token.at, &end, 10);
  if (errno)
    PARSE_ERROR(p, "this size does not fit in 64 bits");
  resume_at(p, end);
  return size;
}

static void expect_times(Parser *p) {
  if (!at_kind(p, TOKEN_WORD) || *p->token.at != 'x')
    expected(p, "'x' after the size");
  resume_at(p, p->token.at + 1);
}

// Up to release 16, one pair of brackets could hold several sizes.
static void parse_scalable_sizes(Parser *p, Ints *shape, uint64_t *scalable) {
  for (bool more = true; more;) {
    if (!at_kind(p, TOKEN_INTEGER) || shape->count == MAX_RANK)
      expected(p, "a size");
    *scalable |= dim_bit(shape->count);
    PUSH(p->ctx, *shape, parse_size(p));
    more = at_kind(p, TOKEN_WORD);
    if (more)
      expect_times(p);
  }
  expect(p, "]");
}

Ints parse_dimensions(Parser *p, uint64_t *scalable) {
  Ints shape = {0};
  while (at_kind(p, TOKEN_INTEGER) || at_token(p, "?") || (scalable && at_token(p, "["))) {
    if (shape.count == MAX_RANK)
      PARSE_ERROR(p, "the rank is above %d, which is mlirc's limit", MAX_RANK);
    if (scalable && consume(p, "[")) {
      parse_scalable_sizes(p, &shape, scalable);
    } else {
      PUSH(p->ctx, shape, consume(p, "?") ? DYNAMIC : parse_size(p));
    }
    expect_times(p);
  }
  return shape;
}

static bool is_number(const Type *type) { return is_integral(type) || is_float(type); }

static bool may_hold(TypeKind container, const Type *element) {
  bool foreign = element->kind >= TYPE_LLVM_PTR;
  switch (container) {
  case TYPE_COMPLEX: return is_integer(element) || is_float(element);
  case TYPE_VECTOR: return is_number(element) || is_pointer(element);
  case TYPE_TENSOR:
    return is_number(element) || is_complex(element) || is_vector(element) || foreign;
  default:
    return is_number(element) || is_complex(element) || is_vector(element) || is_memref(element) ||
           element->kind == TYPE_OPAQUE;
  }
}

static const Type *parse_element(Parser *p, TypeKind container) {
  Loc loc = here(p);
  const Type *element = parse_type(p);
  if (!may_hold(container, element))
    error_at(p->ctx, loc, "%s cannot be the element type here", type_text(element));
  return element;
}

// shape := ('*' 'x' | dimensions) element
static void parse_shape(Parser *p, Type *type) {
  if (consume(p, "*")) {
    type->flags = TYPE_UNRANKED;
    expect_times(p);
  } else {
    type->shape = parse_dimensions(p, NULL);
  }
  type->element = parse_element(p, type->kind);
}

static void parse_complex(Parser *p, Type *type) { type->element = parse_element(p, type->kind); }

static void parse_tuple(Parser *p, Type *type) {
  if (!at_token(p, ">"))
    type->members = parse_types(p);
}

static void parse_vector(Parser *p, Type *type) {
  Loc loc = here(p);
  type->shape = parse_dimensions(p, &type->scalable);
  FOR_EACH (size, type->shape)
    if (size <= 0)
      error_at(p->ctx, loc, "the sizes of a vector must be positive constants");
  type->element = parse_element(p, type->kind);
}

static void parse_tensor(Parser *p, Type *type) {
  parse_shape(p, type);
  if (!consume(p, ","))
    return;
  Loc loc = here(p);
  type->encoding = parse_attr(p);
  if (is_unranked(type))
    error_at(p->ctx, loc, "an unranked tensor cannot have an encoding");
  check_encoding(p->ctx, type, loc);
}

static void set_layout(Parser *p, Loc loc, Type *type, const Attr *layout) {
  int rank = layout->kind == ATTR_STRIDED ? layout->ints.count : layout->dim_count;
  if (is_unranked(type) || type->layout || type->memory_space)
    error_at(p->ctx, loc, "only a ranked memref has a layout, once and before the memory space");
  if (rank != rank_of(type))
    error_at(p->ctx, loc, "this layout is for rank %d, but the memref has rank %d", rank,
             rank_of(type));
  if (layout->kind == ATTR_STRIDED)
    type->layout = layout;
  else if (!is_identity_map(layout))
    type->layout = agreed_layout(p, type, layout);
}

// memref := shape [',' layout] [',' memory-space]
static void parse_memref(Parser *p, Type *type) {
  parse_shape(p, type);
  while (consume(p, ",")) {
    Loc loc = here(p);
    const Attr *attr = parse_older_layout(p);
    attr = attr ? attr : parse_attr(p);
    if (attr->kind == ATTR_STRIDED || attr->kind == ATTR_AFFINE_MAP)
      set_layout(p, loc, type, attr);
    else if (type->memory_space)
      error_at(p->ctx, loc, "a memref has only one memory space");
    else if (attr->kind != ATTR_INTEGER || attr->integer)
      type->memory_space = attr;
  }
}

typedef struct {
  const char *keyword;
  TypeKind kind;
  void (*parse_inside)(Parser *p, Type *type);
} BracketedType;

static const BracketedType *find_bracketed_type(Token word) {
  static const BracketedType types[] = {
      {"tensor", TYPE_TENSOR, parse_tensor}, {"memref", TYPE_MEMREF, parse_memref},
      {"vector", TYPE_VECTOR, parse_vector}, {"complex", TYPE_COMPLEX, parse_complex},
      {"tuple", TYPE_TUPLE, parse_tuple},
  };
  for (int i = 0; i < COUNT_OF(types); i++)
    if (token_is(word, types[i].keyword))
      return &types[i];
  return NULL;
}

// The type that the current word names by itself, or NULL.
static const Type *keyword_type(const Parser *p) {
  const char *word = p->token.at;
  TypeFlags sign = *word == 's' ? TYPE_SIGNED : *word == 'u' ? TYPE_UNSIGNED : 0;
  const char *digits = word + 1 + (sign != 0);
  size_t digit_count = digits[-1] == 'i' ? strspn(digits, "0123456789") : 0;
  if (digit_count && digits + digit_count == word + p->token.size) {
    long width = strtol(digits, NULL, 10);
    if (width > MAX_INTEGER_WIDTH)
      PARSE_ERROR(p, "an integer can have at most %d bits", MAX_INTEGER_WIDTH);
    if (!sign)
      return integer_type(p->ctx, (int)width);
    return make_type(p->ctx, (Type){.kind = TYPE_INTEGER, .flags = sign, .width = (int)width});
  }
  if (at_token(p, "index"))
    return index_type(p->ctx);
  for (int i = 0; float_formats[i].name; i++)
    if (at_token(p, float_formats[i].name))
      return float_type(p->ctx, (FloatKind)i);
  return at_token(p, "none") ? make_type(p->ctx, (Type){.kind = TYPE_NONE}) : NULL;
}

bool at_type(const Parser *p) {
  return at_kind(p, TOKEN_BANG) || at_token(p, "(") ||
         (at_kind(p, TOKEN_WORD) && (find_bracketed_type(p->token) || keyword_type(p)));
}

static const Type *parse_dialect_type(Parser *p, Loc loc, const Dialect *dialect,
                                      const char *mnemonic) {
  const Type *type = same_text(dialect->name, "llvm") ? parse_older_llvm_type(p, mnemonic) : NULL;
  if (!type && dialect->parse_type)
    type = dialect->parse_type(p, mnemonic);
  if (!type)
    error_at(p->ctx, loc, "unknown type '!%s.%s'", dialect->name, mnemonic);
  return type;
}

static const Type *parse_keyword_type(Parser *p) {
  const BracketedType *bracketed = find_bracketed_type(p->token);
  if (bracketed) {
    Type type = {.kind = bracketed->kind};
    advance(p);
    expect(p, "<");
    bracketed->parse_inside(p, &type);
    expect(p, ">");
    return make_type(p->ctx, type);
  }
  const Type *type = at_kind(p, TOKEN_WORD) ? keyword_type(p) : NULL;
  if (!type && p->in_llvm_type && at_kind(p, TOKEN_WORD)) {
    Loc loc = here(p);
    return parse_dialect_type(p, loc, dialect_of(OP_LLVM_FUNC), parse_word(p));
  }
  if (!type)
    expected(p, "a type");
  advance(p);
  return type;
}

// The size of the type that starts with the current word, if its text is short and simple, and
// means the same anywhere in the file; else 0.
static size_t plain_type_size(const Parser *p) {
  enum { LONGEST = 100 };
  const char *at = p->token.at;
  size_t size = p->token.size;
  if (!at_kind(p, TOKEN_WORD) || !p->file || p->in_llvm_type || at[size] != '<')
    return 0;
  for (int depth = 0; size < LONGEST; size++) {
    char c = at[size];
    if (c < ' ' || c == '-' || c == '"' || c == '/' || c == '#' || c == '!' || c == '=')
      return 0;
    depth += (c == '<') - (c == '>');
    if (!depth)
      return size + 1;
  }
  return 0;
}

// A file repeats a few types very often.
static const Type *recall_keyword_type(Parser *p) {
  size_t size = plain_type_size(p);
  const char *start = p->token.at,
             *text = size ? intern_bytes(&p->ctx->interner, start, size) : NULL;
  const Type *type = text ? map_get(&p->file->types, text) : NULL;
  if (type) {
    resume_at(p, start + size);
    return type;
  }
  type = parse_keyword_type(p);
  if (text && p->previous_end == start + size)
    map_put(&p->file->types, text, (void *)type);
  return type;
}

static const Type *parse_any_type(Parser *p) {
  if (at_token(p, "("))
    return parse_function_type(p);
  if (!at_kind(p, TOKEN_BANG))
    return recall_keyword_type(p);
  if (at_alias(p))
    return parse_alias(p);
  if (starts_with(p->token.at, "!transform.") || starts_with(p->token.at, "!pdl."))
    return make_type(p->ctx, (Type){.kind = TYPE_OPAQUE, .name = parse_opaque(p)});
  Loc loc = here(p);
  const char *mnemonic;
  const Dialect *dialect = parse_dialect_name(p, &mnemonic);
  return parse_dialect_type(p, loc, dialect, mnemonic);
}

const Type *parse_type(Parser *p) {
  enter_nesting(p);
  const Type *type = parse_any_type(p);
  leave_nesting(p);
  return type;
}

Types parse_types(Parser *p) {
  Types types = {0};
  do
    PUSH(p->ctx, types, parse_type(p));
  while (consume(p, ","));
  return types;
}

static Types parse_parenthesized_types(Parser *p) {
  Types types = {0};
  FOR_EACH_ITEM (p, "(", ")")
    PUSH(p->ctx, types, parse_type(p));
  return types;
}

Types parse_result_types(Parser *p) {
  if (at_token(p, "("))
    return parse_parenthesized_types(p);
  Types types = {0};
  PUSH(p->ctx, types, parse_type(p));
  return types;
}

const Type *parse_function_type(Parser *p) {
  Types inputs = parse_parenthesized_types(p);
  expect(p, "->");
  return function_type(p->ctx, inputs, parse_result_types(p));
}
