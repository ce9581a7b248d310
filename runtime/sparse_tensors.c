// The ops that make a sparse tensor from another, from buffers, or by insertion.
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

#include "runtime/sparse_storage.h"

void mlirc_sparse_empty(SparseTensor *result) { mlirc_entries_end(mlirc_entries_begin(result)); }

static void copy_elements(char *to, const char *from, int64_t count, int64_t size) {
  if (count)
    memcpy(to, from, (size_t)(count * size));
}

void mlirc_sparse_copy(SparseTensor *result, const SparseTensor *source) {
  for (int64_t i = 0; i < source->format->buffer_count; i++) {
    SparseBuffer from = source->buffers[i];
    copy_elements(mlirc_sparse_new_buffer(result, i, from.length, false), from.data, from.length,
                  mlirc_sparse_element_size(source->format, i));
  }
}

void mlirc_sparse_convert(SparseTensor *result, const SparseTensor *source) {
  if (mlirc_sparse_transpose(result, source))
    return;
  Entries *entries = mlirc_entries_begin(result);
  mlirc_entries_gather(entries, source, GATHER_ALL, NULL);
  mlirc_entries_end(entries);
}

// ---- Buffers of the user's

// Appends the first `length` elements of one batch's row, and returns where they now are.
static char *take_row(SparseTensor *result, const SparseTensor *given, int64_t buffer,
                      int64_t batch, int64_t length, int64_t at) {
  int64_t size = mlirc_sparse_element_size(result->format, buffer);
  int64_t row = given->buffers[buffer].length / mlirc_sparse_batches(result);
  if (length > row)
    mlirc_failf(result->where, "buffer %" PRId64 " has %" PRId64 " elements, but needs %" PRId64,
                buffer, row, length);
  if (!result->buffers[buffer].allocated) {
    result->buffers[buffer] = (SparseBuffer){NULL, given->buffers[buffer].data, 0, length, 1};
    return given->buffers[buffer].data;
  }
  mlirc_sparse_resize(result, buffer, at + length);
  char *taken = result->buffers[buffer].data + at * size;
  copy_elements(taken, given->buffers[buffer].data + batch * row * size, length, size);
  return taken;
}

// Makes the positions count from `base`, and returns how many entries they reach.
static int64_t take_positions(SparseTensor *result, const SparseTensor *given,
                              const LevelLayout *level, int64_t batch, Span parents, int64_t base) {
  int64_t step = level->kind == LAYOUT_LOOSE ? 2 : 1, size = result->format->position_size;
  int64_t length = (parents.end - parents.begin) * step + (step == 1), count = 0, before = 0;
  char *positions = take_row(result, given, level->positions, batch, length, parents.begin * step);
  for (int64_t i = 0; i < length; i++) {
    int64_t position = number_at(positions, size, i);
    if (position < (step == 1 || i % 2 ? before : 0) || (step == 1 && !i && position && base))
      mlirc_failf(result->where, "position %" PRId64 " of buffer %" PRId64 " is out of order", i,
                  level->positions);
    before = position;
    count = position > count ? position : count;
    if (base)
      set_number(positions, size, i, base + position);
  }
  mlirc_sparse_check_positions(result, base + count);
  return count;
}

static void check_coordinates(const SparseTensor *tensor, int64_t level, Span parents) {
  const LevelLayout *layout = &tensor->format->levels[level];
  uint64_t size = (uint64_t)level_size(tensor, level);
  for (int64_t parent = parents.begin; parent < parents.end; parent++) {
    Span own = mlirc_sparse_children(tensor, level, (Span){parent, parent + 1});
    for (int64_t p = own.begin; p < own.end; p++)
      if ((uint64_t)coordinate_at(tensor, layout, p) >= size)
        mlirc_failf(tensor->where,
                    "coordinate %" PRId64 " is outside level %" PRId64 ", whose size is %" PRIu64,
                    coordinate_at(tensor, layout, p), level, size);
  }
}

static void assemble_batch(SparseTensor *result, const SparseTensor *given, int64_t batch) {
  const SparseFormat *format = result->format;
  Span span = {batch, batch + 1};
  bool has_gaps = false; // what lies in them is never read
  for (int64_t level = format->batch_count; level < format->level_count; level++) {
    const LevelLayout *layout = &format->levels[level];
    Span parents = span;
    if (layout->positions == NO_BUFFER) {
      span = mlirc_sparse_children(result, level, parents);
    } else {
      span.begin = result->buffers[layout->coordinates].length / layout->stride;
      span.end = span.begin + take_positions(result, given, layout, batch, parents, span.begin);
    }
    if (layout->kind != LAYOUT_DENSE && !layout->offset)
      take_row(result, given, layout->coordinates, batch, (span.end - span.begin) * layout->stride,
               span.begin * layout->stride);
    if (layout->kind != LAYOUT_DENSE && !has_gaps)
      check_coordinates(result, level, parents);
    has_gaps |= layout->kind == LAYOUT_LOOSE;
  }
  take_row(result, given, format->buffer_count - 1, batch, span.end - span.begin, span.begin);
}

