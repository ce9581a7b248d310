// The commands.
#include <errno.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/compile.h"
#include "driver/files.h"
#include "driver/header.h"
#include "driver/jit_trace.h"
#include "driver/link.h"
#include "driver/lld.h"
#include "driver/merge.h"
#include "driver/pipeline.h"
#include "driver/runner.h"
#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "frontend/text/printer.h"

static Op *load_inputs(Context *ctx, int first, int count) {
  Op *module = load_module(ctx, ctx->sources.at[first]);
  for (int i = first + 1; i < first + count; i++)
    merge_modules(module, load_module(ctx, ctx->sources.at[i]));
  return module;
}

static const char *spare_inputs(Context *ctx, const Options *options, const char *path) {
  struct stat output, input;
  FOR_EACH (name, options->inputs)
    if (!stat(path, &output) && !stat(name, &input) && S_ISREG(input.st_mode) &&
        output.st_dev == input.st_dev && output.st_ino == input.st_ino)
      error_at(ctx, NO_LOC, "the output would replace the input '%s'", name);
  return path;
}

static void build_executable(Context *ctx, const Options *options) {
  const char *output = spare_inputs(ctx, options, options->output ? options->output : "a.out");
  FilePieces program = options->inputs.count
                           ? compile_executable(load_inputs(ctx, 0, options->inputs.count), options)
                           : in_one_piece(ctx, link_executable(ctx, options, (Objects){0}, 0));
  write_and_discard_program(ctx, output, program);
}

// Objects and archives are lld's business, so with those the program is an executable in memory.
static int run(Context *ctx, const Options *options) {
  Op *module = load_inputs(ctx, 0, options->inputs.count);
  if (!options->link_inputs.count)
    return run_program(module, options);
  int file = memory_file((Bytes){0});
  FOR_EACH (piece, compile_executable(module, options))
    file = append_to(file, piece);
  fexecve(file, (char *const *)program_arguments(ctx, options), environ);
  error_at(ctx, NO_LOC, "cannot start the program: %s", strerror(errno));
}

// As with cc: the input's name with another suffix, in the working directory.
static const char *default_output(Context *ctx, const char *input, const char *suffix) {
  const char *name = basename(input), *dot = strrchr(name, '.');
  if (same_text(name, "-"))
    return "-";
  return format(ctx, "%.*s%s", dot ? (int)(dot - name) : (int)strlen(name), name, suffix);
}

static void build_library(Context *ctx, const Options *options, int first, int count) {
  static const struct {
    OutputFormat format;
    const char *suffix;
  } kinds[] = {[COMMAND_SHARED] = {FORMAT_OBJECT, ".so"},
               [COMMAND_OBJECT] = {FORMAT_OBJECT, ".o"},
               [COMMAND_ASSEMBLY] = {FORMAT_ASSEMBLY, ".s"},
               [COMMAND_LLVM_IR] = {FORMAT_LLVM_IR, ".ll"}};
  bool is_shared = options->command == COMMAND_SHARED;
  const char *fallback =
      default_output(ctx, options->inputs.at[first], kinds[options->command].suffix);
  const char *output =
      intern(ctx, spare_inputs(ctx, options, options->output ? options->output : fallback));
  if (options->header)
    spare_inputs(ctx, options, options->header);
  Op *module = load_inputs(ctx, first, count);
  Bytes header = options->header ? make_header(module) : (Bytes){0};
  Bytes code = compile_library(module, options, kinds[options->command].format);
  if (is_shared)
    code = link_shared_library(ctx, options, code, basename(output));
  write_output(ctx, output, code, is_shared);
  if (options->header)
    write_output(ctx, options->header, header, false);
}

// Without a name for the output, each input gets its own.
static void build_libraries(Context *ctx, const Options *options) {
  bool as_one = options->output || options->header || options->command == COMMAND_SHARED;
  int count = as_one ? options->inputs.count : 1;
  for (int first = 0; first < options->inputs.count; first += count)
    build_library(ctx, options, first, count);
}

static void write_custom(FILE *out, const void *module) { write_module(module, false, out); }
static void write_generic(FILE *out, const void *module) { write_module(module, true, out); }

static void optimize_and_print(Context *ctx, const Options *options) {
  Op *module = parse_source(ctx, ctx->sources.at[0]);
  verify(module);
  LowerOptions lowering = lower_options(options, (Target){0});
  run_named_passes(module, options->passes, &lowering);
  stream_output(ctx, options->output ? options->output : "-",
                options->print_generic ? write_generic : write_custom, module);
}

static void list_ops(void) {
  for (OpCode code = OP_NONE + 1; code < OP_COUNT; code++)
    puts(op_info(code)->name);
}

// Such as an instruction that the target lacks. Any thread may get here.
static void on_llvm_error(const char *reason) {
  fprintf(stderr, "mlirc: error: LLVM cannot compile the program: %s\n", reason);
  _exit(1);
}

static int execute(Context *ctx, int argc, const char **argv) {
  Options *options = NEW(&ctx->arena, Options); // a fault in a destructor still needs them
  *options = parse_options(ctx, (Names){argv, argc, 0});
  if (options->fault_files.count)
    begin_explaining();
  if (options->command < COMMAND_JIT_SUPPORT)
    read_inputs(ctx, options);
  LLVMInstallFatalErrorHandler(on_llvm_error);
  call_when_out_of_memory(out_of_memory);
  switch (options->command) {
  case COMMAND_EXECUTABLE: build_executable(ctx, options); break;
  case COMMAND_SHARED:
  case COMMAND_OBJECT:
  case COMMAND_ASSEMBLY:
  case COMMAND_LLVM_IR: build_libraries(ctx, options); break;
  case COMMAND_RUN: return run(ctx, options);
  case COMMAND_OPT: optimize_and_print(ctx, options); break;
  case COMMAND_RUNNER: return run_as_runner(ctx, options);
  case COMMAND_JIT_SUPPORT: puts("true"); break;
  case COMMAND_LIST_OPS: list_ops(); break;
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
