#include "frontend/support/context.h"
#include "test/unit/units.h"

static int set_up(void **state) {
  *state = context_create();
  return 0;
}

static int tear_down(void **state) {
  context_destroy(*state);
  return 0;
}

#define TEST_ROW(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down),

int main(void) {
  const struct CMUnitTest tests[] = {EACH_TEST(TEST_ROW)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
