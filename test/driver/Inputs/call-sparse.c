// Calls a function of sparse-data.mlir, whose header the command line includes.
#include <assert.h>
#include <stdlib.h>

#define ARRAY(type, data) &(type){data, data, 0, {sizeof data / sizeof *data}, {1}}

int main(void) {
  int64_t positions[] = {0, 0, 2};
  int32_t columns[] = {1, 4};
  double values[] = {1.5, -2};
  float dense = 3;
  twice_results r;
  _mlir_ciface_twice(&r, 2, 5, ARRAY(mlirc_memref_1d_index, positions),
                     ARRAY(mlirc_memref_1d_i32, columns), ARRAY(mlirc_memref_1d_f64, values),
                     &(mlirc_memref_2d_f32){&dense, &dense, 0, {1, 1}, {1, 1}});
  assert(r.result0_size0 == 2 && r.result0_size1 == 5 && r.result0_values.sizes[0] == 2);
  assert(r.result0_coordinates1.aligned[1] == 4 && r.result0_values.aligned[1] == -4);
  assert(values[1] == -2 && r.result1.aligned[0] == 3);
  free(r.result0_positions1.allocated);
  free(r.result0_coordinates1.allocated);
  free(r.result0_values.allocated);
  free(r.result1.allocated);
  return 0;
}
