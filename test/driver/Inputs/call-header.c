// Calls the functions of header.mlir, whose header the command line includes.
#include <assert.h>

int main(void) {
  assert(_mlir_ciface_is_odd(7) == true && _mlir_ciface_is_odd(6) == false);
  assert(_mlir_ciface_a_b_c() == 7);
  int16_t cell = -3;
  mixed_results results;
  _mlir_ciface_mixed(&results, 1, 2, &(mlirc_memref_0d_i16){&cell, &cell, 0});
  assert(results.result0 == -3 && results.result1.imaginary == 2 && results.result2 == 0.5);
  return 0;
}
