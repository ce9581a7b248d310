#include "lower/sparsify/storage.h"

#include "frontend/ir/verify.h"

static Range dense_entries(Builder *b, Storage storage, int level, Value *parent) {
  Value *size = level_size(b, storage, level), *begin = mul(b, parent, size);
  return (Range){begin, add(b, begin, size)};
}

static Range compressed_entries(Builder *b, Storage storage, int level, Value *parent) {
  Value *positions = storage_buffer(storage, positions_index(storage.type, level)).data;
  Value *begin = load_index(b, positions, parent);
  return (Range){begin, load_index(b, positions, add(b, parent, idx(b, 1)))};
}

static const LevelKind level_kinds[LEVEL_STRUCTURED + 1] = {
    [LEVEL_DENSE] = {.is_full = true, .entries = dense_entries},
    [LEVEL_COMPRESSED] = {.has_positions = true, .entries = compressed_entries},
};

const LevelKind *level_kind(const Type *sparse, int level) {
  return &level_kinds[sparse_encoding(sparse)->levels.at[level].format];
}

void require_storable(const Type *sparse, Loc loc) {
  const SparseEncoding *encoding = sparse_encoding(sparse);
  bool storable = is_permutation(encoding->dim_to_level);
  FOR_EACH (level, encoding->levels)
    storable &= level_kinds[level.format].entries && !level.properties;
  if (!storable)
    error_at(sparse->ctx, loc, "mlirc supports only dense and compressed levels, unlike %s",
             type_text(sparse));
}

Types storage_types(const Type *sparse) {
  Context *ctx = sparse->ctx;
  Types types = {0};
  for (int level = 0; level < level_count(sparse); level++)
    PUSH(ctx, types, index_type(ctx));
  FOR_EACH (element, buffer_elements(sparse))
    APPEND(ctx, types, TYPES(array_type(element), index_type(ctx)));
  return types;
}

int positions_index(const Type *sparse, int level) {
  int index = 0;
  for (int before = 0; before < level; before++)
    index += 2 * level_kind(sparse, before)->has_positions;
  return index;
}

Buffer storage_buffer(Storage storage, int index) {
  Values rest = DROP(storage.fields, level_count(storage.type) + 2 * index);
  return (Buffer){rest.at[0], rest.at[1]};
}

Value *level_size(Builder *b, Storage storage, int level) {
  int64_t size =
      storage.type->shape.at[sparse_encoding(storage.type)->dim_to_level->exprs.at[level]->value];
  return size == DYNAMIC ? storage.fields.at[level] : idx(b, size);
}

Values level_sizes(Builder *b, Storage storage) {
  Values sizes = {0};
  for (int level = 0; level < level_count(storage.type); level++)
    PUSH(b->ctx, sizes, level_size(b, storage, level));
  return sizes;
}

Values to_levels(Builder *b, const Type *sparse, Values dims) {
  return apply_affine_map(b, sparse_encoding(sparse)->dim_to_level, dims);
}

Values to_dims(Builder *b, const Type *sparse, Values levels) {
  return apply_affine_map(b, inverse_permutation(sparse_encoding(sparse)->dim_to_level), levels);
}

Value *load_index(Builder *b, Value *array, Value *at) {
  return convert(b, load(b, array, VALUES(at)), index_type(b->ctx), AS_UNSIGNED);
}

Value *locate_entry(Builder *b, Storage storage, int level, Value *parent, Value *coordinate) {
  return add(b, mul(b, parent, level_size(b, storage, level)), coordinate);
}

Value *coordinate_at(Builder *b, Storage storage, int level, Value *position) {
  return load_index(b, storage_buffer(storage, coordinates_index(storage.type, level)).data,
                    position);
}

Value *value_at(Builder *b, Storage storage, Value *position) {
  return load(b, storage_buffer(storage, values_index(storage.type)).data, VALUES(position));
}

EntryLoop entries_begin(Builder *b, Storage storage) {
  EntryLoop nest = {0};
  Values coordinates = {0};
  Value *position = idx(b, 0);
  for (int level = 0; level < level_count(storage.type); level++) {
    const LevelKind *kind = level_kind(storage.type, level);
    Range range = kind->entries(b, storage, level, position);
    PUSH(b->ctx, nest.loops, for_begin(b, range.begin, range.end, idx(b, 1), NO_VALUES));
    position = LAST(nest.loops).index;
    PUSH(b->ctx, coordinates,
         kind->is_full ? sub(b, position, range.begin)
                       : coordinate_at(b, storage, level, position));
  }
  nest.coordinates = to_dims(b, storage.type, coordinates);
  nest.value = value_at(b, storage, position);
  return nest;
}

void entries_end(Builder *b, const EntryLoop *nest) {
  for (int i = nest->loops.count - 1; i >= 0; i--)
    loop_end(b, &nest->loops.at[i]);
}

void free_storage(Builder *b, Storage storage) {
  for (int i = 0; i <= values_index(storage.type); i++)
    deallocate(b, storage_buffer(storage, i).data);
}
