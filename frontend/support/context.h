// The state of one compilation: its memory, its sources and where its errors go.
#pragma once

#include <setjmp.h>

#include "frontend/support/map.h"
#include "frontend/support/text.h"

typedef struct Type Type;

enum { COMMON_TYPE_COUNT = 16 };

typedef struct {
  const char *name;
  Bytes text;         // followed by a zero byte
  bool is_mapped;     // from a file, so that pages which have been read can be discarded
  Bytes kept_aliases; // the definitions of those that its attributes still name
  Ints line_offsets;  // of the text before `indexed`
  const char *indexed;
} Source;

typedef struct {
  Arena arena;   // lasts for the compilation, and owns the IR
  Arena scratch; // cleared after each pass
  Interner interner;
  Map derived; // what is computed once from an interned or static object, by its address
  const Type *common_types[COMMON_TYPE_COUNT]; // spares the interner the most frequent questions
  LIST(Source *) sources;
  jmp_buf on_error; // the caller sets this before the first call that can report an error
} Context;

Context *context_create(void);
void context_destroy(Context *ctx);

// `text` must outlive the context, and be followed by a zero byte.
Source *add_source(Context *ctx, const char *name, Bytes text);

// Working lists, maps and text live in the scratch arena. The IR copies what it keeps.
#define PUSH(ctx, list, ...) LIST_PUSH(&(ctx)->scratch, list, __VA_ARGS__)
#define COPY(ctx, list) LIST_COPY(&(ctx)->scratch, list)
#define ZEROED(ctx, List, length)                                                                  \
  ((List){arena_alloc(&(ctx)->scratch, sizeof *(List){0}.at * (size_t)(length)), (length), 0})
#define APPEND(ctx, list, ...)                                                                     \
  do {                                                                                             \
    FOR_EACH (appended, (__VA_ARGS__))                                                             \
      PUSH(ctx, list, appended);                                                                   \
  } while (0)

static inline Map scratch_map(Context *ctx) { return (Map){.arena = &ctx->scratch}; }
static inline Text scratch_text(Context *ctx) { return (Text){.arena = &ctx->scratch}; }
PRINTF_LIKE(2) const char *format(Context *ctx, const char *pattern, ...);

// The contents of a file, end to end.
typedef LIST(Bytes) FilePieces;

static inline FilePieces in_one_piece(Context *ctx, Bytes contents) {
  return COPY(ctx, ((FilePieces){&contents, 1, 0}));
}

// Equal names, lists, types and attributes share an address, so that `==` compares them.
static inline const char *intern(Context *ctx, const char *name) {
  return intern_bytes(&ctx->interner, name, strlen(name));
}

#define INTERN_LIST(ctx, list)                                                                     \
  ((__typeof__(list)){                                                                             \
      (list).count ? (void *)intern_bytes(&(ctx)->interner, (list).at, LIST_SIZE(list)) : NULL,    \
      (list).count, 0})

// A struct that is interned as bytes must have no padding.
#define BEGIN_UNPADDED _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wpadded\"")
#define END_UNPADDED _Pragma("GCC diagnostic pop")
