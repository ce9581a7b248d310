// From entries in any order to any format. Each entry's level coordinates are packed into as few
// words as the sizes allow, the entries are sorted by counting, and then each level is built in one
// pass that moves every entry's position down to it.
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/sparse_storage.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, DROPPED = -1 };

// Where a level's coordinate is in the key. Word 0 is the least significant.
typedef struct {
  int word, shift;
  uint64_t mask;
} Field;

struct Entries {
  SparseTensor *result;
  uint64_t *words; // for each entry, its key and then its value
  int64_t count, capacity;
  int key_words, entry_words;
  int used_bits[MOST_LEVELS]; // of each key word
  Field fields[MOST_LEVELS];
};

Entries *mlirc_entries_begin(SparseTensor *result) {
  Entries *entries = mlirc_sparse_allocate(result, 1, sizeof *entries, true);
  int word = 0;
  for (int64_t level = result->format->level_count - 1; level >= 0; level--) {
    int64_t size = level_size(result, level);
    if (dim_sizes(result)[result->format->levels[level].dim] < 0)
      mlirc_fail(result->where, "a sparse tensor's size is negative");
    int bits = size > 1 ? 64 - __builtin_clzll((uint64_t)size - 1) : 0;
    word += entries->used_bits[word] + bits > 63;
    entries->fields[level] = (Field){word, entries->used_bits[word], (UINT64_C(1) << bits) - 1};
    entries->used_bits[word] += bits;
  }
  entries->result = result;
  entries->key_words = word + 1;
  entries->entry_words = entries->key_words + (int)(result->format->value_size + 7) / 8;
  return entries;
}

static uint64_t *entry_at(const Entries *entries, int64_t i) {
  return entries->words + i * entries->entry_words;
}

static int64_t coordinate_of(const Entries *entries, int64_t i, int64_t level) {
  Field field = entries->fields[level];
  return (int64_t)(entry_at(entries, i)[field.word] >> field.shift & field.mask);
}

static const char *value_of(const Entries *entries, int64_t i) {
  return (const char *)(entry_at(entries, i) + entries->key_words);
}

void mlirc_entries_add(Entries *entries, const int64_t *coordinates, const void *value) {
  const SparseFormat *format = entries->result->format;
  if (entries->count == entries->capacity) {
    entries->capacity = 2 * entries->capacity + 64;
    entries->words =
        reallocarray(entries->words, (size_t)entries->capacity, 8 * (size_t)entries->entry_words);
    if (!entries->words)
      mlirc_fail(entries->result->where, "cannot allocate room for a sparse tensor's entries");
  }
  uint64_t *entry = entry_at(entries, entries->count++), key = 0;
  for (int64_t level = 0; level < format->level_count; level++) {
    Field field = entries->fields[level];
    key = level && field.word == entries->fields[level - 1].word ? key : 0;
    key |= (uint64_t)level_coordinate(&format->levels[level], coordinates) << field.shift;
    entry[field.word] = key;
  }
  copy_value(entry + entries->key_words, value, format->value_size);
}

// ---- Sorting

static bool is_sorted(const Entries *entries) {
  for (int64_t i = 1; i < entries->count; i++) {
    const uint64_t *before = entry_at(entries, i - 1), *after = entry_at(entries, i);
    int word = entries->key_words - 1;
    while (word && before[word] == after[word])
      word--;
    if (before[word] > after[word])
      return false;
  }
  return true;
}

// Each pass moves some entries from one array to the same place in the other, and swaps the two.
typedef struct {
  uint64_t *from, *to;
  int64_t width;
  int64_t ends[DIGITS + 1]; // of each digit's entries, after a pass
} Sorting;

SPECIALIZED void move_by_digit(Sorting *s, Span span, int word, int shift, int64_t width) {
  const uint64_t *first = s->from + span.begin * width, *end = s->from + span.end * width;
  uint64_t *to = s->to;
  memset(s->ends, 0, sizeof s->ends);
  s->ends[0] = span.begin;
  for (const uint64_t *entry = first; entry < end; entry += width)
    s->ends[(entry[word] >> shift) % DIGITS + 1]++;
  for (int digit = 1; digit < DIGITS; digit++)
    s->ends[digit] += s->ends[digit - 1];
  for (const uint64_t *entry = first; entry < end; entry += width)
    memcpy(to + s->ends[(entry[word] >> shift) % DIGITS]++ * width, entry, 8 * (size_t)width);
  s->to = s->from;
  s->from = to;
}

