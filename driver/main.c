// The commands.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>

#include "driver/compile.h"
#include "driver/entry.h"
#include "driver/files.h"
#include "driver/libraries.h"
#include "driver/link.h"
#include "driver/pipeline.h"
#include "driver/runner.h"
#include "frontend/text/printer.h"

static Op *load_inputs(Context *ctx, const Options *options) {
  if (options->inputs.count > 1)
    error_at(ctx, NO_LOC, "expected one MLIR file");
  return load_module(ctx, read_source(ctx, options->inputs.at[0]));
}

static void build_executable(Context *ctx, const Options *options) {
  Op *module = load_inputs(ctx, options);
  bool alone = !options->link_inputs.count;
  add_entry(module, options->entry, alone ? ENTRY_ALONE : 0);
  if (alone)
    require_defined(module, find_external);
  link_executable(ctx, compile_program(module, options), options->link_inputs,
                  options->output ? options->output : "a.out");
}

static int run(Context *ctx, const Options *options) {
  if (options->link_inputs.count)
    error_at(ctx, NO_LOC, "'run' cannot link with '%s'", options->link_inputs.at[0]);
  Op *module = load_inputs(ctx, options);
  FOR_EACH (path, options->shared_libraries)
    if (!add_library(ctx, path))
      error_at(ctx, NO_LOC, "cannot load %s", dlerror());
  add_entry(module, options->entry, ENTRY_ALONE);
  return run_program(module, options);
}

// As with cc: the input's name with another suffix, in the working directory.
static void compile_to_file(Context *ctx, const Options *options, OutputFormat output_format,
                            const char *suffix) {
  const char *name = basename(options->inputs.at[0]), *dot = strrchr(name, '.');
  Bytes code = compile_library(load_inputs(ctx, options), options, output_format);
  const char *output =
      same_text(name, "-")
          ? "-"
          : format(ctx, "%.*s%s", dot ? (int)(dot - name) : (int)strlen(name), name, suffix);
  write_output(ctx, options->output ? options->output : output, code);
}

static void optimize_and_print(Context *ctx, const Options *options) {
  Op *module = load_inputs(ctx, options);
  LowerOptions lowering = lower_options(options, (Target){0});
  run_named_passes(module, options->passes, &lowering);
  write_output(ctx, options->output ? options->output : "-",
               print_module(module, options->print_generic));
}

static int execute(Context *ctx, int argc, const char **argv) {
  const Options parsed = parse_options(ctx, (Names){argv, argc, 0}), *options = &parsed;
  switch (options->command) {
  case COMMAND_EXECUTABLE:
  case COMMAND_SHARED: build_executable(ctx, options); break;
  case COMMAND_OBJECT: compile_to_file(ctx, options, FORMAT_OBJECT, ".o"); break;
  case COMMAND_ASSEMBLY: compile_to_file(ctx, options, FORMAT_ASSEMBLY, ".s"); break;
  case COMMAND_LLVM_IR: compile_to_file(ctx, options, FORMAT_LLVM_IR, ".ll"); break;
  case COMMAND_RUN: return run(ctx, options);
  case COMMAND_OPT: optimize_and_print(ctx, options); break;
  case COMMAND_RUNNER: return run_as_runner(ctx, options);
  case COMMAND_JIT_SUPPORT: puts("true"); break;
  case COMMAND_HELP: print_help(options); break;
  case COMMAND_VERSION: puts("mlirc " MLIRC_VERSION " (LLVM " LLVM_VERSION_STRING ")"); break;
  }
  return 0;
}

// The context is left for the system to free, which is faster.
int main(int argc, const char **argv) {
  static Context *ctx;
  ctx = context_create();
  if (setjmp(ctx->on_error))
    return 1;
  return execute(ctx, argc, argv);
}
