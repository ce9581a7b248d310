#include "lower/sparsify/workspace.h"

static Value *flag(const Builder *b, bool value) { return number_of(bool_type(b->ctx), value); }

Workspace workspace_create(Builder *b, const Type *element, Value *size) {
  Workspace w = {.values = allocate_array(b, element, size)};
  w.seen = allocate_array(b, bool_type(b->ctx), size);
  w.touched = allocate_array(b, index_type(b->ctx), size);
  w.count = variable(b, idx(b, 0));
  fill(b, zero_of(element), w.values);
  fill(b, flag(b, false), w.seen);
  return w;
}

void workspace_store(Builder *b, const Workspace *w, Value *coordinate, Value *value) {
  store(b, value, w->values, VALUES(coordinate));
  Branch first =
      if_begin(b, compare(b, CMP_EQ, load(b, w->seen, VALUES(coordinate)), flag(b, false)));
  Value *count = get(b, w->count);
  store(b, flag(b, true), w->seen, VALUES(coordinate));
  store(b, coordinate, w->touched, VALUES(count));
  set(b, w->count, add(b, count, idx(b, 1)));
  if_end(b, &first, NO_VALUES);
}

void workspace_flush(Builder *b, const Workspace *w, const Assembler *output, Values outer) {
  Value *count = get(b, w->count);
  call_runtime(b, "mlirc_sort_indices", VALUES(address_of(b, w->touched), count), NO_TYPES);
  Loop entry = count_begin(b, count);
  Value *coordinate = load(b, w->touched, VALUES(entry.index));
  Values coordinates = COPY(b->ctx, outer);
  PUSH(b->ctx, coordinates, coordinate);
  assembler_append(b, output, coordinates, load(b, w->values, VALUES(coordinate)));
  store(b, zero_of(w->values->type->element), w->values, VALUES(coordinate));
  store(b, flag(b, false), w->seen, VALUES(coordinate));
  loop_end(b, &entry);
  set(b, w->count, idx(b, 0));
}

void workspace_free(Builder *b, const Workspace *w) {
  FOR_EACH (buffer, VALUES(w->values, w->seen, w->touched))
    deallocate(b, buffer);
}
