#include "driver/options.h"

#include <stdio.h>

typedef enum {
  SETS_COMMAND,
  SETS_FLAG,
  CLEARS_FLAG,
  TAKES_TEXT,
  ADDS_ITEMS,  // the value's comma-separated items, to a list
  ADDS_WHOLE,  // NAME=VALUE, to a list; a flag that needs no value may have one
  ADDS_JOINED, // -NAMEVALUE, to a list; the user may write it that way too
  DOES_NOTHING,
} Action;

typedef enum { COMPILER = 1, RUNNER = 2, BOTH = COMPILER | RUNNER } Programs;

typedef struct {
  Programs programs;
  const char *name, *value, *help; // no help hides the row
  Action action;
  size_t target; // a Command, or an offset in Options
} Flag;

#define FIELD(name) offsetof(Options, name)

static const Flag flags[] = {
    {COMPILER, "-o", "FILE", "write the output to FILE; - is standard output", TAKES_TEXT,
     FIELD(output)},
    {BOTH, "-e", "NAME", "start at this function (default: main)", TAKES_TEXT, FIELD(entry)},
    {COMPILER, "-c", NULL, "make an object file", SETS_COMMAND, COMMAND_OBJECT},
    {COMPILER, "-S", NULL, "make assembly", SETS_COMMAND, COMMAND_ASSEMBLY},
    {COMPILER, "-emit-llvm", NULL, "make LLVM IR", SETS_COMMAND, COMMAND_LLVM_IR},
    {COMPILER, "-shared", NULL, "make a shared library", SETS_COMMAND, COMMAND_SHARED},
    {COMPILER, "-static", NULL, "make an executable that needs no shared library", SETS_FLAG,
     FIELD(is_static)},
    {COMPILER, "--emit-header", "FILE", "with -c or -shared: also write a header for C and C++",
     TAKES_TEXT, FIELD(header)},
    {COMPILER, "-fPIC", NULL, NULL, DOES_NOTHING, 0},
    {COMPILER, "-l", "NAME", "link with a library", ADDS_JOINED, FIELD(link_inputs)},
    {COMPILER, "-L", "DIR", "look for libraries in DIR", ADDS_JOINED, FIELD(link_inputs)},
    {COMPILER, "-Wl,", "A,B", "pass these words to the linker", ADDS_ITEMS, FIELD(link_inputs)},
    {COMPILER, "--input", "DATA", "run: the next argument; a .npy, .mtx or .tns file, or a literal",
     ADDS_WHOLE, FIELD(data_options)},
    {COMPILER, "--output", "FILE", "run: write the next result to a .npy, .mtx or .tns file",
     ADDS_WHOLE, FIELD(data_options)},
    {COMPILER, "--bench", NULL, "run: repeat the call, and print the best and the median time",
     ADDS_WHOLE, FIELD(data_options)},
    {RUNNER, "-entry-point-result", "KIND",
     "what the entry returns: f32 (default), i32, i64 or void", TAKES_TEXT, FIELD(result_kind)},
    {BOTH, "-shared-libs", "A,B", "load these libraries before running", ADDS_ITEMS,
     FIELD(shared_libraries)},
    {RUNNER, "-dump-object-file", NULL, "also write an object file", SETS_FLAG, FIELD(dump_object)},
    {RUNNER, "-object-filename", "FILE", "name that file (default: INPUT.o)", TAKES_TEXT,
     FIELD(output)},
    {RUNNER, "-no-implicit-module", NULL, NULL, DOES_NOTHING, 0},
    {RUNNER, "-host-supports-jit", NULL, NULL, SETS_COMMAND, COMMAND_JIT_SUPPORT},
    {COMPILER, "--target", "TRIPLE", "compile for Linux on x86_64, aarch64 or riscv64", TAKES_TEXT,
     FIELD(machine.triple)},
    {BOTH, "-mcpu", "CPU", "compile for this CPU (default: native)", TAKES_TEXT,
     FIELD(machine.cpu)},
    {BOTH, "-march", "CPU", "the same", TAKES_TEXT, FIELD(machine.cpu)},
    {BOTH, "-mattr", "+A,-B", "turn features of the CPU on or off", ADDS_ITEMS,
     FIELD(machine.features)},
    {BOTH, "-O0", NULL, "the plain reference path: no tiling, vectors or threads", CLEARS_FLAG,
     FIELD(machine.optimize)},
    {BOTH, "-O1", NULL, NULL, SETS_FLAG, FIELD(machine.optimize)},
    {BOTH, "-O2", NULL, NULL, SETS_FLAG, FIELD(machine.optimize)},
    {BOTH, "-O3", NULL, NULL, SETS_FLAG, FIELD(machine.optimize)},
    {BOTH, "-g", NULL, "add debug information, for gdb and perf", SETS_FLAG,
     FIELD(machine.debug_info)},
    {BOTH, "--sanitize", NULL, "check indices, slices, casts and the use of freed buffers",
     SETS_FLAG, FIELD(sanitize)},
    {BOTH, "--explain-fault", "FILE", NULL, ADDS_ITEMS, FIELD(fault_files)},
    {BOTH, "--strict-fp", NULL, "give the same floating-point bits as -O0", SETS_FLAG,
     FIELD(strict_fp)},
    {COMPILER, "--mlir-print-op-generic", NULL, "opt: print the generic form", SETS_FLAG,
     FIELD(print_generic)},
    {COMPILER, "--pass-pipeline", "PASSES", "opt: run passes, in upstream's notation", ADDS_WHOLE,
     FIELD(passes)},
    {BOTH, "--remarks", NULL, "tell where copies were needed, and how ops were scheduled",
     SETS_FLAG, FIELD(remarks)},
    {BOTH, "--print-ir-after", "STAGE", "print the IR to standard error after a stage", TAKES_TEXT,
     FIELD(print_ir_after)},
    {BOTH, "--time-passes", NULL, "tell how long each stage takes", SETS_FLAG, FIELD(time_passes)},
    {COMPILER, "--list-ops", NULL, "print the name of every op that mlirc knows", SETS_COMMAND,
     COMMAND_LIST_OPS},
    {BOTH, "--help", NULL, "print this text", SETS_COMMAND, COMMAND_HELP},
    {BOTH, "-h", NULL, NULL, SETS_COMMAND, COMMAND_HELP},
    {BOTH, "--version", NULL, "print the version", SETS_COMMAND, COMMAND_VERSION},
};

