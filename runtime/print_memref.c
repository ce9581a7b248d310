// printMemrefF32, verifyMemRefF32 and their families, in upstream's formats.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "runtime/half.h"
#include "runtime/runtime.h"

typedef struct {
  int64_t size;
  void (*print)(FILE *out, const void *element);
  bool (*agree)(const void *actual, const void *expected);
} ElementType;

static void print_list(FILE *out, const char *label, const int64_t *values, int64_t count) {
  fprintf(out, " %s = [", label);
  for (int64_t i = 0; i < count; i++)
    fprintf(out, i ? ", %" PRId64 : "%" PRId64, values[i]);
  fputc(']', out);
}

static void print_shape(FILE *out, const char *title, UnrankedMemRef memref, const char *end) {
  const MemRef *d = memref.descriptor;
  fprintf(out, "%sbase@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64, title,
          (uintptr_t)d->aligned, memref.rank, d->offset);
  print_list(out, "sizes", d->shape, memref.rank);
  print_list(out, "strides", d->shape + memref.rank, memref.rank);
  fputs(end, out);
}

static void print_elements(UnrankedMemRef memref, const ElementType *type, int64_t dim,
                           int64_t offset) {
  const MemRef *d = memref.descriptor;
  if (dim == memref.rank) {
    type->print(stdout, d->aligned + offset * type->size);
    return;
  }
  putchar('[');
  for (int64_t i = 0; i < d->shape[dim]; i++) {
    if (i && dim + 1 < memref.rank)
      printf(", \n%*s", (int)dim + 1, "");
    else if (i)
      printf(",%*s", (int)memref.rank + 1, "");
    print_elements(memref, type, dim + 1, offset + i * d->shape[memref.rank + dim]);
  }
  putchar(']');
}

static void print_memref(const char *title, UnrankedMemRef memref, const ElementType *type) {
  print_shape(stdout, title, memref, memref.rank ? " data = \n" : " data = \n[");
  print_elements(memref, type, 0, memref.descriptor->offset);
  fputs(memref.rank ? "\n" : "]\n", stdout);
}

static void print_unranked_shape(const UnrankedMemRef *memref) {
  print_shape(stdout, "Unranked Memref ", *memref, "\n");
}

typedef struct {
  UnrankedMemRef actual, expected;
  const ElementType *type;
  int64_t differences;
} Comparison;

static void compare_elements(Comparison *c, int64_t dim, int64_t offset) {
  enum { MOST_SHOWN = 10 };
  const MemRef *d = c->actual.descriptor;
  if (dim < c->actual.rank) {
    for (int64_t i = 0; i < d->shape[dim]; i++)
      compare_elements(c, dim + 1, offset + i * d->shape[c->actual.rank + dim]);
    return;
  }
  const char *actual = d->aligned + offset * c->type->size;
  const char *expected = c->expected.descriptor->aligned + offset * c->type->size;
  if (c->type->agree(actual, expected) || c->differences++ >= MOST_SHOWN)
    return;
  fflush(stdout);
  c->type->print(stderr, actual);
  fputs(" != ", stderr);
  c->type->print(stderr, expected);
  fprintf(stderr, " offset = %" PRId64 "\n", offset);
}

// The number of elements that differ, or -1 if the shapes or layouts do.
static int64_t verify_memref(Comparison c) {
  const MemRef *actual = c.actual.descriptor, *expected = c.expected.descriptor;
  if (c.actual.rank != c.expected.rank || actual->offset != expected->offset ||
      memcmp(actual->shape, expected->shape, 2 * (size_t)c.actual.rank * sizeof(int64_t)) != 0) {
    fflush(stdout);
    print_shape(stderr, "", c.actual, "\n");
    print_shape(stderr, "", c.expected, "\n");
    return -1;
  }
  compare_elements(&c, 0, actual->offset);
  return c.differences;
}

static bool is_close(double actual, double expected, double tolerance) {
  return isfinite(actual) && isfinite(expected) &&
         fabs(actual - expected) <= tolerance * fabs(expected);
}

