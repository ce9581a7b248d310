// Numbers, and the dense and sparse constants that are made of them.
#include "frontend/ir/verify.h"
#include "frontend/text/parser_internal.h"

#include <stdlib.h>

Literal parse_literal(Parser *p) {
  Literal literal = {.negative = consume(p, "-")};
  literal.token = p->token;
  bool is_truth = !literal.negative && (at_token(p, "true") || at_token(p, "false"));
  if (!at_kind(p, TOKEN_INTEGER) && !at_kind(p, TOKEN_FLOAT) && !is_truth)
    expected(p, "a number");
  advance(p);
  return literal;
}

static bool is_hex(Token token) { return token.kind == TOKEN_INTEGER && token.at[1] == 'x'; }

// Reads the digits into `size` zeroed bytes, and tells whether they fit in `width` bits.
static bool read_magnitude(Token token, unsigned char *bytes, size_t size, int width) {
  unsigned base = is_hex(token) ? 16 : 10;
  size_t used = 0;
  for (size_t i = is_hex(token) ? 2 : 0; i < token.size; i++) {
    unsigned carry = (unsigned)hex_digit_value(token.at[i]);
    for (size_t j = 0; j < used; j++, carry >>= 8) {
      carry += bytes[j] * base;
      bytes[j] = (unsigned char)carry;
    }
    if (carry && used == size)
      return false;
    if (carry)
      bytes[used++] = (unsigned char)carry;
  }
  return (size_t)width == 8 * size || !(bytes[size - 1] >> width % 8);
}

static bool read_integer(Literal literal, unsigned char *bytes, size_t size, const Type *type) {
  if (!read_magnitude(literal.token, bytes, size, type->width))
    return false;
  bool zero = true;
  for (size_t i = 0; literal.negative && i < size; i++) {
    bytes[i] = (unsigned char)(~bytes[i] + zero);
    zero &= !bytes[i];
  }
  if (type->width % 8)
    bytes[size - 1] &= (1 << type->width % 8) - 1;
  bool top_bit = type->width && bytes[size - 1] >> (type->width - 1) % 8;
  if (literal.negative)
    return zero || (top_bit && !(type->flags & TYPE_UNSIGNED));
  return !top_bit || !(is_index(type) || type->flags & TYPE_SIGNED);
}

// NULL, or what is wrong.
static const char *read_literal(Literal literal, unsigned char *bytes, size_t size,
                                const Type *type) {
  Token token = literal.token;
  if (token.kind == TOKEN_WORD) {
    bytes[0] = token_is(token, "true");
    return is_bool(type) ? NULL : "true and false are not values of";
  }
  if (is_integral(type) && token.kind == TOKEN_INTEGER)
    return read_integer(literal, bytes, size, type) ? NULL : "this number is out of range for";
  if (!is_float(type))
    return "this number is not a value of";
  if (token.kind == TOKEN_FLOAT) {
    FloatBits bits =
        float_encode(type->format, strtod(token.at, NULL) * (literal.negative ? -1 : 1));
    memcpy(bytes, &bits, size);
    return NULL;
  }
  if (!is_hex(token))
    return "expected a decimal point in a value of";
  bool fits = !literal.negative && read_magnitude(token, bytes, size, type->width);
  return fits ? NULL : "these are not the bits of a value of";
}

void append_literal(Parser *p, Text *bytes, Literal literal, const Type *type) {
  size_t size = attr_element_size(type);
  const char *fault = read_literal(literal, (unsigned char *)text_extend(bytes, size), size, type);
  if (fault)
    error_at(p->ctx, (Loc){literal.token.at}, "%s %s", fault, type_text(type));
}

// The elements come before their type, so they are read twice: for their shape with no `bytes`,
// and then for their values.
typedef struct {
  const char *start;
  Ints shape;
  int rank; // -1 until the first element
  const Type *element;
  Text *bytes;
} Elements;

static void parse_element(Parser *p, const Elements *e) {
  bool is_pair = at_token(p, "(");
  if (e->bytes && is_pair != is_complex(e->element))
    PARSE_ERROR(p, "expected a value of %s", type_text(e->element));
  for (int part = 0; part <= is_pair; part++) {
    if (is_pair)
      expect(p, part ? "," : "(");
    Literal literal = parse_literal(p);
    if (e->bytes)
      append_literal(p, e->bytes, literal, is_pair ? e->element->element : e->element);
  }
  if (is_pair)
    expect(p, ")");
}

static void parse_nested(Parser *p, Elements *e, int depth) {
  bool is_list = at_token(p, "[");
  if (!is_list && e->rank < 0)
    e->rank = depth;
  if (depth > MAX_RANK || (e->rank >= 0 && is_list != (depth < e->rank)))
    PARSE_ERROR(p, "these elements are not all nested equally deep");
  if (!is_list) {
    parse_element(p, e);
    return;
  }
  if (depth == e->shape.count)
    PUSH(p->ctx, e->shape, DYNAMIC);
  Loc loc = here(p);
  int64_t count = 0;
  FOR_EACH_ITEM (p, "[", "]") {
    parse_nested(p, e, depth + 1);
    count++;
  }
  if (!sizes_compatible(e->shape.at[depth], count))
    error_at(p->ctx, loc, "expected %lld elements in this list, as in the ones before",
             (long long)e->shape.at[depth]);
  e->shape.at[depth] = count;
}

