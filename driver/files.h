// Reading input, and writing output so that an existing file is replaced only by a complete one.
#pragma once

#include <stdio.h>

#include "frontend/support/diagnostic.h"

// "-" is standard input. A zero byte follows the contents.
Bytes read_file(Context *ctx, const char *path);
void read_source(Context *ctx, const char *path, const char *name);

// "-" is standard output.
void write_output(Context *ctx, const char *path, Bytes contents, bool executable);
void stream_output(Context *ctx, const char *path, void (*write)(FILE *, const void *),
                   const void *contents);

// Gives the memory of each piece back to the system once it is written.
void write_and_discard_program(Context *ctx, const char *path, FilePieces contents);

// A descriptor, which child processes inherit, of a file with these contents; or -1.
int memory_file(Bytes contents);
int append_to(int file, Bytes contents);

// A path under which another library can open such a file.
const char *path_of_memory_file(Context *ctx, int file);
