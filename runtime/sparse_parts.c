// What kernels need to divide their work and to build a sparse result.
#include <malloc.h>
#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/sparse_storage.h"

// ---- Dividing the first level

// The cost of the positions before this one: their entries, and one for each.
static int64_t cost_before(const SparseTensor *tensor, int64_t position) {
  int64_t below = position;
  for (int64_t level = 1; level < tensor->format->level_count; level++)
    if (tensor->format->levels[level].kind != LAYOUT_LOOSE)
      below = mlirc_sparse_children(tensor, level, (Span){below, below}).begin;
    else
      break;
  return position + below;
}

int64_t mlirc_sparse_split(const SparseTensor *tensor, int64_t part, int64_t parts) {
  if (!part || part == parts)
    return part ? level_size(tensor, 0) : 0;
  Span all = mlirc_sparse_children(tensor, 0, (Span){0, 1}), rest = all;
  int64_t wanted = cost_before(tensor, all.end) / parts * part;
  while (rest.begin < rest.end) {
    int64_t middle = (rest.begin + rest.end) / 2;
    if (cost_before(tensor, middle) < wanted)
      rest.begin = middle + 1;
    else
      rest.end = middle;
  }
  const LevelLayout *level = tensor->format->levels;
  return level->kind == LAYOUT_DENSE ? rest.begin
         : rest.begin == all.end     ? level_size(tensor, 0)
                                     : coordinate_at(tensor, level, rest.begin);
}

// ---- Parts

static SparseTensor *part_at(SparseTensor *parts, int64_t i) {
  return (SparseTensor *)((char *)parts + (size_t)i * record_size(parts->format));
}

// Each compressed level's coordinates are followed by the next one's counts, or by the values. The
// counts start one element in.
static int64_t lead_of(const SparseFormat *format, int64_t buffer) {
  return buffer % 2 == 0 && buffer + 1 < format->buffer_count;
}

void mlirc_parts_begin(SparseTensor *parts, int64_t count, int64_t guess) {
  const SparseFormat *format = parts->format;
  int64_t parents = 1;
  for (int64_t level = 0; format->levels[level].kind == LAYOUT_DENSE; level++)
    parents = mlirc_sparse_product(parts, parents, level_size(parts, level));
  mlirc_sparse_new_buffer(parts, 0, parents + 1, true);
  for (int64_t i = count - 1; i >= 0; i--) {
    SparseTensor *part = memmove(part_at(parts, i), parts, record_size(format));
    int64_t capacity = i ? guess / count + guess / count / 4 : guess;
    for (int64_t buffer = 1; buffer < format->buffer_count; buffer++)
      mlirc_sparse_new_buffer(
          part, buffer, buffer + 2 < format->buffer_count ? lead_of(format, buffer) : capacity,
          false);
  }
}

// Growing to what the steps so far predict usually takes one or two rounds.
void mlirc_part_reserve(SparseTensor *part, int64_t level, int64_t needed, int64_t done,
                        int64_t total) {
  enum { MOST_GROWTH = 32 };
  int64_t buffer = part->format->levels[level].coordinates;
  double growth = done > 0 ? 1.125 * (double)total / (double)done : 1;
  growth = growth < 1.5 ? 1.5 : growth > MOST_GROWTH ? MOST_GROWTH : growth;
  int64_t capacity = (int64_t)(growth * (double)needed);
  mlirc_sparse_resize(part, buffer, capacity);
  mlirc_sparse_resize(part, buffer + 1, capacity + lead_of(part->format, buffer + 1));
}

void mlirc_part_end(SparseTensor *part, const int64_t *level_lengths) {
  for (int64_t buffer = 1; buffer < part->format->buffer_count; buffer++)
    part->buffers[buffer].length = level_lengths[(buffer - 1) / 2] + lead_of(part->format, buffer);
}

typedef struct {
  SparseTensor *parts;
  int64_t count;
  int64_t first_lengths[2 * MOST_LEVELS + 1];
} Join;

SPECIALIZED void sum_up(SparseBuffer counts, int64_t size) {
  set_number(counts.data, size, 0, 0);
  for (int64_t i = 1, sum = 0; i < counts.length; i++)
    set_number(counts.data, size, i, sum += number_at(counts.data, size, i));
}

// Each task moves its share of every later part.
static void move_parts(void *state, int64_t task) {
  const Join *join = state;
  const SparseFormat *format = join->parts->format;
  for (int64_t buffer = 1; buffer < format->buffer_count; buffer++) {
    int64_t size = mlirc_sparse_element_size(format, buffer), lead = lead_of(format, buffer) * size;
    char *to = join->parts->buffers[buffer].data + join->first_lengths[buffer] * size;
    for (int64_t i = 1; i < join->count; i++) {
      SparseBuffer from = part_at(join->parts, i)->buffers[buffer];
      int64_t bytes = from.length * size - lead, begin = bytes * task / join->count;
      memcpy(to + begin, from.data + lead + begin,
             (size_t)(bytes * (task + 1) / join->count - begin));
      to += bytes;
    }
  }
}

static void check_widths(const SparseTensor *tensor) {
  const SparseFormat *format = tensor->format;
  for (int64_t level = 0; level < format->level_count; level++) {
    if (format->levels[level].kind != LAYOUT_DENSE) {
      mlirc_sparse_check_positions(tensor,
                                   tensor->buffers[format->levels[level].coordinates].length);
    }
  }
}

// Some slack stays, so that the next call's buffers fit where these were.
static void fit_buffer(SparseTensor *tensor, int64_t buffer, int64_t length) {
  enum { MOST_SLACK = 4 };
  SparseBuffer *own = &tensor->buffers[buffer];
  int64_t room = (int64_t)malloc_usable_size(own->allocated) /
                 mlirc_sparse_element_size(tensor->format, buffer);
  if (length > room || length < room / MOST_SLACK)
    mlirc_sparse_resize(tensor, buffer, length);
  own->length = length;
}

