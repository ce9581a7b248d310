#include "lower/sparsify/assembler.h"

#include "runtime/sparse.h"

enum { ROW, BITS, WORDS, GROUPS_OF_WORDS };

Record parts_begin(Builder *b, const Type *sparse, Values sizes, Value *count, Value *guess) {
  int width = coordinate_type(sparse)->width;
  FOR_EACH (size, sizes)
    if (width < 64)
      check(b, compare(b, CMP_SLE, size, idx(b, INT64_C(1) << width)),
            "a dimension is too large for crdWidth");
  Record parts = known_int(count) == 1
                     ? stack_record(b, sparse, record_size(sparse))
                     : (Record){sparse,
                                allocate_array(b, integer_type(b->ctx, 8),
                                               mul(b, count, idx(b, record_size(sparse)))),
                                idx(b, 0)};
  describe(b, parts, sizes);
  call_with(b, "mlirc_parts_begin", RECORDS(parts), VALUES(count, guess));
  return parts;
}

Storage parts_end(Builder *b, Record parts, Values sizes, Value *count) {
  call_with(b, "mlirc_parts_join", RECORDS(parts), VALUES(count));
  Storage result = stored_in(b, parts, sizes);
  if (known_int(count) != 1)
    deallocate(b, parts.bytes);
  return result;
}

static int last_level(const Assembler *a) { return level_count(a->part.type) - 1; }

static void workspace_begin(Builder *b, Assembler *a, Value *blank) {
  const Type *byte = integer_type(b->ctx, 8);
  a->workspace =
      stack_record(b, a->part.type, (int64_t)sizeof(Workspace) + storage_size(blank->type));
  set(b, record_field(b, a->workspace, offsetof(Workspace, blank), blank->type), blank);
  call_with(b, "mlirc_workspace_begin", RECORDS(a->workspace, a->part), NO_VALUES);
  FOR_EACH (element, TYPES(blank->type, index_type(b->ctx), byte, byte))
    PUSH(b->ctx, a->scratch,
         get(b, record_field(b, a->workspace, (int64_t)a->scratch.count * DESCRIPTOR,
                             array_type(element))));
  a->updates = variable(b, idx(b, 0));
}

Assembler assembler_begin(Builder *b, Record parts, Values sizes, Value *part, Value *count,
                          Value *blank) {
  int levels = level_count(parts.type);
  parts.offset = mul(b, part, idx(b, record_size(parts.type)));
  Assembler a = {parts,
                 {parts.type, sizes},
                 .lengths = ZEROED(b->ctx, Values, levels),
                 .coordinates = ZEROED(b->ctx, Values, levels),
                 .payloads = ZEROED(b->ctx, Values, levels)};
  while (is_full(level_of(parts.type, a.first)))
    a.first++;
  for (int level = a.first; level < levels; level++)
    a.lengths.at[level] = variable(b, idx(b, 0));
  a.first_counts = get(b, buffer_field(b, parts, 0));
  a.parts_to_hold = choose(b, is_nonzero(b, part), idx(b, 1), count);
  if (blank)
    workspace_begin(b, &a, blank);
  return a;
}

void assembler_end(Builder *b, const Assembler *a) {
  Values lengths = {0};
  FOR_EACH (length, DROP(a->lengths, a->first))
    PUSH(b->ctx, lengths, get(b, length));
  call_with(b, "mlirc_part_end", RECORDS(a->part), VALUES(address_of_copy(b, lengths)));
  if (a->updates)
    call_with(b, "mlirc_workspace_end", RECORDS(a->workspace), NO_VALUES);
}