// In `same`, `x` and `y` point at two elements. The last arguments are printf's, for `x`.
#define ELEMENT_TYPE(name, T, count, same, ...)                                                    \
  static void print_##name(FILE *out, const void *element) {                                       \
    const T *x = element;                                                                          \
    fprintf(out, __VA_ARGS__);                                                                     \
  }                                                                                                \
  static bool agree_##name(const void *actual, const void *expected) {                             \
    const T *x = actual, *y = expected;                                                            \
    return same;                                                                                   \
  }                                                                                                \
  static const ElementType type_##name = {(count) * sizeof(T), print_##name, agree_##name};        \
  REPLACEABLE void _mlir_ciface_printMemref##name(const UnrankedMemRef *memref) {                  \
    print_memref("Unranked Memref ", *memref, &type_##name);                                       \
  }                                                                                                \
  REPLACEABLE void printMemref##name(int64_t rank, MemRef *descriptor) {                           \
    print_memref("Unranked Memref ", (UnrankedMemRef){rank, descriptor}, &type_##name);            \
  }                                                                                                \
  REPLACEABLE void _mlir_ciface_printMemref1d##name(MemRef *descriptor) {                          \
    print_memref("Memref ", (UnrankedMemRef){1, descriptor}, &type_##name);                        \
  }                                                                                                \
  ALIAS(_mlir_ciface_printMemrefShape##name, print_unranked_shape);                                \
  REPLACEABLE int64_t _mlir_ciface_verifyMemRef##name(const UnrankedMemRef *actual,                \
                                                      const UnrankedMemRef *expected) {            \
    return verify_memref((Comparison){*actual, *expected, &type_##name, 0});                       \
  }                                                                                                \
  REPLACEABLE int64_t verifyMemRef##name(int64_t rank, MemRef *actual, MemRef *expected) {         \
    return verify_memref((Comparison){{rank, actual}, {rank, expected}, &type_##name, 0});         \
  }

ELEMENT_TYPE(F16, uint16_t, 1, *x == *y, "%g", f16_value(*x))
ELEMENT_TYPE(BF16, uint16_t, 1, *x == *y, "%g", bf16_value(*x))
ELEMENT_TYPE(F32, float, 1, is_close(*x, *y, 1e-6), "%g", *x)
ELEMENT_TYPE(F64, double, 1, is_close(*x, *y, 1e-12), "%g", *x)
ELEMENT_TYPE(I8, char, 1, *x == *y, "%c", *x)
ELEMENT_TYPE(I16, int16_t, 1, *x == *y, "%d", *x)
ELEMENT_TYPE(I32, int32_t, 1, *x == *y, "%d", *x)
ELEMENT_TYPE(I64, int64_t, 1, *x == *y, "%" PRId64, *x)
ELEMENT_TYPE(Ind, uint64_t, 1, *x == *y, "%" PRIu64, *x)
ELEMENT_TYPE(C32, float, 2, x[0] == y[0] && x[1] == y[1], "(%g,%g)", x[0], x[1])
ELEMENT_TYPE(C64, double, 2, x[0] == y[0] && x[1] == y[1], "(%g,%g)", x[0], x[1])

#define RANKED_PRINTER(rank)                                                                       \
  REPLACEABLE void _mlir_ciface_printMemref##rank##dF32(MemRef *descriptor) {                      \
    print_memref("Memref ", (UnrankedMemRef){rank, descriptor}, &type_F32);                        \
  }

RANKED_PRINTER(0)
RANKED_PRINTER(2)
RANKED_PRINTER(3)
RANKED_PRINTER(4)

static void print_4x4(FILE *out, const void *element) {
  static const char *const before_row[] = {"(", ",   ", ",   ", ",  "};
  const float (*rows)[4] = element;
  for (int i = 0; i < 4; i++)
    fprintf(out, "%s(%g, %g, %g, %g)", before_row[i], rows[i][0], rows[i][1], rows[i][2],
            rows[i][3]);
  fputc(')', out);
}

REPLACEABLE void _mlir_ciface_printMemrefVector4x4xf32(MemRef *descriptor) {
  print_memref("Memref ", (UnrankedMemRef){2, descriptor},
               &(ElementType){sizeof(float[4][4]), print_4x4, NULL});
}
