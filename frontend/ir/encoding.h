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
  int position_width, coordinate_width; // 0 is index
  const Attr *explicit_value, *implicit_value;
};
END_UNPADDED

const Attr *encoding_attr(Context *ctx, SparseEncoding encoding);

// NULL unless `type` is a sparse tensor.
static inline const SparseEncoding *sparse_encoding(const Type *type) {
  return type->encoding ? type->encoding->sparse : NULL;
}

static inline bool is_sparse(const Type *type) { return sparse_encoding(type) != NULL; }

const Type *with_encoding(const Type *tensor, const Attr *encoding);
const Type *position_type(const Type *sparse);
const Type *coordinate_type(const Type *sparse);
