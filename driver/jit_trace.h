// Back traces for a program that runs in this process. The JIT spends no time on source locations.
// After a fault, a second mlirc gets the same command line and the frames. It compiles the same
// machine code again, now with its sites, and prints the trace. That also works when the program
// has written all over the first one's heap.
#pragma once

#include "codegen/jit.h"
#include "driver/options.h"
#include "runtime/program/trace.h"

// In the first process.
Tracer jit_tracer(Context *ctx, const Options *options, Ints text_addresses);

// In the second: first of all, and then with the objects.
void begin_explaining(void);
void explain_fault(Context *ctx, const Options *options, Objects objects);
