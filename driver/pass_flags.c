// Upstream's pass flags, for `mlirc opt`. A flag runs the stages that it needs and names, so any
// order of flags is valid.
#include <fnmatch.h>

#include "driver/pipeline.h"
#include "lower/loops/passes.h"
#include "lower/spirv/spirv.h"

enum { MOST_STAGES = 6 };

// A row with neither a pass nor stages leaves its work to codegen.
typedef struct {
  const char *patterns; // with spaces between them
  Pass *pass;
  const char *stages[MOST_STAGES];
} PassFlag;

#define TO_BUFFERS "prepare", "generalize", "bufferize"

static void linalg_to_loops(Op *module, const LowerOptions *options) {
  LowerOptions plain = *options;
  plain.optimize = false;
  schedule(module, &plain);
}

// The first row that matches applies. Its stages run before its pass.
static const PassFlag pass_flags[] = {
    {"canonicalize sccp remove-dead-values", .pass = canonicalize},
    {"cse", .pass = eliminate_common_subexpressions},
    {"inline", inline_calls, {"prepare"}},
    {"convert-math-to-spirv", .pass = convert_math_to_spirv},
    {"convert-spirv-to-llvm", .pass = lower_spirv},
    {"lower-affine", .pass = lower_affine},
    {"convert-scf-to-cf convert-scf-to-std", .pass = lower_to_branches},
    {"linalg-generalize-named-ops convert-elementwise-to-linalg", .pass = generalize},
    {"linalg-fuse-elementwise-ops", .stages = {"generalize", "fuse"}},
    {"*-bufferize sparsification sparsification-and-bufferization", .stages = {TO_BUFFERS}},
    {"convert-linalg-to-*loops sparsifier sparse-compiler", linalg_to_loops, {TO_BUFFERS}},

    {.patterns = "convert-*-to-llvm convert-to-llvm finalize-memref-to-llvm lower-host-to-llvm "
                 "test-lower-to-llvm reconcile-unrealized-casts llvm-legalize-for-export "
                 "set-llvm-module-datalayout strip-debuginfo symbol-dce mem2reg sroa "
                 "control-flow-sink int-range-optimizations loop-invariant-* "
                 "duplicate-function-elimination"},
    {.patterns = "arith-expand arith-emulate-* arith-int-* arith-unsigned-when-equivalent math-* "
                 "convert-math-to-libm convert-math-to-funcs convert-complex-to-libm "
                 "convert-complex-to-standard test-math-* convert-*-to-apfloat"},
    {.patterns = "affine-* scf-* convert-scf-to-openmp"},
    {.patterns = "memref-expand memref-emulate-wide-int expand-realloc expand-strided-metadata "
                 "fold-memref-* flatten-memref normalize-memrefs resolve-*-result-dims "
                 "reify-result-shapes"},
    {.patterns = "convert-vector-to-scf lower-vector-* test-vector-*"},
    {.patterns = "linalg-* convert-tensor-to-linalg fold-tensor-subset-ops simplify-depthwise-conv "
                 "eliminate-*-tensors empty-tensor-to-alloc-tensor tensor-copy-insertion "
                 "buffer-deallocation* buffer-*hoisting bufferization-lower-deallocations "
                 "ownership-based-buffer-deallocation convert-bufferization-to-memref "
                 "drop-equivalent-buffer-results optimize-allocation-liveness "
                 "promote-buffers-to-stack"},
    {.patterns = "p*-sparsification-rewrite stage-sparse-ops lower-sparse-* sparse-reinterpret-map "
                 "sparse-tensor-codegen sparse-tensor-conversion sparse-buffer-rewrite "
                 "sparse-storage-specifier-to-llvm sparse-vectorization sparse-space-collapse"},
    {.patterns = "transform-interpreter transform-preload-library "
                 "test-transform-dialect-erase-schedule"},
};

static bool is_cpu_pass(const char *name) {
  FOR_EACH (other, NAMES("gpu", "nvvm", "xevm", "arm-sme", "async"))
    if (strstr(name, other))
      return false;
  return true;
}

static const PassFlag *find_pass_flag(Context *ctx, const char *name) {
  Names known = {0};
  for (int i = 0; i < COUNT_OF(pass_flags) && is_cpu_pass(name); i++) {
    for (const char *rest = pass_flags[i].patterns; *rest; rest += strspn(rest, " ")) {
      const char *pattern = format(ctx, "%.*s", (int)strcspn(rest, " "), rest);
      if (!fnmatch(pattern, name, 0))
        return &pass_flags[i];
      if (!strchr(pattern, '*'))
        PUSH(ctx, known, pattern);
      rest += strlen(pattern);
    }
  }
  error_at(ctx, NO_LOC, "unknown pass or option '--%s'%s", name, suggestion(ctx, name, known));
}

static void add_name(Context *ctx, Names *names, const char *start, size_t length) {
  LIST_PUSH(&ctx->arena, *names, intern_bytes(&ctx->interner, start, length));
}

// pipeline := (op-name '(' pipeline ')' | pass ['{' options '}']), ...
// Every pass runs on the whole module, so the op names do not matter.
static void add_pipeline(Context *ctx, Names *names, const char *pipeline) {
  int parentheses = 0, braces = 0;
  for (const char *at = pipeline; *at && parentheses >= 0 && braces >= 0;) {
    size_t length = strcspn(at, "(){}, \t\r\n");
    if (length && !braces && at[length + strspn(at + length, " ")] != '(')
      add_name(ctx, names, at, length);
    braces += (*at == '{') - (*at == '}');
    parentheses += braces ? 0 : (*at == '(') - (*at == ')');
    at += MAX(length, 1);
  }
  if (parentheses || braces)
    error_at(ctx, NO_LOC, "the brackets in --pass-pipeline do not match");
}

// A pass's own options tune upstream's version of it, and mean nothing here.
static Names pass_names(Context *ctx, Names flags) {
  static const char pipeline_flag[] = "pass-pipeline=";
  Names names = {0};
  FOR_EACH (flag, flags) {
    if (starts_with(flag, pipeline_flag))
      add_pipeline(ctx, &names, flag + strlen(pipeline_flag));
    else
      add_name(ctx, &names, flag, strcspn(flag, "="));
  }
  return names;
}

void run_named_passes(Op *module, Names flags, const LowerOptions *options) {
  Context *ctx = module->ctx;
  Names names = pass_names(ctx, flags);
  Text deferred = scratch_text(ctx);
  FOR_EACH (name, names) {
    const PassFlag *row = find_pass_flag(ctx, name);
    if (!row->pass && !row->stages[0])
      text_format(&deferred, " --%s", name);
  }
  if (deferred.size)
    report(ctx, SEVERITY_NOTE, NO_LOC,
           "mlirc goes straight to LLVM IR, so these are left to codegen:%s",
           text_string(&deferred));
  run_stage(module, "parse", options);
  FOR_EACH (name, names) {
    const PassFlag *row = find_pass_flag(ctx, name);
    for (int i = 0; i < MOST_STAGES && row->stages[i]; i++)
      run_stage(module, row->stages[i], options);
    if (row->pass)
      run_pass(module, row->pass, options);
  }
}
