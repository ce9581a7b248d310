// Reporting a fault. The heap may be damaged by then, so nothing here allocates from it.
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/program/program.h"
#include "runtime/runtime.h"

enum { MOST_STEPS = 1 << 20, LARGEST_STEP_BELOW_STACK = 1 << 16 };

static const char *const causes[] = {
    [SIGSEGV] = "segmentation fault",
    [SIGBUS] = "bus error",
    [SIGFPE] = "integer division by zero, or overflow",
    [SIGILL] = "illegal instruction",
    [SIGTRAP] = "trap",
    [SIGABRT] = "aborted",
};

// libunwind could name more, but would allocate. The runtime's own functions stay nameless, and so
// out of the trace.
static void name_frame(Frame *frame) {
  Dl_info found;
  if (!dladdr((void *)frame->address, &found)) // NOLINT(performance-no-int-to-ptr)
    return;
  const char *name = found.dli_sname, *file = basename(found.dli_fname);
  if (strstr(file, ".so"))
    snprintf(frame->name, sizeof frame->name, "%s in %s", name ? name : "?", file);
  else if (name && strncmp(name, "mlirc_", strlen("mlirc_")) != 0)
    snprintf(frame->name, sizeof frame->name, "%s", name);
}

// Gives the stack pointer of the outermost frame that it reached.
static uintptr_t unwind(Trace *trace, unw_cursor_t *cursor, bool at_fault) {
  unw_word_t ip, sp = 0;
  for (int step = 0;; step++) {
    unw_get_reg(cursor, UNW_REG_IP, &ip);
    unw_get_reg(cursor, UNW_REG_SP, &sp);
    uintptr_t address = ip - (step || !at_fault); // a return address is past its call
    if (mlirc_program.tracer.register_code)
      mlirc_program.tracer.register_code(address);
    Frame *frame = &trace->frames[trace->count];
    unw_proc_info_t function;
    if (trace->count && frame[-1].address == address) {
      frame[-1].repeats++;
    } else if (!unw_get_proc_info(cursor, &function)) {
      *frame = (Frame){.address = address, .begin = function.start_ip, .end = function.end_ip};
      name_frame(frame);
      trace->count++;
    }
    trace->is_cut_off = trace->count == MOST_FRAMES || step == MOST_STEPS;
    if (trace->is_cut_off || unw_step(cursor) <= 0)
      return sp;
  }
}

// Whoever holds the lock of stderr may use this, and keeps the lock until the process ends.
static Trace trace;

static void mlirc_trace_failure(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  unwind(&trace, &cursor, false);
  mlirc_program.tracer.print(&trace);
}

static void on_signal(int number, siginfo_t *info, void *context) {
  static bool is_reporting;
  flockfile(stderr);
  if (is_reporting) // the report itself has failed
    _exit(128 + number);
  is_reporting = true;
  fflush_unlocked(stdout);
  unw_cursor_t cursor;
  unw_word_t sp;
  unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
  unw_get_reg(&cursor, UNW_REG_SP, &sp);
  uintptr_t outermost = unwind(&trace, &cursor, true), address = (uintptr_t)info->si_addr;
  if (number == SIGSEGV && address + LARGEST_STEP_BELOW_STACK >= sp && address <= outermost)
    fputs("error: stack overflow\n", stderr);
  else if (number == SIGSEGV && info->si_code != SI_KERNEL)
    fprintf(stderr, "error: %s at address 0x%jx\n", causes[number], (uintmax_t)address);
  else
    fprintf(stderr, "error: %s\n", causes[number]);
  mlirc_program.tracer.print(&trace);
  if (!mlirc_program.dies_of_signals)
    _exit(128 + number);
  signal(number, SIG_DFL);
  raise(number);
}

void mlirc_report_faults(void) {
  static SignalStack stack;
  mlirc_use_signal_stack(&stack);
  mlirc_on_failure = mlirc_trace_failure;
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (int number = 0; number < (int)(sizeof causes / sizeof *causes); number++)
    if (causes[number])
      sigaction(number, &action, NULL);
}
