#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int64_t sum_below(int64_t n);

enum { CALLERS = 4, CALLS = 2000, FORKS = 5, SIZE_STEP = 997 };

static void *call_many_times(void *unused) {
  for (int64_t i = 0; i < CALLS; i++) {
    int64_t n = i * SIZE_STEP;
    if (sum_below(n) != n * (n - 1) / 2)
      abort();
  }
  return unused;
}

int main(void) {
  pthread_t callers[CALLERS];
  for (int i = 0; i < CALLERS; i++)
    if (pthread_create(&callers[i], NULL, call_many_times, NULL))
      return 1;
  for (int i = 0; i < FORKS; i++) {
    int status;
    if (!fork()) {
      call_many_times(NULL);
      _exit(0);
    }
    if (wait(&status) < 0 || status)
      return 1;
  }
  for (int i = 0; i < CALLERS; i++)
    pthread_join(callers[i], NULL);
  return 0;
}
