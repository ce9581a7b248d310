// Runs one of the runtime's readers on bytes in memory, and cleans up after it if it fails.
#pragma once

#include "runtime/program/formats.h"
#include "test/fuzz/fuzzer.h"

// The request has any sizes, and a rank and an element type that depend on the file's length.
void read_data_file(void (*reader)(const Request *), const uint8_t *data, size_t size);
