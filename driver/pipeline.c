#include "driver/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

#include "driver/entry.h"
#include "frontend/ir/verify.h"
#include "frontend/support/progress.h"
#include "frontend/text/printer.h"
#include "lower/loops/passes.h"
#include "lower/prepare/prepare.h"
#include "lower/sparsify/sparsify.h"
#include "lower/spirv/spirv.h"

enum { MOST_PASSES = 8 };

typedef struct {
  const char *name;
  Pass *passes[MOST_PASSES];
} Stage;

static const Stage pipeline[] = {
    {"parse", {0}},
    {"prepare", {lower_spirv, prepare, lower_affine, lower_openmp}},
    {"simplify", {inline_calls, canonicalize}},
    {"generalize", {generalize, check_sizes, canonicalize}},
    {"fuse", {fuse, canonicalize}},
    {"estimate", {estimate_work}},
    {"loops", {optimize_nests}},
    {"bufferize", {sparsify, bufferize}},
    {"schedule", {lower_parallel_loops, schedule}},
    {"legalize", {legalize, canonicalize, eliminate_common_subexpressions}},
    {"partition", {partition}},
};

static const Stage *find_stage(Context *ctx, const char *name) {
  Text known = scratch_text(ctx);
  for (int i = 0; i < COUNT_OF(pipeline); i++) {
    if (same_text(pipeline[i].name, name))
      return &pipeline[i];
    text_format(&known, "%s%s", i ? ", " : "", pipeline[i].name);
  }
  error_at(ctx, NO_LOC, "there is no stage '%s'; the stages are %s", name, text_string(&known));
}

void run_pass(Op *module, Pass *pass, const LowerOptions *options) {
  pass(module, options);
  if (getenv("MLIRC_VERIFY_EACH"))
    verify(module);
  arena_clear(&module->ctx->scratch);
}

void run_stage(Op *module, const char *name, const LowerOptions *options) {
  const Stage *stage = find_stage(module->ctx, name);
  double start = elapsed_milliseconds();
  for (int i = 0; i < MOST_PASSES && stage->passes[i]; i++)
    run_pass(module, stage->passes[i], options);
  if (options->time_passes && stage->passes[0])
    fprintf(stderr, "%10.3f ms  %s\n", elapsed_milliseconds() - start, name);
  if (options->print_ir_after && find_stage(module->ctx, options->print_ir_after) == stage)
    fputs(print_module(module, false).at, stderr);
}

void lower_module(Op *module, const LowerOptions *options) {
  Map heat = {.arena = &module->ctx->arena};
  LowerOptions whole = *options;
  whole.entry = ENTRY_SYMBOL;
  whole.heat = options->optimize ? &heat : NULL;
  for (int i = 0; i < COUNT_OF(pipeline); i++) {
    show_progress(pipeline[i].name, 0, 0);
    run_stage(module, pipeline[i].name, &whole);
  }
  clear_progress();
}
