// Bump allocation. An arena hands out zeroed memory and frees it all at once.
#pragma once

#include <stddef.h>

enum { ARENA_ALIGNMENT = 8, DATA_ALIGNMENT = 64 };

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  ArenaChunk *chunks;
  char *next, *end;
  size_t size; // of all its chunks
} Arena;

__attribute__((returns_nonnull)) void *arena_alloc_slowly(Arena *arena, size_t size);

// Says so, and ends the process with status 1.
_Noreturn void out_of_memory(void);

// Never returns NULL.
__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size) {
  if (!arena->next || size >= (size_t)(arena->end - arena->next))
    return arena_alloc_slowly(arena, size);
  char *memory = arena->next;
  arena->next += (size + ARENA_ALIGNMENT - 1) & -(size_t)ARENA_ALIGNMENT;
  return memory;
}

// At a multiple of DATA_ALIGNMENT, for constants that a program may use where they are.
void *arena_alloc_aligned(Arena *arena, size_t size);

void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_clear(Arena *arena);

typedef struct {
  ArenaChunk *chunks;
  char *next, *end;
} ArenaMark;

// Releasing frees what was allocated since the mark. No older list or map may have grown meanwhile.
ArenaMark arena_mark(Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);

// Gives the system back the pages of a large block. Those of a mapped file can be read again.
void discard_pages(void *memory, size_t size);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
