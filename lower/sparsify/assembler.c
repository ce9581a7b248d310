// Positions are filled in lazily: an entry first closes the empty segments before its own.
#include "lower/sparsify/assembler.h"

enum { FIRST_CAPACITY = 16 };

static void reserve(Builder *b, Buffer buffer, Value *length) {
  Value *data = get(b, buffer.data);
  Branch full = if_begin(b, compare(b, CMP_UGT, length, dim_of(b, data, 0)));
  Value *capacity = mul(b, length, idx(b, 2));
  set(b, buffer.data,
      BUILD_VALUE(b, OP_MEMREF_REALLOC, VALUES(data, capacity), .types = TYPES(data->type)));
  if_end(b, &full, NO_VALUES);
}

static void put(Builder *b, Buffer buffer, Value *at, Value *value) {
  Value *data = get(b, buffer.data);
  store(b, convert(b, value, data->type->element, AS_UNSIGNED), data, VALUES(at));
}

// Lengthens the buffer to `length` with copies of `value`.
static void pad(Builder *b, Buffer buffer, Value *length, Value *value) {
  reserve(b, buffer, length);
  Loop gap = for_begin(b, get(b, buffer.length), length, idx(b, 1), NO_VALUES);
  put(b, buffer, gap.index, value);
  loop_end(b, &gap);
  set(b, buffer.length, length);
}

static void push(Builder *b, Buffer buffer, Value *value) {
  Value *at = get(b, buffer.length), *length = add(b, at, idx(b, 1));
  reserve(b, buffer, length);
  put(b, buffer, at, value);
  set(b, buffer.length, length);
}

Assembler assembler_begin(Builder *b, const Type *sparse, Values level_sizes) {
  Assembler a = {sparse, .level_sizes = COPY(b->ctx, level_sizes)};
  FOR_EACH (element, buffer_elements(sparse)) {
    Value *data = variable(b, allocate_array(b, element, idx(b, FIRST_CAPACITY)));
    PUSH(b->ctx, a.buffers, (Buffer){data, variable(b, idx(b, 0))});
  }
  return a;
}

// Whether the segment that starts at `begin` does not yet end with this coordinate.
static Value *is_new(Builder *b, Buffer coordinates, Value *begin, Value *coordinate) {
  Value *count = get(b, coordinates.length);
  Branch empty = if_begin(b, compare(b, CMP_EQ, begin, count));
  if_else(b, &empty, VALUES(number_of(bool_type(b->ctx), 1)));
  Value *data = get(b, coordinates.data);
  Value *last = load_index(b, data, sub(b, count, idx(b, 1)));
  return if_end(b, &empty, VALUES(compare(b, CMP_NE, last, coordinate))).at[0];
}

static Value *append_coordinate(Builder *b, const Assembler *a, int level, Value *parent,
                                Value *coordinate) {
  Buffer positions = a->buffers.at[positions_index(a->type, level)];
  Buffer coordinates = a->buffers.at[coordinates_index(a->type, level)];
  Value *next = add(b, parent, idx(b, 1)), *length = add(b, next, idx(b, 1));
  pad(b, positions, length, get(b, coordinates.length));
  if (level + 1 == level_count(a->type)) {
    push(b, coordinates, coordinate);
  } else {
    Value *begin = load_index(b, get(b, positions.data), parent);
    Branch fresh = if_begin(b, is_new(b, coordinates, begin, coordinate));
    push(b, coordinates, coordinate);
    if_end(b, &fresh, NO_VALUES);
  }
  Value *count = get(b, coordinates.length);
  put(b, positions, next, count);
  return sub(b, count, idx(b, 1));
}

void assembler_append(Builder *b, const Assembler *a, Values level_coordinates, Value *value) {
  Value *position = idx(b, 0);
  for (int level = 0; level < level_coordinates.count; level++) {
    Value *coordinate = level_coordinates.at[level];
    position = level_kind(a->type, level)->is_full
                   ? add(b, mul(b, position, a->level_sizes.at[level]), coordinate)
                   : append_coordinate(b, a, level, position, coordinate);
  }
  if (level_kind(a->type, level_coordinates.count - 1)->is_full)
    pad(b, LAST(a->buffers), position, zero_of(value->type));
  push(b, LAST(a->buffers), value);
}

static void check_fits(Builder *b, Value *count, const Type *stored, const char *message) {
  if (stored->width < 64)
    check(b, compare(b, CMP_ULT, count, idx(b, INT64_C(1) << stored->width)), message);
}

Storage assembler_end(Builder *b, const Assembler *a) {
  Value *count = idx(b, 1);
  for (int level = 0; level < level_count(a->type); level++) {
    if (level_kind(a->type, level)->is_full) {
      count = mul(b, count, a->level_sizes.at[level]);
      continue;
    }
    Value *length = add(b, count, idx(b, 1));
    count = get(b, a->buffers.at[coordinates_index(a->type, level)].length);
    pad(b, a->buffers.at[positions_index(a->type, level)], length, count);
    check_fits(b, count, position_type(a->type), "a position is too large for posWidth");
    Value *size = binary(b, OP_ARITH_MAXSI, a->level_sizes.at[level], idx(b, 1));
    check_fits(b, sub(b, size, idx(b, 1)), coordinate_type(a->type),
               "a level is too large for crdWidth");
  }
  pad(b, LAST(a->buffers), count, zero_of(a->type->element));
  Storage storage = {a->type, COPY(b->ctx, a->level_sizes)};
  FOR_EACH (buffer, a->buffers)
    FOR_EACH (slot, VALUES(buffer.data, buffer.length))
      PUSH(b->ctx, storage.fields, get(b, slot));
  return storage;
}