static void sort_by_digit(Sorting *s, Span span, int word, int shift) {
  if (s->width == 2)
    move_by_digit(s, span, word, shift, 2);
  else
    move_by_digit(s, span, word, shift, s->width);
}

// Many entries are first divided by their top digit, so that the other passes stay in the cache.
static void sort_entries(Entries *entries) {
  enum { MANY = 512 * DIGITS };
  int top = entries->key_words - 1, top_bits = entries->used_bits[top];
  bool divides = entries->count > MANY && top_bits > DIGIT_BITS;
  Sorting whole = {
      entries->words,
      mlirc_sparse_allocate(entries->result, entries->count, 8L * entries->entry_words, false),
      entries->entry_words,
      {entries->count}};
  if (divides) {
    top_bits -= DIGIT_BITS;
    sort_by_digit(&whole, (Span){0, entries->count}, top, top_bits);
  }
  Sorting part = {.width = whole.width};
  for (int digit = 0; digit < (divides ? DIGITS : 1); digit++) {
    Span span = {digit ? whole.ends[digit - 1] : 0, whole.ends[digit]};
    part.from = whole.from;
    part.to = whole.to;
    for (int word = 0; word <= top; word++)
      for (int shift = 0; shift < (word == top ? top_bits : entries->used_bits[word]);
           shift += DIGIT_BITS)
        sort_by_digit(&part, span, word, shift);
  }
  entries->words = part.from;
  free(part.to);
}

// The last of the singleton levels that share a non-unique level's positions.
static int64_t region_end(const SparseFormat *format, int64_t level) {
  while (level + 1 < format->level_count && !format->levels[level].is_unique &&
         format->levels[level + 1].kind == LAYOUT_FIXED)
    level++;
  return level;
}

// Unordered COO keeps its entries as they come.
static bool is_plain_list(const SparseFormat *format) {
  for (int64_t level = 0; level < format->level_count; level++)
    if (format->levels[level].is_ordered)
      return false;
  return format->level_count && !format->levels[0].is_unique &&
         region_end(format, 0) + 1 == format->level_count;
}

// ---- Building the levels

typedef struct {
  const Entries *entries;
  SparseTensor *result;
  int64_t *positions; // of each entry, in the last level built
  int64_t count;      // of positions in that level
} Packing;

static bool differs_from_previous(const Entries *entries, int64_t i, int64_t first, int64_t last) {
  for (int64_t level = first; level <= last; level++)
    if (coordinate_of(entries, i, level) != coordinate_of(entries, i - 1, level))
      return true;
  return false;
}

static void put_coordinate(SparseTensor *result, const LevelLayout *level, int64_t at,
                           int64_t coordinate) {
  if (coordinate > UINT8_MAX && result->format->coordinate_size < 8 &&
      coordinate >> 8 * result->format->coordinate_size)
    mlirc_sparse_check_coordinate(result, coordinate);
  set_number(result->buffers[level->coordinates].data, result->format->coordinate_size,
             at * level->stride + level->offset, coordinate);
}

static void pack_dense(Packing *p, int64_t level) {
  int64_t size = level_size(p->result, level);
  p->count = mlirc_sparse_product(p->result, p->count, size);
  for (int64_t i = 0; i < p->entries->count; i++)
    p->positions[i] = p->positions[i] * size + coordinate_of(p->entries, i, level);
}

// A loose level has an end and a begin where a compressed one has one position for both.
static void pack_compressed(Packing *p, int64_t level) {
  const SparseFormat *format = p->result->format;
  const LevelLayout *layout = &format->levels[level];
  int64_t last = region_end(format, level), step = layout->kind == LAYOUT_LOOSE ? 2 : 1;
  bool keeps_all =
      is_plain_list(format) || (last + 1 == format->level_count && !format->levels[last].is_unique);
  int64_t length = p->count * step + 1, written = 0, count = 0, parent = DROPPED;
  char *positions = mlirc_sparse_new_buffer(p->result, layout->positions, length, false);
  mlirc_sparse_new_buffer(p->result, layout->coordinates, p->entries->count * layout->stride,
                          false);
  for (int64_t i = 0; i < p->entries->count; i++) {
    if (p->positions[i] != parent || keeps_all ||
        differs_from_previous(p->entries, i, level, last)) {
      for (parent = p->positions[i]; written <= parent * step; written++)
        set_number(positions, format->position_size, written, count);
      put_coordinate(p->result, layout, count++, coordinate_of(p->entries, i, level));
    }
    p->positions[i] = count - 1;
  }
  for (; written < length; written++)
    set_number(positions, format->position_size, written, count);
  mlirc_sparse_check_positions(p->result, count);
  mlirc_sparse_resize(p->result, layout->coordinates, count * layout->stride);
  p->count = count;
}

