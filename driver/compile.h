// From files to machine code: the steps that the commands share.
#pragma once

#include "driver/options.h"

// Parses and verifies.
Op *load_module(Context *ctx, const Source *source);

LowerOptions lower_options(const Options *options, Target target);

// One file, in which the module's public symbols can be seen.
Bytes compile_library(Op *module, const Options *options, OutputFormat format);

// For a module that has been given its entry.
Objects compile_program(Op *module, const Options *options);

// Compiles a module that has been given its entry, runs it here, and gives its exit status.
int run_program(Op *module, const Options *options);
