// Messages to the user. Bad input unwinds to the driver; a bug in mlirc aborts.
#pragma once

#include "frontend/support/context.h"

typedef struct InlinedCall InlinedCall;

// A place in a source. Messages about NO_LOC name no place.
typedef struct {
  const char *at;
  const InlinedCall *inlined; // NULL in the function that it was written in
} Loc;

struct InlinedCall {
  const char *callee;
  Loc call;
};

#define NO_LOC ((Loc){0})

typedef struct {
  const Source *source; // NULL for NO_LOC
  int line, column;     // from 1; columns count characters, not bytes
  const char *line_start;
} Position;

Position locate(Context *ctx, Loc loc);

// "FILE:LINE:COL"
const char *loc_text(Context *ctx, Loc loc);

// Prints the message, the source line and a caret, then jumps to `ctx->on_error`.
PRINTF_LIKE(3) _Noreturn void error_at(Context *ctx, Loc loc, const char *pattern, ...);

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_REMARK } Severity;

PRINTF_LIKE(4) void report(Context *ctx, Severity severity, Loc loc, const char *pattern, ...);

// "; did you mean 'x'?", or nothing if no candidate is close.
const char *suggestion(Context *ctx, const char *word, Names candidates);

static inline const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

PRINTF_LIKE(3) _Noreturn void internal_error(const char *file, int line, const char *pattern, ...);
#define BUG(...) internal_error(__FILE__, __LINE__, __VA_ARGS__)
