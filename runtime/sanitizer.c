// What the checks of lower/sanitize call. A freed buffer is held back for a while, so that its
// address is not given out again, and a bit for every 16 bytes of memory tells what is held.
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "runtime/runtime.h"

enum { ADDRESS_BITS = 48, REGION_BITS = 30, GRAIN_BITS = 4 };
enum { MOST_HELD_BYTES = 256 << 20, MOST_HELD_BLOCKS = 1 << 18 };

typedef struct {
  char *start;
  size_t size;
  const char *where;
} Held;

typedef _Atomic uint64_t Bits;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Bits *_Atomic regions[1 << (ADDRESS_BITS - REGION_BITS)];
static Held queue[MOST_HELD_BLOCKS];
static size_t oldest, next, held_bytes;

// The word that has the bit of this address; NULL if its region has none yet.
static Bits *word_of(uintptr_t address, bool create) {
  Bits *_Atomic *region =
      &regions[address >> REGION_BITS & ((1 << (ADDRESS_BITS - REGION_BITS)) - 1)];
  if (!*region && create && !(*region = calloc(1 << (REGION_BITS - GRAIN_BITS - 6), sizeof(Bits))))
    mlirc_fail("--sanitize", "out of memory");
  return *region ? *region + ((address & ((1 << REGION_BITS) - 1)) >> GRAIN_BITS >> 6) : NULL;
}

static void flip_bits(const Held *block) {
  uintptr_t grain = (uintptr_t)block->start >> GRAIN_BITS;
  uintptr_t end = (((uintptr_t)block->start + block->size - 1) >> GRAIN_BITS) + 1;
  for (uintptr_t count; grain < end; grain += count) {
    count = end - grain < 64 - grain % 64 ? end - grain : 64 - grain % 64;
    *word_of(grain << GRAIN_BITS, true) ^= UINT64_MAX >> (64 - count) << grain % 64;
  }
}

EXPORT void mlirc_quarantine(char *start, const char *where) {
  if (!start)
    return;
  pthread_mutex_lock(&lock);
  while (held_bytes > MOST_HELD_BYTES || next - oldest == MOST_HELD_BLOCKS) {
    const Held *block = &queue[oldest++ % MOST_HELD_BLOCKS];
    flip_bits(block);
    held_bytes -= block->size;
    free(block->start);
  }
  Held *block = &queue[next++ % MOST_HELD_BLOCKS];
  *block = (Held){start, malloc_usable_size(start), where};
  flip_bits(block);
  held_bytes += block->size;
  pthread_mutex_unlock(&lock);
}

EXPORT void mlirc_check_not_freed(const char *where, const char *message, uintptr_t address) {
  const Bits *word = word_of(address, false);
  if (!word || !(*word >> (address >> GRAIN_BITS) % 64 & 1))
    return;
  pthread_mutex_lock(&lock);
  for (size_t i = oldest; i < next; i++) {
    const Held *block = &queue[i % MOST_HELD_BLOCKS];
    if (address - (uintptr_t)block->start < block->size)
      mlirc_failf(where, "%s at %s", message, block->where);
  }
  pthread_mutex_unlock(&lock);
}

// The compiler writes `format`, with a `%ld` for each number that it uses.
EXPORT _Noreturn void mlirc_fail_with(const char *where, const char *format, int64_t a, int64_t b,
                                      int64_t c, int64_t d) {
  mlirc_failf(where, format, a, b, c, d);
}
