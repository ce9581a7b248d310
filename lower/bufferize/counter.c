#include "lower/bufferize/counter.h"

#include "frontend/dialect/memref.h"
#include "lower/emit/memory.h"

enum { REFERENCES, IS_OURS, COUNTER_FIELDS };

static Value *word(Context *ctx, int64_t value) { return number_of(integer_type(ctx, 64), value); }

const Type *counter_type(Context *ctx) {
  return memref_type(INTS(COUNTER_FIELDS), integer_type(ctx, 64));
}

static void set_field(Builder *b, Value *counter, int field, int64_t value) {
  store(b, word(b->ctx, value), counter, VALUES(idx(b, field)));
}

Value *new_counter(Builder *b, bool is_ours) {
  Value *counter = allocate(b, counter_type(b->ctx), VALUES(idx(b, COUNTER_FIELDS)));
  set_field(b, counter, REFERENCES, 1);
  set_field(b, counter, IS_OURS, is_ours);
  return counter;
}

Value *add_references(Builder *b, Value *counter, int64_t change) {
  return BUILD_VALUE(b, OP_MEMREF_ATOMIC_RMW,
                     VALUES(word(b->ctx, change), counter, idx(b, REFERENCES)),
                     .attrs = NAMED({"kind", i64_attr(b->ctx, ATOMIC_ADDI)}));
}

void drop_reference(Builder *b, Value *memref, Value *counter) {
  Value *one = word(b->ctx, 1);
  Branch last = if_begin(b, compare(b, CMP_EQ, add_references(b, counter, -1), one));
  Branch ours = if_begin(b, compare(b, CMP_EQ, load(b, counter, VALUES(idx(b, IS_OURS))), one));
  deallocate(b, memref);
  if_end(b, &ours, NO_VALUES);
  deallocate(b, counter);
  if_end(b, &last, NO_VALUES);
}

void disown(Builder *b, Value *counter) { set_field(b, counter, IS_OURS, false); }
