// Affine expressions, and the maps made of them. A map is an attribute of kind ATTR_AFFINE_MAP.
#pragma once

#include "frontend/ir/type.h"

typedef enum {
  AFFINE_CONSTANT,
  AFFINE_DIM,
  AFFINE_SYMBOL,
  AFFINE_ADD,
  AFFINE_MUL,
  AFFINE_MOD,
  AFFINE_FLOORDIV,
  AFFINE_CEILDIV,
} AffineKind;

typedef struct AffineExpr AffineExpr;
typedef LIST(const AffineExpr *) AffineExprs;

#define EXPRS(...) LIST_OF(AffineExprs, const AffineExpr *, __VA_ARGS__)

BEGIN_UNPADDED
struct AffineExpr {
  Context *ctx;
  AffineKind kind;
  int depth;
  int64_t value; // the constant, or the position of the dimension or symbol
  uint64_t dims; // a bit for each dimension that occurs; those past 63 share the last
  const AffineExpr *lhs, *rhs;
};
END_UNPADDED

const AffineExpr *affine_constant(Context *ctx, int64_t value);
const AffineExpr *affine_dim(Context *ctx, int position);
const AffineExpr *affine_symbol(Context *ctx, int position);

// Folds constants and identities, and moves a constant term or factor to the right.
const AffineExpr *affine_binary(AffineKind kind, const AffineExpr *lhs, const AffineExpr *rhs);
const AffineExpr *affine_add(const AffineExpr *lhs, const AffineExpr *rhs);
const AffineExpr *affine_scale(const AffineExpr *expr, int64_t factor);

// Replaces dimension i by dims[i] and symbol i by symbols[i]; positions past a list stay.
const AffineExpr *affine_substitute(const AffineExpr *expr, AffineExprs dims, AffineExprs symbols);

// constant + the sum of coefficients[i] * dimension i
typedef struct {
  int64_t constant;
  int64_t coefficients[MAX_RANK];
} LinearForm;

// Fails for symbols, division and remainder.
bool affine_linear_form(const AffineExpr *expr, LinearForm *form);

static inline uint64_t dim_bit(int64_t position) { return UINT64_C(1) << MIN(position, 63); }

const Attr *affine_map(Context *ctx, int dim_count, int symbol_count, AffineExprs results);
const Attr *identity_map(Context *ctx, int rank);

// (d0, ..., dN) -> (d[dims[0]], d[dims[1]], ...)
const Attr *projection_map(Context *ctx, int dim_count, Ints dims);

// outer(inner(x)). The symbols of `outer` come first.
const Attr *compose_maps(const Attr *outer, const Attr *inner);
const Attr *inverse_permutation(const Attr *map);

bool is_identity_map(const Attr *map);
bool is_permutation(const Attr *map);

// Whether each result is a dimension, and none occurs twice.
bool is_projected_permutation(const Attr *map);

// A bit for each dimension that the results mention.
uint64_t map_dims(const Attr *map);

// The first result that is exactly this dimension, or -1.
int result_of_dim(const Attr *map, int dim);