void mlirc_sparse_assemble(SparseTensor *result, const SparseTensor *given, int64_t borrows) {
  if (!mlirc_sparse_batches(result)) {
    mlirc_sparse_empty(result);
    return;
  }
  for (int64_t i = 0; i < result->format->buffer_count; i++) {
    result->buffers[i] = (SparseBuffer){0};
    if (!borrows)
      mlirc_sparse_new_buffer(result, i, 0, false);
  }
  for (int64_t batch = 0; batch < mlirc_sparse_batches(result); batch++)
    assemble_batch(result, given, batch);
}

void mlirc_sparse_disassemble(SparseTensor *given, const SparseTensor *source) {
  int64_t batches = mlirc_sparse_batches(source), longest[2 * MOST_LEVELS + 1] = {0};
  for (int64_t batch = 0; batch < batches; batch++) {
    BatchPart parts[2 * MOST_LEVELS + 1];
    mlirc_sparse_batch_parts(source, batch, parts);
    for (int64_t i = 0; i < source->format->buffer_count; i++) {
      int64_t size = mlirc_sparse_element_size(source->format, i),
              row = given->buffers[i].length / batches;
      int64_t length = parts[i].span.end - parts[i].span.begin;
      if (length > row)
        mlirc_failf(given->where, "buffer %" PRId64 " has %" PRId64 " elements, but needs %" PRId64,
                    i, row, length);
      char *to = given->buffers[i].data + batch * row * size;
      copy_elements(to, source->buffers[i].data + parts[i].span.begin * size, length, size);
      for (int64_t k = 0; parts[i].base && k < length; k++)
        set_number(to, size, k, number_at(to, size, k) - parts[i].base);
      longest[i] = length > longest[i] ? length : longest[i];
    }
  }
  for (int64_t i = 0; i < source->format->buffer_count; i++)
    given->buffers[i].length = longest[i];
}

// ---- Insertion

// How many elements of the values a waiting entry takes up: its value, and then its coordinates.
static int64_t waiting_length(const SparseFormat *format) {
  return 1 + (8 * format->rank + format->value_size - 1) / format->value_size;
}

void mlirc_sparse_insert(SparseTensor *tensor, const int64_t *coordinates, const void *value) {
  const SparseFormat *format = tensor->format;
  for (int64_t dim = 0; dim < format->rank; dim++)
    if ((uint64_t)coordinates[dim] >= (uint64_t)dim_sizes(tensor)[dim])
      mlirc_failf(tensor->where, "coordinate %" PRId64 " is outside dimension %" PRId64,
                  coordinates[dim], dim);
  SparseBuffer *values = values_of(tensor);
  int64_t at = values->length, length = at + waiting_length(format);
  if (values->data + length * format->value_size >
      (char *)values->allocated + malloc_usable_size(values->allocated))
    mlirc_sparse_resize(tensor, format->buffer_count - 1, 2 * length);
  values->length = length;
  copy_value(values->data + at * format->value_size, value, format->value_size);
  memcpy(values->data + (at + 1) * format->value_size, coordinates, 8 * (size_t)format->rank);
}

void mlirc_sparse_load(SparseTensor *tensor) {
  const SparseFormat *format = tensor->format;
  Span stored = {0, 1};
  for (int64_t level = 0; level < format->level_count; level++)
    stored = mlirc_sparse_children(tensor, level, (Span){0, stored.end});
  SparseBuffer values = *values_of(tensor);
  if (stored.end + waiting_length(format) > values.length)
    return;
  Entries *entries = mlirc_entries_begin(tensor);
  mlirc_entries_gather(entries, tensor, GATHER_ALL, NULL);
  for (int64_t at = stored.end; at < values.length; at += waiting_length(format)) {
    int64_t coordinates[MOST_LEVELS];
    memcpy(coordinates, values.data + (at + 1) * format->value_size, 8 * (size_t)format->rank);
    mlirc_entries_add(entries, coordinates, values.data + at * format->value_size);
  }
  for (int64_t i = 0; i < format->buffer_count; i++)
    free(tensor->buffers[i].allocated);
  mlirc_entries_end(entries);
}
