#include "driver/link.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/files.h"
#include "driver/lld.h"

// The runtime is in lib/mlirc, beside the folder of the program.
static const char *runtime_directory(Context *ctx) {
  char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    error_at(ctx, NO_LOC, "cannot find where mlirc is installed: %s", strerror(errno));
  return format(ctx, "%s/../lib/mlirc", dirname(self));
}

static const char *in_libc(Context *ctx, const char *file) {
  return format(ctx, "%s/%s", LIBC_DIRECTORY, file);
}

// lld would read a word that starts with `@` as a file of more arguments.
static const char *as_plain_word(Context *ctx, const char *word) {
  return *word == '@' ? format(ctx, "./%s", word) : word;
}

// lld writes to its standard output, which is a file in memory meanwhile. So it never touches the
// real output, which it would not replace in one step.
static Bytes run_linker(Context *ctx, Names args) {
  int output = memory_file((Bytes){0}), saved = dup(STDOUT_FILENO);
  const char *path = path_of_memory_file(ctx, output);
  dup2(output, STDOUT_FILENO);
  bool linked = run_lld(args.at, args.count);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  if (!linked)
    error_at(ctx, NO_LOC, "the link failed");
  return read_file(ctx, path);
}

static Bytes link_with(Context *ctx, const Options *options, Names own_args, Objects objects) {
  Names args = NAMES("ld.lld", "--output=-", "--eh-frame-hdr", "--gc-sections", "--threads=1",
                     "--build-id", "-znoexecstack", in_libc(ctx, "crti.o"));
  APPEND(ctx, args, own_args);
  FOR_EACH (object, objects)
    PUSH(ctx, args, path_of_memory_file(ctx, memory_file(object)));
  FOR_EACH (input, options->link_inputs)
    PUSH(ctx, args, as_plain_word(ctx, input));
  FOR_EACH (library, options->shared_libraries)
    PUSH(ctx, args, format(ctx, "%s%s", *library == '/' ? "" : "./", library));
  APPEND(ctx, args,
         NAMES(format(ctx, "-L%s", runtime_directory(ctx)), "-L/usr/local/lib",
               format(ctx, "-L%s", LIBC_DIRECTORY), "-L/usr/lib", "-lmlirc_runtime",
               "-lmlirc_builtins", "--as-needed", "-lm", "-lc"));
  if (options->command != COMMAND_SHARED)
    APPEND(ctx, args, NAMES("-lmlirc_program", "-lmlirc_unwind", "-lmlirc_lzma"));
  PUSH(ctx, args, in_libc(ctx, "crtn.o"));
  return run_linker(ctx, args);
}

// The user of `run` has no chance to tell the loader where the libraries are.
static void add_run_paths(Context *ctx, Names *args, Names inputs) {
  FOR_EACH (input, inputs)
    if (!starts_with(input, "-l"))
      PUSH(
          ctx, *args,
          format(ctx, "--rpath=%s",
                 starts_with(input, "-L") ? input + 2 : dirname((char *)format(ctx, "%s", input))));
}

// Executables have a fixed address, as libunwind's archive needs.
Bytes link_executable(Context *ctx, const Options *options, Objects objects,
                      uint64_t cpu_features) {
  Names args = NAMES(options->is_static ? "-static" : "--dynamic-linker=" DYNAMIC_LINKER,
                     format(ctx, "--defsym=mlirc_cpu_features=%" PRIu64, cpu_features),
                     in_libc(ctx, "crt1.o"));
  if (!options->machine.debug_info && !options->link_inputs.count)
    PUSH(ctx, args, "--strip-debug");
  if (options->command == COMMAND_RUN)
    add_run_paths(ctx, &args, options->link_inputs);
  return link_with(ctx, options, args, objects);
}

// The library keeps its runtime to itself, and is never unloaded since its threads may be asleep.
Bytes link_shared_library(Context *ctx, const Options *options, Bytes object, const char *name) {
  return link_with(ctx, options,
                   NAMES("-shared", "-Bsymbolic-functions", "-znodelete", "--exclude-libs=ALL",
                         format(ctx, "--soname=%s", name)),
                   (Objects){&object, 1, 0});
}
