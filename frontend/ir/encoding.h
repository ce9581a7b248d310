// Sparse tensor encodings: how dimensions map to storage levels, and how each level is stored.
#pragma once

#include "frontend/ir/attr.h"

typedef enum {
  LEVEL_DENSE,
  LEVEL_BATCH,
  LEVEL_COMPRESSED,
  LEVEL_LOOSE_COMPRESSED,
  LEVEL_SINGLETON,
  LEVEL_STRUCTURED,
} LevelFormat;

typedef enum {
  LEVEL_NONUNIQUE = 1 << 0,
  LEVEL_NONORDERED = 1 << 1,
  LEVEL_SOA = 1 << 2,
} LevelProperties;

BEGIN_UNPADDED
typedef struct {
  LevelFormat format;
  LevelProperties properties;
  int n, m; // structured: n entries in each block of m
} Level;

typedef LIST(Level) Levels;

struct SparseEncoding {
  Levels levels;
  const Attr *dim_to_level;
  Ints slices; // none, or an offset, a size and a stride for each dimension
  int position_width, coordinate_width; // 0 is index
  const Attr *explicit_value, *implicit_value;
};
END_UNPADDED

const Attr *encoding_attr(Context *ctx, SparseEncoding encoding);

// NULL unless `type` is a sparse tensor.
static inline const SparseEncoding *sparse_encoding(const Type *type) {
  return is_tensor(type) && type->encoding ? type->encoding->sparse : NULL;
}

static inline bool is_sparse(const Type *type) { return sparse_encoding(type) != NULL; }
static inline int level_count(const Type *sparse) { return sparse_encoding(sparse)->levels.count; }

static inline Level level_of(const Type *sparse, int level) {
  return sparse_encoding(sparse)->levels.at[level];
}

const Type *with_encoding(const Type *tensor, const Attr *encoding);
const Type *position_type(const Type *sparse);
const Type *coordinate_type(const Type *sparse);

// What a level holds of a dimension `d`: all of it, `d floordiv block` or `d mod block`.
typedef enum { PART_WHOLE, PART_BLOCK, PART_WITHIN_BLOCK } DimPart;

typedef struct {
  int dim;
  DimPart part;
  int64_t block;
} LevelSource;

// Whether each dimension has one level, or is split into two. Only then can the rest be asked.
bool is_invertible(const Attr *dim_to_level);
LevelSource level_source(const Attr *dim_to_level, int level);
const Attr *level_to_dim(const Attr *dim_to_level);

// DYNAMIC where the type does not tell.
Ints level_shape(const Type *sparse);

// A trailing run of levels, from a non-unique one through its singletons, is a *COO region*. Unless
// it is `soa`, its coordinates are interleaved in one buffer. This is the first level of such an
// interleaved region, or the number of levels.
int interleaved_start(const Type *sparse);

static inline bool has_positions(Level level) {
  return level.format == LEVEL_COMPRESSED || level.format == LEVEL_LOOSE_COMPRESSED;
}

// Whether the level holds every coordinate, and so needs no buffers.
static inline bool is_full(Level level) {
  return level.format == LEVEL_DENSE || level.format == LEVEL_BATCH;
}

// The element type of each buffer: each level's positions and coordinates, and then the values.
Types buffer_elements(const Type *sparse);
int batch_count(const Type *sparse);
