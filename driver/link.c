#include "driver/link.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>

#include "driver/files.h"
#include "driver/lld.h"

// The runtime is in lib/mlirc, beside the folder of the program.
static const char *runtime_file(Context *ctx, const char *name) {
  char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    error_at(ctx, NO_LOC, "cannot find where mlirc is installed: %s", strerror(errno));
  const char *path = format(ctx, "%s/../lib/mlirc/%s", dirname(self), name);
  free(self);
  return path;
}

// lld would read a word that starts with `@` as a file of more arguments.
static const char *as_plain_word(Context *ctx, const char *word) {
  return *word == '@' ? format(ctx, "./%s", word) : word;
}

// lld writes to a temporary file and renames it, so a failed link leaves the old output alone.
void link_executable(Context *ctx, Objects objects, Names inputs, const char *output) {
  Names args = NAMES("ld.lld", "-pie", "--eh-frame-hdr", "--gc-sections", "--threads=1",
                     "--dynamic-linker=" DYNAMIC_LINKER, format(ctx, "--output=%s", output),
                     LIBC_DIRECTORY "/Scrt1.o", LIBC_DIRECTORY "/crti.o");
  FOR_EACH (object, objects)
    PUSH(ctx, args, path_in_memory(ctx, object));
  FOR_EACH (input, inputs)
    PUSH(ctx, args, as_plain_word(ctx, input));
  APPEND(ctx, args,
         NAMES(runtime_file(ctx, "libmlirc_main.a"), runtime_file(ctx, "libmlirc_runtime.a"),
               "-L" LIBC_DIRECTORY, "--as-needed", "-lm", "-lc", LIBC_DIRECTORY "/crtn.o"));
  PUSH(ctx, args, runtime_file(ctx, "libmlirc_builtins.a"));
  if (!run_lld(args.at, args.count))
    error_at(ctx, NO_LOC, "cannot link '%s'", output);
}
