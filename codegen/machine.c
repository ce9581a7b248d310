// Describing the machine to LLVM and to the schedule.
#include <ctype.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <sys/mman.h>
#include <unistd.h>

#include "codegen/generator.h"

enum { KIB = 1024 };

#define ARCHITECTURE(name, ...)                                                                    \
  static void initialize_##name(void) {                                                            \
    LLVMInitialize##name##TargetInfo();                                                            \
    LLVMInitialize##name##Target();                                                                \
    LLVMInitialize##name##TargetMC();                                                              \
    LLVMInitialize##name##AsmPrinter();                                                            \
    LLVMInitialize##name##AsmParser();                                                             \
  }
#include "codegen/targets.def"

typedef struct {
  const char *name, *other_name;
  void (*initialize)(void);
  const char *cpu, *features;
} Architecture;

static const Architecture architectures[] = {
#define ARCHITECTURE(back_end, name, other_name, ...)                                              \
  {name, other_name, initialize_##back_end, __VA_ARGS__},
#include "codegen/targets.def"
};

static const struct {
  const char *architecture, *feature;
  Target target;
} targets[] = {
#define CORE(architecture, feature, bytes, registers, l1, l2, ...)                                 \
  {architecture,                                                                                   \
   feature,                                                                                        \
   {.vector_bytes = bytes,                                                                         \
    .vector_registers = registers,                                                                 \
    .l1_bytes = l1 * KIB,                                                                          \
    .l2_bytes = l2 * KIB,                                                                          \
    __VA_ARGS__}},
#include "codegen/targets.def"
};

static const char *const checked_features[] = {
#define FEATURE(name, flag) name,
#include "runtime/program/cpu_features.def"
};

typedef struct {
  Context *ctx;
  const Architecture *architecture;
  const char *triple, *cpu, *features;
  bool lists_every_feature;
  LLVMTargetMachineRef llvm;
} Description;

static const Architecture *find_architecture(const char *triple) {
  size_t length = strcspn(triple, "-");
  for (int i = 0; i < COUNT_OF(architectures); i++)
    FOR_EACH (name, NAMES(architectures[i].name, architectures[i].other_name))
      if (strlen(name) == length && starts_with(triple, name))
        return &architectures[i];
  return NULL;
}

static const char *architecture_names(Context *ctx) {
  const char *names = architectures[0].name;
  for (int i = 1; i < COUNT_OF(architectures); i++)
    names = format(ctx, "%s%s %s", names, i + 1 < COUNT_OF(architectures) ? "," : " or",
                   architectures[i].name);
  return names;
}

static void choose_triple(Description *d, const char *triple) {
  d->architecture = find_architecture(triple);
  const char *rest = strchr(triple, '-');
  if (!d->architecture || (rest && !strstr(rest, "-linux")))
    error_at(d->ctx, NO_LOC, "expected a target for Linux on %s, but found '%s'",
             architecture_names(d->ctx), triple);
  d->triple = LLVMNormalizeTargetTriple(
      format(d->ctx, "%s%s", d->architecture->name, rest ? rest : "-linux-gnu"));
}

static void add_feature(Description *d, const char *sign, const char *name, size_t length) {
  d->features = format(d->ctx, "%s,%s%.*s", d->features, sign, (int)length, name);
}

// A CPU's name, or as cc has them: `armv8.2-a+dotprod` and `rv64gcv_zba`.
static void choose_cpu(Description *d, const char *cpu) {
  const char *rest = cpu + strcspn(cpu, starts_with(cpu, "rv64") ? "_" : "+");
  if (starts_with(cpu, "rv64")) {
    for (const char *letter = cpu + strlen("rv64"); letter < rest; letter++)
      if (*letter != 'g')
        add_feature(d, "+", letter, 1);
  } else if (starts_with(cpu, "armv")) {
    const char *version = format(d->ctx, "%.*sa", (int)strcspn(cpu + 3, "-+"), cpu + 3);
    add_feature(d, "+", version, strlen(version));
  } else {
    d->cpu = format(d->ctx, "%.*s", (int)(rest - cpu), cpu);
  }
  for (size_t length; *rest++; rest += length) {
    length = strcspn(rest, "+_");
    size_t negation = starts_with(rest, "no") ? 2 : 0;
    add_feature(d, negation ? "-" : "+", rest + negation, length - negation);
  }
}

static void create_llvm_machine(Description *d, bool optimize) {
  LLVMTargetRef target;
  char *message;
  d->architecture->initialize();
  if (LLVMGetTargetFromTriple(d->triple, &target, &message))
    BUG("%s", message);
  d->llvm = LLVMCreateTargetMachine(target, d->triple, d->cpu, d->features,
                                    optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                    LLVMRelocPIC, LLVMCodeModelSmall);
}

// Of a name that it does not know, LLVM only writes to standard error, and then goes on without it.
static const char *create_and_listen(Description *d, bool optimize) {
  char said[256] = {0};
  int listener = memfd_create("llvm", 0), saved = dup(STDERR_FILENO);
  dup2(listener, STDERR_FILENO);
  create_llvm_machine(d, optimize);
  dup2(saved, STDERR_FILENO);
  bool is_silent = pread(listener, said, sizeof said - 1, 0) <= 0;
  close(listener);
  close(saved);
  return is_silent ? NULL : format(d->ctx, "%.*s", (int)strcspn(said, "(\n"), said);
}

static LLVMValueRef add_probe(const Description *d, LLVMModuleRef module, const char *features,
                              LLVMValueRef callee) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
  LLVMValueRef function = LLVMAddFunction(module, "probe", type);
  LLVMAddTargetDependentFunctionAttr(function, "target-cpu", d->cpu);
  LLVMAddTargetDependentFunctionAttr(function, "target-features", features);
  LLVMBuilderRef b = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, function, ""));
  if (callee)
    LLVMBuildCall2(b, type, callee, NULL, 0, "");
  LLVMBuildRetVoid(b);
  LLVMDisposeBuilder(b);
  return function;
}

