#include "lower/bufferize/cells.h"

#include "lower/bufferize/counter.h"
#include "lower/emit/memory.h"

// All views of the memory give one answer.
static Value *position_of(Builder *b, Value *memory, Values indices) {
  const Op *layout = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(memory));
  Value *position = op_value(layout, "offset");
  for (int dim = 0; dim < indices.count; dim++)
    position = add(b, position, mul(b, indices.at[dim], op_group(layout, "strides").at[dim]));
  return position;
}

// A counter goes to the runtime, or comes from it, in `slot`.
static Values call_on_cell(Builder *b, const char *name, Value *memory, Value *position,
                           Value *slot, Types results) {
  Value *base = unary(b, OP_MEMREF_EXTRACT_POINTER, memory);
  return call_runtime(b, name, VALUES(base, position, address_of(b, slot)), results);
}

static Value *counter_slot(Builder *b) {
  return stack_slot(b, memref_type((Ints){0}, counter_type(b->ctx)));
}

// Gives the position of the cell, or a negative number if it was empty.
static Value *find_cell(Builder *b, const char *name, Value *memory, Value *position, Value *slot) {
  return call_on_cell(b, name, memory, position, slot, TYPES(index_type(b->ctx))).at[0];
}

static Value *was_found(Builder *b, Value *position) {
  return compare(b, CMP_SGE, position, idx(b, 0));
}

// The reference is taken first, since the memory may end right after the load.
Value *counter_of_loaded(Op *load) {
  Builder before = builder_before(load), after = builder_after(load), *b = &before;
  Value *memory = load->operands.at[0], *slot = counter_slot(b);
  Value *position = position_of(b, memory, DROP(load->operands, 1));
  Branch filled =
      if_begin(b, was_found(b, find_cell(b, "mlirc_read_cell", memory, position, slot)));
  add_references(b, get(b, slot), 1);
  if_else(b, &filled, NO_VALUES);
  set(b, slot, new_counter(b, false));
  if_end(b, &filled, NO_VALUES);
  return get(&after, slot);
}

void replace_in_cell(Builder *b, const Op *store, Value *counter) {
  Value *memory = store->operands.at[1], *slot = counter_slot(b);
  Values indices = DROP(store->operands, 2);
  Value *position = position_of(b, memory, indices);
  Branch filled =
      if_begin(b, was_found(b, find_cell(b, "mlirc_empty_cell", memory, position, slot)));
  Value *old = load(b, memory, indices);
  drop_reference(b, old, get(b, slot));
  if_end(b, &filled, NO_VALUES);
  set(b, slot, counter);
  call_on_cell(b, "mlirc_fill_cell", memory, position, slot, NO_TYPES);
}

void empty_cells(Builder *b, Value *memory) {
  enum { ANY_POSITION = -1 };
  Value *slot = counter_slot(b);
  Loop each = while_begin(b, VALUES(idx(b, 0)));
  Value *position = find_cell(b, "mlirc_empty_cell", memory, idx(b, ANY_POSITION), slot);
  Value *place = variable(b, position);
  while_do(b, &each, was_found(b, position));
  position = get(b, place);
  Type flat = *array_type(memory->type->element);
  flat.memory_space = memory->type->memory_space;
  Value *cells =
      BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST,
                  .groups = GROUPS(VALUES(memory), VALUES(idx(b, 0)),
                                   VALUES(add(b, position, idx(b, 1))), VALUES(idx(b, 1))),
                  .types = TYPES(make_type(b->ctx, flat)));
  Value *old = load(b, cells, VALUES(position));
  drop_reference(b, old, get(b, slot));
  while_end(b, &each, each.carried);
}
