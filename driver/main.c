// The commands.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>

#include "codegen/codegen.h"
#include "driver/entry.h"
#include "driver/files.h"
#include "driver/link.h"
#include "driver/options.h"
#include "driver/pipeline.h"
#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "frontend/text/printer.h"
#include "runtime/runtime.h"

static Op *load_module(Context *ctx, const char *path) {
  Op *module = parse_source(ctx, read_source(ctx, path));
  verify(module);
  arena_clear(&ctx->scratch);
  return module;
}

static LowerOptions lower_options(const Options *options, Target target) {
  return (LowerOptions){!options->unoptimized,
                        options->strict_fp || options->unoptimized,
                        target,
                        options->remarks,
                        options->time_passes,
                        options->print_ir_after};
}

static Bytes compile(Op *module, const Options *options, OutputFormat format) {
  Machine machine = host_machine(!options->unoptimized);
  LowerOptions lowering = lower_options(options, machine.target);
  lower_module(module, &lowering);
  LLVMModuleRef llvm = generate_llvm(module, &machine);
  Bytes code = emit_code(module->ctx, llvm, &machine, format);
  dispose_llvm(llvm);
  LLVMDisposeTargetMachine(machine.llvm);
  return code;
}

static bool is_in_process(const char *name) { return dlsym(RTLD_DEFAULT, name); }

static Bytes compile_program(Context *ctx, const Options *options) {
  Op *module = load_module(ctx, options->input);
  bool alone = !options->link_inputs.count;
  add_entry(module, options->entry, alone);
  if (alone)
    require_defined(module, is_in_process);
  return compile(module, options, FORMAT_OBJECT);
}

static int run(Context *ctx, const Options *options) {
  if (options->link_inputs.count)
    error_at(ctx, NO_LOC, "'run' cannot link with '%s'", options->link_inputs.at[0]);
  uintptr_t entry = load_object(ctx, compile_program(ctx, options), ENTRY_SYMBOL);
  return mlirc_start((int (*)(void))entry); // NOLINT(performance-no-int-to-ptr)
}

// As with cc: the input's name with another suffix, in the working directory.
static void compile_to_file(Context *ctx, const Options *options, OutputFormat output_format,
                            const char *suffix) {
  const char *name = basename(options->input), *dot = strrchr(name, '.');
  Bytes code = compile(load_module(ctx, options->input), options, output_format);
  const char *output =
      same_text(name, "-")
          ? "-"
          : format(ctx, "%.*s%s", dot ? (int)(dot - name) : (int)strlen(name), name, suffix);
  write_output(ctx, options->output ? options->output : output, code);
}

static void optimize_and_print(Context *ctx, const Options *options) {
  Op *module = load_module(ctx, options->input);
  LowerOptions lowering = lower_options(options, (Target){0});
  run_named_passes(module, options->passes, &lowering);
  write_output(ctx, options->output ? options->output : "-",
               print_module(module, options->print_generic));
}

static int execute(Context *ctx, int argc, const char **argv) {
  const Options parsed = parse_options(ctx, (Names){argv, argc, 0}), *options = &parsed;
  switch (options->command) {
  case COMMAND_EXECUTABLE:
    link_executable(ctx, compile_program(ctx, options), options->link_inputs,
                    options->output ? options->output : "a.out");
    break;
  case COMMAND_OBJECT: compile_to_file(ctx, options, FORMAT_OBJECT, ".o"); break;
  case COMMAND_ASSEMBLY: compile_to_file(ctx, options, FORMAT_ASSEMBLY, ".s"); break;
  case COMMAND_LLVM_IR: compile_to_file(ctx, options, FORMAT_LLVM_IR, ".ll"); break;
  case COMMAND_RUN: return run(ctx, options);
  case COMMAND_OPT: optimize_and_print(ctx, options); break;
  case COMMAND_HELP: print_help(); break;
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