// LLVM-C cannot list what a CPU's name implies. But LLVM inlines a function that asks for one more
// feature only if the caller has that feature anyway.
static bool has_feature(const Description *d, const char *name) {
  if (d->lists_every_feature)
    return strstr(format(d->ctx, "%s,", d->features), format(d->ctx, "+%s,", name));
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", LLVMContextCreate());
  LLVMSetTarget(module, d->triple);
  LLVMValueRef callee = add_probe(d, module, format(d->ctx, "%s,+%s", d->features, name), NULL);
  add_probe(d, module, d->features, callee);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMRunPasses(module, "inline", d->llvm, options);
  LLVMDisposePassBuilderOptions(options);
  bool was_inlined = !LLVMGetFirstUse(callee);
  LLVMContextDispose(LLVMGetModuleContext(module));
  return was_inlined;
}

static Target target_of(const Description *d) {
  int row = 0;
  while (!same_text(targets[row].architecture, d->architecture->name) ||
         (targets[row].feature && !has_feature(d, targets[row].feature)))
    row++;
  return targets[row].target;
}

// Asking takes LLVM a millisecond, so the extensions of AVX-512 are passed over if it is absent.
static uint64_t features_to_check(const Description *d) {
  uint64_t features = 0;
  bool has_avx512 = true;
  for (int i = 0; i < COUNT_OF(checked_features); i++) {
    const char *name = checked_features[i];
    bool is_present = (has_avx512 || !starts_with(name, "avx512")) && has_feature(d, name);
    has_avx512 &= is_present || !same_text(name, "avx512f");
    features |= (uint64_t)is_present << i;
  }
  return features;
}

// AMD's SSE4a gains nothing, and would keep a program from Intel's CPUs and from valgrind.
static const char *host_features(void) {
  char *features = LLVMGetHostCPUFeatures(), *sse4a = strstr(features, "+sse4a");
  if (sse4a)
    *sse4a = '-';
  return features;
}

static Description describe(Context *ctx, const MachineOptions *options) {
  Description d = {.ctx = ctx};
  const char *cpu = options->cpu, *triple = options->triple;
  if (cpu && !triple && !strchr(cpu, '-') && find_architecture(cpu)) { // as in `-march=aarch64`
    triple = cpu;
    cpu = NULL;
  }
  choose_triple(&d, triple ? triple : LLVM_HOST_TRIPLE);
  bool is_host = d.architecture == find_architecture(LLVM_HOST_TRIPLE);
  if (!is_host && options->purpose != FOR_OBJECT)
    error_at(ctx, NO_LOC, "for another architecture, such as %s, mlirc makes only objects; use -c",
             d.architecture->name);
  bool is_native = cpu ? same_text(cpu, "native") : !options->triple && is_host;
  if (is_native && !is_host)
    error_at(ctx, NO_LOC, "this machine's CPU is not one for %s", d.architecture->name);
  d.cpu = is_native ? LLVMGetHostCPUName() : d.architecture->cpu;
  d.features = is_native ? host_features() : d.architecture->features;
  d.lists_every_feature = is_native && !options->features.count;
  if (cpu && !is_native)
    choose_cpu(&d, cpu);
  FOR_EACH (feature, options->features)
    add_feature(&d, isalnum((unsigned char)*feature) ? "+" : "", feature, strlen(feature));
  return d;
}

// LLVM would repeat its complaint, which starts with the feature in quotes, for each function.
static bool drop_feature(Description *d, const char *complaint) {
  const char *all = format(d->ctx, "%s,", d->features);
  const char *name = format(d->ctx, ",%.*s,", (int)strcspn(complaint + 1, "'"), complaint + 1);
  const char *found = strstr(all, name);
  if (found)
    d->features = format(d->ctx, "%.*s%s", (int)(found - all), all,
                         d->features + (found - all) + strlen(name) - 1);
  return found;
}

Machine create_machine(Context *ctx, const MachineOptions *options) {
  Description d = describe(ctx, options);
  const char *complaint = NULL;
  if (d.lists_every_feature)
    create_llvm_machine(&d, options->optimize);
  else
    complaint = create_and_listen(&d, options->optimize);
  for (; complaint; complaint = create_and_listen(&d, options->optimize)) {
    if (!drop_feature(&d, complaint))
      error_at(ctx, NO_LOC, "%s(%s)", complaint, d.architecture->name);
    report(ctx, SEVERITY_WARNING, NO_LOC, "%s(%s)", complaint, d.architecture->name);
  }
  Machine machine = {.llvm = d.llvm,
                     .target = target_of(&d),
                     .is_x86 = same_text(d.architecture->name, "x86_64"),
                     .optimize = options->optimize,
                     .debug_info = options->debug_info,
                     .is_jit = options->purpose == FOR_JIT,
                     .marks_sites = options->marks_sites};
  if (options->purpose == FOR_EXECUTABLE || (machine.is_jit && !d.lists_every_feature))
    machine.cpu_features = features_to_check(&d);
  return machine;
}
