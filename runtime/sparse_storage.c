// Reading and allocating the buffers of a sparse tensor in any format.
#include "runtime/sparse_storage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/pages.h"

Span mlirc_sparse_children(const SparseTensor *tensor, int64_t level, Span parents) {
  const LevelLayout *layout = &tensor->format->levels[level];
  if (layout->kind == LAYOUT_COMPRESSED)
    return (Span){position_at(tensor, layout, parents.begin),
                  position_at(tensor, layout, parents.end)};
  if (layout->kind != LAYOUT_LOOSE) {
    int64_t each = layout->kind == LAYOUT_DENSE ? level_size(tensor, level) : layout->n;
    return (Span){parents.begin * each, parents.end * each};
  }
  Span all = {0, 0};
  for (int64_t parent = parents.begin; parent < parents.end; parent++) {
    Span own = {position_at(tensor, layout, 2 * parent),
                position_at(tensor, layout, 2 * parent + 1)};
    all.begin = parent == parents.begin || own.begin < all.begin ? own.begin : all.begin;
    all.end = own.end > all.end ? own.end : all.end;
  }
  return all;
}

int64_t mlirc_sparse_element_size(const SparseFormat *format, int64_t buffer) {
  for (int64_t level = 0; level < format->level_count; level++)
    if (format->levels[level].positions == buffer)
      return format->position_size;
  return buffer + 1 == format->buffer_count ? format->value_size : format->coordinate_size;
}

static bool low_bits_are_zero(const char *number, int64_t bits) {
  if (bits == 63 || bits == 31)
    return !((uint64_t)number_at(number, (bits + 1) / 8, 0) << (64 - bits));
  for (; bits >= 8; bits -= 8)
    if (*number++)
      return false;
  return !bits || !(*number & ((1 << bits) - 1));
}

bool mlirc_sparse_is_zero(const SparseFormat *format, const char *value) {
  return low_bits_are_zero(value, format->value_bits) &&
         (format->value_kind != VALUE_COMPLEX ||
          low_bits_are_zero(value + format->value_size / 2, format->value_bits));
}

int64_t mlirc_sparse_product(const SparseTensor *tensor, int64_t a, int64_t b) {
  int64_t product;
  if (a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) || product > INT64_MAX / 4)
    mlirc_fail(tensor->where, "a sparse tensor's size is negative or overflows");
  return product;
}

static void *require_memory(const SparseTensor *tensor, void *memory, size_t size) {
  if (!memory)
    mlirc_failf(tensor->where, "cannot allocate %zu bytes", size);
  ask_for_huge_pages(memory, size);
  return memory;
}

void *mlirc_sparse_allocate(const SparseTensor *tensor, int64_t count, int64_t size, bool zeroed) {
  size_t bytes = (size_t)mlirc_sparse_product(tensor, count, size) + 1;
  return require_memory(tensor, zeroed ? calloc(bytes, 1) : malloc(bytes), bytes);
}

char *mlirc_sparse_new_buffer(SparseTensor *tensor, int64_t buffer, int64_t length, bool zeroed) {
  char *data = mlirc_sparse_allocate(tensor, length,
                                     mlirc_sparse_element_size(tensor->format, buffer), zeroed);
  tensor->buffers[buffer] = (SparseBuffer){data, data, 0, length, 1};
  return data;
}

void mlirc_sparse_resize(SparseTensor *tensor, int64_t buffer, int64_t length) {
  SparseBuffer old = tensor->buffers[buffer];
  size_t skipped = (size_t)(old.data - (char *)old.allocated);
  size_t bytes = (size_t)mlirc_sparse_product(tensor, length,
                                              mlirc_sparse_element_size(tensor->format, buffer));
  char *memory = require_memory(tensor, realloc(old.allocated, skipped + bytes + 1), bytes);
  tensor->buffers[buffer] = (SparseBuffer){memory, memory + skipped, 0, length, 1};
}

static void check_width(const SparseTensor *tensor, int64_t largest, int64_t size, const char *what,
                        const char *key) {
  if (size < 8 && largest >= INT64_C(1) << 8 * size)
    mlirc_failf(tensor->where, "the %s %" PRId64 " is too large for %s = %d", what, largest, key,
                (int)(8 * size));
}

void mlirc_sparse_check_positions(const SparseTensor *tensor, int64_t largest) {
  check_width(tensor, largest, tensor->format->position_size, "position", "posWidth");
}

void mlirc_sparse_check_coordinate(const SparseTensor *tensor, int64_t largest) {
  check_width(tensor, largest, tensor->format->coordinate_size, "coordinate", "crdWidth");
}

typedef struct {
  const SparseTensor *tensor;
  Visitor *visit;
  void *state;
  int64_t coordinates[MOST_LEVELS]; // by dimension
} Walk;

