// Fuzzes the reader of Matrix Market and FROSTT files, as --input and sparse_tensor.new use it.
#include <stdlib.h>

#include "runtime/sparse_storage.h"
#include "test/fuzz/data_file.h"

static void read_argument(const Request *request) { mlirc_read_entries(request); }

// Every level is compressed, so that the memory follows the entries and not the sizes.
static void read_sparse_tensor(const Request *request) {
  int64_t rank = request->type.rank, buffers = 2 * rank + 1;
  SparseFormat *format = malloc(sizeof *format + (size_t)rank * sizeof(LevelLayout));
  *format = (SparseFormat){.rank = rank,
                           .level_count = rank,
                           .buffer_count = buffers,
                           .value_kind = VALUE_REAL,
                           .value_bits = 63,
                           .value_size = sizeof(double),
                           .position_size = sizeof(int64_t),
                           .coordinate_size = sizeof(int64_t)};
  SparseTensor *tensor = calloc(1, sizeof *tensor + (size_t)buffers * sizeof(SparseBuffer) +
                                       (size_t)rank * sizeof(int64_t));
  *tensor = (SparseTensor){format, request->role};
  for (int64_t dim = 0; dim < rank; dim++) {
    format->levels[dim] = (LevelLayout){.kind = LAYOUT_COMPRESSED,
                                        .is_unique = true,
                                        .is_ordered = true,
                                        .dim = dim,
                                        .divisor = 1,
                                        .positions = 2 * dim,
                                        .coordinates = 2 * dim + 1,
                                        .stride = 1};
    dim_sizes(tensor)[dim] = UNKNOWN_SIZE;
  }
  mlirc_sparse_read(tensor, request->source, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_data_file(read_argument, data, size);
  read_data_file(read_sparse_tensor, data, size);
  return 0;
}
