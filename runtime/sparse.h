// Collects the entries of a sparse tensor in any order, and packs them into its buffers.
// lower/sparsify/entry_list.c emits the calls.
#pragma once

#include "runtime/runtime.h"

typedef enum { VALUE_INTEGER, VALUE_REAL, VALUE_COMPLEX, VALUE_OTHER } ValueKind;

enum { UNKNOWN_SIZE = -1 };

typedef struct {
  int64_t dim, is_compressed;
} LevelLayout;

// The compiler writes this as an array of words. Sizes are in bytes.
typedef struct {
  int64_t rank, value_kind, value_size, position_size, coordinate_size;
  LevelLayout levels[];
} SparseFormat;

typedef struct {
  const SparseFormat *format;
  int64_t count, capacity;
  uint64_t *coordinates; // `rank` for each entry, in the order of the levels
  char *values;
  int64_t *order;      // of the entries, once they are sorted
  int64_t dim_sizes[]; // a file fills in the unknown ones
} Entries;

EXPORT Entries *mlirc_entries_create(const SparseFormat *format, const int64_t *dim_sizes);
EXPORT void mlirc_entries_add(Entries *entries, const int64_t *dim_coordinates, const void *value);

// Adds the entries of a Matrix Market file.
EXPORT void mlirc_entries_read(Entries *entries, const char *path);

// Writes the size of each level and then the length of each buffer to `numbers`. Tells whether the
// positions and coordinates fit their widths.
EXPORT int64_t mlirc_entries_sort(Entries *entries, int64_t *numbers);

// Fills buffers of those lengths, and frees `entries`. Of equal coordinates the last one counts.
EXPORT void mlirc_entries_pack(Entries *entries, char *const *buffers);

EXPORT void mlirc_sort_indices(uint64_t *indices, int64_t count);
