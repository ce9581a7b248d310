// Linking with lld, in this process.
#pragma once

#include "driver/options.h"

// These add the options' own objects and libraries, and the runtime, and give the file's contents.
Bytes link_executable(Context *ctx, const Options *options, Objects objects, uint64_t cpu_features);
Bytes link_shared_library(Context *ctx, const Options *options, Bytes object, const char *name);