void reserve(Builder *b, Assembler *a, int level, Value *count, Progress progress) {
  if (level < a->first)
    return;
  int buffer = level_buffers(a->part.type, level).coordinates;
  Value *needed = add(b, get(b, a->lengths.at[level]), count);
  Value *field = buffer_field(b, a->part, buffer);
  Branch full = if_begin(b, compare(b, CMP_SGT, needed, dim_of(b, get(b, field), 0)));
  Value *total = mul(b, progress.total, a->parts_to_hold);
  call_with(b, "mlirc_part_reserve", RECORDS(a->part),
            VALUES(idx(b, level), needed, progress.done, total));
  if_end(b, &full, NO_VALUES);
  a->coordinates.at[level] = get(b, field);
  a->payloads.at[level] = get(b, buffer_field(b, a->part, buffer + 1));
}

static void put(Builder *b, Value *value, Value *array, Value *at) {
  store(b, convert(b, value, array->type->element, AS_UNSIGNED), array, VALUES(at));
}

static void append(Builder *b, const Assembler *a, int level, Value *coordinate, Value *payload) {
  Value *at = get(b, a->lengths.at[level]), *next = add(b, at, idx(b, 1));
  put(b, coordinate, a->coordinates.at[level], at);
  put(b, payload, a->payloads.at[level], level == last_level(a) ? at : next);
  set(b, a->lengths.at[level], next);
}

void append_value(Builder *b, const Assembler *a, Value *coordinate, Value *value) {
  append(b, a, last_level(a), coordinate, value);
}

Value *children_begin(Builder *b, const Assembler *a, int level) {
  return level + 1 < a->first ? NULL : get(b, a->lengths.at[level + 1]);
}

void children_end(Builder *b, const Assembler *a, Values coordinates, Value *begin) {
  if (!begin)
    return;
  int level = coordinates.count - 1;
  Value *count = sub(b, get(b, a->lengths.at[level + 1]), begin);
  if (level >= a->first) {
    Branch any = if_begin(b, is_nonzero(b, count));
    append(b, a, level, LAST(coordinates), count);
    if_end(b, &any, NO_VALUES);
    return;
  }
  Value *position = idx(b, 0);
  for (int dense = 0; dense <= level; dense++)
    position = add(b, mul(b, position, level_size(b, a->shape, dense)), coordinates.at[dense]);
  put(b, count, a->first_counts, add(b, position, idx(b, 1)));
}

Value *workspace_load(Builder *b, const Assembler *a, Value *coordinate) {
  return load(b, a->scratch.at[ROW], VALUES(coordinate));
}

void workspace_store(Builder *b, const Assembler *a, Value *coordinate, Value *value) {
  store(b, value, a->scratch.at[ROW], VALUES(coordinate));
  Value *word = binary(b, OP_ARITH_SHRUI, coordinate, idx(b, 6));
  Value *bit =
      binary(b, OP_ARITH_SHLI, idx(b, 1), binary(b, OP_ARITH_ANDI, coordinate, idx(b, 63)));
  Value *bits = binary(b, OP_ARITH_ORI, load(b, a->scratch.at[BITS], VALUES(word)), bit);
  put(b, bits, a->scratch.at[BITS], word);
  put(b, idx(b, 1), a->scratch.at[WORDS], word);
  put(b, idx(b, 1), a->scratch.at[GROUPS_OF_WORDS], binary(b, OP_ARITH_SHRUI, word, idx(b, 6)));
  set(b, a->updates, add(b, get(b, a->updates), idx(b, 1)));
}

void workspace_flush(Builder *b, Assembler *a, Progress progress) {
  int level = last_level(a);
  Value *updates = get(b, a->updates), *length = a->lengths.at[level];
  Branch any = if_begin(b, is_nonzero(b, updates));
  Value *most = min_index(b, updates, level_size(b, a->shape, level));
  reserve(b, a, level, add(b, most, idx(b, 1)), progress);
  set(b, length,
      call_for_index(b, "mlirc_workspace_flush", RECORDS(a->workspace, a->part),
                     VALUES(get(b, length))));
  set(b, a->updates, idx(b, 0));
  if_end(b, &any, NO_VALUES);
}
