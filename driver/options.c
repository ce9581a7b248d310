#include "driver/options.h"

#include <stdio.h>

typedef enum { SETS_COMMAND, SETS_FLAG, CLEARS_FLAG, TAKES_TEXT, GOES_TO_LINKER } Action;

typedef struct {
  const char *name, *value, *help; // no help hides the row
  Action action;
  size_t target; // a Command, or an offset in Options
} Flag;

#define FIELD(name) offsetof(Options, name)

static const Flag flags[] = {
    {"-o", "FILE", "write the output to FILE; - is standard output", TAKES_TEXT, FIELD(output)},
    {"-e", "NAME", "start at this function (default: main)", TAKES_TEXT, FIELD(entry)},
    {"-c", NULL, "make an object file", SETS_COMMAND, COMMAND_OBJECT},
    {"-S", NULL, "make assembly", SETS_COMMAND, COMMAND_ASSEMBLY},
    {"-emit-llvm", NULL, "make LLVM IR", SETS_COMMAND, COMMAND_LLVM_IR},
    {"-l", "NAME", "link with a library", GOES_TO_LINKER, 0},
    {"-L", "DIR", "look for libraries in DIR", GOES_TO_LINKER, 0},
    {"-O0", NULL, "the plain reference path: no tiling, vectors or threads", SETS_FLAG,
     FIELD(unoptimized)},
    {"-O1", NULL, NULL, CLEARS_FLAG, FIELD(unoptimized)},
    {"-O2", NULL, NULL, CLEARS_FLAG, FIELD(unoptimized)},
    {"-O3", NULL, NULL, CLEARS_FLAG, FIELD(unoptimized)},
    {"--strict-fp", NULL, "give the same floating-point bits as -O0", SETS_FLAG, FIELD(strict_fp)},
    {"--mlir-print-op-generic", NULL, "opt: print the generic form", SETS_FLAG,
     FIELD(print_generic)},
    {"--remarks", NULL, "tell where copies were needed, and how ops were scheduled", SETS_FLAG,
     FIELD(remarks)},
    {"--print-ir-after", "STAGE", "print the IR to standard error after a stage", TAKES_TEXT,
     FIELD(print_ir_after)},
    {"--time-passes", NULL, "tell how long each stage takes", SETS_FLAG, FIELD(time_passes)},
    {"--help", NULL, "print this text", SETS_COMMAND, COMMAND_HELP},
    {"-h", NULL, NULL, SETS_COMMAND, COMMAND_HELP},
    {"--version", NULL, "print the version", SETS_COMMAND, COMMAND_VERSION},
};

void print_help(void) {
  puts("usage: mlirc FILE [-e NAME] [-o OUT]   link an executable\n"
       "       mlirc -c FILE [-o OUT]          make an object file\n"
       "       mlirc run FILE [-e NAME]        compile in memory and run\n"
       "       mlirc opt FILE [--PASS...]      verify, run passes and print MLIR\n"
       "\n"
       "FILE is MLIR text; - is standard input. Options:");
  for (int i = 0; i < COUNT_OF(flags); i++) {
    const Flag *flag = &flags[i];
    if (flag->help)
      printf("  %s %-*s %s\n", flag->name, 24 - (int)strlen(flag->name),
             flag->value ? flag->value : "", flag->help);
  }
  puts("\nMLIRC_NUM_THREADS sets the number of threads that a program uses.");
}

static const char *without_dashes(const char *arg) { return arg + 1 + (arg[1] == '-'); }

// A flag takes one dash or two. Its value follows `=`, or is the next word; -l and -L may touch it.
static const Flag *find_flag(const char *arg, const char **value) {
  for (int i = 0; i < COUNT_OF(flags); i++) {
    const char *name = without_dashes(flags[i].name);
    if (!starts_with(without_dashes(arg), name))
      continue;
    const char *rest = without_dashes(arg) + strlen(name);
    bool attached = flags[i].value && (*rest == '=' || flags[i].action == GOES_TO_LINKER);
    *value = *rest ? rest + (*rest == '=') : NULL;
    if (!*rest || attached)
      return &flags[i];
  }
  return NULL;
}

static void apply_flag(Context *ctx, Options *options, const Flag *flag, const char *value) {
  char *field = (char *)options + flag->target;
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
  case GOES_TO_LINKER:
    LIST_PUSH(&ctx->arena, options->link_inputs,
              intern(ctx, format(ctx, "%s%s", flag->name, value)));
    break;
  }
}

static bool ends_with(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) && same_text(text + strlen(text) - strlen(suffix), suffix);
}

static void add_file(Context *ctx, Options *options, const char *path) {
  if (ends_with(path, ".o") || ends_with(path, ".a") || ends_with(path, ".so") ||
      strstr(path, ".so."))
    LIST_PUSH(&ctx->arena, options->link_inputs, path);
  else if (options->input)
    error_at(ctx, NO_LOC, "expected one MLIR file, but found '%s' and '%s'", options->input, path);
  else
    options->input = path;
}

_Noreturn static void unknown_flag(Context *ctx, const char *arg) {
  Names known = {0};
  for (int i = 0; i < COUNT_OF(flags); i++)
    PUSH(ctx, known, flags[i].name);
  error_at(ctx, NO_LOC, "unknown option '%s'%s", arg, suggestion(ctx, arg, known));
}

Options parse_options(Context *ctx, Names args) {
  Options options = {.entry = "main",
                     .command = ends_with(args.at[0], "-opt") ? COMMAND_OPT : COMMAND_EXECUTABLE};
  for (int i = 1; i < args.count; i++) {
    const char *arg = args.at[i], *value = NULL;
    bool is_flag = arg[0] == '-' && arg[1];
    bool may_be_command = !options.input && options.command == COMMAND_EXECUTABLE;
    const Flag *flag = is_flag ? find_flag(arg, &value) : NULL;
    if (options.command == COMMAND_OPT && is_flag && (!flag || flag->action == GOES_TO_LINKER))
      LIST_PUSH(&ctx->arena, options.passes, without_dashes(arg));
    else if (flag && flag->value && !value && i + 1 == args.count)
      error_at(ctx, NO_LOC, "expected %s after '%s'", flag->value, arg);
    else if (flag)
      apply_flag(ctx, &options, flag, flag->value && !value ? args.at[++i] : value);
    else if (is_flag)
      unknown_flag(ctx, arg);
    else if (may_be_command && (same_text(arg, "run") || same_text(arg, "opt")))
      options.command = same_text(arg, "run") ? COMMAND_RUN : COMMAND_OPT;
    else
      add_file(ctx, &options, arg);
  }
  if (!options.input && options.command == COMMAND_OPT)
    options.input = "-";
  if (!options.input && options.command < COMMAND_HELP)
    error_at(ctx, NO_LOC, "no input file; see 'mlirc --help'");
  return options;
}
