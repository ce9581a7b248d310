#include "lower/emit/text.h"

Value *text_address(Builder *b, const char *text) {
  Bytes bytes = {text, strlen(text) + 1};
  const Type *type = tensor_type(INTS((int64_t)bytes.size), integer_type(b->ctx, 8));
  return address_of(b, constant_buffer(b, dense_attr(type, bytes)));
}
