// Calls dense.mlir from C or C++:
//
//   mlirc -c dense.mlir --emit-header=dense.h
//   cc main.c dense.o $(pkg-config --libs mlirc)
#include <stdio.h>
#include <stdlib.h>

#include "dense.h"

int main(void) {
  float x[] = {1, 2, 3, 4, 5, 6}, w[] = {1, -1, 0, -1, 1, 1};
  mlirc_memref_2d_f32 input = {x, x, 0, {2, 3}, {3, 1}}, weights = {w, w, 0, {3, 2}, {2, 1}};
  dense_results results;
  _mlir_ciface_dense(&results, &input, &weights);

  const mlirc_memref_2d_f32 *y = &results.result0;
  for (int64_t i = 0; i < y->sizes[0]; i++) {
    const float *row = y->aligned + y->offset + i * y->strides[0];
    printf("%g %g\n", row[0], row[y->strides[1]]);
  }
  printf("sum %g\n", results.result1);
  free(y->allocated);
  return 0;
}
