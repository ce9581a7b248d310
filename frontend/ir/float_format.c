#include "frontend/ir/float_format.h"

#include <math.h>
#include <stdint.h>

#define FORMAT(name, width, exponent, fraction, bias_, specials_, ...)                             \
  {name, width, exponent, fraction, .bias = (bias_), .specials = SPECIALS_##specials_, __VA_ARGS__}

const FloatFormat float_formats[] = {
    [FLOAT_F16] = FORMAT("f16", 16, 5, 10, 15, IEEE, ),
    [FLOAT_BF16] = FORMAT("bf16", 16, 8, 7, 127, IEEE, ),
    [FLOAT_F32] = FORMAT("f32", 32, 8, 23, 127, IEEE, ),
    [FLOAT_F64] = FORMAT("f64", 64, 11, 52, 1023, IEEE, ),
    [FLOAT_F80] = FORMAT("f80", 80, 15, 63, 16383, IEEE, .stores_leading_bit = true),
    [FLOAT_F128] = FORMAT("f128", 128, 15, 112, 16383, IEEE, ),
    FORMAT("tf32", 19, 8, 10, 127, IEEE, ),
    FORMAT("f8E5M2", 8, 5, 2, 15, IEEE, ),
    FORMAT("f8E4M3", 8, 4, 3, 7, IEEE, ),
    FORMAT("f8E3M4", 8, 3, 4, 3, IEEE, ),
    FORMAT("f8E4M3FN", 8, 4, 3, 7, NAN_ONES, ),
    FORMAT("f8E5M2FNUZ", 8, 5, 2, 16, NAN_SIGN, ),
    FORMAT("f8E4M3FNUZ", 8, 4, 3, 8, NAN_SIGN, ),
    FORMAT("f8E4M3B11FNUZ", 8, 4, 3, 11, NAN_SIGN, ),
    FORMAT("f8E8M0FNU", 8, 8, 0, 127, NAN_ONES, .exponent_only = true),
    FORMAT("f6E2M3FN", 6, 2, 3, 1, NONE, ),
    FORMAT("f6E3M2FN", 6, 3, 2, 3, NONE, ),
    FORMAT("f4E2M1FN", 4, 2, 1, 1, NONE, ),
    {0},
};

// A "magnitude" is the exponent and fraction fields side by side, which orders like the number.

static FloatBits bit(int position) { return (FloatBits)1 << position; }

static FloatBits all_ones(const FloatFormat *format) {
  return bit(format->exponent_bits + format->fraction_bits) - 1;
}

static FloatBits largest_finite(const FloatFormat *format) {
  switch (format->specials) {
  case SPECIALS_IEEE: return all_ones(format) - bit(format->fraction_bits);
  case SPECIALS_NAN_ONES: return all_ones(format) - 1;
  default: return all_ones(format);
  }
}

static FloatBits assemble(const FloatFormat *format, bool negative, FloatBits magnitude) {
  if (format->stores_leading_bit) {
    FloatBits exponent = magnitude >> format->fraction_bits;
    FloatBits fraction = magnitude & (bit(format->fraction_bits) - 1);
    magnitude = (exponent << 1 | (exponent != 0)) << format->fraction_bits | fraction;
  }
  return magnitude | (negative && !format->exponent_only ? bit(format->width - 1) : 0);
}

static FloatBits encode_beyond_range(const FloatFormat *format, bool negative, bool is_nan) {
  FloatBits beyond = largest_finite(format) + 1;
  switch (format->specials) {
  case SPECIALS_IEEE:
    return assemble(format, negative, beyond | (is_nan ? bit(format->fraction_bits - 1) : 0));
  case SPECIALS_NAN_ONES: return assemble(format, negative, beyond);
  case SPECIALS_NAN_SIGN: return assemble(format, true, 0);
  default: return assemble(format, negative, is_nan ? 0 : beyond - 1);
  }
}

FloatBits float_encode(const FloatFormat *format, double value) {
  bool negative = signbit(value);
  if (!isfinite(value))
    return encode_beyond_range(format, negative, isnan(value));
  if (format == &float_formats[FLOAT_F32])
    return ((union {
             float real;
             uint32_t bits;
           }){(float)value})
        .bits;
  if (format == &float_formats[FLOAT_F64])
    return ((union {
             double real;
             uint64_t bits;
           }){value})
        .bits;
  int lowest = !format->exponent_only - format->bias;
  int exponent = value == 0 || ilogb(value) < lowest ? lowest : ilogb(value);
  // The leading bit of a normal number carries into the exponent field.
  FloatBits magnitude = (FloatBits)nearbyint(ldexp(fabs(value), format->fraction_bits - exponent));
  magnitude += (FloatBits)(exponent - lowest) << format->fraction_bits;
  magnitude -= format->exponent_only && magnitude;
  if (magnitude > largest_finite(format))
    return encode_beyond_range(format, negative, false);
  return assemble(format, negative && (magnitude || format->specials != SPECIALS_NAN_SIGN),
                  magnitude);
}

double float_decode(const FloatFormat *format, FloatBits bits) {
  double sign = !format->exponent_only && bits & bit(format->width - 1) ? -1 : 1;
  FloatBits fraction = bits & (bit(format->fraction_bits) - 1);
  FloatBits exponent = bits >> (format->fraction_bits + format->stores_leading_bit) &
                       (bit(format->exponent_bits) - 1);
  FloatBits magnitude = exponent << format->fraction_bits | fraction;
  if (magnitude > largest_finite(format))
    return copysign(format->specials == SPECIALS_IEEE && !fraction ? INFINITY : NAN, sign);
  if (format->specials == SPECIALS_NAN_SIGN && sign < 0 && !magnitude)
    return NAN;
  bool normal = exponent || format->exponent_only;
  double significand = (double)(fraction | (normal ? bit(format->fraction_bits) : 0));
  return sign * ldexp(significand, (int)exponent + !normal - format->bias - format->fraction_bits);
}
