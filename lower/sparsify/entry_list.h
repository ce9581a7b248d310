// Building a sparse tensor from entries in any order. The runtime collects, sorts and packs them;
// runtime/sparse.h has its side.
#pragma once

#include "lower/sparsify/storage.h"

typedef struct {
  const Type *type;
  Value *handle;
} EntryList;

EntryList entry_list_create(Builder *b, const Type *sparse, Values dim_sizes);
EntryList entry_list_read(Builder *b, const Type *sparse, Value *path);
void entry_list_add(Builder *b, EntryList list, Values dim_coordinates, Value *value);

// Also frees the list.
Storage entry_list_pack(Builder *b, EntryList list);
