// The command line, of mlirc and of mlirc-runner.
#pragma once

#include "codegen/codegen.h"

// Of two commands on one line, the later in this list counts.
typedef enum {
  COMMAND_EXECUTABLE,
  COMMAND_SHARED,
  COMMAND_OBJECT,
  COMMAND_ASSEMBLY,
  COMMAND_LLVM_IR,
  COMMAND_RUN,
  COMMAND_OPT,
  COMMAND_RUNNER,
  COMMAND_JIT_SUPPORT,
  COMMAND_LIST_OPS,
  COMMAND_HELP,
  COMMAND_VERSION,
} Command;

typedef struct {
  Names args;
  Command command;
  bool is_runner;
  Names inputs;       // MLIR files; "-" is standard input
  const char *output; // NULL for the command's default
  const char *entry;
  Names link_inputs; // objects, libraries, -l and -L, in order
  Names passes;      // for opt: the flags that are not mlirc's own
  MachineOptions machine;
  const char *print_ir_after;
  Names data_options; // --input, --output and --bench, for the program
  Names fault_files;  // see jit_trace.h
  const char *header;
  bool is_static, sanitize, strict_fp, print_generic, remarks, time_passes;
  // The runner's.
  const char *result_kind;
  Names shared_libraries;
  bool dump_object;
} Options;

Options parse_options(Context *ctx, Names args);

// The `argv` of the program that is run.
const char *const *program_arguments(Context *ctx, const Options *options);
void print_help(const Options *options);
