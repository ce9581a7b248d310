// Numbers, and strings of hex digits.
#include "frontend/text/parser_internal.h"
#include "runtime/runtime.h"

#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool is_hex(Token token) {
  return token.kind == TOKEN_INTEGER && token.size > 2 && token.at[1] == 'x';
}

Literal parse_literal(Parser *p) {
  Literal literal = {.negative = consume(p, "-")};
  literal.token = p->token;
  literal.loc = here(p);
  bool is_truth = !literal.negative && (at_token(p, "true") || at_token(p, "false"));
  if (!at_kind(p, TOKEN_INTEGER) && !at_kind(p, TOKEN_FLOAT) && !is_truth)
    expected(p, "a number");
  if (p->token.size > MAX_DECIMAL_DIGITS && at_kind(p, TOKEN_INTEGER) && !is_hex(p->token))
    PARSE_ERROR(p, "write an integer of over %d digits in hex", MAX_DECIMAL_DIGITS);
  advance(p);
  return literal;
}

static bool read_hex_digits(Token token, unsigned char *bytes, size_t size) {
  for (size_t i = 0; i < token.size - 2; i++) {
    int digit = hex_digit_value(token.at[token.size - 1 - i]);
    if (digit && i / 2 >= size)
      return false;
    if (digit)
      bytes[i / 2] |= (unsigned char)(digit << i % 2 * 4);
  }
  return true;
}

static bool read_decimal_digits(Token token, unsigned char *bytes, size_t size) {
  size_t used = 0;
  for (size_t i = 0; i < token.size; i++) {
    unsigned carry = (unsigned)(token.at[i] - '0');
    for (size_t j = 0; j < used; j++, carry >>= 8) {
      carry += bytes[j] * 10U;
      bytes[j] = (unsigned char)carry;
    }
    if (carry && used == size)
      return false;
    if (carry)
      bytes[used++] = (unsigned char)carry;
  }
  return true;
}

// Reads the digits into `size` zeroed bytes, and tells whether they fit in `width` bits.
static bool read_magnitude(Token token, unsigned char *bytes, size_t size, int width) {
  return (is_hex(token) ? read_hex_digits : read_decimal_digits)(token, bytes, size) &&
         ((size_t)width == 8 * size || !(bytes[size - 1] >> width % 8));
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

typedef struct {
  const char *digits;
  char *bytes;
  size_t size;
  atomic_bool has_fault;
} Decoding;

enum { BYTES_PER_TASK = 1 << 19 };

static void decode_part(void *captures, int64_t index) {
  Decoding *whole = captures;
  size_t first = (size_t)index * BYTES_PER_TASK, size = MIN(whole->size - first, BYTES_PER_TASK);
  const char *digits = whole->digits + 2 * first;
  char *bytes = whole->bytes + first;
  HexDigits faults = {0};
  for (size_t i = 0; i < size; i += sizeof(HexBytes)) {
    HexDigits text = (HexDigits){0} + '0';
    if (size - i >= sizeof(HexBytes))
      memcpy(&text, digits + 2 * i, sizeof text);
    else
      memcpy(&text, digits + 2 * i, 2 * (size - i));
    HexBytes decoded = decode_digits(text, &faults);
    memcpy(bytes + i, &decoded, sizeof decoded);
  }
  for (size_t i = 0; i < sizeof faults; i++)
    if (faults[i])
      whole->has_fault = true;
}

// Models have hundreds of megabytes of these, so they are decoded straight to their final place.
Bytes decode_hex(const Parser *p, Token string, size_t skipped) {
  Context *ctx = p->ctx;
  size_t framing = sizeof "\"0x\"" - 1 + 2 * skipped;
  bool valid = starts_with(string.at, "\"0x") && string.size % 2 == 0 && string.size >= framing;
  size_t size = valid ? (string.size - framing) / 2 : 0;
  char *bytes = arena_alloc_aligned(&ctx->arena, size + sizeof(HexBytes));
  Decoding decoding = {string.at + framing - 1, bytes, size, !valid};
  mlirc_run_tasks(decode_part, &decoding, (int64_t)((size + BYTES_PER_TASK - 1) / BYTES_PER_TASK));
  forget_text(p, (Bytes){string.at, string.size});
  if (decoding.has_fault)
    error_at(ctx, (Loc){.at = string.at}, "expected \"0x\" and %spairs of hex digits",
             skipped ? "the alignment and data, as " : "");
  return (Bytes){intern_in_place(&ctx->interner, bytes, size), size};
}
