// Reading input, and writing output so that an existing file is replaced only by a complete one.
#pragma once

#include "frontend/support/diagnostic.h"

// "-" is standard input.
const Source *read_source(Context *ctx, const char *path);

// "-" is standard output.
void write_output(Context *ctx, const char *path, Bytes contents);

// A path under which another library can open `contents`, for as long as the process lives.
const char *path_in_memory(Context *ctx, Bytes contents);
