#include "frontend/support/progress.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MILLISECONDS = 1000 };

// The cursor stays at the start of the line, so that a message can overwrite it.
#define ERASE_LINE "\r\033[K"

static atomic_bool shown;

double elapsed_milliseconds(void) {
  static double start;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double milliseconds = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
  if (start == 0)
    start = milliseconds;
  return milliseconds - start;
}

void show_progress(const char *step, int done, int total) {
  if (elapsed_milliseconds() < QUIET_MILLISECONDS || !isatty(STDERR_FILENO))
    return;
  shown = true;
  fprintf(stderr, total ? ERASE_LINE "mlirc: %s %d/%d\r" : ERASE_LINE "mlirc: %s\r", step, done,
          total);
}

void clear_progress(void) {
  if (atomic_exchange(&shown, false))
    fputs(ERASE_LINE, stderr);
}
