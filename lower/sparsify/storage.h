// How a sparse tensor is stored, and how its levels are read.
//
// Its fields are the size of each level, and then a 1-D memref and a used length for each buffer.
// The buffers come in upstream's order: each level's positions and coordinates, then the values.
#pragma once

#include "frontend/ir/encoding.h"
#include "lower/emit/memory.h"

typedef struct {
  const Type *type;
  Values fields;
} Storage;

typedef struct {
  Value *data, *length;
} Buffer;

// What a level format can do. The loop emitter asks these, and never which format it has.
typedef struct {
  bool is_full;       // it holds every coordinate, and can locate any
  bool has_positions; // and coordinates, in buffers of its own
  // The positions of the entries under the position `parent` of the level before.
  Range (*entries)(Builder *b, Storage storage, int level, Value *parent);
} LevelKind;

// Reports an error if the tensor has a level or a map that mlirc cannot store.
void require_storable(const Type *sparse, Loc loc);

const LevelKind *level_kind(const Type *sparse, int level);

// The element type of each buffer, and the type of each field.
Types storage_types(const Type *sparse);

// Indices among the buffers. A level's coordinates follow its positions.
int positions_index(const Type *sparse, int level);
static inline int coordinates_index(const Type *sparse, int level) {
  return positions_index(sparse, level) + 1;
}
static inline int values_index(const Type *sparse) {
  return positions_index(sparse, level_count(sparse));
}

Buffer storage_buffer(Storage storage, int index);
Value *level_size(Builder *b, Storage storage, int level);
Values level_sizes(Builder *b, Storage storage);

// Between coordinates or sizes in the order of dimensions and in the order of levels.
Values to_levels(Builder *b, const Type *sparse, Values dims);
Values to_dims(Builder *b, const Type *sparse, Values levels);

// Positions and coordinates may be stored narrower than an index.
Value *load_index(Builder *b, Value *array, Value *at);
Value *locate_entry(Builder *b, Storage storage, int level, Value *parent, Value *coordinate);
Value *coordinate_at(Builder *b, Storage storage, int level, Value *position);
Value *value_at(Builder *b, Storage storage, Value *position);

// A nest of loops over the stored entries, in storage order.
typedef struct {
  LIST(Loop) loops;
  Values coordinates; // by dimension
  Value *value;
} EntryLoop;

EntryLoop entries_begin(Builder *b, Storage storage);
void entries_end(Builder *b, const EntryLoop *nest);

void free_storage(Builder *b, Storage storage);
