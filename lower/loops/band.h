// A band is a chain of loops, each directly in the one before, that can be reordered as one.
#pragma once

#include "lower/emit/control.h"
#include "lower/passes.h"

typedef struct {
  Ops loops; // outermost first; their bounds are defined outside the band
  Ops free;  // those that may run in any order, and move anywhere in the band
  Ops tied;  // the others, which keep their order
} Band;

// Whether running the op again, in a loop of `nest` after it, would change nothing.
bool is_repeatable(const Op *op, Ops accesses_of_nest);

// The longest band that starts with `head`, a plain loop.
Band band_from(Op *head);

// Emits what one iteration of the first `depth` loops does. `indices` maps their indices.
void emit_band_body(Builder *b, const Band *band, int depth, Map *indices);

// Opens an scf.parallel with a dimension for each of `loops` and maps their indices, followed by
// one for each of `blocked`, which steps over `sizes` iterations. Returns the indices of the
// blocks.
Values parallel_begin(Builder *b, Ops loops, Ops blocked, Ints sizes, Map *indices);
void parallel_end(Builder *b);

// Where the block of `size` iterations that starts at `first` ends.
Value *block_end(Builder *b, const Op *loop, Value *first, int64_t size);

// Keeps all but the shortest loops in and including `nest` from being unrolled.
void keep_long_loops_rolled(Op *nest);

Ops all_but(Ops ops, const Op *a, const Op *b);

// ---- Strategies. Each emits a replacement for the band and describes it, or returns NULL.

// For bands that use an element several times: a tile of elements stays in registers meanwhile.
const char *emit_register_tiles(Builder *b, const Band *band, const Target *target);

// For bands that visit each element once: the loops are ordered, and tiled, to follow memory.
const char *emit_in_memory_order(Builder *b, const Band *band);
