#include "frontend/support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/pages.h"

// Chunks start small, so that a small program touches few pages, and grow to where huge pages save
// most of the faults.
enum { FIRST_CHUNK_SIZE = 64 << 10, LAST_CHUNK_SIZE = 4 * HUGE_PAGE_SIZE };

// The room that a mark leaves, so that work which is released again seldom needs a chunk.
enum { MARK_ROOM = 8 << 10 };

// AddressSanitizer sees an overflow only if each allocation is a chunk of its own.
#ifdef __SANITIZE_ADDRESS__
enum { SHARES_CHUNKS = false };
#else
enum { SHARES_CHUNKS = true };
#endif

struct ArenaChunk {
  ArenaChunk *previous;
  size_t size;
  char data[];
};

void out_of_memory(void) {
  fputs("mlirc: error: out of memory\n", stderr);
  _exit(1);
}

static char *add_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = size < PTRDIFF_MAX / 2 ? calloc(1, sizeof(ArenaChunk) + size) : NULL;
  if (!chunk)
    out_of_memory();
  ask_for_huge_pages(chunk, size);
  *chunk = (ArenaChunk){arena->chunks, size};
  arena->chunks = chunk;
  arena->size += size;
  return chunk->data;
}

static void start_chunk(Arena *arena) {
  size_t size = arena->size / 2;
  size = size < FIRST_CHUNK_SIZE  ? FIRST_CHUNK_SIZE
         : size > LAST_CHUNK_SIZE ? LAST_CHUNK_SIZE
                                  : size;
  size &= -(size_t)ARENA_ALIGNMENT;
  arena->next = add_chunk(arena, size);
  arena->end = arena->next + size;
}

void *arena_alloc_slowly(Arena *arena, size_t size) {
  if (size > FIRST_CHUNK_SIZE / 4 || !SHARES_CHUNKS)
    return add_chunk(arena, size);
  start_chunk(arena);
  return arena_alloc(arena, size);
}

void *arena_alloc_aligned(Arena *arena, size_t size) {
  char *memory = arena_alloc(arena, size + DATA_ALIGNMENT);
  return memory + -(uintptr_t)memory % DATA_ALIGNMENT;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  return size ? memcpy(arena_alloc(arena, size), data, size) : NULL;
}

ArenaMark arena_mark(Arena *arena) {
  if (SHARES_CHUNKS && (!arena->next || arena->end - arena->next < MARK_ROOM))
    start_chunk(arena);
  return (ArenaMark){arena->chunks, arena->next, arena->end};
}

void arena_release(Arena *arena, ArenaMark mark) {
  if (mark.next)
    memset(mark.next, 0, (size_t)((arena->end == mark.end ? arena->next : mark.end) - mark.next));
  while (arena->chunks != mark.chunks) {
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->previous;
    arena->size -= chunk->size;
    free(chunk);
  }
  arena->next = mark.next;
  arena->end = mark.end;
}

void arena_clear(Arena *arena) { arena_release(arena, (ArenaMark){0}); }

void discard_pages(void *memory, size_t size) {
  if (size > FIRST_CHUNK_SIZE)
    advise_pages(memory, size, (size_t)getpagesize(), MADV_DONTNEED);
}
