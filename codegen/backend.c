// Running LLVM's passes and its code generator.
#include "codegen/backend.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdatomic.h>

#include "codegen/bf16_signs.h"
#include "codegen/cold.h"
#include "codegen/debug_info.h"
#include "frontend/support/progress.h"
#include "lower/heat/heat.h"
#include "runtime/runtime.h"

static void run_passes(LLVMModuleRef module, const Machine *machine, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, true);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, true);
  LLVMErrorRef error = LLVMRunPasses(module, passes, machine->llvm, options);
  LLVMDisposePassBuilderOptions(options);
  if (error)
    BUG("%s", LLVMGetErrorMessage(error));
}

static bool calls_intrinsic(LLVMModuleRef module, const char *prefix) {
  size_t length;
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    if (starts_with(LLVMGetValueName2(f, &length), prefix))
      return true;
  return false;
}

// The code generator has no instructions for these intrinsics, so passes must rewrite them.
static void optimize(LLVMModuleRef module, int part, const Machine *machine) {
  static const char tidying_passes[] = "function(sroa,early-cse,simplifycfg,instcombine<no-verify-"
                                       "fixpoint>,loop-mssa(licm),simplifycfg)";
  if (calls_intrinsic(module, "llvm.matrix."))
    run_passes(module, machine, "lower-matrix-intrinsics");
  if (machine->optimize)
    run_passes(module, machine, part >= FIRST_KERNEL_PART ? tidying_passes : "default<O2>");
  else if (calls_intrinsic(module, "llvm.coro."))
    run_passes(module, machine, "default<O0>");
  if (!machine->optimize)
    simplify_for_fast_selection(module);
  if (machine->is_x86)
    protect_bf16_signs(module);
}

// LLVM's remarks and warnings speak of its own IR, which means nothing to the user.
static void report_llvm_error(LLVMDiagnosticInfoRef diagnostic, void *unused) {
  (void)unused;
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    mlirc_fail("mlirc", LLVMGetDiagInfoDescription(diagnostic));
}

static LLVMModuleRef translate(const Op *module, int part, const Machine *machine) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, report_llvm_error, NULL);
  LLVMContextSetDiscardValueNames(context, true);
  LLVMModuleRef llvm = LLVMModuleCreateWithNameInContext("mlirc", context);
  char *triple = LLVMGetTargetMachineTriple(machine->llvm);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
  LLVMSetTarget(llvm, triple);
  LLVMSetModuleDataLayout(llvm, layout);
  LLVMDisposeMessage(triple);
  LLVMDisposeTargetData(layout);

  generate_module(module, part, llvm, machine);
  char *message = NULL;
  if (LLVMVerifyModule(llvm, LLVMReturnStatusAction, &message))
    error_at(module->ctx, NO_LOC, "LLVM rejects the program: %s", message);
  LLVMDisposeMessage(message);
  return llvm;
}

LLVMModuleRef generate_llvm(const Op *module, const Machine *machine) {
  LLVMModuleRef llvm = translate(module, ALL_PARTS, machine);
  optimize(llvm, ALL_PARTS, machine);
  return llvm;
}

void dispose_llvm(LLVMModuleRef module) { LLVMContextDispose(LLVMGetModuleContext(module)); }

// The work for one thread, which must not touch the context. What LLVM allocates for it is left
// for the system to free.
typedef struct {
  LLVMModuleRef module;
  int part;
  Machine machine;
  LLVMMemoryBufferRef code;
  char *error;
} Job;

static void emit(Job *job, LLVMCodeGenFileType type) {
  LLVMTargetMachineEmitToMemoryBuffer(job->machine.llvm, job->module, type, &job->error,
                                      &job->code);
}

static Bytes result_of(Context *ctx, const Job *job) {
  if (job->error)
    error_at(ctx, NO_LOC, "%s", job->error);
  return (Bytes){LLVMGetBufferStart(job->code), LLVMGetBufferSize(job->code)};
}

Bytes emit_code(Context *ctx, LLVMModuleRef module, const Machine *machine, OutputFormat format) {
  if (format == FORMAT_LLVM_IR) {
    const char *text = LLVMPrintModuleToString(module);
    return (Bytes){text, strlen(text)};
  }
  Job job = {.module = module, .machine = *machine};
  emit(&job, format == FORMAT_OBJECT ? LLVMObjectFile : LLVMAssemblyFile);
  return result_of(ctx, &job);
}

// A target machine serves one thread at a time.
static Machine copy_machine(const Machine *machine, bool optimize) {
  LLVMTargetMachineRef model = machine->llvm;
  char *triple = LLVMGetTargetMachineTriple(model), *cpu = LLVMGetTargetMachineCPU(model);
  char *features = LLVMGetTargetMachineFeatureString(model);
  Machine copy = *machine;
  copy.optimize = optimize;
  copy.llvm = LLVMCreateTargetMachine(LLVMGetTargetMachineTarget(model), triple, cpu, features,
                                      optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                      LLVMRelocPIC, LLVMCodeModelSmall);
  LLVMDisposeMessage(triple);
  LLVMDisposeMessage(cpu);
  LLVMDisposeMessage(features);
  return copy;
}

typedef struct {
  LIST(Job) jobs;
  atomic_int started;
} Batch;

static void run_job(void *captures, int64_t index) {
  Batch *batch = captures;
  Job *job = &batch->jobs.at[index];
  show_progress("generating code", ++batch->started, batch->jobs.count);
  optimize(job->module, job->part, &job->machine);
  mark_sites(job->module, &job->machine);
  emit(job, LLVMObjectFile);
}

Objects compile_in_parts(const Op *module, const Machine *machine) {
  Context *ctx = module->ctx;
  bool in_use[DATA_PART + 1] = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    in_use[part_of(op)] = true;
  Batch batch = {0};
  for (int part = DATA_PART - 1; part >= COLD_PART; part--) {
    if (!in_use[part])
      continue;
    Job job = {.part = part, .machine = copy_machine(machine, part != COLD_PART)};
    job.module = translate(module, part, &job.machine);
    PUSH(ctx, batch.jobs, job);
  }
  mlirc_run_tasks(run_job, &batch, batch.jobs.count);
  clear_progress();
  Objects objects = {0};
  FOR_EACH (job, batch.jobs)
    LIST_PUSH(&ctx->arena, objects, result_of(ctx, &job));
  return objects;
}
