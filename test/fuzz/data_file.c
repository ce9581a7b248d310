#include "test/fuzz/data_file.h"

#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ALLOCATIONS = 256 };

static struct {
  FILE *stream;
  jmp_buf on_failure;
  bool is_reading;
  const volatile void *allocations[MOST_ALLOCATIONS];
} run;

static void replace_allocation(const volatile void *old, const volatile void *new) {
  for (int i = 0; run.is_reading && i < MOST_ALLOCATIONS; i++) {
    if (run.allocations[i] == old) {
      run.allocations[i] = new;
      return;
    }
  }
}

void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
  (void)size;
  replace_allocation(NULL, memory);
}

void __sanitizer_free_hook(const volatile void *memory) { replace_allocation(memory, NULL); }

// The linker sends the runtime's calls here, and libFuzzer's too.
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode) {
  return run.is_reading ? run.stream : __real_fopen(path, mode);
}

int __real_fclose(FILE *stream);
int __wrap_fclose(FILE *stream) { return run.is_reading ? 0 : __real_fclose(stream); }

static void stop_reading(void) {
  funlockfile(stderr);
  longjmp(run.on_failure, 1);
}

static Request request_for(size_t size) {
  static const char *const types[] = {"?x?xf64", "?x?xi1",  "?x?xcomplex<f32>", "?xf32",
                                      "?x?xui8", "?x?xf16", "?x?x?xi64",        "?x?x?xbf16"};
  Request request = {.source = "input", .role = "the argument"};
  mlirc_parse_type(types[size % (sizeof types / sizeof *types)], &request.type);
  return request;
}

void read_data_file(void (*reader)(const Request *), const uint8_t *data, size_t size) {
  static char buffer[BUFSIZ];
  int file = memfd_create("input", 0);
  if (pwrite(file, data, size, 0) != (ssize_t)size || !(run.stream = fdopen(file, "r")) ||
      setvbuf(run.stream, buffer, _IOFBF, sizeof buffer))
    abort();
  Request request = request_for(size);
  mlirc_on_failure = stop_reading;
  run.is_reading = true;
  if (!setjmp(run.on_failure))
    reader(&request);
  for (int i = 0; i < MOST_ALLOCATIONS; i++)
    free((void *)run.allocations[i]);
  run.is_reading = false;
  fclose(run.stream);
}
