#include "frontend/ir/encoding.h"

const Attr *encoding_attr(Context *ctx, SparseEncoding encoding) {
  encoding.levels = INTERN_LIST(ctx, encoding.levels);
  encoding.slices = INTERN_LIST(ctx, encoding.slices);
  const SparseEncoding *interned = intern_bytes(&ctx->interner, &encoding, sizeof encoding);
  return make_attr(ctx, (Attr){.kind = ATTR_ENCODING, .sparse = interned});
}

const Type *with_encoding(const Type *tensor, const Attr *encoding) {
  Type changed = *tensor;
  changed.encoding = encoding;
  return make_type(tensor->ctx, changed);
}

static const Type *overhead_type(Context *ctx, int width) {
  return width ? integer_type(ctx, width) : index_type(ctx);
}

const Type *position_type(const Type *sparse) {
  return overhead_type(sparse->ctx, sparse_encoding(sparse)->position_width);
}

const Type *coordinate_type(const Type *sparse) {
  return overhead_type(sparse->ctx, sparse_encoding(sparse)->coordinate_width);
}

// The dimension is -1 for any other expression.
LevelSource level_source(const Attr *dim_to_level, int level) {
  const AffineExpr *expr = dim_to_level->exprs.at[level];
  if (expr->kind == AFFINE_DIM)
    return (LevelSource){(int)expr->value, PART_WHOLE, 1};
  if (expr == affine_constant(expr->ctx, 0)) // what `d mod 1` is folded to
    return (LevelSource){0, PART_WITHIN_BLOCK, 1};
  if ((expr->kind != AFFINE_FLOORDIV && expr->kind != AFFINE_MOD) ||
      expr->lhs->kind != AFFINE_DIM || expr->rhs->kind != AFFINE_CONSTANT || expr->rhs->value < 1)
    return (LevelSource){.dim = -1};
  return (LevelSource){(int)expr->lhs->value,
                       expr->kind == AFFINE_MOD ? PART_WITHIN_BLOCK : PART_BLOCK, expr->rhs->value};
}

bool is_invertible(const Attr *dim_to_level) {
  int parts[MAX_RANK] = {0};
  int64_t blocks[MAX_RANK] = {0};
  for (int level = 0; level < dim_to_level->exprs.count; level++) {
    LevelSource source = level_source(dim_to_level, level);
    if (source.part == PART_WITHIN_BLOCK && source.block == 1)
      continue;
    if (source.dim < 0 || parts[source.dim] & 1 << source.part ||
        (parts[source.dim] && blocks[source.dim] != source.block))
      return false;
    parts[source.dim] |= 1 << source.part;
    blocks[source.dim] = source.block;
  }
  for (int dim = 0; dim < dim_to_level->dim_count; dim++)
    if (parts[dim] != 1 << PART_WHOLE && parts[dim] != (1 << PART_BLOCK | 1 << PART_WITHIN_BLOCK))
      return false;
  return true;
}

const Attr *level_to_dim(const Attr *dim_to_level) {
  Context *ctx = dim_to_level->ctx;
  AffineExprs dims = ZEROED(ctx, AffineExprs, dim_to_level->dim_count);
  for (int level = 0; level < dim_to_level->exprs.count; level++) {
    LevelSource source = level_source(dim_to_level, level);
    const AffineExpr *term =
        affine_scale(affine_dim(ctx, level), source.part == PART_BLOCK ? source.block : 1);
    dims.at[source.dim] = dims.at[source.dim] ? affine_add(dims.at[source.dim], term) : term;
  }
  return affine_map(ctx, dim_to_level->exprs.count, 0, dims);
}

Ints level_shape(const Type *sparse) {
  Ints shape = {0};
  for (int level = 0; level < level_count(sparse); level++) {
    LevelSource source = level_source(sparse_encoding(sparse)->dim_to_level, level);
    int64_t size = source.dim < 0 ? DYNAMIC : sparse->shape.at[source.dim];
    PUSH(sparse->ctx, shape,
         source.part == PART_WITHIN_BLOCK ? source.block
         : size == DYNAMIC || !size       ? size
                                          : (size - 1) / source.block + 1);
  }
  return shape;
}

int interleaved_start(const Type *sparse) {
  int count = level_count(sparse), start = count - 1;
  while (start > 0 && level_of(sparse, start).format == LEVEL_SINGLETON &&
         !(level_of(sparse, start).properties & LEVEL_SOA))
    start--;
  return start < count - 1 && has_positions(level_of(sparse, start)) ? start : count;
}

Types buffer_elements(const Type *sparse) {
  Types elements = {0};
  for (int level = 0; level < level_count(sparse) && level <= interleaved_start(sparse); level++) {
    if (has_positions(level_of(sparse, level)))
      PUSH(sparse->ctx, elements, position_type(sparse));
    if (!is_full(level_of(sparse, level)))
      PUSH(sparse->ctx, elements, coordinate_type(sparse));
  }
  PUSH(sparse->ctx, elements, sparse->element);
  return elements;
}

int batch_count(const Type *sparse) {
  int count = 0;
  FOR_EACH (level, sparse_encoding(sparse)->levels)
    count += level.format == LEVEL_BATCH;
  return count;
}
