// Integer powers, for the math and complex dialects.
#pragma once

#include "frontend/dialect/scalar.h"

// `base` to the absolute value of `exponent`, by repeated squaring.
Value *power_of_magnitude(Builder *b, Value *base, Value *exponent);

// For a float or complex base, where a negative exponent gives the reciprocal.
Value *signed_power(Builder *b, Value *base, Value *exponent);
