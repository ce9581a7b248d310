// Hash tables: one keyed by address, and one that gives equal bytes one address.
#pragma once

#include "frontend/support/list.h"

typedef struct {
  const void *key;
  void *value;
} MapEntry;

// Start one as `Map map = {.arena = arena}`. It cannot be iterated, so that no output depends on
// addresses. To remove a key, put NULL.
typedef struct {
  Arena *arena;
  MapEntry *entries;
  size_t count, capacity;
} Map;

void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, void *value);

// Treats the map as a set, and tells whether `key` was new.
bool map_add(Map *map, const void *key);

typedef struct InternEntry InternEntry;

typedef struct {
  Arena *arena;
  Map large; // entries by their addresses, so that large copies are not hashed again
  InternEntry *entries;
  size_t count, capacity;
} Interner;

// The one lasting copy of these bytes, followed by a zero byte.
const void *intern_bytes(Interner *interner, const void *data, size_t size);

// Likewise, but with no copy: the bytes must last, and have a zero byte after them.
const void *intern_in_place(Interner *interner, const void *data, size_t size);
uint64_t hash_bytes(const void *data, size_t size);

// The same, but at once for large bytes that are interned.
uint64_t hash_interned(const Interner *interner, const void *data, size_t size);
