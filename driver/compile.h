// From files to machine code: the steps that the commands share.
#pragma once

#include "driver/entry.h"
#include "driver/options.h"

// Reads each input, in order, to be the context's first sources.
void read_inputs(Context *ctx, const Options *options);

// Parses, verifies, and flattens nested modules.
Op *load_module(Context *ctx, const Source *source);

LowerOptions lower_options(const Options *options, Target target);

// One file, in which the module's public symbols can be seen.
Bytes compile_library(Op *module, const Options *options, OutputFormat format);

FilePieces compile_executable(Op *module, const Options *options);

// Compiles the module, runs it here, and gives its exit status.
int run_program(Op *module, const Options *options);
