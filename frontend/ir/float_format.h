// The binary floating-point formats, and conversion between their bits and `double`.
#pragma once

#include <stdbool.h>

typedef unsigned __int128 FloatBits;

typedef enum {
  SPECIALS_IEEE,     // the largest exponent holds the infinities and NaNs
  SPECIALS_NAN_ONES, // no infinities; all ones is NaN
  SPECIALS_NAN_SIGN, // no infinities; what would be negative zero is NaN
  SPECIALS_NONE,
} FloatSpecials;

typedef struct {
  const char *name;
  int width, exponent_bits, fraction_bits, bias;
  FloatSpecials specials;
  bool stores_leading_bit; // x87
  bool exponent_only;      // no sign and no zero
} FloatFormat;

typedef enum { FLOAT_F16, FLOAT_BF16, FLOAT_F32, FLOAT_F64, FLOAT_F80, FLOAT_F128 } FloatKind;

// Indexed by FloatKind; the narrow formats follow, and a row with no name ends the table.
extern const FloatFormat float_formats[];

// Rounds to nearest, ties to even.
FloatBits float_encode(const FloatFormat *format, double value);
double float_decode(const FloatFormat *format, FloatBits bits);