// Gives the entries `run` the slots of one parent. Spare slots get the lowest unused coordinates.
static void pack_slots(Packing *p, int64_t level, int64_t parent, Span run) {
  const Entries *entries = p->entries;
  const LevelLayout *layout = &p->result->format->levels[level];
  bool is_structured = layout->n > 1 || layout->modulus;
  int64_t spare = layout->n, slot = parent * layout->n, next = 0;
  for (int64_t i = run.begin, last = DROPPED; i < run.end; i++) {
    if (is_structured && level + 1 == p->result->format->level_count &&
        mlirc_sparse_is_zero(p->result->format, value_of(entries, i)) &&
        run.end - run.begin > layout->n) {
      p->positions[i] = DROPPED;
    } else {
      spare -= coordinate_of(entries, i, level) != last;
      last = coordinate_of(entries, i, level);
    }
  }
  if (spare < 0)
    mlirc_failf(p->result->where,
                "level %" PRId64 " has room for only %" PRId64 " of %" PRId64 " entries", level,
                layout->n, layout->n - spare);
  for (int64_t i = run.begin; i < run.end; i++) {
    int64_t coordinate = coordinate_of(entries, i, level);
    if (p->positions[i] == DROPPED)
      continue;
    for (; spare && next < coordinate; spare--)
      put_coordinate(p->result, layout, slot++, next++);
    if (coordinate >= next)
      put_coordinate(p->result, layout, slot++, coordinate);
    next = coordinate + 1;
    p->positions[i] = slot - 1;
  }
  for (; spare; spare--)
    put_coordinate(p->result, layout, slot++, next++);
}

static void pack_fixed(Packing *p, int64_t level) {
  const LevelLayout *layout = &p->result->format->levels[level];
  int64_t count = mlirc_sparse_product(p->result, p->count, layout->n);
  if (!layout->offset)
    mlirc_sparse_new_buffer(p->result, layout->coordinates, count, false);
  Span run = {0, 0};
  for (int64_t parent = 0; parent < p->count; parent++, run.begin = run.end) {
    while (run.end < p->entries->count && p->positions[run.end] == parent)
      run.end++;
    pack_slots(p, level, parent, run);
  }
  p->count = count;
}

void mlirc_entries_end(Entries *entries) {
  static void (*const pack[])(Packing *, int64_t) = {[LAYOUT_DENSE] = pack_dense,
                                                     [LAYOUT_COMPRESSED] = pack_compressed,
                                                     [LAYOUT_LOOSE] = pack_compressed,
                                                     [LAYOUT_FIXED] = pack_fixed};
  SparseTensor *result = entries->result;
  const SparseFormat *format = result->format;
  if (format->buffer_count > 1 && !is_plain_list(format) && !is_sorted(entries))
    sort_entries(entries);
  Packing p = {entries, result, mlirc_sparse_allocate(result, entries->count, 8, true), 1};
  for (int64_t level = 0; level < format->level_count; level++)
    pack[format->levels[level].kind](&p, level);
  char *values = mlirc_sparse_new_buffer(result, format->buffer_count - 1, p.count, true);
  for (int64_t i = 0; i < entries->count; i++)
    if (p.positions[i] != DROPPED)
      copy_value(values + p.positions[i] * format->value_size, value_of(entries, i),
                 format->value_size);
  free(p.positions);
  free(entries->words);
  free(entries);
}

// ---- Gathering from tensors

typedef struct {
  Entries *entries;
  const SparseTensor *source;
  const WindowDim *window;
} Gatherer;

static void gather_all(void *state, const int64_t *from, const char *value) {
  mlirc_entries_add(((Gatherer *)state)->entries, from, value);
}

