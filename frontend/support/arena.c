#include "frontend/support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = 8 };

struct ArenaChunk {
  ArenaChunk *previous;
  alignas(ALIGNMENT) char data[];
};

static char *add_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = calloc(1, sizeof(ArenaChunk) + size);
  if (!chunk) {
    fputs("mlirc: error: out of memory\n", stderr);
    exit(1);
  }
  chunk->previous = arena->chunks;
  arena->chunks = chunk;
  return chunk->data;
}

void *arena_alloc(Arena *arena, size_t size) {
  size = (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
  if (size > CHUNK_SIZE / 4)
    return add_chunk(arena, size);
  if (!arena->next || size > (size_t)(arena->end - arena->next)) {
    arena->next = add_chunk(arena, CHUNK_SIZE);
    arena->end = arena->next + CHUNK_SIZE;
  }
  char *memory = arena->next;
  arena->next += size;
  return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  return size ? memcpy(arena_alloc(arena, size), data, size) : NULL;
}

void arena_clear(Arena *arena) {
  while (arena->chunks) {
    ArenaChunk *previous = arena->chunks->previous;
    free(arena->chunks);
    arena->chunks = previous;
  }
  *arena = (Arena){0};
}
