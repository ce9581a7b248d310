#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/program/program.h"
#include "runtime/runtime.h"

#if defined(__x86_64__)
#include <sys/platform/x86.h>
#define CPU_HAS(feature) CPU_FEATURE_ACTIVE(feature)
#else
#include <sys/auxv.h>
#define CPU_HAS(feature) (getauxval(AT_HWCAP) & HWCAP_##feature)
#endif

// Freed buffers up to the first size stay with the process, up to the second in all, so that a
// kernel in a loop does not fault its pages in again.
enum { LARGEST_KEPT_BUFFER = 32 << 20, MOST_KEPT_MEMORY = 256 << 20 };

Program mlirc_program;

static void check_cpu(uint64_t needed) {
  const struct {
    const char *name;
    bool is_present;
  } features[] = {
#define FEATURE(name, flag) {name, CPU_HAS(flag)},
#include "runtime/program/cpu_features.def"
  };
  int missing = 0;
  for (size_t i = 0; i < sizeof features / sizeof *features; i++)
    if (needed >> i & 1 && !features[i].is_present)
      fprintf(stderr,
              missing++ ? ", %s"
                        : "error: this CPU lacks instructions that the program was built for: %s",
              features[i].name);
  if (missing) {
    fputs("\nnote: build it on this machine, or choose an older CPU with -mcpu\n", stderr);
    exit(1);
  }
}

int mlirc_start(const Program *program) {
  mlirc_program = *program;
  check_cpu(program->cpu_features);
  mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BUFFER);
  mallopt(M_TRIM_THRESHOLD, MOST_KEPT_MEMORY);
  mlirc_report_faults();
  int status = program->entry();
  if (fflush(stdout) || ferror(stdout)) {
    fputs("error: cannot write the program's output\n", stderr);
    return 1;
  }
  return status;
}

EXPORT void mlirc_at_exit(void (*destructor)(void)) { atexit(destructor); }
