// The thread pool. Workers start on first use. Between jobs they spin for some milliseconds, so
// that they join the next within a microsecond, and then sleep on a futex. OpenMP's runtimes do the
// same, but would be a shared library that every program needs.
//
// Each thread starts on its own run of a job's tasks, so that it meets the same memory in every job
// and streams through it, and then helps with the others' runs.
//
// One job runs at a time. A caller that finds the pool busy runs its tasks alone.
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/runtime.h"

enum { MOST_THREADS = 1024, SPINS_BEFORE_SLEEP = 1 << 19, SPINS_BEFORE_YIELD = 1 << 10 };

// Tasks are claimed by counting `unclaimed` down. A worker reads the job only once it holds a
// claim.
typedef struct {
  alignas(64) _Atomic int64_t unclaimed;
  int64_t end;
} Share;

static struct {
  atomic_bool busy;
  int64_t workers;
  Task *task;
  void *captures;
  alignas(64) _Atomic int64_t unfinished;
  alignas(64) _Atomic uint32_t generation;
  atomic_int sleepers;
  Share shares[MOST_THREADS];
} pool;

static int64_t thread_count;

static void forget_workers(void) {
  pool.workers = pool.sleepers = 0;
  for (int64_t i = 0; i < thread_count; i++)
    pool.shares[i].unclaimed = 0;
  pool.busy = false;
}

static void count_threads(void) {
  const char *setting = getenv("MLIRC_NUM_THREADS");
  cpu_set_t cpus;
  thread_count = sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CPU_COUNT(&cpus);
  if (setting && *setting) {
    char *end;
    thread_count = strtoll(setting, &end, 10);
    if (*end || thread_count < 1 || thread_count > MOST_THREADS)
      mlirc_failf("MLIRC_NUM_THREADS", "expected a number from 1 to %d", MOST_THREADS);
  }
  pthread_atfork(NULL, NULL, forget_workers);
}

int64_t mlirc_thread_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, count_threads);
  return thread_count;
}

static void wait_a_little(int spins) {
  if (spins % SPINS_BEFORE_YIELD == 0)
    sched_yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

static void work(const Share *own) {
  int64_t finished = 0;
  for (int64_t i = 0; i < thread_count; i++) {
    Share *share = &pool.shares[(own - pool.shares + i) % thread_count];
    for (int64_t left; share->unclaimed > 0 && (left = atomic_fetch_sub(&share->unclaimed, 1)) > 0;
         finished++)
      pool.task(pool.captures, share->end - left);
  }
  if (finished)
    pool.unfinished -= finished;
}

static void wait_for_job(uint32_t seen) {
  for (int spins = 1; spins < SPINS_BEFORE_SLEEP; spins++) {
    if (pool.generation != seen)
      return;
    wait_a_little(spins);
  }
  pool.sleepers++;
  while (pool.generation == seen)
    syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
  pool.sleepers--;
}

static void *run_worker(void *share) {
  SignalStack signal_stack;
  mlirc_use_signal_stack(&signal_stack);
  for (;;) {
    uint32_t seen = pool.generation;
    work(share);
    wait_for_job(seen);
  }
  return NULL;
}

// Workers leave the signals of the process to the program's own threads, all but their own faults.
// If the system refuses a thread, the others do its share.
static void start_workers(int64_t wanted) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (pthread_t thread; pool.workers < wanted;)
    if (!pthread_create(&thread, NULL, run_worker, &pool.shares[++pool.workers]))
      pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void deal_tasks(int64_t count, int64_t threads) {
  atomic_store_explicit(&pool.unfinished, count, memory_order_relaxed);
  for (int64_t i = 0, begin = 0; i < threads; i++) {
    int64_t size = count / threads + (i < count % threads);
    pool.shares[i].end = begin += size;
    atomic_store_explicit(&pool.shares[i].unclaimed, size, memory_order_release);
  }
}

// After a millisecond the rest is a long task, beside which a nap's delay is small.
static void wait_for_others(void) {
  enum { SPINS_BEFORE_NAP = 1 << 16, NAP_MICROSECONDS = 20 };
  for (int spins = 1; pool.unfinished && spins < SPINS_BEFORE_NAP; spins++)
    wait_a_little(spins);
  while (pool.unfinished)
    usleep(NAP_MICROSECONDS);
}

void mlirc_run_tasks(Task *task, void *captures, int64_t count) {
  if (count <= 1 || mlirc_thread_count() == 1 || pool.busy || atomic_exchange(&pool.busy, true)) {
    for (int64_t i = 0; i < count; i++)
      task(captures, i);
    return;
  }
  int64_t threads = count < thread_count ? count : thread_count;
  pool.task = task;
  pool.captures = captures;
  deal_tasks(count, threads);
  pool.generation++;
  if (pool.sleepers)
    syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, threads - 1, NULL, NULL, 0);
  if (pool.workers < threads - 1)
    start_workers(threads - 1);
  work(pool.shares);
  wait_for_others();
  pool.busy = false;
}