static Elements skim_elements(Parser *p) {
  Elements e = {.start = p->token.at, .rank = -1};
  if (at_kind(p, TOKEN_STRING))
    advance(p);
  else if (!at_token(p, ">"))
    parse_nested(p, &e, 0);
  return e;
}

static void read_hex(Parser *p, Text *bytes) {
  Token token = p->token;
  bool valid = starts_with(token.at, "\"0x") && token.size % 2 == 0;
  size_t size = valid ? token.size / 2 - 2 : 0;
  char *out = text_extend(bytes, size);
  for (size_t i = 0; valid && i < size; i++) {
    int high = hex_digit_value(token.at[3 + 2 * i]), low = hex_digit_value(token.at[4 + 2 * i]);
    valid = (high | low) >= 0;
    out[i] = (char)(high * 16 + low);
  }
  if (!valid)
    PARSE_ERROR(p, "expected \"0x\" and pairs of hex digits");
}

// In hex, i1 elements are packed eight to a byte.
static Text unpack_bits(Context *ctx, Text packed, int64_t count) {
  Text bytes = scratch_text(ctx);
  bool splat = packed.size == 1 && (!packed.at[0] || packed.at[0] == (char)0xFF);
  if (!splat && packed.size != (size_t)(count + 7) / 8)
    return bytes;
  for (int64_t i = 0; i < (splat ? 1 : count); i++)
    *text_extend(&bytes, 1) = (char)(packed.at[i / 8] >> i % 8 & 1);
  return bytes;
}

static const Attr *read_elements(const Parser *outer, Elements e, const Type *type) {
  Parser p = *outer;
  Text bytes = scratch_text(p.ctx);
  resume_at(&p, e.start);
  Loc loc = here(&p);
  if (e.shape.count && !SAME_LIST(e.shape, type->shape))
    error_at(p.ctx, loc, "these elements have the shape of %s, not of %s",
             type_text(with_shape(type, e.shape)), type_text(type));
  if (at_kind(&p, TOKEN_STRING)) {
    read_hex(&p, &bytes);
    bytes = is_bool(type->element) ? unpack_bits(p.ctx, bytes, element_count(type)) : bytes;
  } else if (!at_token(&p, ">")) {
    e.element = type->element;
    e.bytes = &bytes;
    parse_nested(&p, &e, 0);
  }
  int64_t size = (int64_t)attr_element_size(type->element), found = (int64_t)bytes.size;
  if (found != size && found != size_multiply(size, element_count(type)))
    error_at(p.ctx, loc, "this is not the right number of elements for %s", type_text(type));
  return dense_attr(type, text_bytes(&bytes));
}

static const Type *parse_constant_type(Parser *p, const Type *type) {
  expect(p, ">");
  Loc loc = here(p);
  if (!type) {
    expect(p, ":");
    type = parse_type(p);
  }
  const Type *element = element_of(type);
  if (!is_shaped(type) || !has_static_shape(type) || element_count(type) == DYNAMIC ||
      !(is_integral(element) || is_float(element) || is_complex(element)))
    error_at(p->ctx, loc, "expected numbers in a static shape, but the type is %s",
             type_text(type));
  return type;
}

// '<' elements '>' ':' type
const Attr *parse_dense(Parser *p, const Type *type) {
  expect(p, "<");
  Elements elements = skim_elements(p);
  type = parse_constant_type(p, type);
  return read_elements(p, elements, type);
}

// '<' [coordinates ',' values] '>' ':' type
const Attr *parse_sparse(Parser *p, const Type *type) {
  expect(p, "<");
  Loc loc = here(p);
  bool empty = at_token(p, ">");
  Elements where = skim_elements(p);
  if (!empty)
    expect(p, ",");
  Elements what = skim_elements(p);
  type = parse_constant_type(p, type);
  int64_t count = where.shape.count ? where.shape.at[0] : !empty, rank = rank_of(type);
  Ints shape = where.shape.count == 1 && rank == 1 ? INTS(count) : INTS(count, rank);
  const Attr *coordinates = read_elements(p, where, tensor_type(shape, integer_type(p->ctx, 64)));
  const Attr *values = read_elements(p, what, tensor_type(INTS(count), type->element));
  for (int64_t i = 0; i < count * rank; i++)
    if (unsigned_value(dense_element(coordinates, i)) >= (uint64_t)type->shape.at[i % rank])
      error_at(p->ctx, loc, "entry %lld lies outside %s", (long long)(i / rank), type_text(type));
  return make_attr(
      p->ctx, (Attr){.kind = ATTR_SPARSE, .type = type, .elements = ATTRS(coordinates, values)});
}

// '<' type [':' number, ...] '>'
const Attr *parse_dense_array(Parser *p) {
  expect(p, "<");
  Loc loc = here(p);
  Attr array = {.kind = ATTR_DENSE_ARRAY, .type = parse_type(p)};
  bool whole_bytes = array.type->width % 8 == 0 || is_bool(array.type);
  if (!(is_integer(array.type) || is_float(array.type)) || !whole_bytes || array.type->width > 64)
    error_at(p->ctx, loc, "an array cannot hold %s", type_text(array.type));
  for (bool more = consume(p, ":"); more; more = consume(p, ",")) {
    const Attr *number = parse_attr_of_type(p, array.type);
    bool is_signed = is_integer(array.type) && !is_bool(array.type);
    PUSH(p->ctx, array.ints, is_signed ? number->integer : (int64_t)unsigned_value(number));
  }
  expect(p, ">");
  return make_attr(p->ctx, array);
}
