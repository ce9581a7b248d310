#include "driver/jit_trace.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codegen/site_table.h"
#include "driver/files.h"

// The first file that the second process gets. Each source follows in a file of its own, since it
// may have come from a pipe.
typedef struct {
  Trace trace;
  int64_t text_addresses[];
} Fault;

// None of this is on the heap, which is what a wrong index damages first.
static struct {
  Names args;
  LIST(Bytes) sources;
  Ints text_addresses;
} running;

static void ask_second_process(const Trace *trace) {
  enum { ARGUMENT_SIZE = 48 };
  Names args = running.args;
  int file_count = 1 + running.sources.count;
  char added[file_count][ARGUMENT_SIZE];
  const char *all[args.count + file_count + 1];
  memcpy(all, args.at, LIST_SIZE(args));
  for (int i = 0; i < file_count; i++) {
    int file =
        memory_file(i ? running.sources.at[i - 1] : (Bytes){(const char *)trace, sizeof *trace});
    if (!i && write(file, running.text_addresses.at, LIST_SIZE(running.text_addresses)) < 0)
      return;
    snprintf(added[i], ARGUMENT_SIZE, "--explain-fault=/proc/self/fd/%d", file);
    all[args.count + i] = added[i];
  }
  all[args.count + file_count] = NULL;
  pid_t child;
  if (!posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *const *)all, environ))
    waitpid(child, NULL, 0);
}

static void *read_only_copy(const void *data, size_t size) {
  void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED)
    return (void *)data;
  mprotect(memcpy(copy, data, size), size, PROT_READ);
  return copy;
}

Tracer jit_tracer(Context *ctx, const Options *options, Ints text_addresses) {
  enum { LARGEST_COPIED = 1 << 20 };
  running.args = options->args;
  FOR_EACH (source, SLICE(ctx->sources, 0, options->inputs.count)) {
    Bytes text = source->text;
    PUSH(ctx, running.sources,
         {text.size < LARGEST_COPIED ? read_only_copy(text.at, text.size) : text.at, text.size});
  }
  running.sources.at = read_only_copy(running.sources.at, LIST_SIZE(running.sources));
  running.text_addresses =
      (Ints){read_only_copy(text_addresses.at, LIST_SIZE(text_addresses)), text_addresses.count, 0};
  return (Tracer){register_loaded_code, ask_second_process};
}

static int real_stderr;

// The user has seen the warnings and remarks already.
void begin_explaining(void) {
  real_stderr = dup(STDERR_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

void explain_fault(Context *ctx, const Options *options, Objects objects) {
  const Fault *fault = (const void *)read_file(ctx, options->fault_files.at[0]).at;
  LIST(SiteTable) tables = {0};
  for (int i = 0; i < objects.count; i++) {
    SiteTable table = read_sites(ctx, objects.at[i]);
    table.code = (uintptr_t)fault->text_addresses[i];
    if (table.count)
      PUSH(ctx, tables, table);
  }
  PUSH(ctx, tables, {0});
  dup2(real_stderr, STDERR_FILENO);
  mlirc_print_trace(&fault->trace, tables.at);
}
