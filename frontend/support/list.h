// Lists that are passed by value. A list with no capacity is a view of someone else's elements,
// and the first push copies it. Push to only one copy of a list that has spare capacity.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "frontend/support/arena.h"

#define LIST(T)                                                                                    \
  struct {                                                                                         \
    __typeof__(T) *at;                                                                             \
    int count, capacity;                                                                           \
  }

typedef LIST(int64_t) Ints;
typedef LIST(const char *) Names;

typedef struct {
  const char *at;
  size_t size;
} Bytes;

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t common_divisor(int64_t x, int64_t y) {
  return y ? common_divisor(y, x % y) : x;
}

// A list that lives until the end of the enclosing block.
#define LIST_OF(List, T, ...) ((List){(T[]){__VA_ARGS__}, COUNT_OF(((T[]){__VA_ARGS__})), 0})
#define INTS(...) LIST_OF(Ints, int64_t, __VA_ARGS__)
#define NAMES(...) LIST_OF(Names, const char *, __VA_ARGS__)

#define SLICE(list, first, length) ((__typeof__(list)){(list).at + (first), (int)(length), 0})
#define DROP(list, first) SLICE(list, first, (list).count - (first))
#define LAST(list) ((list).at[(list).count - 1])
#define LIST_SIZE(list) (sizeof *(list).at * (size_t)(list).count)
#define SAME_LIST(a, b)                                                                            \
  ((a).count == (b).count && (!(a).count || !memcmp((a).at, (b).at, LIST_SIZE(a))))

// Evaluates `list` once. `break` and `continue` work as in any loop.
#define FOR_EACH(item, list)                                                                       \
  for (__auto_type item##_rest = (list); item##_rest.capacity >= 0; item##_rest.capacity = -1)     \
    for (__typeof__(*item##_rest.at) item;                                                         \
         item##_rest.count > 0 && ((item) = *item##_rest.at, true);                                \
         item##_rest.at++, item##_rest.count--)

#define LIST_PUSH(arena, list, ...)                                                                \
  do {                                                                                             \
    __typeof__(*(list).at) pushed = __VA_ARGS__;                                                   \
    if ((list).count >= (list).capacity)                                                           \
      (list).at = list_grow(arena, (list).at, (list).count, &(list).capacity, sizeof pushed);      \
    (list).at[(list).count++] = pushed;                                                            \
  } while (0)

#define LIST_COPY(arena, list)                                                                     \
  ((__typeof__(list)){arena_copy(arena, (list).at, LIST_SIZE(list)), (list).count, 0})

static inline void *list_grow(Arena *arena, const void *items, int count, int *capacity,
                              size_t item_size) {
  *capacity = count < 2 ? 4 : 2 * count;
  void *grown = arena_alloc(arena, item_size * (size_t)*capacity);
  return count ? memcpy(grown, items, item_size * (size_t)count) : grown;
}

static inline bool same_text(const char *a, const char *b) {
  if (a == b)
    return true;
  // Most names differ early, where a call of strcmp would cost more than the loop.
  for (; *a == *b; a++, b++)
    if (!*a)
      return true;
  return false;
}

static inline bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

// The position of `wanted`, or -1.
static inline int find_int(Ints list, int64_t wanted) {
  for (int i = 0; i < list.count; i++)
    if (list.at[i] == wanted)
      return i;
  return -1;
}

static inline int find_name(Names list, const char *wanted) {
  for (int i = 0; i < list.count; i++)
    if (same_text(list.at[i], wanted))
      return i;
  return -1;
}
