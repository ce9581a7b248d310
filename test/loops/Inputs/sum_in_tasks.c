// pool.mlir's function in C, which ThreadSanitizer can see into.
#include "runtime/runtime.h"

enum { TASKS = 7 };

typedef struct {
  int64_t n, sums[TASKS];
} Sum;

static void add_part(void *captures, int64_t index) {
  Sum *sum = captures;
  int64_t begin = sum->n * index / TASKS, end = sum->n * (index + 1) / TASKS;
  sum->sums[index] = (begin + end - 1) * (end - begin) / 2;
}

int64_t sum_below(int64_t n) {
  Sum sum = {.n = n};
  mlirc_run_tasks(add_part, &sum, TASKS);
  int64_t total = 0;
  for (int i = 0; i < TASKS; i++)
    total += sum.sums[i];
  return total;
}
