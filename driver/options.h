// The command line.
#pragma once

#include "frontend/support/diagnostic.h"

typedef enum {
  COMMAND_EXECUTABLE,
  COMMAND_OBJECT,
  COMMAND_ASSEMBLY,
  COMMAND_LLVM_IR,
  COMMAND_RUN,
  COMMAND_OPT,
  COMMAND_HELP,
  COMMAND_VERSION,
} Command;

typedef struct {
  Command command;
  const char *input;  // "-" for standard input
  const char *output; // NULL for the command's default
  const char *entry;
  Names link_inputs; // objects, libraries, -l and -L, in order
  Names passes;      // for opt: the flags that are not mlirc's own
  const char *print_ir_after;
  bool unoptimized, strict_fp, print_generic, remarks, time_passes;
} Options;

Options parse_options(Context *ctx, Names args);
void print_help(void);
