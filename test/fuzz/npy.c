// Fuzzes the reader of .npy files.
#include "test/fuzz/data_file.h"

static void read_array(const Request *request) {
  NpyFile npy = mlirc_open_npy(request);
  mlirc_read_npy(request, &npy, mlirc_allocate_elements(&npy.type));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_data_file(read_array, data, size);
  return 0;
}
