// The runtime: what compiled programs call. The same code is linked into executables and into mlirc
// itself, for the JIT. It needs only glibc.
#pragma once

#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

// For the definition of a function that has upstream's name: a program may define its own. Never
// for a declaration, since a weak reference does not bring in its object from the archive.
#define REPLACEABLE __attribute__((visibility("default"), weak))

// Exports `name` as another name for `function`, which this file defines.
#define ALIAS(name, function)                                                                      \
  REPLACEABLE __attribute__((alias(#function))) __typeof__(function) name

// Flushes the output, prints "WHERE: error: MESSAGE" and exits with status 1.
EXPORT _Noreturn void mlirc_fail(const char *where, const char *message);
__attribute__((format(printf, 2, 3))) _Noreturn void mlirc_failf(const char *where,
                                                                 const char *format, ...);

// `size + slack` bytes from malloc. Fails rather than return NULL.
EXPORT void *mlirc_allocate(uint64_t size, uint64_t slack, const char *where);

// Calls `task(captures, i)` for each i below `count`, on the pool's threads and the caller's.
typedef void Task(void *captures, int64_t index);
EXPORT void mlirc_run_tasks(Task *task, void *captures, int64_t count);
EXPORT int64_t mlirc_thread_count(void);

// Repeats the pattern's bytes over `size` bytes, on several threads if there are many.
EXPORT void mlirc_fill(void *start, int64_t size, uint64_t pattern);

// A float that an entry function returned, as mlir-runner prints it.
EXPORT void mlirc_print_result(double value);

// From a steady clock.
EXPORT int64_t nanoTime(void);

// In a whole program, this prints a back trace after the message of a failure.
extern void (*mlirc_on_failure)(void);

// Where the calling thread handles a fault, even one that is the overflow of its own stack.
typedef struct {
  char bytes[64 << 10];
} SignalStack;

void mlirc_use_signal_stack(SignalStack *stack);

// Upstream's memref descriptor: `rank` sizes follow, and then as many strides.
typedef struct {
  void *allocated;
  char *aligned;
  int64_t offset;
  int64_t shape[];
} MemRef;

typedef struct {
  int64_t rank;
  MemRef *descriptor;
} UnrankedMemRef;
