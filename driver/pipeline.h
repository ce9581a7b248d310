// Which passes run, and in what order.
#pragma once

#include "lower/passes.h"

// Everything between the verifier and codegen.
void lower_module(Op *module, const LowerOptions *options);

// Runs the pipeline's passes for one stage.
void run_stage(Op *module, const char *stage, const LowerOptions *options);
void run_pass(Op *module, Pass *pass, const LowerOptions *options);

// What upstream's pass flags, without their dashes, stand for.
void run_named_passes(Op *module, Names flags, const LowerOptions *options);
