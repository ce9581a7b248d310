// vector.print of more than a scalar. The runtime prints a vector from a buffer.
#include "lower/emit/print.h"
#include "lower/legalize/vector.h"

// NULL if the runtime cannot print such elements.
static const char *runtime_printer(const Type *element) {
  if (element == float_type(element->ctx, FLOAT_F32) ||
      element == float_type(element->ctx, FLOAT_F64))
    return "mlirc_print_float_vector";
  if (!is_integral(element) || element->width > 64)
    return NULL;
  return is_index(element) || is_bool(element) || element->flags & TYPE_UNSIGNED
             ? "mlirc_print_unsigned_vector"
             : "mlirc_print_signed_vector";
}

bool is_only_printed(const Value *vector) {
  FOR_EACH_USE (use, vector)
    if (use->user->code != OP_VECTOR_PRINT)
      return false;
  return runtime_printer(vector->type->element);
}

static void finish_print(Builder *b, Op *print) {
  emit_print(b, NULL, (Punctuation)op_int(print, "punctuation"));
  op_erase(print);
}

static void print_buffer(Builder *b, Op *print, Value *buffer) {
  const Type *element = buffer->type->element;
  Ints sizes = rank_of(buffer->type) ? buffer->type->shape : COPY(b->ctx, INTS(1));
  Values shape = VALUES(idx(b, storage_size(element)), idx(b, element->width), idx(b, sizes.count));
  FOR_EACH (size, sizes)
    PUSH(b->ctx, shape, idx(b, size));
  Value *elements = address_of(b, buffer);
  call_runtime(b, runtime_printer(element), VALUES(elements, table_address(b, shape)), NO_TYPES);
  finish_print(b, print);
}

static Values parts_to_print(Builder *b, Value *value) {
  Values parts = {0};
  if (is_complex(value->type)) {
    PUSH(b->ctx, parts, unary(b, OP_COMPLEX_RE, value));
    PUSH(b->ctx, parts, unary(b, OP_COMPLEX_IM, value));
    return parts;
  }
  if (!rank_of(value->type))
    value = reshape_vector(b, value, INTS(1));
  while (parts.count < value->type->shape.at[0])
    PUSH(b->ctx, parts, vector_extract(b, value, INTS(parts.count)));
  return parts;
}

void expand_print(Builder *b, Op *op) {
  Value *value = op_value(op, "source");
  if (!value || (!is_vector(value->type) && !is_complex(value->type)))
    return;
  value = fixed(b, value);
  if (is_float(element_of(value->type)) && value->type->element->width < 32)
    value = convert(b, value, float_type(b->ctx, FLOAT_F32), AS_SIGNED);
  if (is_vector(value->type) && runtime_printer(value->type->element)) {
    print_buffer(b, op, readable_buffer(b, value));
    return;
  }
  Values parts = parts_to_print(b, value);
  emit_print(b, NULL, PUNCTUATION_OPEN);
  for (int i = 0; i < parts.count; i++)
    emit_print(b, parts.at[i], i + 1 < parts.count ? PUNCTUATION_COMMA : PUNCTUATION_CLOSE);
  finish_print(b, op);
}
