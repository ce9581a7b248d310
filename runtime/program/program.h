// Running a whole program, in an executable or in the JIT. Objects and shared libraries get nothing
// from this folder, and so leave the process as they find it.
#pragma once

#include "runtime/program/trace.h"

typedef struct {
  int (*entry)(void);           // the compiler writes this, as `mlirc_entry`
  const char *const *arguments; // for --input, --output and --bench; ended by NULL
  uint64_t cpu_features;        // a bit for each row of cpu_features.def that the code may use
  Tracer tracer;
  bool dies_of_signals; // rather than exit with 128 plus the signal's number
} Program;

// Sets up the process, runs the program and gives its exit status.
int mlirc_start(const Program *program);

// The program that was started.
extern Program mlirc_program;

// From now on, faults and failures print a back trace.
void mlirc_report_faults(void);
