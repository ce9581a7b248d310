// What the runtime's files on sparse tensors share.
#pragma once

#include <stddef.h>
#include <string.h>

#include "runtime/sparse.h"

// Loops that are copied for each common width of their operands.
#define SPECIALIZED static inline __attribute__((always_inline))

static inline int64_t *dim_sizes(const SparseTensor *tensor) {
  return (int64_t *)&tensor->buffers[tensor->format->buffer_count];
}

static inline size_t record_size(const SparseFormat *format) {
  return sizeof(SparseTensor) + (size_t)format->buffer_count * sizeof(SparseBuffer) +
         (size_t)format->rank * sizeof(int64_t);
}

static inline SparseBuffer *values_of(const SparseTensor *tensor) {
  return (SparseBuffer *)&tensor->buffers[tensor->format->buffer_count - 1];
}

static inline int64_t level_size(const SparseTensor *tensor, int64_t level) {
  const LevelLayout *layout = &tensor->format->levels[level];
  int64_t size = dim_sizes(tensor)[layout->dim];
  return layout->modulus ? layout->modulus : size ? (size - 1) / layout->divisor + 1 : 0;
}

static inline int64_t level_coordinate(const LevelLayout *layout, const int64_t *dims) {
  int64_t whole = dims[layout->dim];
  return layout->modulus       ? whole % layout->modulus
         : layout->divisor > 1 ? whole / layout->divisor
                               : whole;
}

// Unsigned numbers of 1, 2, 4 or 8 bytes.
SPECIALIZED int64_t number_at(const char *data, int64_t size, int64_t i) {
  return size == 8   ? ((const int64_t *)data)[i]
         : size == 4 ? (int64_t)((const uint32_t *)data)[i]
         : size == 2 ? ((const uint16_t *)data)[i]
                     : ((const uint8_t *)data)[i];
}

SPECIALIZED void set_number(char *data, int64_t size, int64_t i, int64_t number) {
  if (size == 8)
    ((int64_t *)data)[i] = number;
  else if (size == 4)
    ((uint32_t *)data)[i] = (uint32_t)number;
  else if (size == 2)
    ((uint16_t *)data)[i] = (uint16_t)number;
  else
    ((uint8_t *)data)[i] = (uint8_t)number;
}

SPECIALIZED void copy_value(void *to, const void *from, int64_t size) {
  if (size == 8)
    memcpy(to, from, 8);
  else if (size == 4)
    memcpy(to, from, 4);
  else
    memcpy(to, from, (size_t)size);
}

static inline int64_t position_at(const SparseTensor *tensor, const LevelLayout *level, int64_t i) {
  return number_at(tensor->buffers[level->positions].data, tensor->format->position_size, i);
}

static inline int64_t coordinate_at(const SparseTensor *tensor, const LevelLayout *level,
                                    int64_t i) {
  return number_at(tensor->buffers[level->coordinates].data, tensor->format->coordinate_size,
                   i * level->stride + level->offset);
}

typedef struct {
  int64_t begin, end;
} Span;

// ---- sparse_storage.c

// The positions in a level that lie under these of the level before.
Span mlirc_sparse_children(const SparseTensor *tensor, int64_t level, Span parents);
int64_t mlirc_sparse_element_size(const SparseFormat *format, int64_t buffer);
bool mlirc_sparse_is_zero(const SparseFormat *format, const char *value);

// These fail with the tensor's location.
int64_t mlirc_sparse_product(const SparseTensor *tensor, int64_t a, int64_t b);
void *mlirc_sparse_allocate(const SparseTensor *tensor, int64_t count, int64_t size, bool zeroed);
char *mlirc_sparse_new_buffer(SparseTensor *tensor, int64_t buffer, int64_t length, bool zeroed);
void mlirc_sparse_resize(SparseTensor *tensor, int64_t buffer, int64_t length);
void mlirc_sparse_check_positions(const SparseTensor *tensor, int64_t largest);
void mlirc_sparse_check_coordinate(const SparseTensor *tensor, int64_t largest);

// Calls `visit` for each entry under `first`, which are positions in the first level.
typedef void Visitor(void *state, const int64_t *coordinates, const char *value);
void mlirc_sparse_walk(const SparseTensor *tensor, Span first, Visitor *visit, void *state);

// The part of each buffer that belongs to one batch, and what its positions count from.
typedef struct {
  Span span;
  int64_t base;
} BatchPart;

int64_t mlirc_sparse_batches(const SparseTensor *tensor);
void mlirc_sparse_batch_parts(const SparseTensor *tensor, int64_t batch, BatchPart *parts);

// ---- sparse_entries.c

void mlirc_entries_add(Entries *entries, const int64_t *coordinates, const void *value);

// ---- sparse_transpose.c: does the conversion, if it is one between CSR and CSC.

bool mlirc_sparse_transpose(SparseTensor *result, const SparseTensor *source);
