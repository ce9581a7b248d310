// The 16-bit floats, which the runtime handles as their bits.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float bf16_value(uint16_t bits) {
  uint32_t wide = (uint32_t)bits << 16;
  float value;
  memcpy(&value, &wide, sizeof value);
  return value;
}

static inline float f16_value(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                    : exponent     ? (float)(fraction + 1024) * (float)(1 << exponent) * 0x1p-25f
                                   : (float)fraction * 0x1p-24f;
  return bits >> 15 ? -magnitude : magnitude;
}

// Rounds to nearest, ties to even.
static inline uint16_t f16_bits(double value) {
  int sign = signbit(value) ? 0x8000 : 0, exponent;
  double magnitude = fabs(value);
  if (isnan(value) || magnitude >= 65520)
    return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
  frexp(magnitude < 0x1p-14 ? 0x1p-14 : magnitude, &exponent);
  return (uint16_t)(sign | (((exponent + 13) << 10) + (int)rint(ldexp(magnitude, 11 - exponent))));
}
