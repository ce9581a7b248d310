// printMemrefF32 and its family, in upstream's format.
#include <inttypes.h>
#include <stdio.h>

#include "runtime/runtime.h"

typedef struct {
  size_t size;
  void (*print)(const void *element);
} ElementType;

static void print_list(const char *label, const int64_t *values, int64_t count) {
  printf(" %s = [", label);
  for (int64_t i = 0; i < count; i++)
    printf(i ? ", %" PRId64 : "%" PRId64, values[i]);
  putchar(']');
}

static void print_elements(UnrankedMemRef memref, const ElementType *type, int64_t dim,
                           int64_t offset) {
  const MemRef *d = memref.descriptor;
  if (dim == memref.rank) {
    type->print(d->aligned + offset * (int64_t)type->size);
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

static void print_memref(UnrankedMemRef memref, const ElementType *type) {
  const MemRef *d = memref.descriptor;
  printf("Unranked Memref base@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64,
         (uintptr_t)d->aligned, memref.rank, d->offset);
  print_list("sizes", d->shape, memref.rank);
  print_list("strides", d->shape + memref.rank, memref.rank);
  fputs(memref.rank ? " data = \n" : " data = \n[", stdout);
  print_elements(memref, type, 0, d->offset);
  fputs(memref.rank ? "\n" : "]\n", stdout);
}

// The last arguments are those of printf, where `x` points at the element.
#define PRINTER(name, T, count, ...)                                                               \
  static void print_##name(const void *element) {                                                  \
    const T *x = element;                                                                          \
    printf(__VA_ARGS__);                                                                           \
  }                                                                                                \
  EXPORT void _mlir_ciface_printMemref##name(const UnrankedMemRef *memref) {                       \
    print_memref(*memref, &(ElementType){(count) * sizeof(T), print_##name});                      \
  }                                                                                                \
  EXPORT void printMemref##name(int64_t rank, MemRef *descriptor) {                                \
    _mlir_ciface_printMemref##name(&(UnrankedMemRef){rank, descriptor});                           \
  }

PRINTER(F32, float, 1, "%g", *x)
PRINTER(F64, double, 1, "%g", *x)
PRINTER(I8, char, 1, "%c", *x)
PRINTER(I16, int16_t, 1, "%d", *x)
PRINTER(I32, int32_t, 1, "%d", *x)
PRINTER(I64, int64_t, 1, "%" PRId64, *x)
PRINTER(Ind, uint64_t, 1, "%" PRIu64, *x)
PRINTER(C32, float, 2, "(%g,%g)", x[0], x[1])
PRINTER(C64, double, 2, "(%g,%g)", x[0], x[1])
