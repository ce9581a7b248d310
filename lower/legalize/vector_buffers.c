// Other forms of a vector: with a fixed length, and in a buffer.
#include "lower/legalize/vector.h"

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
  return stack_slot(b, memref_type(vector->shape, vector->element));
}

static Values origin_of(const Builder *b, const Value *buffer) {
  Values zeros = {0};
  while (zeros.count < rank_of(buffer->type))
    PUSH(b->ctx, zeros, idx(b, 0));
  return zeros;
}

Value *load_buffer(Builder *b, Value *buffer) {
  const Type *vector = vector_type(buffer->type->shape, buffer->type->element);
  return load_vector(b, vector, buffer, origin_of(b, buffer), NULL);
}

Value *stored_in_buffer(Builder *b, Value *vector) {
  Value *buffer = buffer_for(b, vector->type);
  store_vector(b, vector, buffer, origin_of(b, buffer), NULL);
  return buffer;
}

static Value *constant_table(Builder *b, Ints shape, const Type *element, Bytes elements) {
  return constant_buffer(b, dense_attr(tensor_type(shape, element), elements));
}

Value *readable_buffer(Builder *b, Value *vector) {
  const Attr *known = constant_of(vector);
  if (!known || known->kind != ATTR_DENSE)
    return stored_in_buffer(b, vector);
  return constant_table(b, vector->type->shape, vector->type->element, known->bytes);
}

Value *table_address(Builder *b, Values numbers) {
  Ints known = known_ints(numbers), shape = INTS(numbers.count);
  const Type *index = index_type(b->ctx);
  if (find_int(known, DYNAMIC) < 0)
    return address_of(
        b, constant_table(b, shape, index, (Bytes){(const char *)known.at, LIST_SIZE(known)}));
  Value *table = stack_slot(b, memref_type(shape, index));
  for (int i = 0; i < numbers.count; i++)
    store(b, numbers.at[i], table, VALUES(idx(b, i)));
  return address_of(b, table);
}