static bool applies(const Flag *flag, const Options *options) {
  return flag->programs & (options->is_runner ? RUNNER : COMPILER);
}

void print_help(const Options *options) {
  puts(options->is_runner
           ? "usage: mlirc-runner [FILE] [OPTION...]   run FILE, as mlir-runner does\n"
           : "usage: mlirc FILE... [-e NAME] [-o OUT]   link an executable\n"
             "       mlirc -c FILE [-o OUT]             make an object file\n"
             "       mlirc run FILE... [-e NAME]        compile in memory and run\n"
             "       mlirc opt FILE [--PASS...]         verify, run passes and print MLIR\n");
  puts("FILE is MLIR text; - is standard input. Options:");
  for (int i = 0; i < COUNT_OF(flags); i++) {
    const Flag *flag = &flags[i];
    if (flag->help && applies(flag, options))
      printf("  %s %-*s %s\n", flag->name, 24 - (int)strlen(flag->name),
             flag->value ? flag->value : "", flag->help);
  }
  puts("\nMLIRC_NUM_THREADS sets the number of threads that a program uses.");
}

const char *const *program_arguments(Context *ctx, const Options *options) {
  const char **all = NEW_ARRAY(&ctx->arena, const char *, options->data_options.count + 2);
  all[0] = options->inputs.at[0];
  for (int i = 0; i < options->data_options.count; i++)
    all[i + 1] = intern(ctx, format(ctx, "--%s", options->data_options.at[i]));
  return all;
}

static const char *without_dashes(const char *arg) { return arg + 1 + (arg[1] == '-'); }

// A flag takes one dash or two. Its value follows `=`, or is the next word.
static const Flag *find_flag(const Options *options, const char *arg, const char **value) {
  for (int i = 0; i < COUNT_OF(flags); i++) {
    const Flag *flag = &flags[i];
    const char *name = without_dashes(flag->name);
    bool joins = flag->action == ADDS_JOINED || name[strlen(name) - 1] == ',';
    if (!applies(flag, options) || !starts_with(without_dashes(arg), name) ||
        (joins && (options->command == COMMAND_OPT || arg[1] == '-')))
      continue;
    const char *rest = without_dashes(arg) + strlen(name);
    *value = *rest ? rest + (*rest == '=') : NULL;
    if (!*rest || joins || ((flag->value || flag->action == ADDS_WHOLE) && *rest == '='))
      return flag;
  }
  return NULL;
}

static void add_name(Context *ctx, Names *list, const char *name) {
  LIST_PUSH(&ctx->arena, *list, intern(ctx, name));
}

static void apply_flag(Context *ctx, Options *options, const Flag *flag, const char *value) {
  void *field = (char *)options + flag->target;
  switch (flag->action) {
  case SETS_COMMAND:
    if (flag->target < COMMAND_RUN &&
        (options->command == COMMAND_RUN || options->command == COMMAND_OPT))
      error_at(ctx, NO_LOC, "'%s' does not go with 'run' or 'opt'", flag->name);
    options->command = MAX(options->command, (Command)flag->target);
    break;
  case SETS_FLAG:
  case CLEARS_FLAG: *(bool *)field = flag->action == SETS_FLAG; break;
  case TAKES_TEXT: *(const char **)field = value; break;
  case ADDS_ITEMS:
    for (int length; *value; value += length + (value[length] == ','))
      if ((length = (int)strcspn(value, ",")))
        add_name(ctx, field, format(ctx, "%.*s", length, value));
    break;
  case ADDS_WHOLE:
    add_name(ctx, field, format(ctx, value ? "%s=%s" : "%s", without_dashes(flag->name), value));
    break;
  case ADDS_JOINED: add_name(ctx, field, format(ctx, "%s%s", flag->name, value)); break;
  case DOES_NOTHING: break;
  }
}

