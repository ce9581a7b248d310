// The `main` of an executable that mlirc links.
#include <stddef.h>

#include "runtime/program/program.h"

// mlirc defines these for each program. The last is a number, and no real address.
int mlirc_entry(void);
extern const SiteTable mlirc_site_tables[];
extern const char mlirc_cpu_features[];
static const char *const volatile cpu_features = mlirc_cpu_features;

static void print_trace(const Trace *trace) { mlirc_print_trace(trace, mlirc_site_tables); }

int main(int argc, const char **argv) {
  return mlirc_start(&(Program){.entry = mlirc_entry,
                                .arguments = argv + (argc > 0),
                                .cpu_features = (uintptr_t)cpu_features,
                                .tracer = {NULL, print_trace}});
}
