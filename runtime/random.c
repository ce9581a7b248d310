// rtsrand and its family, and stdSort. A seed gives the numbers that it gives upstream on Linux:
// those of the Mersenne Twister MT19937, brought into range the way that GNU's C++ library does it.
#include <stdlib.h>

#include "runtime/runtime.h"

enum { STATE_WORDS = 624, TWIST_DISTANCE = 397 };

typedef struct {
  uint32_t words[STATE_WORDS];
  int next;
} Twister;

REPLACEABLE Twister *rtsrand(uint64_t seed) {
  Twister *g = mlirc_allocate(sizeof *g, 0, "rtsrand");
  g->next = 0;
  g->words[0] = (uint32_t)seed;
  for (uint32_t i = 1; i < STATE_WORDS; i++)
    g->words[i] = 1812433253u * (g->words[i - 1] ^ g->words[i - 1] >> 30) + i;
  return g;
}

REPLACEABLE void rtdrand(Twister *g) { free(g); }

static uint32_t next_word(Twister *g) {
  int i = g->next;
  g->next = (i + 1) % STATE_WORDS;
  uint32_t x = (g->words[i] & 0x80000000u) | (g->words[g->next] & 0x7fffffffu);
  x = g->words[i] = g->words[(i + TWIST_DISTANCE) % STATE_WORDS] ^ x >> 1 ^ (x & 1) * 0x9908b0dfu;
  x ^= x >> 11;
  x ^= x << 7 & 0x9d2c5680u;
  x ^= x << 15 & 0xefc60000u;
  return x ^ x >> 18;
}

// From 0 to `most` inclusive: by Lemire's method, or for a wide range as two words.
REPLACEABLE uint64_t rtrand(Twister *g, uint64_t most) {
  for (;;) {
    if (most <= UINT32_MAX) {
      uint64_t product = next_word(g) * (most + 1);
      if ((uint32_t)product >= (UINT32_MAX - most) % (most + 1))
        return product >> 32;
    } else {
      uint64_t high = rtrand(g, most >> 32) << 32, value = high | next_word(g);
      if (value <= most)
        return value;
    }
  }
}

static void insert_at(uint64_t *values, int64_t stride, int64_t count, uint64_t position) {
  values[count * stride] = (uint64_t)count;
  values[count * stride] = values[(int64_t)position * stride];
  values[(int64_t)position * stride] = (uint64_t)count;
}

// Fills the memref with a permutation. While the range allows, one draw places two numbers.
REPLACEABLE void _mlir_ciface_shuffle(const MemRef *memref, Twister *g) {
  uint64_t *values = (uint64_t *)memref->aligned + memref->offset;
  int64_t size = memref->shape[0], stride = memref->shape[1];
  for (int64_t i = 0; i < size; i++) {
    uint64_t choices = (uint64_t)i + 1;
    if (i && size <= UINT16_MAX && (size - i) % 2 == 0) {
      uint64_t pair = rtrand(g, choices * (choices + 1) - 1);
      insert_at(values, stride, i++, pair / (choices + 1));
      insert_at(values, stride, i, pair % (choices + 1));
    } else {
      insert_at(values, stride, i, i ? rtrand(g, (uint64_t)i) : 0);
    }
  }
}

#define SORTER(name, T)                                                                            \
  static int compare_##name(const void *a, const void *b) {                                        \
    return (*(const T *)a > *(const T *)b) - (*(const T *)a < *(const T *)b);                      \
  }                                                                                                \
  REPLACEABLE void _mlir_ciface_stdSort##name(uint64_t count, const MemRef *memref) {              \
    qsort((T *)memref->aligned + memref->offset, count, sizeof(T), compare_##name);                \
  }

SORTER(I64, int64_t)
SORTER(F32, float)
SORTER(F64, double)
