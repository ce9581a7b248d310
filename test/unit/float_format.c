#include "frontend/ir/float_format.h"

#include <math.h>

#include "test/unit/units.h"

void narrow_floats_survive_a_round_trip(void **state) {
  (void)state;
  for (const FloatFormat *format = float_formats; format->name; format++) {
    for (uint64_t bits = 0; format->width <= 16 && bits >> format->width == 0; bits++) {
      double value = float_decode(format, bits);
      if (!isnan(value))
        assert_int_equal((uint64_t)float_encode(format, value), bits);
    }
  }
}

void floats_round_to_nearest_even(void **state) {
  (void)state;
  const FloatFormat *half = &float_formats[FLOAT_F16];
  assert_int_equal((uint64_t)float_encode(half, 2049), 0x6800);
  assert_int_equal((uint64_t)float_encode(half, 2051), 0x6802);
  assert_int_equal((uint64_t)float_encode(half, 65520), 0x7C00);
  assert_int_equal((uint64_t)float_encode(half, 0x1p-24), 1);
  assert_int_equal((uint64_t)float_encode(&float_formats[FLOAT_F32], 0.1), 0x3DCCCCCD);
  assert_int_equal((uint64_t)float_encode(&float_formats[FLOAT_F80], 1), UINT64_C(1) << 63);
}
