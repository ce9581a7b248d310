// The counters of the buffers that are stored in cells; see lower/bufferize/cells.h.
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>

#include "runtime/runtime.h"

// The descriptor of a memref<2xi64>.
typedef struct {
  int64_t *allocated, *aligned;
  int64_t offset, size, stride;
} Counter;

enum { ANY_POSITION = -1 };

typedef struct {
  uintptr_t memory;
  int64_t position;
  Counter counter;
} Cell;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *cells;

static int compare_cells(const void *first, const void *second) {
  const Cell *a = first, *b = second;
  if (a->memory != b->memory)
    return a->memory < b->memory ? -1 : 1;
  if (a->position == ANY_POSITION || b->position == ANY_POSITION)
    return 0;
  return (a->position > b->position) - (a->position < b->position);
}

// Gives the position of the cell that was found, or a negative number.
static int64_t find_cell(Cell wanted, Counter *counter, bool removes) {
  pthread_mutex_lock(&lock);
  Cell **found = (Cell **)tfind(&wanted, &cells, compare_cells), *cell = found ? *found : NULL;
  int64_t position = cell ? cell->position : -1;
  if (cell)
    *counter = cell->counter;
  if (cell && removes) {
    tdelete(cell, &cells, compare_cells);
    free(cell);
  }
  pthread_mutex_unlock(&lock);
  return position;
}

EXPORT int64_t mlirc_read_cell(uintptr_t memory, int64_t position, Counter *counter) {
  return find_cell((Cell){memory, position, {0}}, counter, false);
}

EXPORT int64_t mlirc_empty_cell(uintptr_t memory, int64_t position, Counter *counter) {
  return find_cell((Cell){memory, position, {0}}, counter, true);
}

// The cell must be empty.
EXPORT void mlirc_fill_cell(uintptr_t memory, int64_t position, const Counter *counter) {
  Cell *cell = mlirc_allocate(sizeof *cell, 0, "memref.store");
  *cell = (Cell){memory, position, *counter};
  pthread_mutex_lock(&lock);
  bool is_noted = tsearch(cell, &cells, compare_cells);
  pthread_mutex_unlock(&lock);
  if (!is_noted)
    mlirc_fail("memref.store", "out of memory");
}
