// Failing, the clock and the environment.
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime/runtime.h"

void (*mlirc_on_failure)(void);

void mlirc_use_signal_stack(SignalStack *stack) {
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof *stack}, NULL);
}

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
  if (mlirc_on_failure)
    mlirc_on_failure();
  _exit(1);
}

void mlirc_fail(const char *where, const char *message) { mlirc_failf(where, "%s", message); }

REPLACEABLE int64_t nanoTime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}
ALIAS(_mlir_ciface_nanoTime, nanoTime);

REPLACEABLE double rtclock(void) { return 1e-9 * (double)nanoTime(); }
ALIAS(_mlir_ciface_rtclock, rtclock);

REPLACEABLE const char *getTensorFilename(int64_t number) {
  char name[32];
  snprintf(name, sizeof name, "TENSOR%" PRId64, number);
  const char *path = getenv(name);
  if (!path)
    mlirc_failf("getTensorFilename", "the environment variable %s is not set", name);
  return path;
}