static void gather_reshaped(void *state, const int64_t *from, const char *value) {
  const Gatherer *g = state;
  int64_t to[MOST_LEVELS];
  unsigned __int128 linear = 0;
  for (int64_t dim = 0; dim < g->source->format->rank; dim++)
    linear = linear * (uint64_t)dim_sizes(g->source)[dim] + (uint64_t)from[dim];
  for (int64_t dim = g->entries->result->format->rank - 1; dim >= 0; dim--) {
    uint64_t size = (uint64_t)dim_sizes(g->entries->result)[dim];
    to[dim] = (int64_t)(linear % size);
    linear /= size;
  }
  mlirc_entries_add(g->entries, to, value);
}

static bool is_in_window(const Gatherer *g, const int64_t *from, int64_t *to) {
  for (int64_t dim = 0; dim < g->source->format->rank; dim++) {
    WindowDim window = g->window[dim];
    int64_t distance = from[dim] - window.offset, steps = distance / window.stride;
    if (steps * window.stride != distance || steps < 0 || steps >= window.size)
      return false;
    if (!window.is_dropped)
      *to++ = steps;
  }
  return true;
}

static void gather_inside(void *state, const int64_t *from, const char *value) {
  int64_t to[MOST_LEVELS] = {0};
  if (is_in_window(state, from, to))
    mlirc_entries_add(((Gatherer *)state)->entries, to, value);
}

static void gather_outside(void *state, const int64_t *from, const char *value) {
  int64_t to[MOST_LEVELS];
  if (!is_in_window(state, from, to))
    gather_all(state, from, value);
}

static void gather_placed(void *state, const int64_t *from, const char *value) {
  const Gatherer *g = state;
  int64_t to[MOST_LEVELS] = {0};
  for (int64_t dim = 0; dim < g->entries->result->format->rank; dim++)
    to[dim] =
        g->window[dim].offset + (g->window[dim].is_dropped ? 0 : *from++) * g->window[dim].stride;
  mlirc_entries_add(g->entries, to, value);
}

static void gather_nonzeros(void *state, const int64_t *from, const char *value) {
  if (!mlirc_sparse_is_zero(((Gatherer *)state)->source->format, value))
    gather_placed(state, from, value);
}

static void check_window(const SparseTensor *whole, const WindowDim *window, const char *where) {
  for (int64_t dim = 0; dim < whole->format->rank; dim++) {
    uint64_t size = (uint64_t)dim_sizes(whole)[dim];
    WindowDim w = window[dim];
    if (!w.stride || (w.size && ((uint64_t)w.offset >= size ||
                                 (uint64_t)(w.offset + (w.size - 1) * w.stride) >= size)))
      mlirc_failf(where, "the slice is not inside dimension %" PRId64 " of the tensor", dim);
  }
}

static unsigned __int128 volume(const SparseTensor *tensor) {
  unsigned __int128 product = 1;
  for (int64_t dim = 0; dim < tensor->format->rank; dim++)
    if (__builtin_mul_overflow(product, (uint64_t)dim_sizes(tensor)[dim], &product))
      mlirc_fail(tensor->where, "cannot reshape a tensor of 2^128 elements or more");
  return product;
}

void mlirc_entries_gather(Entries *entries, const SparseTensor *source, int64_t gathering,
                          const WindowDim *window) {
  static Visitor *const visitors[] = {
      [GATHER_ALL] = gather_all,       [GATHER_RESHAPED] = gather_reshaped,
      [GATHER_INSIDE] = gather_inside, [GATHER_OUTSIDE] = gather_outside,
      [GATHER_PLACED] = gather_placed, [GATHER_NONZEROS] = gather_nonzeros};
  const SparseTensor *result = entries->result;
  if (gathering == GATHER_RESHAPED && volume(source) != volume(result))
    mlirc_fail(result->where, "the sizes of this op's operand and result do not agree");
  if (gathering >= GATHER_INSIDE)
    check_window(gathering >= GATHER_PLACED ? result : source, window, result->where);
  const LevelLayout *top = source->format->level_count ? source->format->levels : NULL;
  Span first = top ? mlirc_sparse_children(source, 0, (Span){0, 1}) : (Span){0, 1};
  if (gathering == GATHER_INSIDE && top && top->kind == LAYOUT_DENSE && top->divisor == 1 &&
      !top->modulus && window[top->dim].stride > 0) {
    WindowDim rows = window[top->dim];
    first = (Span){rows.offset, rows.offset + (rows.size - 1) * rows.stride + 1};
  }
  mlirc_sparse_walk(source, first, visitors[gathering], &(Gatherer){entries, source, window});
}
