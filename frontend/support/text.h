// Text that grows in an arena, and is always followed by a zero byte.
#pragma once

#include <stdarg.h>

#include "frontend/support/list.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// Start one as `Text text = {.arena = arena}`.
typedef struct {
  Arena *arena;
  char *at;
  size_t size, capacity;
} Text;

// Makes room for `size` more bytes.
void text_reserve(Text *text, size_t size);

// Adds `size` zero bytes for the caller to fill.
static inline char *text_extend(Text *text, size_t size) {
  if (text->size + size >= text->capacity)
    text_reserve(text, size);
  text->size += size;
  text->at[text->size] = '\0';
  return text->at + text->size - size;
}

static inline void text_append(Text *text, const void *data, size_t size) {
  if (size)
    memcpy(text_extend(text, size), data, size);
}

PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
void text_vformat(Text *text, const char *format, va_list arguments);

static inline const char *text_string(const Text *text) { return text->at ? text->at : ""; }
static inline Bytes text_bytes(const Text *text) { return (Bytes){text_string(text), text->size}; }

// The candidate that `word` is most likely a misspelling of, or NULL.
const char *closest_name(const char *word, Names candidates);
