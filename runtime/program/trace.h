// Back traces. libunwind finds the frames, and the compiler's table of *sites* tells where in the
// source each instruction that can fail comes from.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_FRAMES = 256 };

typedef struct {
  uintptr_t address;    // inside the instruction
  uintptr_t begin, end; // of the function
  int repeats;          // of a recursive call
  char name[80];        // of the function or its library, for a frame that has no site
} Frame;

typedef struct {
  Frame frames[MOST_FRAMES];
  int count;
  bool is_cut_off;
} Trace;

typedef struct {
  void (*register_code)(uintptr_t address); // tells libunwind about the JIT's code; may be NULL
  void (*print)(const Trace *trace);
} Tracer;

// Its text has a line "FUNCTION at FILE:LINE:COL" for each call that was inlined, innermost first.
typedef struct {
  uint32_t offset, text; // from the table's `code` and `texts`
} Site;

// The sites of one object, in the order of their addresses.
typedef struct {
  uintptr_t code;
  int64_t count;
  const Site *sites;
  const char *texts;
} SiteTable;

// A table with no sites ends `tables`.
void mlirc_print_trace(const Trace *trace, const SiteTable *tables);
