// The thread pool. Workers start on first use. Between jobs they spin for a moment, so that they
// join the next within a microsecond, and then sleep on a futex. OpenMP's runtimes do the same, but
// would be a shared library that every program needs.
//
// One job runs at a time. A caller that finds the pool busy runs its tasks alone.
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/runtime.h"

enum { MOST_THREADS = 1024, SPINS_BEFORE_SLEEP = 1 << 15, SPINS_BEFORE_YIELD = 1 << 10 };

static struct {
  atomic_bool busy;
  int64_t workers;
  Task *task;
  void *captures;
  int64_t count;
  // Tasks are claimed by counting this down. A worker reads the job only once it holds a claim.
  alignas(64) _Atomic int64_t unclaimed;
  _Atomic int64_t unfinished;
  alignas(64) _Atomic uint32_t generation;
  atomic_int sleepers;
} pool;

static int64_t thread_count;

static void forget_workers(void) {
  pool.workers = pool.sleepers = 0;
  pool.unclaimed = 0;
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

static void work(void) {
  for (int64_t left; (left = atomic_fetch_sub(&pool.unclaimed, 1)) > 0;) {
    pool.task(pool.captures, pool.count - left);
    atomic_fetch_sub(&pool.unfinished, 1);
  }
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

static void *run_worker(void *unused) {
  for (;;) {
    uint32_t seen = pool.generation;
    work();
    wait_for_job(seen);
  }
  return unused;
}

// If the system refuses a thread, the others do its share.
static void start_workers(int64_t wanted) {
  for (pthread_t thread; pool.workers < wanted; pool.workers++)
    if (!pthread_create(&thread, NULL, run_worker, NULL))
      pthread_detach(thread);
}

void mlirc_run_tasks(Task *task, void *captures, int64_t count) {
  if (count <= 1 || mlirc_thread_count() == 1 || atomic_exchange(&pool.busy, true)) {
    for (int64_t i = 0; i < count; i++)
      task(captures, i);
    return;
  }
  pool.task = task;
  pool.captures = captures;
  pool.count = pool.unfinished = count;
  pool.unclaimed = count;
  pool.generation++;
  if (pool.sleepers)
    syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, MOST_THREADS, NULL, NULL, 0);
  start_workers((count < thread_count ? count : thread_count) - 1);
  work();
  for (int spins = 1; pool.unfinished; spins = spins % SPINS_BEFORE_YIELD + 1)
    wait_a_little(spins);
  pool.busy = false;
}
