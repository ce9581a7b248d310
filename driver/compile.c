#include "driver/compile.h"

#include "codegen/backend.h"
#include "driver/entry.h"
#include "driver/libraries.h"
#include "driver/pipeline.h"
#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "runtime/runtime.h"

Op *load_module(Context *ctx, const Source *source) {
  Op *module = parse_source(ctx, source);
  verify(module);
  arena_clear(&ctx->scratch);
  return module;
}

LowerOptions lower_options(const Options *options, Target target) {
  return (LowerOptions){.optimize = options->machine.optimize,
                        .strict_fp = options->strict_fp || !options->machine.optimize,
                        .target = target,
                        .remarks = options->remarks,
                        .time_passes = options->time_passes,
                        .print_ir_after = options->print_ir_after};
}

static Machine lower_for_machine(Op *module, const Options *options) {
  Machine machine = create_machine(module->ctx, &options->machine);
  LowerOptions lowering = lower_options(options, machine.target);
  lower_module(module, &lowering);
  return machine;
}

Bytes compile_library(Op *module, const Options *options, OutputFormat format) {
  Machine machine = lower_for_machine(module, options);
  return emit_code(module->ctx, generate_llvm(module, &machine), &machine, format);
}

Objects compile_program(Op *module, const Options *options) {
  Machine machine = lower_for_machine(module, options);
  return compile_in_parts(module, &machine);
}

int run_program(Op *module, const Options *options) {
  Context *ctx = module->ctx;
  require_defined(module, find_external);
  uintptr_t entry =
      load_objects(ctx, compile_program(module, options), find_external, ENTRY_SYMBOL);
  return mlirc_start((int (*)(void))entry); // NOLINT(performance-no-int-to-ptr)
}