static void visit_value(Walk *walk, int64_t position) {
  const SparseFormat *format = walk->tensor->format;
  const char *value = values_of(walk->tensor)->data + position * format->value_size;
  if (!format->is_plain || !mlirc_sparse_is_zero(format, value))
    walk->visit(walk->state, walk->coordinates, value);
}

// A dense level's coordinates count from `origin`. A last block may reach past its dimension.
static void walk_level(Walk *walk, int64_t level, Span span, int64_t origin) {
  const SparseTensor *tensor = walk->tensor;
  const LevelLayout *layout = &tensor->format->levels[level];
  int64_t *whole = &walk->coordinates[layout->dim], outer = *whole;
  for (int64_t p = span.begin; p < span.end; p++) {
    int64_t own = layout->kind == LAYOUT_DENSE ? p - origin : coordinate_at(tensor, layout, p);
    *whole = outer + own * layout->divisor;
    if (*whole >= dim_sizes(tensor)[layout->dim])
      continue;
    if (level + 1 == tensor->format->level_count) {
      visit_value(walk, p);
    } else {
      Span children = mlirc_sparse_children(tensor, level + 1, (Span){p, p + 1});
      walk_level(walk, level + 1, children, children.begin);
    }
  }
  *whole = outer;
}

void mlirc_sparse_walk(const SparseTensor *tensor, Span first, Visitor *visit, void *state) {
  Walk walk = {tensor, visit, state, {0}};
  if (tensor->format->level_count)
    walk_level(&walk, 0, first, 0);
  else
    visit_value(&walk, 0);
}

// Narrows sorted positions to those that have this coordinate.
static Span equal_range(const SparseTensor *tensor, const LevelLayout *level, Span span,
                        int64_t wanted) {
  int64_t bounds[2];
  for (int past = 0; past < 2; past++) {
    Span rest = span;
    while (rest.begin < rest.end) {
      int64_t middle = (rest.begin + rest.end) / 2;
      if (coordinate_at(tensor, level, middle) < wanted + past)
        rest.begin = middle + 1;
      else
        rest.end = middle;
    }
    bounds[past] = rest.begin;
  }
  return (Span){bounds[0], bounds[1]};
}

static int64_t find_under(const SparseTensor *tensor, const int64_t *coordinates, int64_t level,
                          int64_t parent) {
  if (level == tensor->format->level_count)
    return parent;
  const LevelLayout *layout = &tensor->format->levels[level];
  int64_t wanted = level_coordinate(layout, coordinates), found = -1;
  Span span = mlirc_sparse_children(tensor, level, (Span){parent, parent + 1});
  if (layout->kind == LAYOUT_DENSE)
    return find_under(tensor, coordinates, level + 1, span.begin + wanted);
  if (layout->is_ordered)
    span = equal_range(tensor, layout, span, wanted);
  while (found < 0 && span.end-- > span.begin)
    if (coordinate_at(tensor, layout, span.end) == wanted)
      found = find_under(tensor, coordinates, level + 1, span.end);
  return found;
}

int64_t mlirc_sparse_find(const SparseTensor *tensor, const int64_t *coordinates) {
  for (int64_t dim = 0; dim < tensor->format->rank; dim++)
    if ((uint64_t)coordinates[dim] >= (uint64_t)dim_sizes(tensor)[dim])
      return -1;
  return find_under(tensor, coordinates, 0, 0);
}

int64_t mlirc_sparse_batches(const SparseTensor *tensor) {
  int64_t batches = 1;
  for (int64_t level = 0; level < tensor->format->batch_count; level++)
    batches *= level_size(tensor, level);
  return batches;
}

void mlirc_sparse_batch_parts(const SparseTensor *tensor, int64_t batch, BatchPart *parts) {
  const SparseFormat *format = tensor->format;
  for (int64_t buffer = 0; buffer < format->buffer_count; buffer++)
    parts[buffer] = (BatchPart){{0, tensor->buffers[buffer].length}, 0};
  if (!format->batch_count)
    return;
  Span span = {batch, batch + 1};
  for (int64_t level = format->batch_count; level < format->level_count; level++) {
    const LevelLayout *layout = &format->levels[level];
    Span below = mlirc_sparse_children(tensor, level, span);
    if (layout->kind == LAYOUT_COMPRESSED)
      parts[layout->positions] = (BatchPart){{span.begin, span.end + 1}, below.begin};
    if (layout->kind == LAYOUT_LOOSE)
      parts[layout->positions] = (BatchPart){{2 * span.begin, 2 * span.end}, below.begin};
    if (layout->kind != LAYOUT_DENSE)
      parts[layout->coordinates].span =
          (Span){below.begin * layout->stride, below.end * layout->stride};
    span = below;
  }
  parts[format->buffer_count - 1].span = span;
}