static bool ends_with(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) && same_text(text + strlen(text) - strlen(suffix), suffix);
}

static void add_file(Context *ctx, Options *options, const char *path) {
  bool takes_one = options->command == COMMAND_OPT || options->is_runner;
  bool is_binary = ends_with(path, ".o") || ends_with(path, ".a") || ends_with(path, ".so") ||
                   (strstr(basename(path), ".so.") && !ends_with(path, ".mlir"));
  FOR_EACH (suffix, NAMES(".c", ".cc", ".cpp", ".ll", ".bc", ".s"))
    if (ends_with(path, suffix))
      error_at(ctx, NO_LOC,
               "mlirc compiles only MLIR; make an object file of '%s' first, and pass that", path);
  if (takes_one && options->inputs.count)
    error_at(ctx, NO_LOC, "expected one MLIR file, but found '%s' and '%s'", options->inputs.at[0],
             path);
  add_name(ctx, is_binary && !takes_one ? &options->link_inputs : &options->inputs, path);
}

_Noreturn static void unknown_flag(Context *ctx, const Options *options, const char *arg) {
  Names known = {0};
  for (int i = 0; i < COUNT_OF(flags); i++)
    if (applies(&flags[i], options))
      PUSH(ctx, known, flags[i].name);
  error_at(ctx, NO_LOC, "unknown option '%s'%s", arg,
           suggestion(ctx, format(ctx, "%.*s", (int)strcspn(arg, "="), arg), known));
}

static Command default_command(const char *program) {
  if (ends_with(program, "-runner"))
    return COMMAND_RUNNER;
  return ends_with(program, "-opt") ? COMMAND_OPT : COMMAND_EXECUTABLE;
}

static void check_combination(Context *ctx, const Options *options) {
  Command command = options->command;
  if (!options->inputs.count && !options->link_inputs.count)
    error_at(ctx, NO_LOC, "no input file; see 'mlirc --help'");
  if (!options->inputs.count && command != COMMAND_EXECUTABLE)
    error_at(ctx, NO_LOC, "expected an MLIR file as well as '%s'", options->link_inputs.at[0]);
  FOR_EACH (option, command == COMMAND_RUN ? (Names){0} : options->data_options)
    if (!starts_with(option, "bench"))
      error_at(ctx, NO_LOC,
               "'--%s' goes to 'mlirc run' or to the executable; -o names mlirc's own output",
               option);
  if (command == COMMAND_RUN && options->output)
    error_at(ctx, NO_LOC, "'run' makes no file for -o to name; --output takes the entry's results");
  if (options->header && (command == COMMAND_EXECUTABLE || command >= COMMAND_RUN))
    error_at(ctx, NO_LOC, "--emit-header goes with -c or -shared");
  if (options->is_static && command == COMMAND_SHARED)
    error_at(ctx, NO_LOC, "-static does not go with -shared");
  if (options->link_inputs.count && command >= COMMAND_OBJECT && command <= COMMAND_LLVM_IR)
    report(ctx, SEVERITY_WARNING, NO_LOC, "'%s' is not used, since nothing is linked",
           options->link_inputs.at[0]);
}

Options parse_options(Context *ctx, Names args) {
  Options options = {.args = args,
                     .command = default_command(args.at[0]),
                     .entry = "main",
                     .machine.optimize = true,
                     .result_kind = "f32"};
  options.is_runner = options.command == COMMAND_RUNNER;
  for (int i = 1; i < args.count; i++) {
    const char *arg = args.at[i], *value = NULL;
    bool is_flag = arg[0] == '-' && arg[1];
    bool may_be_command = !options.inputs.count && options.command == COMMAND_EXECUTABLE;
    const Flag *flag = is_flag ? find_flag(&options, arg, &value) : NULL;
    if (flag && flag->value && !value && i + 1 == args.count)
      error_at(ctx, NO_LOC, "expected %s after '%s'", flag->value, arg);
    else if (flag)
      apply_flag(ctx, &options, flag, flag->value && !value ? args.at[++i] : value);
    else if (is_flag && options.command == COMMAND_OPT)
      add_name(ctx, &options.passes, without_dashes(arg));
    else if (is_flag)
      unknown_flag(ctx, &options, arg);
    else if (may_be_command && (same_text(arg, "run") || same_text(arg, "opt")))
      options.command = same_text(arg, "run") ? COMMAND_RUN : COMMAND_OPT;
    else
      add_file(ctx, &options, arg);
  }
  if (!options.inputs.count && (options.command == COMMAND_OPT || options.is_runner))
    add_name(ctx, &options.inputs, "-");
  if (options.command < COMMAND_JIT_SUPPORT)
    check_combination(ctx, &options);
  return options;
}
