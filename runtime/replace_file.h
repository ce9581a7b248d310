// Writing a file so that an existing one is replaced only by a complete one.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Calls `write` with a stream for `path`; "-" is standard output. On failure, errno tells why.
bool mlirc_replace_file(const char *path, bool executable, void (*write)(FILE *, const void *),
                        const void *contents);
