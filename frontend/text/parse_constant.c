// Numbers, and the dense and sparse constants that are made of them.
#include "frontend/text/parser_internal.h"

#include <float.h>
#include <stdlib.h>

Literal parse_literal(Parser *p) {
  Literal literal = {.negative = consume(p, "-")};
  literal.token = p->token;
  literal.loc = here(p);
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

// Few digits make an exact double, as small powers of ten do, so one operation rounds correctly.
static double read_real(Token token) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const char *at = token.at, *end = at + token.size, *point = NULL;
  uint64_t digits = 0;
  for (; at < end && (*at | 0x20) != 'e'; at++) {
    if (*at == '.')
      point = at;
    else
      digits = 10 * digits + (uint64_t)(*at - '0');
  }
  if (at - token.at > DBL_DIG + 1 || end - at > 5)
    return strtod(token.at, NULL);
  long exponent = (at < end ? strtol(at + 1, NULL, 10) : 0) - (at - point - 1);
  if (labs(exponent) >= COUNT_OF(powers))
    return strtod(token.at, NULL);
  return exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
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
    FloatBits bits = float_encode(type->format, read_real(token) * (literal.negative ? -1 : 1));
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
  if (size > sizeof(FloatBits) && bytes->size > MAX_SPREAD_BYTES / 4)
    error_at(p->ctx, literal.loc, "there are too many numbers as wide as %s", type_text(type));
  const char *fault = read_literal(literal, (unsigned char *)text_extend(bytes, size), size, type);
  if (fault)
    error_at(p->ctx, literal.loc, "%s %s", fault, type_text(type));
}

// The elements come before their type, so they are read twice: for their shape with no `bytes`,
// and then for their values.
typedef struct {
  Parser start;
  Ints shape;
  int rank; // -1 until the first element
  const Type *element;
  Text *bytes;
} Elements;

static void parse_element(Parser *p, const Elements *e) {
  if (!e->bytes && at_kind(p, TOKEN_STRING)) {
    advance(p);
    return;
  }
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
  Elements e = {.start = *p, .rank = -1};
  if (!at_token(p, ">"))
    parse_nested(p, &e, 0);
  return e;
}

typedef unsigned char HexDigits __attribute__((vector_size(16)));
typedef uint16_t HexPairs __attribute__((vector_size(16)));
typedef unsigned char HexBytes __attribute__((vector_size(8)));

// Sets lanes of `faults` for the characters that are no digits.
static HexBytes decode_digits(HexDigits text, HexDigits *faults) {
  HexDigits is_digit = (HexDigits)(text - '0' < 10),
            is_letter = (HexDigits)((text | 0x20) - 'a' < 6);
  *faults |= ~(is_digit | is_letter);
  HexPairs pairs = (HexPairs)((text & 15) + (is_letter & 9));
  return __builtin_convertvector((pairs << 4 | pairs >> 8) & 0xFF, HexBytes);
}

// Models have hundreds of megabytes of these, so they are decoded straight to their final place.
Bytes decode_hex(const Parser *p, Token string, size_t skipped) {
  Context *ctx = p->ctx;
  size_t framing = sizeof "\"0x\"" - 1 + 2 * skipped;
  bool valid = starts_with(string.at, "\"0x") && string.size % 2 == 0 && string.size >= framing;
  size_t size = valid ? (string.size - framing) / 2 : 0;
  char *bytes = arena_alloc(&ctx->arena, size + sizeof(HexBytes));
  HexDigits faults = {0};
  for (size_t i = 0; i < size; i += sizeof(HexBytes)) {
    const char *digits = string.at + framing - 1 + 2 * i;
    HexDigits text = (HexDigits){0} + '0';
    if (size - i >= sizeof(HexBytes))
      memcpy(&text, digits, sizeof text);
    else
      memcpy(&text, digits, 2 * (size - i));
    HexBytes decoded = decode_digits(text, &faults);
    memcpy(bytes + i, &decoded, sizeof decoded);
  }
  for (size_t i = 0; i < sizeof faults; i++)
    valid &= !faults[i];
  forget_text(p, (Bytes){string.at, string.size});
  if (!valid)
    error_at(ctx, (Loc){.at = string.at}, "expected \"0x\" and %spairs of hex digits",
             skipped ? "the alignment and data, as " : "");
  return (Bytes){intern_in_place(&ctx->interner, bytes, size), size};
}

