// Multiplying and printing numbers of more than 64 bits, which come as little-endian words.
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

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
  if ((int64_t)words[count - 1] < 0) {
    putchar('-');
    bool carry = true;
    for (int64_t i = 0; i < count; i++) {
      words[i] = ~words[i] + carry;
      carry = carry && !words[i];
    }
  }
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
