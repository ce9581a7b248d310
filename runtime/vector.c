// Cold and bulky work on vectors, which the compiler hands over in a buffer to keep its own output
// small. Elements lie in row-major order, each in the bytes that a memref would give it.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "runtime/runtime.h"

typedef struct {
  int64_t element_size, width, rank;
  int64_t sizes[];
} Shape;

typedef void PrintElement(const char *element, const Shape *shape);

// The element's bits, at the top of a word.
static uint64_t high_bits(const char *element, const Shape *shape) {
  uint64_t bits = 0;
  memcpy(&bits, element, (size_t)shape->element_size);
  return bits << (64 - shape->width);
}

static void print_signed(const char *element, const Shape *shape) {
  printf("%" PRId64, (int64_t)high_bits(element, shape) >> (64 - shape->width));
}

static void print_unsigned(const char *element, const Shape *shape) {
  printf("%" PRIu64, high_bits(element, shape) >> (64 - shape->width));
}

static void print_float(const char *element, const Shape *shape) {
  printf("%g", shape->width == 32 ? *(const float *)element : *(const double *)element);
}

// Returns the end of the part that it printed.
static const char *print_part(const char *part, const Shape *shape, int64_t dim,
                              PrintElement *print) {
  if (dim == shape->rank) {
    print(part, shape);
    return part + shape->element_size;
  }
  for (int64_t i = 0; i < shape->sizes[dim]; i++) {
    fputs(i ? ", " : "( ", stdout);
    part = print_part(part, shape, dim + 1, print);
  }
  fputs(" )", stdout);
  return part;
}

EXPORT void mlirc_print_signed_vector(const char *elements, const Shape *shape) {
  print_part(elements, shape, 0, print_signed);
}

EXPORT void mlirc_print_unsigned_vector(const char *elements, const Shape *shape) {
  print_part(elements, shape, 0, print_unsigned);
}

EXPORT void mlirc_print_float_vector(const char *elements, const Shape *shape) {
  print_part(elements, shape, 0, print_float);
}

// A dimension of a vector that is read from or written to a memref.
typedef struct {
  int64_t size;
  int64_t room;   // how many of its positions are in bounds
  int64_t stride; // in the memref, in elements
  int64_t mask_stride;
} Axis;

typedef struct {
  int64_t element_size, rank;
  Axis axes[];
} Transfer;

typedef struct {
  const Transfer *transfer;
  char *next;          // in the vector
  const char *mask;    // NULL if there is none
  const char *padding; // NULL for a write
} Cursor;

static void move_elements(Cursor *cursor, char *memory, int64_t count) {
  size_t size = (size_t)(count * cursor->transfer->element_size);
  memcpy(cursor->padding ? cursor->next : memory, cursor->padding ? memory : cursor->next, size);
  cursor->next += size;
}

static void skip_element(Cursor *cursor) {
  if (cursor->padding)
    memcpy(cursor->next, cursor->padding, (size_t)cursor->transfer->element_size);
  cursor->next += cursor->transfer->element_size;
}

// `memory` is NULL for a part that is out of bounds.
static void move_part(Cursor *cursor, int64_t dim, char *memory, int64_t flag) {
  const Transfer *transfer = cursor->transfer;
  if (dim == transfer->rank) {
    if (memory && (!cursor->mask || cursor->mask[flag] & 1))
      move_elements(cursor, memory, 1);
    else
      skip_element(cursor);
    return;
  }
  Axis axis = transfer->axes[dim];
  int64_t room = !memory ? 0 : axis.room < axis.size ? axis.room : axis.size, done = 0;
  if (dim + 1 == transfer->rank && axis.stride == 1 && !cursor->mask && room > 0) {
    move_elements(cursor, memory, room);
    done = room;
  }
  for (int64_t i = done; i < axis.size; i++)
    move_part(cursor, dim + 1, i < room ? memory + i * axis.stride * transfer->element_size : NULL,
              flag + i * axis.mask_stride);
}

// Reads the vector from `memory` on, or writes it if there is no padding.
// NOLINTNEXTLINE(readability-non-const-parameter): a read writes through the cursor
EXPORT void mlirc_transfer_vector(char *vector, char *memory, const Transfer *transfer,
                                  const char *mask, const char *padding) {
  move_part(&(Cursor){transfer, vector, mask, padding}, 0, memory, 0);
}
