// Other forms of a vector: with a fixed length, and in a buffer.
#include "frontend/ir/layout.h"
#include "lower/legalize/vector.h"
#include "lower/legalize/vector_large.h"

static const char held_mark[] = "mlirc.held";

const Type *fixed_type(const Type *type) {
  return type->scalable ? vector_type(type->shape, type->element) : type;
}

Value *fixed(Builder *b, Value *value) {
  return value ? cast(b, OP_VECTOR_BITCAST, value, fixed_type(value->type)) : NULL;
}

void replace_with_fixed(Builder *b, Op *op, Values values) {
  Values results = {0};
  FOR_EACH (result, op->results)
    PUSH(b->ctx, results, cast(b, OP_VECTOR_BITCAST, values.at[result->index], result->type));
  op_replace(op, results);
}

Value *buffer_for(Builder *b, const Type *vector) {
  Value *buffer = stack_slot(b, memref_type(vector->shape, vector->element));
  op_set_attr(buffer->op, held_mark, unit_attr(b->ctx));
  return buffer;
}

void move_large_buffers_to_heap(const Block *entry) {
  enum { MOST_STACK_BYTES = 16 << 10 };
  FOR_EACH_OP (op, entry) {
    const Type *type =
        op->code == OP_MEMREF_ALLOCA && op_attr(op, held_mark) ? result_type(op) : NULL;
    if (!type || element_count(type) * storage_size(type->element) <= MOST_STACK_BYTES)
      continue;
    Builder b = builder_before(op);
    Value *buffer = allocate(&b, type, all_sizes(type, NO_VALUES));
    FOR_EACH (block, op->block->region->blocks) {
      b = builder_before(block->last);
      if (!block->last->successors.count)
        deallocate(&b, buffer);
    }
    op_replace(op, VALUES(buffer));
  }
}

static Values index_constants(const Builder *b, Ints numbers) {
  Values constants = {0};
  FOR_EACH (number, numbers)
    PUSH(b->ctx, constants, idx(b, number));
  return constants;
}

Values first_indices_of(const Builder *b, const Value *buffer) {
  return index_constants(b, ZEROED(b->ctx, Ints, rank_of(buffer->type)));
}

Value *load_buffer(Builder *b, Value *buffer) {
  const Type *vector = vector_type(buffer->type->shape, buffer->type->element);
  return BUILD_VALUE(b, OP_VECTOR_LOAD,
                     .groups = GROUPS(VALUES(buffer), first_indices_of(b, buffer)),
                     .types = TYPES(vector), .attrs = NAMED({held_mark, unit_attr(b->ctx)}));
}

Value *holding_buffer(const Value *vector) {
  const Op *load = defined_by(vector, OP_VECTOR_LOAD);
  return load && op_attr(load, held_mark) ? load->operands.at[0] : NULL;
}

Value *reshape_buffer(Builder *b, Value *buffer, Ints shape) {
  if (SAME_LIST(buffer->type->shape, shape))
    return buffer;
  return BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST,
                     .groups = GROUPS(VALUES(buffer), VALUES(idx(b, 0)), index_constants(b, shape),
                                      index_constants(b, row_major_strides(b->ctx, shape))),
                     .types = TYPES(memref_type(shape, buffer->type->element)));
}

Value *load_piece(Builder *b, Value *buffer, Value *first, int64_t lanes) {
  Value *flat = reshape_buffer(b, buffer, INTS(element_count(buffer->type)));
  return load_vector(b, vector_type(INTS(lanes), flat->type->element), flat, VALUES(first), NULL);
}

void store_piece(Builder *b, Value *piece, Value *buffer, Value *first) {
  Value *flat = reshape_buffer(b, buffer, INTS(element_count(buffer->type)));
  store_vector(b, piece, flat, VALUES(first), NULL);
}

Value *stored_in_buffer(Builder *b, Value *vector) {
  Value *buffer = buffer_for(b, vector->type);
  store_vector(b, vector, buffer, first_indices_of(b, buffer), NULL);
  return buffer;
}

static Value *constant_table(Builder *b, Ints shape, const Type *element, Bytes elements) {
  return constant_buffer(b, dense_attr(tensor_type(shape, element), elements));
}

Value *readable_buffer(Builder *b, Value *vector) {
  if (holding_buffer(vector))
    return holding_buffer(vector);
  const Attr *known = constant_of(vector);
  if (!known || known->kind != ATTR_DENSE)
    return stored_in_buffer(b, vector);
  return constant_table(b, vector->type->shape, vector->type->element, known->bytes);
}

Value *index_table(Builder *b, Ints numbers) {
  return constant_table(b, INTS(numbers.count), index_type(b->ctx),
                        (Bytes){(const char *)numbers.at, LIST_SIZE(numbers)});
}

Value *table_address(Builder *b, Values numbers) {
  Ints known = known_ints(numbers), shape = INTS(numbers.count);
  const Type *index = index_type(b->ctx);
  if (find_int(known, DYNAMIC) < 0)
    return address_of(b, index_table(b, known));
  Value *table = stack_slot(b, memref_type(shape, index));
  for (int i = 0; i < numbers.count; i++)
    store(b, numbers.at[i], table, VALUES(idx(b, i)));
  return address_of(b, table);
}
