#include "driver/jit_trace.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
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

static struct {
  Context *ctx;
  const Options *options;
  Ints text_addresses;
} running;

static void ask_second_process(const Trace *trace) {
  enum { ARGUMENT_SIZE = 48 };
  Names args = running.options->args;
  int file_count = 1 + running.options->inputs.count;
  char added[file_count][ARGUMENT_SIZE];
  const char *all[args.count + file_count + 1];
  memcpy(all, args.at, LIST_SIZE(args));
  for (int i = 0; i < file_count; i++) {
    int file = memory_file(i ? running.ctx->sources.at[i - 1]->text
                             : (Bytes){(const char *)trace, sizeof *trace});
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

Tracer jit_tracer(Context *ctx, const Options *options, Ints text_addresses) {
  running.ctx = ctx;
  running.options = options;
  running.text_addresses = text_addresses;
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
