#include "lower/sparsify/entry_list.h"

#include "frontend/ir/verify.h"
#include "runtime/sparse.h"

static Value *call_for_index(Builder *b, const char *name, Values args) {
  return call_runtime(b, name, args, TYPES(index_type(b->ctx))).at[0];
}

static Value *address_of_copy(Builder *b, Values values) {
  Value *slot = stack_slot(b, memref_type(INTS(values.count), values.at[0]->type));
  for (int i = 0; i < values.count; i++)
    store(b, values.at[i], slot, VALUES(idx(b, i)));
  return address_of(b, slot);
}

static ValueKind value_kind(const Type *element) {
  const Type *part = is_complex(element) ? element->element : element;
  if (is_integral(part))
    return element == part && part->width <= 64 ? VALUE_INTEGER : VALUE_OTHER;
  if (part != float_type(part->ctx, FLOAT_F32) && part != float_type(part->ctx, FLOAT_F64))
    return VALUE_OTHER;
  return element == part ? VALUE_REAL : VALUE_COMPLEX;
}

// The words of a SparseFormat.
static Value *describe_format(Builder *b, const Type *sparse) {
  Ints words = INTS(rank_of(sparse), value_kind(sparse->element), storage_size(sparse->element),
                    storage_size(position_type(sparse)), storage_size(coordinate_type(sparse)));
  for (int level = 0; level < level_count(sparse); level++)
    APPEND(b->ctx, words,
           INTS(sparse_encoding(sparse)->dim_to_level->exprs.at[level]->value,
                level_kind(sparse, level)->has_positions));
  const Type *type = tensor_type(INTS(words.count), integer_type(b->ctx, 64));
  return address_of(
      b, constant_buffer(b, dense_attr(type, (Bytes){(char *)words.at, LIST_SIZE(words)})));
}

EntryList entry_list_create(Builder *b, const Type *sparse, Values dim_sizes) {
  Value *format = describe_format(b, sparse);
  Value *sizes = address_of_copy(b, dim_sizes);
  return (EntryList){sparse, call_for_index(b, "mlirc_entries_create", VALUES(format, sizes))};
}

EntryList entry_list_read(Builder *b, const Type *sparse, Value *path) {
  if (!is_pointer(path->type) || value_kind(sparse->element) == VALUE_OTHER)
    error_at(b->ctx, b->loc,
             "expected a !llvm.ptr to a file name, and elements that a file can hold");
  Values sizes = {0};
  FOR_EACH (size, sparse->shape)
    PUSH(b->ctx, sizes, idx(b, size == DYNAMIC ? UNKNOWN_SIZE : size));
  EntryList list = entry_list_create(b, sparse, sizes);
  call_runtime(b, "mlirc_entries_read", VALUES(list.handle, path), NO_TYPES);
  return list;
}

void entry_list_add(Builder *b, EntryList list, Values dim_coordinates, Value *value) {
  Value *coordinates = address_of_copy(b, dim_coordinates);
  Value *stored = address_of_copy(b, VALUES(value));
  call_runtime(b, "mlirc_entries_add", VALUES(list.handle, coordinates, stored), NO_TYPES);
}

Storage entry_list_pack(Builder *b, EntryList list) {
  Types elements = buffer_elements(list.type);
  int levels = level_count(list.type);
  Value *numbers = stack_slot(b, memref_type(INTS(levels + elements.count), index_type(b->ctx)));
  Value *fits =
      call_for_index(b, "mlirc_entries_sort", VALUES(list.handle, address_of(b, numbers)));
  check(b, is_nonzero(b, fits), "the tensor is too large for its posWidth or crdWidth");

  Storage storage = {.type = list.type};
  Values addresses = {0};
  for (int level = 0; level < levels; level++)
    PUSH(b->ctx, storage.fields, load(b, numbers, VALUES(idx(b, level))));
  for (int i = 0; i < elements.count; i++) {
    Value *length = load(b, numbers, VALUES(idx(b, levels + i)));
    Value *data = allocate_array(b, elements.at[i], length);
    APPEND(b->ctx, storage.fields, VALUES(data, length));
    PUSH(b->ctx, addresses, address_of(b, data));
  }
  call_runtime(b, "mlirc_entries_pack", VALUES(list.handle, address_of_copy(b, addresses)),
               NO_TYPES);
  return storage;
}
