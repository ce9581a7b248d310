// Advice to the kernel about memory from malloc.
#pragma once

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE_SIZE = 2 << 20 };

// Applies to the whole pages in the range.
static inline void advise_pages(void *memory, size_t size, size_t page, int advice) {
  size_t skipped = -(uintptr_t)memory & (page - 1);
  if (size >= skipped + page)
    madvise((char *)memory + skipped, (size - skipped) & -page, advice);
}

// Huge pages fault in faster and spare the TLB, but Linux often gives them only on request.
static inline void ask_for_huge_pages(void *memory, size_t size) {
  advise_pages(memory, size, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}
