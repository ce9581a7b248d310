/* Inputs, checksums and timing loop, identical to those in the .mlir kernels.
   Each program runs the kernel named by its argument, or lists the ones it has. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NEW(type, count) ((type *)aligned_alloc(64, ((count) * sizeof(type) + 127) / 64 * 64))

static inline uint32_t hash(size_t i, uint32_t seed) {
  uint32_t x = (uint32_t)i + seed * 0x1E3779B1u;
  x = (x ^ x >> 16) * 0x7FEB352Du;
  x = (x ^ x >> 15) * 0x2C1B3C6Du;
  return x ^ x >> 16;
}

static inline double uniform(size_t i, uint32_t seed) {
  return ((int32_t)hash(i, seed) >> 8 | 1) / 8388608.0;
}

#define ELEMENT_TYPE(name, type, draw, checked)                                                    \
  static inline type *fill_##name(type *a, size_t n, uint32_t seed) {                              \
    for (size_t i = 0; i < n; i++)                                                                 \
      a[i] = (type)draw(i, seed);                                                                  \
    return a;                                                                                      \
  }                                                                                                \
  static inline type *random_##name(size_t n, uint32_t seed) {                                     \
    return fill_##name(NEW(type, n), n, seed);                                                     \
  }                                                                                                \
  static inline double check_##name(const type *a, size_t n) {                                     \
    double sum = 0;                                                                                \
    for (size_t i = 0; i < n; i++)                                                                 \
      sum += (checked)a[i] * uniform(i, 99);                                                       \
    return sum;                                                                                    \
  }
ELEMENT_TYPE(f32, float, uniform, float)
ELEMENT_TYPE(f64, double, uniform, double)
ELEMENT_TYPE(i8, int8_t, hash, int8_t)
ELEMENT_TYPE(i32, int32_t, hash, int16_t) /* low bits differ between nearly equal values */

/* Checksum of an n x n CSR or CSC matrix, with any index and value types. */
#define CHECK_SPARSE(n, pos, crd, val)                                                             \
  ({                                                                                               \
    double sum_ = 0;                                                                               \
    for (size_t i_ = 0; i_ < (size_t)(n); i_++)                                                    \
      for (size_t p_ = (pos)[i_]; p_ < (size_t)(pos)[i_ + 1]; p_++)                                \
        sum_ += (val)[p_] * uniform(i_ * (n) + (crd)[p_] + p_, 99);                                \
    sum_;                                                                                          \
  })

/* A compressed level. Uses seed and seed + 1; values conventionally use seed + 2. */
typedef struct {
  int rows, nnz, *pos, *crd;
} Pattern;

static inline Pattern pattern(int rows, int cols, int base, int spread, uint32_t seed) {
  int *pos = NEW(int, rows + 1);
  pos[0] = 0;
  for (int i = 0; i < rows; i++)
    pos[i + 1] = pos[i] + base + spread / (1 + (hash(i, seed) & 255));
  int *crd = NEW(int, pos[rows]);
  for (int i = 0; i < rows; i++) {
    int width = cols / (pos[i + 1] - pos[i]);
    for (int p = pos[i]; p < pos[i + 1]; p++)
      crd[p] = (p - pos[i]) * width + hash(p, seed + 1) % width;
  }
  Pattern result = {rows, pos[rows], pos, crd};
  return result;
}

static inline Pattern spmv_pattern(void) { return pattern(100000, 100000, 4, 512, 10); }
static inline Pattern spmm_pattern(void) {
  return pattern(20000, 20000, 4, 512, 10);
} /* and SDDMM */
static inline Pattern spgemm_pattern(int seed) { return pattern(15000, 15000, 6, 128, seed); }
static inline Pattern add_pattern(int seed) {
  return pattern(50000, 50000, 4, 256, seed);
} /* and CSC */

static inline double seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

/* `before` stores POKE (POKE_INT for integers) in an input, `timed` is the kernel,
   `checksum` consumes its result. Prints the mid-range checksum and the best time. */
#define POKE uniform(call_ & 1, 98)
#define POKE_INT hash(call_ & 1, 98)
#define MEASURE(before, timed, checksum)                                                           \
  do {                                                                                             \
    double best_ = 1e300, low_ = 1e300, high_ = -1e300;                                            \
    double deadline_ = seconds() + 0.5;                                                            \
    for (int call_ = 0; call_ < 5 || seconds() < deadline_; call_++) {                             \
      before;                                                                                      \
      double start_ = seconds();                                                                   \
      __asm__ volatile("" ::: "memory");                                                           \
      timed;                                                                                       \
      __asm__ volatile("" ::: "memory");                                                           \
      double elapsed_ = seconds() - start_, check_ = checksum;                                     \
      if (call_ && elapsed_ < best_)                                                               \
        best_ = elapsed_;                                                                          \
      if (check_ < low_)                                                                           \
        low_ = check_;                                                                             \
      if (check_ > high_)                                                                          \
        high_ = check_;                                                                            \
    }                                                                                              \
    printf("%g\n%g\n", (low_ + high_) / 2, best_);                                                 \
  } while (0)

typedef struct {
  const char *name;
  void (*run)(void);
} Kernel;

/* What follows the kernel's name on the command line. */
static char **arguments;
static inline int next_size(void) { return *arguments ? (int)strtol(*arguments++, NULL, 10) : 0; }

static inline int run_kernel(const Kernel *kernels, size_t count, int argc, char **argv) {
  for (size_t i = 0; i < count; i++) {
    if (argc < 2) {
      puts(kernels[i].name);
    } else if (!strcmp(argv[1], kernels[i].name)) {
      arguments = argv + 2;
      kernels[i].run();
      return 0;
    }
  }
  return argc >= 2;
}

#define KERNELS(...)                                                                               \
  int main(int argc, char **argv) {                                                                \
    static const Kernel kernels[] = {__VA_ARGS__};                                                 \
    return run_kernel(kernels, sizeof kernels / sizeof *kernels, argc, argv);                      \
  }

#endif
