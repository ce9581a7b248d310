#include "driver/runner.h"

#include <stdio.h>

#include "driver/compile.h"
#include "driver/files.h"
#include "frontend/ir/verify.h"

// Test suites match mlir-runner's line for each of these faults, so it precedes mlirc's own.
static void check_entry(const Op *module, const Options *options) {
  Context *ctx = module->ctx;
  const char *kind = options->result_kind;
  const Op *function = find_symbol(module, options->entry);
  if (!function || !has_trait(function, FUNCTION) || !op_body(function, 0)) {
    fputs("Error: entry point not found\n", stderr);
    function = find_entry(module, options->entry);
  }
  const Type *signature = signature_of(function);
  Types results = signature->results;
  if (find_name(NAMES("f32", "i32", "i64", "void"), kind) < 0) {
    fputs("Error: unsupported function type\n", stderr);
    error_at(ctx, NO_LOC,
             "expected -entry-point-result to be f32, i32, i64 or void, but found '%s'", kind);
  }
  if (signature->inputs.count) {
    fputs("Error: JIT can't invoke a main function expecting arguments\n", stderr);
    error_at(ctx, function->loc, "'%s' has arguments; 'mlirc run' can supply them, with --input",
             options->entry);
  }
  if (results.count > 1 || !same_text(kind, results.count ? type_text(results.at[0]) : "void")) {
    fprintf(stderr,
            same_text(kind, "void") ? "Error: expected %s function\n"
                                    : "Error: only single %s function result supported\n",
            kind);
    error_at(ctx, function->loc, "'%s' returns %s, but -entry-point-result is %s", options->entry,
             results.count ? types_text(ctx, results) : "nothing", kind);
  }
}

static void dump_object(Context *ctx, const Options *options) {
  Bytes object = compile_library(load_module(ctx, ctx->sources.at[0]), options, FORMAT_OBJECT);
  write_output(ctx, options->output ? options->output : format(ctx, "%s.o", options->inputs.at[0]),
               object, false);
}

int run_as_runner(Context *ctx, const Options *options) {
  Op *module = load_module(ctx, ctx->sources.at[0]);
  check_entry(module, options);
  if (options->dump_object && !options->fault_files.count)
    dump_object(ctx, options);
  return run_program(module, options);
}
