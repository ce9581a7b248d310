// Bump allocation. An arena hands out zeroed memory and frees it all at once.
#pragma once

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  ArenaChunk *chunks;
  char *next, *end;
} Arena;

// Never returns NULL: running out of memory ends the process with status 1.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_clear(Arena *arena);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
