#include "driver/pipeline.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "frontend/ir/verify.h"
#include "frontend/text/printer.h"

static Pass *const pipeline[] = {
    inline_calls, canonicalize,               // simplify
    generalize,   check_sizes,  canonicalize, // one structured op
    bufferize,                                // sparse and dense
    schedule,     legalize,     canonicalize, eliminate_common_subexpressions,
};

static void run_pass(Op *module, Pass *pass, const LowerOptions *options) {
  pass(module, options);
  if (options->print_ir_after)
    fputs(print_module(module, false).at, stderr);
  if (getenv("MLIRC_VERIFY_EACH"))
    verify(module);
  arena_clear(&module->ctx->scratch);
}

void lower_module(Op *module, const LowerOptions *options) {
  for (int i = 0; i < COUNT_OF(pipeline); i++)
    run_pass(module, pipeline[i], options);
}

enum { MOST_STEPS = 4 };

// The first row that matches applies. One with no steps leaves its work to codegen.
typedef struct {
  const char *pattern;
  Pass *steps[MOST_STEPS];
} NamedPass;

#define BUFFERIZER {generalize, check_sizes, bufferize}

static const NamedPass named_passes[] = {
    {"canonicalize", {canonicalize}},     {"cse", {eliminate_common_subexpressions}},
    {"inline", {inline_calls}},           {"linalg-generalize-named-ops", {generalize}},
    {"sparsification", BUFFERIZER},       {"sparsification-and-bufferization", BUFFERIZER},
    {"one-shot-bufferize", BUFFERIZER},   {"arith-bufferize", BUFFERIZER},
    {"finalizing-bufferize", BUFFERIZER}, {"func-bufferize", BUFFERIZER},
    {"linalg-bufferize", BUFFERIZER},     {"scf-bufferize", BUFFERIZER},
    {"tensor-bufferize", BUFFERIZER},     {"convert-*-to-llvm", {0}},
    {"finalize-memref-to-llvm", {0}},     {"reconcile-unrealized-casts", {0}},
};

// A flag's `=options` are upstream's to tune, and mean nothing here.
static const NamedPass *find_pass(Context *ctx, const char *flag) {
  const char *name = format(ctx, "%.*s", (int)strcspn(flag, "="), flag);
  Names known = {0};
  for (int i = 0; i < COUNT_OF(named_passes); i++) {
    if (!fnmatch(named_passes[i].pattern, name, 0))
      return &named_passes[i];
    PUSH(ctx, known, named_passes[i].pattern);
  }
  error_at(ctx, NO_LOC, "unknown pass or option '--%s'%s", name, suggestion(ctx, name, known));
}

void run_named_passes(Op *module, Names flags, const LowerOptions *options) {
  Context *ctx = module->ctx;
  Text deferred = scratch_text(ctx);
  FOR_EACH (flag, flags)
    if (!find_pass(ctx, flag)->steps[0])
      text_format(&deferred, " --%s", flag);
  if (deferred.size)
    report(ctx, SEVERITY_NOTE, NO_LOC,
           "mlirc goes straight to LLVM IR, so these are left to codegen:%s",
           text_string(&deferred));
  FOR_EACH (flag, flags) {
    const NamedPass *named = find_pass(ctx, flag);
    for (int i = 0; i < MOST_STEPS && named->steps[i]; i++)
      run_pass(module, named->steps[i], options);
  }
}
