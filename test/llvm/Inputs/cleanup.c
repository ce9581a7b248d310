#include <pthread.h>
#include <stddef.h>

void *guarded(void *unused);

int main(void) {
  pthread_t thread;
  return pthread_create(&thread, NULL, guarded, NULL) || pthread_join(thread, NULL);
}