void mlirc_parts_join(SparseTensor *parts, int64_t count) {
  const SparseFormat *format = parts->format;
  Join join = {parts, count, {0}};
  for (int64_t buffer = 1; buffer < format->buffer_count; buffer++) {
    int64_t length = join.first_lengths[buffer] = parts->buffers[buffer].length;
    for (int64_t i = 1; i < count; i++)
      length += part_at(parts, i)->buffers[buffer].length - lead_of(format, buffer);
    fit_buffer(parts, buffer, length);
  }
  check_widths(parts);
  mlirc_run_tasks(move_parts, &join, count);
  for (int64_t i = 1; i < count; i++)
    for (int64_t buffer = 1; buffer < format->buffer_count; buffer++)
      free(part_at(parts, i)->buffers[buffer].allocated);
  if (format->levels[0].kind != LAYOUT_DENSE)
    set_number(parts->buffers[0].data, format->position_size, 1, parts->buffers[1].length);
  for (int64_t buffer = 0; buffer + 1 < format->buffer_count; buffer += 2) {
    if (format->position_size == 4)
      sum_up(parts->buffers[buffer], 4);
    else
      sum_up(parts->buffers[buffer], format->position_size);
  }
}

// ---- Workspaces

static SparseBuffer zeros(const SparseTensor *part, int64_t length, int64_t size) {
  char *data = mlirc_sparse_allocate(part, length, size, true);
  return (SparseBuffer){data, data, 0, length, 1};
}

void mlirc_workspace_begin(Workspace *workspace, const SparseTensor *part) {
  int64_t size = level_size(part, part->format->level_count - 1), groups = size / 4096 + 1;
  int64_t value_size = part->format->value_size;
  workspace->values = zeros(part, size, value_size);
  workspace->bits = zeros(part, size / 64 + 1, 8);
  workspace->words = zeros(part, groups * 64, 1);
  workspace->groups = zeros(part, (groups + 63) / 64 * 64, 1);
  if (size && memcmp(workspace->blank, workspace->values.data, (size_t)value_size) != 0)
    for (int64_t i = 0; i < size; i++)
      copy_value(workspace->values.data + i * value_size, workspace->blank, value_size);
}

// Turns 64 bytes that are 0 or 1 into bits, and clears them.
static inline uint64_t take_marks(char *marks) {
  uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16)
    bits |= (uint64_t)_mm_movemask_epi8(_mm_slli_epi64(_mm_loadu_si128((void *)(marks + i)), 7))
            << i;
#else
  for (int i = 0; i < 64; i += 8)
    bits |= (uint64_t)number_at(marks + i, 8, 0) * UINT64_C(0x0102040810204080) >> 56 << i;
#endif
  memset(marks, 0, 64);
  return bits;
}

static inline int64_t lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }

// Lists the bits of a word that is not zero. Most have one or two, and taking two at a time saves a
// branch that is hard to predict. So this may write one number past those that count.
SPECIALIZED int64_t list_bits(uint64_t bits, int64_t first, char *list, int64_t size, int64_t at) {
  do {
    set_number(list, size, at++, first + lowest_bit(bits));
    bits &= bits - 1;
    set_number(list, size, at, first + lowest_bit(bits | UINT64_C(1) << 63));
    at += bits != 0;
    bits &= bits - 1;
  } while (bits);
  return at;
}

// The coordinates are listed before the values move, so that neither loop waits for its loads.
SPECIALIZED int64_t flush(Workspace *workspace, SparseTensor *part, int64_t begin, int64_t size,
                          int64_t value_size) {
  enum { AHEAD = 64 };
  char *row = workspace->values.data, *values = values_of(part)->data;
  char *coordinates = part->buffers[part->format->buffer_count - 2].data;
  uint64_t *bits = (uint64_t *)workspace->bits.data;
  int64_t end = begin;
  for (int64_t first = 0; first < workspace->groups.length; first += 64) {
    for (uint64_t groups = take_marks(workspace->groups.data + first); groups;
         groups &= groups - 1) {
      int64_t base = (first + lowest_bit(groups)) * 64;
      for (uint64_t words = take_marks(workspace->words.data + base); words; words &= words - 1) {
        int64_t word = base + lowest_bit(words);
        uint64_t marks = bits[word];
        bits[word] = 0;
        __builtin_prefetch(values + (end + AHEAD) * value_size, 1);
        end = list_bits(marks, word * 64, coordinates, size, end);
      }
    }
  }
  for (int64_t at = begin; at < end; at++) {
    char *value = row + number_at(coordinates, size, at) * value_size;
    copy_value(values + at * value_size, value, value_size);
    copy_value(value, workspace->blank, value_size);
  }
  return end;
}

int64_t mlirc_workspace_flush(Workspace *workspace, SparseTensor *part, int64_t at) {
  int64_t size = part->format->coordinate_size, value_size = part->format->value_size;
  return size == 4 && value_size == 8   ? flush(workspace, part, at, 4, 8)
         : size == 4 && value_size == 4 ? flush(workspace, part, at, 4, 4)
         : size == 8 && value_size == 8 ? flush(workspace, part, at, 8, 8)
         : size == 8 && value_size == 4 ? flush(workspace, part, at, 8, 4)
                                        : flush(workspace, part, at, size, value_size);
}

void mlirc_workspace_end(Workspace *workspace) {
  free(workspace->values.allocated);
  free(workspace->bits.allocated);
  free(workspace->words.allocated);
  free(workspace->groups.allocated);
}
