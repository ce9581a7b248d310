#include "driver/compile.h"

#include <dlfcn.h>

#include "codegen/backend.h"
#include "codegen/large_constants.h"
#include "codegen/site_table.h"
#include "driver/files.h"
#include "driver/jit_trace.h"
#include "driver/libraries.h"
#include "driver/link.h"
#include "driver/merge.h"
#include "driver/pipeline.h"
#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "lower/prepare/prepare.h"
#include "lower/sanitize/sanitize.h"
#include "lower/simplify/symbols.h"
#include "runtime/program/program.h"

void read_inputs(Context *ctx, const Options *options) {
  for (int i = 0; i < options->inputs.count; i++) {
    const char *name = options->inputs.at[i];
    const char *path = i + 1 < options->fault_files.count ? options->fault_files.at[i + 1] : name;
    read_source(ctx, path, same_text(name, "-") ? "<stdin>" : name);
  }
}

Op *load_module(Context *ctx, const Source *source) {
  Op *module = parse_source(ctx, source);
  verify(module);
  flatten_modules(module, NULL);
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

static Machine lower_for(Op *module, const Options *options, Purpose purpose) {
  MachineOptions wanted = options->machine;
  wanted.purpose = purpose;
  wanted.marks_sites = purpose == FOR_EXECUTABLE || options->fault_files.count;
  Machine machine = create_machine(module->ctx, &wanted);
  LowerOptions lowering = lower_options(options, machine.target);
  lower_module(module, &lowering);
  return machine;
}

Bytes compile_library(Op *module, const Options *options, OutputFormat format) {
  if (options->sanitize)
    sanitize(module, NULL);
  Machine machine = lower_for(module, options,
                              options->command == COMMAND_SHARED ? FOR_SHARED_LIBRARY : FOR_OBJECT);
  return emit_code(module->ctx, generate_llvm(module, &machine), &machine, format);
}

static void make_program(Op *module, const Options *options, bool alone) {
  if (options->sanitize)
    sanitize(module, NULL);
  bool may_repeat = options->command == COMMAND_EXECUTABLE;
  FOR_EACH (option, options->data_options)
    may_repeat |= starts_with(option, "bench");
  add_entry(module, options->entry,
            (may_repeat ? ENTRY_MAY_REPEAT : 0) | (alone ? ENTRY_ALONE : 0) |
                (options->is_runner ? ENTRY_PRINTS_STATUS : 0) |
                (options->data_options.count ? ENTRY_TAKES_OPTIONS : 0));
}

static bool leaves_main_to_others(const Op *module, const Options *options) {
  const Op *entry = find_symbol(module, options->entry);
  return options->link_inputs.count && same_text(options->entry, "main") &&
         !(entry && is_definition(entry));
}

FilePieces compile_executable(Op *module, const Options *options) {
  if (leaves_main_to_others(module, options)) {
    Bytes object = compile_library(module, options, FORMAT_OBJECT);
    return in_one_piece(module->ctx,
                        link_executable(module->ctx, options, (Objects){&object, 1, 0}, 0));
  }
  bool alone = !options->link_inputs.count && !options->shared_libraries.count;
  make_program(module, options, alone);
  if (alone) {
    remove_unused_symbols(module);
    require_defined(module, find_external);
  }
  Machine machine = lower_for(module, options, FOR_EXECUTABLE);
  Objects objects = compile_in_parts(module, &machine);
  PUSH(module->ctx, objects, site_tables_object(module->ctx, objects, &machine));
  add_constants_object(module, &objects, !options->link_inputs.count);
  return insert_constants(module,
                          link_executable(module->ctx, options, objects, machine.cpu_features));
}

// mlir-runner goes on without a library that is missing, but not without any function.
static void find_libraries(const Op *module, const Options *options) {
  FOR_EACH (path, options->shared_libraries) {
    if (add_library(module->ctx, path))
      continue;
    if (!options->is_runner)
      error_at(module->ctx, NO_LOC, "cannot load %s", dlerror());
    report(module->ctx, SEVERITY_WARNING, NO_LOC, "cannot load %s", dlerror());
  }
  require_defined(module, find_external);
}

int run_program(Op *module, const Options *options) {
  Context *ctx = module->ctx;
  bool explains = options->fault_files.count;
  make_program(module, options, true);
  if (!options->is_runner)
    remove_unused_symbols(module);
  if (!explains)
    find_libraries(module, options);
  Machine machine = lower_for(module, options, FOR_JIT);
  Objects objects = compile_in_parts(module, &machine);
  if (explains) {
    explain_fault(ctx, options, objects);
    return 0;
  }
  LoadedProgram loaded =
      load_objects(module, objects, find_external, ENTRY_SYMBOL, machine.debug_info);
  return mlirc_start(
      &(Program){.entry = (int (*)(void))loaded.entry, // NOLINT(performance-no-int-to-ptr)
                 .arguments = program_arguments(ctx, options) + 1,
                 .cpu_features = machine.cpu_features,
                 .tracer = jit_tracer(ctx, options, loaded.text_addresses),
                 .dies_of_signals = options->is_runner});
}
