// mlirc-runner: running a program on mlir-runner's terms.
#pragma once

#include "driver/options.h"

int run_as_runner(Context *ctx, const Options *options);
