// Zero fills, which every program has, and which need no code of their own.
#include <string.h>

#include "runtime/runtime.h"

enum { LEAST_BYTES_PER_TASK = 1 << 18, CACHE_LINE = 64 };

typedef struct {
  char *start;
  int64_t size, step;
} Region;

static void clear_part(void *captures, int64_t index) {
  const Region *region = captures;
  int64_t first = index * region->step, left = region->size - first;
  memset(region->start + first, 0, (size_t)(left < region->step ? left : region->step));
}

void mlirc_clear(void *start, int64_t size) {
  if (size <= 0)
    return;
  int64_t parts = size < 2L * LEAST_BYTES_PER_TASK ? 1 : mlirc_thread_count();
  int64_t step = size / parts < LEAST_BYTES_PER_TASK ? LEAST_BYTES_PER_TASK : size / parts;
  Region region = {start, size, parts == 1 ? size : (step + CACHE_LINE) & -CACHE_LINE};
  mlirc_run_tasks(clear_part, &region, (size + region.step - 1) / region.step);
}
