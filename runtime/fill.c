// Fills with a constant, which every program has, and which need no code of their own.
#include <string.h>

#include "runtime/runtime.h"

enum { LEAST_BYTES_PER_TASK = 1 << 18, CACHE_LINE = 64 };

typedef struct {
  char *start;
  int64_t size, step;
  uint64_t pattern;
} Fill;

static void fill_part(void *captures, int64_t index) {
  const Fill *fill = captures;
  int64_t first = index * fill->step, left = fill->size - first;
  size_t size = (size_t)(left < fill->step ? left : fill->step);
  char *at = fill->start + first;
  uint64_t word = fill->pattern, line[] = {word, word, word, word, word, word, word, word};
  if (!word) {
    memset(at, 0, size);
    return;
  }
  for (; size >= sizeof line; size -= sizeof line, at += sizeof line)
    memcpy(at, line, sizeof line);
  memcpy(at, line, size);
}

void mlirc_fill(void *start, int64_t size, uint64_t pattern) {
  if (size <= 0)
    return;
  int64_t parts = size < 2L * LEAST_BYTES_PER_TASK ? 1 : mlirc_thread_count();
  int64_t step = size / parts < LEAST_BYTES_PER_TASK ? LEAST_BYTES_PER_TASK : size / parts;
  Fill fill = {start, size, parts == 1 ? size : (step + CACHE_LINE) & -CACHE_LINE, pattern};
  mlirc_run_tasks(fill_part, &fill, (size + fill.step - 1) / fill.step);
}
