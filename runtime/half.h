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
