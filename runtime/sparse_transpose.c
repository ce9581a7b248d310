// Between CSR and CSC, in one counting sort. Each task counts and then moves a band of the source's
// rows; in every column, its entries follow those of the bands before.
#include <stdlib.h>

#include "runtime/sparse_storage.h"

enum { ENTRIES_FOR_A_TASK = 1 << 16 };

typedef struct {
  SparseTensor *result;
  const SparseTensor *source;
  int64_t bands, columns;
  uint32_t *next; // for each band and column, a count and then the next position
  bool counted;
} Transposition;

enum { POSITIONS, COORDINATES, VALUES };

SPECIALIZED void run_band(const Transposition *t, int64_t band, int64_t from_size, int64_t to_size,
                          int64_t value_size) {
  enum { BATCH = 1024 };
  Span rows = {mlirc_sparse_split(t->source, band, t->bands),
               mlirc_sparse_split(t->source, band + 1, t->bands)};
  Span all = mlirc_sparse_children(t->source, 1, rows);
  const char *columns = t->source->buffers[COORDINATES].data;
  uint32_t *next = t->next + band * t->columns;
  if (!t->counted) {
    for (int64_t p = all.begin; p < all.end; p++)
      next[number_at(columns, from_size, p)]++;
    return;
  }
  const char *positions = t->source->buffers[POSITIONS].data;
  int64_t position_size = t->source->format->position_size;
  const char *values = t->source->buffers[VALUES].data;
  char *new_rows = t->result->buffers[COORDINATES].data;
  char *new_values = t->result->buffers[VALUES].data;
  // Places are found for a batch before its entries move. In one loop, the processor would hold
  // back each load of `next` until it knew where the entry before goes.
  uint32_t places[BATCH];
  for (int64_t first = all.begin, row = rows.begin; first < all.end; first += BATCH) {
    int64_t count = all.end - first < BATCH ? all.end - first : BATCH;
    for (int64_t i = 0; i < count; i++)
      places[i] = next[number_at(columns, from_size, first + i)]++;
    for (int64_t i = 0; i < count;) {
      int64_t row_end = number_at(positions, position_size, row + 1) - first;
      for (int64_t end = row_end < count ? row_end : count; i < end; i++) {
        int64_t at = places[i];
        set_number(new_rows, to_size, at, row);
        copy_value(new_values + at * value_size, values + (first + i) * value_size, value_size);
      }
      row += i == row_end;
    }
  }
}

static void run_any_band(void *state, int64_t band) {
  const Transposition *t = state;
  int64_t from = t->source->format->coordinate_size, to = t->result->format->coordinate_size;
  int64_t value = t->source->format->value_size;
  if (from == 4 && to == 4 && value == 8)
    run_band(t, band, 4, 4, 8);
  else if (from == 4 && to == 4 && value == 4)
    run_band(t, band, 4, 4, 4);
  else if (from == 8 && to == 8)
    run_band(t, band, 8, 8, value);
  else
    run_band(t, band, from, to, value);
}

static void place_columns(Transposition *t) {
  char *positions = mlirc_sparse_new_buffer(t->result, POSITIONS, t->columns + 1, false);
  int64_t size = t->result->format->position_size;
  uint32_t position = 0;
  for (int64_t column = 0; column < t->columns; column++) {
    set_number(positions, size, column, position);
    for (int64_t band = 0; band < t->bands; band++) {
      uint32_t *next = &t->next[band * t->columns + column], count = *next;
      *next = position;
      position += count;
    }
  }
  set_number(positions, size, t->columns, position);
  mlirc_sparse_check_positions(t->result, position);
  mlirc_sparse_new_buffer(t->result, COORDINATES, position, false);
  mlirc_sparse_new_buffer(t->result, VALUES, position, false);
}

static bool is_compressed_matrix(const SparseFormat *format) {
  const LevelLayout *levels = format->levels;
  return format->rank == 2 && format->level_count == 2 && levels[0].kind == LAYOUT_DENSE &&
         levels[1].kind == LAYOUT_COMPRESSED && levels[1].is_unique;
}

bool mlirc_sparse_transpose(SparseTensor *result, const SparseTensor *source) {
  int64_t entries = values_of(source)->length, width = 8 * result->format->coordinate_size;
  if (!is_compressed_matrix(source->format) || !is_compressed_matrix(result->format) ||
      source->format->levels[0].dim == result->format->levels[0].dim || entries > UINT32_MAX ||
      (width < 64 && level_size(source, 0) > INT64_C(1) << width))
    return false;
  Transposition t = {result, source, .columns = level_size(result, 0)};
  t.bands = entries / (ENTRIES_FOR_A_TASK + t.columns) + 1;
  if (t.bands > 1 && t.bands > mlirc_thread_count())
    t.bands = mlirc_thread_count();
  t.next = mlirc_sparse_allocate(result, t.columns, t.bands * (int64_t)sizeof *t.next, true);
  mlirc_run_tasks(run_any_band, &t, t.bands);
  place_columns(&t);
  t.counted = true;
  mlirc_run_tasks(run_any_band, &t, t.bands);
  free(t.next);
  return true;
}
