#include "runtime/sparse.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEVELS = 64 };

static void *resize(void *memory, int64_t count, int64_t size) {
  memory = reallocarray(memory, (size_t)count + 1, (size_t)size);
  if (!memory)
    mlirc_fail("mlirc", "out of memory for a sparse tensor's entries");
  return memory;
}

Entries *mlirc_entries_create(const SparseFormat *format, const int64_t *dim_sizes) {
  size_t shape_size = (size_t)format->rank * sizeof *dim_sizes;
  Entries *entries = mlirc_allocate(sizeof *entries, shape_size, "mlirc");
  *entries = (Entries){.format = format};
  memcpy(entries->dim_sizes, dim_sizes, shape_size);
  return entries;
}

static uint64_t *coordinates_of(const Entries *entries, int64_t entry) {
  return entries->coordinates + entry * entries->format->rank;
}

void mlirc_entries_add(Entries *entries, const int64_t *dim_coordinates, const void *value) {
  const SparseFormat *format = entries->format;
  if (entries->count == entries->capacity) {
    entries->capacity = 2 * entries->capacity + 16;
    entries->coordinates = resize(entries->coordinates, entries->capacity, format->rank * 8);
    entries->values = resize(entries->values, entries->capacity, format->value_size);
  }
  for (int64_t level = 0; level < format->rank; level++)
    coordinates_of(entries, entries->count)[level] =
        (uint64_t)dim_coordinates[format->levels[level].dim];
  memcpy(entries->values + entries->count++ * format->value_size, value,
         (size_t)format->value_size);
}

// The first level at which two entries differ, or the rank.
static int64_t first_difference(const Entries *entries, int64_t a, int64_t b) {
  int64_t level = 0;
  while (level < entries->format->rank &&
         coordinates_of(entries, a)[level] == coordinates_of(entries, b)[level])
    level++;
  return level;
}

static int compare_entries(const void *left, const void *right, void *list) {
  const Entries *entries = list;
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  int64_t level = first_difference(entries, a, b);
  if (level == entries->format->rank)
    return a < b ? -1 : 1;
  return coordinates_of(entries, a)[level] < coordinates_of(entries, b)[level] ? -1 : 1;
}

static uint64_t level_size(const Entries *entries, int64_t level) {
  return (uint64_t)entries->dim_sizes[entries->format->levels[level].dim];
}

// The first level at which the `i`th entry in order starts a new coordinate.
static int64_t first_new_level(const Entries *entries, int64_t i) {
  return i ? first_difference(entries, entries->order[i - 1], entries->order[i]) : 0;
}

static bool fits(uint64_t value, int64_t size) { return size == 8 || value >> 8 * size == 0; }

int64_t mlirc_entries_sort(Entries *entries, int64_t *numbers) {
  const SparseFormat *format = entries->format;
  entries->order = resize(NULL, entries->count, sizeof *entries->order);
  for (int64_t i = 0; i < entries->count; i++)
    entries->order[i] = i;
  qsort_r(entries->order, (size_t)entries->count, sizeof *entries->order, compare_entries, entries);

  uint64_t starts[MOST_LEVELS + 1] = {0}, distinct = 0, count = 1;
  for (int64_t i = 0; i < entries->count; i++)
    starts[first_new_level(entries, i)]++;
  int64_t *lengths = numbers + format->rank;
  bool all_fit = true;
  for (int64_t level = 0; level < format->rank; level++) {
    uint64_t size = level_size(entries, level);
    numbers[level] = (int64_t)size;
    distinct += starts[level];
    if (!format->levels[level].is_compressed) {
      all_fit &= !__builtin_mul_overflow(count, size, &count);
      continue;
    }
    *lengths++ = (int64_t)count + 1;
    *lengths++ = (int64_t)(count = distinct);
    all_fit &=
        fits(count, format->position_size) && fits(size ? size - 1 : 0, format->coordinate_size);
  }
  *lengths = (int64_t)count;
  return all_fit;
}

// An array of little-endian numbers of `size` bytes, which is filled from the start.
typedef struct {
  char *data;
  int64_t size;
  uint64_t length;
} Array;

static void fill_to(Array *array, uint64_t length, uint64_t value) {
  for (; array->length < length; array->length++)
    memcpy(array->data + array->length * (uint64_t)array->size, &value, (size_t)array->size);
}

static void clear_to(Array *array, uint64_t length) {
  if (length > array->length) {
    memset(array->data + array->length * (uint64_t)array->size, 0,
           (length - array->length) * (uint64_t)array->size);
    array->length = length;
  }
}

void mlirc_entries_pack(Entries *entries, char *const *buffers) {
  const SparseFormat *format = entries->format;
  Array positions[MOST_LEVELS], coordinates[MOST_LEVELS];
  for (int64_t level = 0; level < format->rank; level++) {
    bool stored = format->levels[level].is_compressed;
    positions[level] = (Array){stored ? *buffers++ : NULL, format->position_size, 0};
    coordinates[level] = (Array){stored ? *buffers++ : NULL, format->coordinate_size, 0};
  }
  Array values = {*buffers, format->value_size, 0};

  for (int64_t i = 0; i < entries->count; i++) {
    uint64_t position = 0;
    for (int64_t level = 0, first_new = first_new_level(entries, i); level < format->rank;
         level++) {
      uint64_t coordinate = coordinates_of(entries, entries->order[i])[level];
      Array *own = &coordinates[level];
      if (own->data && level >= first_new) {
        fill_to(&positions[level], position + 1, own->length);
        fill_to(own, own->length + 1, coordinate);
      }
      position = own->data ? own->length - 1 : position * level_size(entries, level) + coordinate;
    }
    clear_to(&values, position + 1);
    memcpy(values.data + position * (uint64_t)values.size,
           entries->values + entries->order[i] * values.size, (size_t)values.size);
  }

  uint64_t count = 1;
  for (int64_t level = 0; level < format->rank; level++) {
    if (positions[level].data)
      fill_to(&positions[level], count + 1, coordinates[level].length);
    count = positions[level].data ? coordinates[level].length : count * level_size(entries, level);
  }
  clear_to(&values, count);
  free(entries->coordinates);
  free(entries->values);
  free(entries->order);
  free(entries);
}

static int compare_indices(const void *left, const void *right) {
  return *(const uint64_t *)left < *(const uint64_t *)right ? -1 : 1;
}

void mlirc_sort_indices(uint64_t *indices, int64_t count) {
  qsort(indices, (size_t)count, sizeof *indices, compare_indices);
}
