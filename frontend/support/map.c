// Both tables use open addressing with linear probing, and stay at most half full.
#include "frontend/support/map.h"

enum { FIRST_CAPACITY = 16, LARGE_SIZE = 4096, LANES = 8 };

static uint64_t mix(uint64_t bits) {
  unsigned __int128 product = (unsigned __int128)bits * 0x9e3779b97f4a7c15U;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t absorb(uint64_t hash, const unsigned char *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return mix(hash ^ word) + 1;
}

// Independent chains keep the multiplier busy.
static uint64_t hash_in_lanes(const unsigned char *bytes, size_t size) {
  uint64_t lanes[LANES] = {0};
  for (const unsigned char *end = bytes + size; bytes < end; bytes += sizeof lanes)
#pragma GCC unroll LANES
    for (int i = 0; i < LANES; i++)
      lanes[i] = absorb(lanes[i], bytes + i * sizeof *lanes);
  return hash_bytes(lanes, sizeof lanes);
}

uint64_t hash_bytes(const void *data, size_t size) {
  size_t bulk = size & -(size_t)LARGE_SIZE;
  uint64_t hash = size ^ (bulk ? hash_in_lanes(data, bulk) : 0);
  const unsigned char *bytes = (const unsigned char *)data + bulk;
  for (size -= bulk; size >= sizeof hash; size -= sizeof hash, bytes += sizeof hash)
    hash = absorb(hash, bytes);
  uint64_t tail = 0;
  while (size)
    tail = tail << 8 | bytes[--size];
  return mix(hash ^ tail);
}

static MapEntry *find_entry(const Map *map, const void *key) {
  for (size_t i = mix((uintptr_t)key);; i++) {
    MapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (entry->key == key || !entry->key)
      return entry;
  }
}

static void grow_map(Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  map->entries = NEW_ARRAY(map->arena, MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].key)
      *find_entry(map, old.entries[i].key) = old.entries[i];
  discard_pages(old.entries, old.capacity * sizeof *old.entries);
}

void *map_get(const Map *map, const void *key) {
  return map->count ? find_entry(map, key)->value : NULL;
}

void map_put(Map *map, const void *key, void *value) {
  if (2 * map->count >= map->capacity)
    grow_map(map);
  MapEntry *entry = find_entry(map, key);
  map->count += !entry->key;
  *entry = (MapEntry){key, value};
}

bool map_add(Map *map, const void *key) {
  if (map_get(map, key))
    return false;
  map_put(map, key, map);
  return true;
}

struct InternEntry {
  const void *data;
  size_t size;
  uint64_t hash;
};

static InternEntry *find_interned(const Interner *interner, InternEntry wanted) {
  for (size_t i = wanted.hash;; i++) {
    InternEntry *entry = &interner->entries[i & (interner->capacity - 1)];
    if (!entry->data ||
        (entry->hash == wanted.hash && entry->size == wanted.size &&
         (entry->data == wanted.data || !memcmp(entry->data, wanted.data, wanted.size))))
      return entry;
  }
}

static void grow_interner(Interner *interner) {
  Interner old = *interner;
  interner->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
  interner->entries = NEW_ARRAY(interner->arena, InternEntry, interner->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].data)
      *find_interned(interner, old.entries[i]) = old.entries[i];
  discard_pages(old.entries, old.capacity * sizeof *old.entries);
}

uint64_t hash_interned(const Interner *interner, const void *data, size_t size) {
  const InternEntry *known = size >= LARGE_SIZE ? map_get(&interner->large, data) : NULL;
  return known && known->size == size ? known->hash : hash_bytes(data, size);
}

static const void *find_or_add(Interner *interner, const void *data, size_t size, bool copy) {
  if (2 * interner->count >= interner->capacity)
    grow_interner(interner);
  InternEntry wanted = {size ? data : "", size, hash_interned(interner, size ? data : "", size)};
  InternEntry *entry = find_interned(interner, wanted);
  if (!entry->data) {
    *entry = wanted;
    if (copy)
      entry->data = memcpy(arena_alloc(interner->arena, size + 1), wanted.data, size);
    interner->count++;
    interner->large.arena = interner->arena;
    if (size >= LARGE_SIZE)
      map_put(&interner->large, entry->data, arena_copy(interner->arena, entry, sizeof *entry));
  }
  return entry->data;
}

const void *intern_bytes(Interner *interner, const void *data, size_t size) {
  return find_or_add(interner, data, size, true);
}

const void *intern_in_place(Interner *interner, const void *data, size_t size) {
  return find_or_add(interner, data, size, false);
}
