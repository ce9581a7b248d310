#include "frontend/ir/affine.h"

#include "frontend/ir/attr.h"

static const AffineExpr *make_expr(AffineExpr expr) {
  return intern_bytes(&expr.ctx->interner, &expr, sizeof expr);
}

const AffineExpr *affine_constant(Context *ctx, int64_t value) {
  return make_expr((AffineExpr){ctx, AFFINE_CONSTANT, .value = value});
}

const AffineExpr *affine_dim(Context *ctx, int position) {
  return make_expr((AffineExpr){ctx, AFFINE_DIM, .value = position, .dims = dim_bit(position)});
}

const AffineExpr *affine_symbol(Context *ctx, int position) {
  return make_expr((AffineExpr){ctx, AFFINE_SYMBOL, .value = position});
}

static bool fold_constants(AffineKind kind, int64_t a, int64_t b, int64_t *result) {
  if (kind == AFFINE_ADD)
    return !__builtin_add_overflow(a, b, result);
  if (kind == AFFINE_MUL)
    return !__builtin_mul_overflow(a, b, result);
  if (b <= 0)
    return false;
  int64_t remainder = a % b;
  if (kind == AFFINE_MOD)
    *result = remainder < 0 ? remainder + b : remainder;
  else
    *result = a / b + (kind == AFFINE_FLOORDIV ? -(remainder < 0) : remainder > 0);
  return true;
}

// What `lhs kind constant` simplifies to, or NULL.
static const AffineExpr *fold_with_constant(AffineKind kind, const AffineExpr *lhs,
                                            int64_t constant) {
  int64_t folded;
  if (lhs->kind == AFFINE_CONSTANT && fold_constants(kind, lhs->value, constant, &folded))
    return affine_constant(lhs->ctx, folded);
  if ((kind == AFFINE_MUL && constant == 0) || (kind == AFFINE_MOD && constant == 1))
    return affine_constant(lhs->ctx, 0);
  if (constant == (kind == AFFINE_ADD ? 0 : 1))
    return lhs;
  if ((kind == AFFINE_ADD || kind == AFFINE_MUL) && lhs->kind == kind &&
      lhs->rhs->kind == AFFINE_CONSTANT && fold_constants(kind, lhs->rhs->value, constant, &folded))
    return affine_binary(kind, lhs->lhs, affine_constant(lhs->ctx, folded));
  return NULL;
}

const AffineExpr *affine_binary(AffineKind kind, const AffineExpr *lhs, const AffineExpr *rhs) {
  bool commutes = kind == AFFINE_ADD || kind == AFFINE_MUL;
  if (commutes && lhs->kind == AFFINE_CONSTANT && rhs->kind != AFFINE_CONSTANT)
    return affine_binary(kind, rhs, lhs);
  const AffineExpr *folded =
      rhs->kind == AFFINE_CONSTANT ? fold_with_constant(kind, lhs, rhs->value) : NULL;
  if (folded)
    return folded;
  return make_expr((AffineExpr){lhs->ctx, kind, .depth = 1 + MAX(lhs->depth, rhs->depth),
                                .dims = lhs->dims | rhs->dims, .lhs = lhs, .rhs = rhs});
}

const AffineExpr *affine_add(const AffineExpr *lhs, const AffineExpr *rhs) {
  return affine_binary(AFFINE_ADD, lhs, rhs);
}

const AffineExpr *affine_scale(const AffineExpr *expr, int64_t factor) {
  return affine_binary(AFFINE_MUL, expr, affine_constant(expr->ctx, factor));
}

const AffineExpr *affine_substitute(const AffineExpr *expr, AffineExprs dims, AffineExprs symbols) {
  switch (expr->kind) {
  case AFFINE_CONSTANT: return expr;
  case AFFINE_DIM: return expr->value < dims.count ? dims.at[expr->value] : expr;
  case AFFINE_SYMBOL: return expr->value < symbols.count ? symbols.at[expr->value] : expr;
  default:
    return affine_binary(expr->kind, affine_substitute(expr->lhs, dims, symbols),
                         affine_substitute(expr->rhs, dims, symbols));
  }
}

