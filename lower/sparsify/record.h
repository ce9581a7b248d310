// Handing tensors to the runtime, as the SparseTensor of runtime/sparse.h, and taking them back.
#pragma once

#include "lower/sparsify/storage.h"

// Some structure of the runtime's, at an offset in a buffer of bytes.
typedef struct {
  const Type *type; // of the tensor
  Value *bytes, *offset;
} Record;

enum { WORD = 8, DESCRIPTOR = 5 * WORD };

int64_t record_size(const Type *tensor);
Record stack_record(Builder *b, const Type *tensor, int64_t size);
Value *record_address(Builder *b, Record record);

// The field at a byte offset, for `get` and `set`.
Value *record_field(Builder *b, Record record, int64_t offset, const Type *type);

// Writes all but the buffers. A dense tensor has one, with its elements in row-major order.
void describe(Builder *b, Record record, Values sizes);
Value *buffer_field(Builder *b, Record record, int buffer);
Record result_record(Builder *b, const Type *tensor, Values sizes);
Record source_record(Builder *b, Storage storage);

// Without `sizes`, those that the runtime wrote.
Storage stored_in(Builder *b, Record record, Values sizes);

// Passes the records' addresses, and then the other arguments.
typedef LIST(Record) Records;
#define RECORDS(...) LIST_OF(Records, Record, __VA_ARGS__)
void call_with(Builder *b, const char *name, Records records, Values others);
Value *call_for_index(Builder *b, const char *name, Records records, Values others);

// The address of an array on the stack that holds these values, which have one type.
Value *address_of_copy(Builder *b, Values values);
