#include "frontend/support/text.h"

#include <stdio.h>

void text_reserve(Text *text, size_t size) {
  if (text->size + size < text->capacity)
    return;
  text->capacity = MAX(2 * text->capacity, text->size + size + 32);
  char *grown = arena_alloc(text->arena, text->capacity);
  text->at = memcpy(grown, text_string(text), text->size);
}

void text_vformat(Text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again);
  va_end(again);
  vsnprintf(text_extend(text, size), size + 1, format, arguments);
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vformat(text, format, arguments);
  va_end(arguments);
}

enum { LONGEST_COMPARED = 64 };

static size_t edit_distance(const char *a, const char *b) {
  size_t length = strlen(b);
  size_t row[LONGEST_COMPARED + 1];
  if (length > LONGEST_COMPARED)
    return SIZE_MAX;
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (*a != b[j - 1]);
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *closest_name(const char *word, Names candidates) {
  size_t length = strlen(word);
  if (length > LONGEST_COMPARED)
    return NULL;
  const char *closest = NULL;
  size_t limit = MIN(length / 3 + 1, 3) + 1;
  FOR_EACH (candidate, candidates) {
    size_t distance = edit_distance(word, candidate);
    if (distance < limit) {
      limit = distance;
      closest = candidate;
    }
  }
  return closest;
}