static bool add_product(int64_t *sum, int64_t a, int64_t b) {
  int64_t product;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static bool add_scaled(LinearForm *form, const AffineExpr *expr, int64_t scale) {
  switch (expr->kind) {
  case AFFINE_CONSTANT: return add_product(&form->constant, expr->value, scale);
  case AFFINE_DIM:
    return expr->value < MAX_RANK && add_product(&form->coefficients[expr->value], 1, scale);
  case AFFINE_ADD: return add_scaled(form, expr->lhs, scale) && add_scaled(form, expr->rhs, scale);
  case AFFINE_MUL:
    return expr->rhs->kind == AFFINE_CONSTANT &&
           !__builtin_mul_overflow(scale, expr->rhs->value, &scale) &&
           add_scaled(form, expr->lhs, scale);
  default: return false;
  }
}

bool affine_linear_form(const AffineExpr *expr, LinearForm *form) {
  *form = (LinearForm){0};
  return add_scaled(form, expr, 1);
}

const Attr *affine_map(Context *ctx, int dim_count, int symbol_count, AffineExprs results) {
  return make_attr(ctx, (Attr){.kind = ATTR_AFFINE_MAP,
                               .dim_count = dim_count,
                               .symbol_count = symbol_count,
                               .exprs = results});
}

const Attr *projection_map(Context *ctx, int dim_count, Ints dims) {
  AffineExprs results = {0};
  FOR_EACH (dim, dims)
    PUSH(ctx, results, affine_dim(ctx, (int)dim));
  return affine_map(ctx, dim_count, 0, results);
}

const Attr *identity_map(Context *ctx, int rank) {
  Ints dims = {0};
  for (int i = 0; i < rank; i++)
    PUSH(ctx, dims, i);
  return projection_map(ctx, rank, dims);
}

const Attr *compose_maps(const Attr *outer, const Attr *inner) {
  Context *ctx = outer->ctx;
  AffineExprs shifted = {0}, arguments = {0}, results = {0};
  for (int i = 0; i < inner->symbol_count; i++)
    PUSH(ctx, shifted, affine_symbol(ctx, outer->symbol_count + i));
  FOR_EACH (expr, inner->exprs)
    PUSH(ctx, arguments, affine_substitute(expr, (AffineExprs){0}, shifted));
  FOR_EACH (expr, outer->exprs)
    PUSH(ctx, results, affine_substitute(expr, arguments, (AffineExprs){0}));
  return affine_map(ctx, inner->dim_count, outer->symbol_count + inner->symbol_count, results);
}

int result_of_dim(const Attr *map, int dim) {
  for (int i = 0; i < map->exprs.count; i++)
    if (map->exprs.at[i]->kind == AFFINE_DIM && map->exprs.at[i]->value == dim)
      return i;
  return -1;
}

const Attr *inverse_permutation(const Attr *map) {
  Ints results = {0};
  for (int dim = 0; dim < map->dim_count; dim++)
    PUSH(map->ctx, results, result_of_dim(map, dim));
  return projection_map(map->ctx, map->exprs.count, results);
}

bool is_identity_map(const Attr *map) {
  for (int i = 0; i < map->exprs.count; i++)
    if (map->exprs.at[i]->kind != AFFINE_DIM || map->exprs.at[i]->value != i)
      return false;
  return map->exprs.count == map->dim_count;
}

bool is_projected_permutation(const Attr *map) {
  uint64_t seen = 0;
  FOR_EACH (expr, map->exprs) {
    if (expr->kind != AFFINE_DIM || seen & expr->dims)
      return false;
    seen |= expr->dims;
  }
  return !map->symbol_count;
}

bool is_permutation(const Attr *map) {
  return map->exprs.count == map->dim_count && is_projected_permutation(map);
}

uint64_t map_dims(const Attr *map) {
  uint64_t dims = 0;
  FOR_EACH (expr, map->exprs)
    dims |= expr->dims;
  return dims;
}
