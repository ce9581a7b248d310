// How a sparse tensor is stored, and how its levels are read.
//
// Its fields are the size of each dimension, and then a 1-D memref for each of `buffer_elements`,
// whose size is its length. A slice is a copy of its entries; its offsets and strides come last.
#pragma once

#include "frontend/ir/encoding.h"
#include "lower/emit/memory.h"

typedef struct {
  const Type *type;
  Values fields;
} Storage;

// Reports an error if the tensor has a map or elements that mlirc cannot store.
void require_storable(const Type *sparse, Loc loc);

Types storage_types(const Type *sparse);
Names storage_field_names(const Type *sparse);

// Where a level's buffers are among all, or -1. Interleaved levels share their coordinates.
typedef struct {
  int positions, coordinates;
  int offset, stride;
} LevelBuffers;

LevelBuffers level_buffers(const Type *sparse, int level);

static inline Values dim_sizes(Storage storage) {
  return all_sizes(storage.type,
                   dynamic_sizes(storage.type, SLICE(storage.fields, 0, rank_of(storage.type))));
}

static inline Values buffers_of(Storage storage) {
  return SLICE(storage.fields, rank_of(storage.type), buffer_elements(storage.type).count);
}

static inline Value *values_of(Storage storage) { return LAST(buffers_of(storage)); }
Value *level_size(Builder *b, Storage storage, int level);
void free_storage(Builder *b, Storage storage);

// Whether a level is loose. The buffers may hold anything in its gaps.
bool has_gaps(const Type *sparse);

static inline bool is_unique(Level level) { return !(level.properties & LEVEL_NONUNIQUE); }

// ---- Conditions, which are often constant

static inline Value *truth(const Builder *b, bool value) {
  return number_of(bool_type(b->ctx), value);
}

static inline bool is_always(const Value *c) { return known_int(c) && known_int(c) != DYNAMIC; }
static inline bool is_never(const Value *condition) { return !known_int(condition); }
Value *both(Builder *b, Value *x, Value *y);
Value *either(Builder *b, Value *x, Value *y);

// For a condition that is hard to predict, where LLVM might prefer a branch.
Value *choose_without_branch(Builder *b, Value *condition, Value *if_true, Value *if_false);

// An `if` that is left out when its condition always holds.
Branch guard_begin(Builder *b, Value *condition);
void guard_end(Builder *b, const Branch *guard);

// ---- Reading levels

// The element if `is_there`, or else zero, without a branch.
Value *load_or_zero(Builder *b, Value *is_there, Value *array, Value *at);

// The positions of a level that lie under one coordinate of the level before.
typedef struct {
  Storage storage;
  int level;
  Range span;
} Segment;

// `parent` has more than one position only in a non-unique level. Unless it `is_there`, the segment
// is empty.
Segment segment_under(Builder *b, Storage storage, int level, Range parent, Value *is_there);
Range single_position(Builder *b, Value *position);
Value *coordinate_at(Builder *b, Segment segment, Value *position);

// Likewise, but the largest index once the position is past the segment.
Value *peek_coordinate(Builder *b, Segment segment, Value *position);

// The first position whose coordinate is not less than this one. The level must be ordered.
Value *lower_bound(Builder *b, Segment segment, Value *coordinate);

// The position after those from `position` on that have its coordinate, if it `matches`.
Value *step_past(Builder *b, Segment segment, Value *position, Value *coordinate, Value *matches);