// In hex, i1 elements are packed eight to a byte.
static Bytes unpack_bits(Context *ctx, Bytes packed, int64_t count) {
  Text bytes = scratch_text(ctx);
  bool splat = packed.size == 1 && (!packed.at[0] || packed.at[0] == (char)0xFF);
  if (!splat && packed.size != (size_t)(count + 7) / 8)
    return text_bytes(&bytes);
  for (int64_t i = 0; i < (splat ? 1 : count); i++)
    *text_extend(&bytes, 1) = (char)(packed.at[i / 8] >> i % 8 & 1);
  return text_bytes(&bytes);
}

static void require_shape(const Elements *e, const Type *type) {
  if (e->shape.count && !SAME_LIST(e->shape, type->shape))
    PARSE_ERROR(&e->start, "these elements have the shape of %s, not of %s",
                type_text(with_shape(type, e->shape)), type_text(type));
}

static const Attr *read_elements(Elements e, const Type *type) {
  Parser p = e.start;
  Bytes bytes = {"", 0};
  require_shape(&e, type);
  if (!is_number_or_complex(type->element))
    PARSE_ERROR(&p, "expected a constant of numbers, but the type is %s", type_text(type));
  if (at_kind(&p, TOKEN_STRING)) {
    bytes = decode_hex(&p, p.token, 0);
    bytes = is_bool(type->element) ? unpack_bits(p.ctx, bytes, element_count(type)) : bytes;
  } else if (!at_token(&p, ">")) {
    Text text = scratch_text(p.ctx);
    e.element = type->element;
    e.bytes = &text;
    parse_nested(&p, &e, 0);
    bytes = text_bytes(&text);
  }
  int64_t size = (int64_t)attr_element_size(type->element), found = (int64_t)bytes.size;
  if (found != size && found != size_multiply(size, element_count(type)))
    PARSE_ERROR(&e.start, "this is not the right number of elements for %s", type_text(type));
  return dense_attr(type, bytes);
}

static const Type *parse_type_after(Parser *p, const Type *type, Loc start) {
  expect(p, ">");
  if (!type) {
    expect(p, ":");
    type = parse_type(p);
  }
  if (!is_shaped(type) || !has_static_shape(type) || element_count(type) == DYNAMIC)
    error_at(p->ctx, start, "expected a type with a static shape, but found %s", type_text(type));
  return type;
}

const Type *parse_constant_type(Parser *p, const Type *type) {
  return parse_type_after(p, type, here(p));
}

// Nothing computes with strings, so they stay text.
static const Attr *read_strings(Elements e, const Type *type) {
  require_shape(&e, type);
  Text text = scratch_text(type->ctx);
  for (Parser *p = &e.start; !at_token(p, ">"); advance(p)) {
    if (!at_kind(p, TOKEN_STRING) && !at_kind(p, TOKEN_PUNCTUATION))
      expected(p, "a string");
    text_format(&text, "%.*s%s", (int)p->token.size, p->token.at, at_token(p, ",") ? " " : "");
  }
  return opaque_attr(type->ctx, format(type->ctx, "dense<%s>", text_string(&text)), type);
}

// '<' elements '>' ':' type
const Attr *parse_dense(Parser *p, const Type *type) {
  Loc loc = here(p);
  expect(p, "<");
  Elements elements = skim_elements(p);
  type = parse_type_after(p, type, loc);
  return is_number_or_complex(type->element) ? read_elements(elements, type)
                                             : read_strings(elements, type);
}

// '<' [coordinates ',' values] '>' ':' type
const Attr *parse_sparse(Parser *p, const Type *type) {
  Loc loc = here(p);
  expect(p, "<");
  bool empty = at_token(p, ">");
  Elements where = skim_elements(p);
  if (!empty)
    expect(p, ",");
  Elements what = skim_elements(p);
  type = parse_type_after(p, type, loc);
  int64_t count = where.shape.count ? where.shape.at[0] : !empty, rank = rank_of(type);
  Ints shape = where.shape.count == 1 && rank == 1 ? INTS(count) : INTS(count, rank);
  const Attr *coordinates = read_elements(where, tensor_type(shape, integer_type(p->ctx, 64)));
  const Attr *values = read_elements(what, tensor_type(INTS(count), type->element));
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
