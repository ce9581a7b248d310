// Allocating and copying buffers.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/pages.h"
#include "runtime/runtime.h"

void *mlirc_allocate(uint64_t size, uint64_t slack, const char *where) {
  void *memory = size <= INT64_MAX ? malloc(size + slack) : NULL;
  if (!memory && size > INT64_MAX)
    mlirc_failf(where, "cannot allocate a buffer whose size is negative or overflows");
  if (!memory)
    mlirc_failf(where, "cannot allocate %" PRIu64 " bytes", size);
  ask_for_huge_pages(memory, size);
  return memory;
}

REPLACEABLE void *mlirAlloc(uint64_t size) { return malloc(size); }

REPLACEABLE void *mlirAlignedAlloc(uint64_t alignment, uint64_t size) {
  return aligned_alloc(alignment, size);
}

REPLACEABLE void mlirFree(void *memory) { free(memory); }
ALIAS(mlirAlignedFree, mlirFree);

typedef struct {
  int64_t element_size, rank;
  const int64_t *sizes, *from_strides, *to_strides;
} Copy;

static void copy_from_dim(const Copy *copy, int64_t dim, const char *from, char *to) {
  if (dim == copy->rank) {
    memmove(to, from, (size_t)copy->element_size);
  } else if (dim + 1 == copy->rank && copy->from_strides[dim] == 1 && copy->to_strides[dim] == 1) {
    memmove(to, from, (size_t)(copy->sizes[dim] * copy->element_size));
  } else {
    for (int64_t i = 0; i < copy->sizes[dim]; i++)
      copy_from_dim(copy, dim + 1, from + i * copy->from_strides[dim] * copy->element_size,
                    to + i * copy->to_strides[dim] * copy->element_size);
  }
}

REPLACEABLE void memrefCopy(int64_t element_size, const UnrankedMemRef *source,
                            const UnrankedMemRef *target) {
  const MemRef *from = source->descriptor, *to = target->descriptor;
  int64_t rank = source->rank;
  copy_from_dim(&(Copy){element_size, rank, from->shape, from->shape + rank, to->shape + rank}, 0,
                from->aligned + from->offset * element_size,
                to->aligned + to->offset * element_size);
}
