#include "frontend/ir/encoding.h"

const Attr *encoding_attr(Context *ctx, SparseEncoding encoding) {
  encoding.levels = INTERN_LIST(ctx, encoding.levels);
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
