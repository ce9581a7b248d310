// Multiplying, dividing and printing numbers of more than 64 bits, which come as little-endian
// words.
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

// `a *= b`. From the top down, each word of `a` is read before a product lands on it.
EXPORT void mlirc_multiply_wide(uint64_t *a, const uint64_t *b, int64_t count) {
  for (int64_t i = count - 1; i >= 0; i--) {
    unsigned __int128 factor = a[i], sum = 0;
    a[i] = 0;
    for (int64_t j = 0; i + j < count; j++) {
      sum = factor * b[j] + a[i + j] + (sum >> 64);
      a[i + j] = (uint64_t)sum;
    }
  }
}

static bool is_negative(const uint64_t *words, int64_t count) {
  return (int64_t)words[count - 1] < 0;
}

static void negate_if(bool wanted, uint64_t *words, int64_t count) {
  bool carry = true;
  for (int64_t i = 0; wanted && i < count; i++) {
    words[i] = ~words[i] + carry;
    carry = carry && !words[i];
  }
}

static void shift_in(uint64_t *words, int64_t count, uint64_t bit) {
  for (int64_t i = count - 1; i >= 0; i--)
    words[i] = words[i] << 1 | (i ? words[i - 1] >> 63 : bit);
}

// `a -= b`, unless that would be negative.
static bool try_subtracting(uint64_t *a, const uint64_t *b, int64_t count) {
  int64_t top = count - 1;
  while (top && a[top] == b[top])
    top--;
  bool fits = a[top] >= b[top], borrow = false;
  for (int64_t i = 0; fits && i < count; i++) {
    unsigned __int128 difference = (unsigned __int128)a[i] - b[i] - borrow;
    a[i] = (uint64_t)difference;
    borrow = difference >> 64;
  }
  return fits;
}

// Signed: `a` gets the quotient, and `b` the remainder.
EXPORT void mlirc_divide_wide(uint64_t *a, uint64_t *b, int64_t count) {
  bool a_is_negative = is_negative(a, count), b_is_negative = is_negative(b, count);
  negate_if(a_is_negative, a, count);
  negate_if(b_is_negative, b, count);
  uint64_t rest[count];
  memset(rest, 0, sizeof rest);
  for (int64_t bit = 0; bit < 64 * count; bit++) {
    shift_in(rest, count, is_negative(a, count));
    shift_in(a, count, try_subtracting(rest, b, count));
  }
  memcpy(b, rest, sizeof rest);
  negate_if(a_is_negative != b_is_negative, a, count);
  negate_if(a_is_negative, b, count);
}

// Divides in place, and returns the remainder.
static uint64_t divide(uint64_t *words, int64_t count, uint64_t divisor) {
  unsigned __int128 rest = 0;
  for (int64_t i = count - 1; i >= 0; i--) {
    rest = rest << 64 | words[i];
    words[i] = (uint64_t)(rest / divisor);
    rest %= divisor;
  }
  return (uint64_t)rest;
}

// The words are in two's complement, and are overwritten.
EXPORT void mlirc_print_wide_integer(uint64_t *words, int64_t count) {
  if (is_negative(words, count))
    putchar('-');
  negate_if(is_negative(words, count), words, count);
  uint64_t *groups = mlirc_allocate(2 * (uint64_t)count * sizeof *groups, 0, "vector.print");
  int64_t group_count = 0;
  do {
    groups[group_count++] = divide(words, count, UINT64_C(1000000000000000000));
    while (count && !words[count - 1])
      count--;
  } while (count);
  for (int digits = 1; group_count; digits = 18)
    printf("%0*" PRIu64, digits, groups[--group_count]);
  free(groups);
}

// A long double has the range of an f128, and more digits than are printed.
EXPORT void mlirc_print_f128(const uint64_t *words) {
  enum { HIGH_FRACTION_BITS = 48, TOP_EXPONENT = 0x7fff, BIAS = 16383 };
  int exponent = (int)(words[1] >> HIGH_FRACTION_BITS & TOP_EXPONENT);
  uint64_t high = words[1] & ((UINT64_C(1) << HIGH_FRACTION_BITS) - 1);
  long double fraction = ldexpl(high + ldexpl(words[0], -64), -HIGH_FRACTION_BITS);
  long double size = exponent == TOP_EXPONENT ? (fraction > 0 ? NAN : INFINITY)
                     : exponent               ? ldexpl(1 + fraction, exponent - BIAS)
                                              : ldexpl(fraction, 1 - BIAS);
  printf("%Lg", (int64_t)words[1] < 0 ? -size : size);
}
