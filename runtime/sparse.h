// Sparse tensors, as compiled code hands them to the runtime. All that only moves entries is done
// here, for any format; lower/sparsify/record.c writes the descriptions.
#pragma once

#include <stdbool.h>

#include "runtime/runtime.h"

enum { MOST_LEVELS = 64, UNKNOWN_SIZE = -1, NO_BUFFER = -1 };

typedef enum {
  LAYOUT_DENSE,
  LAYOUT_COMPRESSED,
  LAYOUT_LOOSE,
  LAYOUT_FIXED, // `n` entries for each parent: a singleton or structured level
} LayoutKind;

// The compiler writes a format as an array of words, so every field is one.
typedef struct {
  int64_t kind, n;
  int64_t is_unique, is_ordered;
  int64_t dim, divisor, modulus; // the coordinate is dim / divisor, or dim % modulus if that is set
  int64_t positions, coordinates; // among the buffers
  int64_t offset, stride;         // of its coordinates in their buffer
} LevelLayout;

typedef enum { VALUE_SIGNED, VALUE_UNSIGNED, VALUE_REAL, VALUE_COMPLEX } ValueKind;

typedef struct {
  int64_t rank, level_count, batch_count, buffer_count;
  int64_t is_plain; // a dense tensor, whose zeros are not entries
  int64_t value_kind;
  int64_t value_bits; // a number is zero if this many of its low bits are
  int64_t value_size, position_size, coordinate_size;
  LevelLayout levels[];
} SparseFormat;

// The descriptor of a memref<?xT>.
typedef struct {
  void *allocated;
  char *data;
  int64_t offset, length, stride;
} SparseBuffer;

// The size of each dimension follows the buffers. A result has only its sizes filled in.
typedef struct {
  const SparseFormat *format;
  const char *where;
  SparseBuffer buffers[];
} SparseTensor;

// ---- Collecting entries in any order. Of those with equal coordinates the last counts.

typedef struct Entries Entries;

// A window is four words for each dimension of the larger tensor.
typedef struct {
  int64_t offset, size, stride, is_dropped;
} WindowDim;

typedef enum {
  GATHER_ALL,
  GATHER_RESHAPED, // in row-major order
  GATHER_INSIDE,   // the window of the source
  GATHER_OUTSIDE,  // all but that
  GATHER_PLACED,   // into the window of the result
  GATHER_NONZEROS, // likewise, but without stored zeros
} Gathering;

EXPORT Entries *mlirc_entries_begin(SparseTensor *result);
EXPORT void mlirc_entries_gather(Entries *entries, const SparseTensor *source, int64_t gathering,
                                 const WindowDim *window);

// Allocates and fills the result's buffers, and frees `entries`.
EXPORT void mlirc_entries_end(Entries *entries);

// ---- Whole tensors

EXPORT void mlirc_sparse_empty(SparseTensor *result);
EXPORT void mlirc_sparse_copy(SparseTensor *result, const SparseTensor *source);
EXPORT void mlirc_sparse_convert(SparseTensor *result, const SparseTensor *source);

// The given buffers may be longer than the positions say. Batches have a row each.
// A result that `borrows` the buffers has no allocation of its own, so freeing it does nothing.
EXPORT void mlirc_sparse_assemble(SparseTensor *result, const SparseTensor *given, int64_t borrows);

// Copies into the given buffers, and sets their lengths to what is used.
EXPORT void mlirc_sparse_disassemble(SparseTensor *given, const SparseTensor *source);

// The position of an entry's value, or -1.
EXPORT int64_t mlirc_sparse_find(const SparseTensor *tensor, const int64_t *coordinates);

// Inserted entries wait behind the values, until `mlirc_sparse_load` merges them in.
EXPORT void mlirc_sparse_insert(SparseTensor *tensor, const int64_t *coordinates,
                                const void *value);
EXPORT void mlirc_sparse_load(SparseTensor *tensor);

// These need values that are integers of 1, 2, 4 or 8 bytes, or made of floats or doubles.
EXPORT void mlirc_sparse_print(const SparseTensor *tensor);
EXPORT void mlirc_sparse_write(const SparseTensor *tensor, const char *path);
EXPORT void mlirc_sparse_read(SparseTensor *result, const char *path, int64_t mirrors);

// sparse_tensor.sort. The first array has the keys, at the offsets `keys` in each item.
typedef struct {
  char *data;
  int64_t element_size, stride, width; // an item is `width` elements, `stride` elements apart
} SortedArray;

EXPORT void mlirc_sparse_sort(int64_t count, const SortedArray *arrays, int64_t array_count,
                              const int64_t *keys, int64_t key_count, int64_t is_stable);

// ---- For kernels

// The coordinate in the first level where a part starts, so that all have as many entries.
EXPORT int64_t mlirc_sparse_split(const SparseTensor *tensor, int64_t part, int64_t parts);

// A kernel builds its result in parts, one for each task. They are tensors that lie end to end,
// with dense levels and then compressed ones. Until they are joined, a buffer's length is its
// capacity, and positions[i + 1] counts the entries under i. All share the positions of the first
// compressed level. `guess` is how many entries to expect.
EXPORT void mlirc_parts_begin(SparseTensor *parts, int64_t count, int64_t guess);

// Makes room in a level for `needed` entries. Of the part's `total` steps, `done` have been taken.
EXPORT void mlirc_part_reserve(SparseTensor *part, int64_t level, int64_t needed, int64_t done,
                               int64_t total);
EXPORT void mlirc_part_end(SparseTensor *part, const int64_t *level_lengths);

// Leaves the result in the first part.
EXPORT void mlirc_parts_join(SparseTensor *parts, int64_t count);

// One row of a result, as a dense array. A bit marks each value in use, a byte each 64 of those
// bits, and another byte each 64 of those bytes, so that they can be found in order without
// sorting.
typedef struct {
  SparseBuffer values, bits, words, groups;
  char blank[]; // the value of an element that is not in use
} Workspace;

EXPORT void mlirc_workspace_begin(Workspace *workspace, const SparseTensor *part);

// Moves the row to the part's last level, from position `at`. Returns the position after it, which
// there must be room for as well.
EXPORT int64_t mlirc_workspace_flush(Workspace *workspace, SparseTensor *part, int64_t at);
EXPORT void mlirc_workspace_end(Workspace *workspace);
