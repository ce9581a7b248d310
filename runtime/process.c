// Starting and failing, the clock and the environment.
#include <inttypes.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime/runtime.h"

// Freed buffers up to the first size stay with the process, up to the second in all, so that a
// kernel in a loop does not fault its pages in again.
enum { LARGEST_KEPT_BUFFER = 32 << 20, MOST_KEPT_MEMORY = 256 << 20 };

int mlirc_start(int (*entry)(void)) {
  mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BUFFER);
  mallopt(M_TRIM_THRESHOLD, MOST_KEPT_MEMORY);
  int status = entry();
  if (fflush(stdout) || ferror(stdout))
    mlirc_failf("mlirc", "cannot write the program's output");
  return status;
}

EXPORT void mlirc_at_exit(void (*destructor)(void)) { atexit(destructor); }

// Other threads may still be running, so this skips the handlers that `exit` would call.
void mlirc_failf(const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(NULL);
  flockfile(stderr);
  fprintf(stderr, "%s: error: ", where);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(1);
}

void mlirc_fail(const char *where, const char *message) { mlirc_failf(where, "%s", message); }

EXPORT int64_t nanoTime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}
ALIAS(_mlir_ciface_nanoTime, nanoTime);

EXPORT double rtclock(void) { return 1e-9 * (double)nanoTime(); }
ALIAS(_mlir_ciface_rtclock, rtclock);

EXPORT const char *getTensorFilename(int64_t number) {
  char name[32];
  snprintf(name, sizeof name, "TENSOR%" PRId64, number);
  const char *path = getenv(name);
  if (!path)
    mlirc_failf("getTensorFilename", "the environment variable %s is not set", name);
  return path;
}
