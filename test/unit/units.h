// Each file of unit tests lists its tests here. A test's state is a fresh Context.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define EACH_TEST(X)                                                                               \
  X(every_row_decodes)                                                                             \
  X(every_syntax_names_each_operand_once)                                                          \
  X(narrow_floats_survive_a_round_trip)                                                            \
  X(floats_round_to_nearest_even)                                                                  \
  X(products_intersect_and_sums_unite)

#define DECLARE_TEST(name) void name(void **state);
EACH_TEST(DECLARE_TEST)
