#include "frontend/ir/type.h"

const Type *make_type(Context *ctx, Type type) {
  type.ctx = ctx;
  type.shape = INTERN_LIST(ctx, type.shape);
  type.members = INTERN_LIST(ctx, type.members);
  type.inputs = INTERN_LIST(ctx, type.inputs);
  type.results = INTERN_LIST(ctx, type.results);
  type.name = type.name ? intern(ctx, type.name) : NULL;
  return intern_bytes(&ctx->interner, &type, sizeof type);
}

// The places in `Context.common_types`.
enum { COMMON_INDEX = 7, COMMON_FLOATS };

const Type *integer_type(Context *ctx, int width) {
  bool is_common = width > 0 && width <= 64 && !(width & (width - 1));
  const Type **known =
      is_common ? &ctx->common_types[__builtin_ctz((unsigned)width)] : &(const Type *){0};
  if (!*known)
    *known = make_type(ctx, (Type){.kind = TYPE_INTEGER, .width = width});
  return *known;
}

const Type *index_type(Context *ctx) {
  const Type **known = &ctx->common_types[COMMON_INDEX];
  if (!*known)
    *known = make_type(ctx, (Type){.kind = TYPE_INDEX, .width = 64});
  return *known;
}

const Type *float_type(Context *ctx, FloatKind kind) {
  const FloatFormat *format = &float_formats[kind];
  const Type **known =
      kind <= FLOAT_F128 ? &ctx->common_types[COMMON_FLOATS + kind] : &(const Type *){0};
  if (!*known)
    *known = make_type(ctx, (Type){.kind = TYPE_FLOAT, .width = format->width, .format = format});
  return *known;
}

const Type *complex_type(const Type *element) {
  return make_type(element->ctx, (Type){.kind = TYPE_COMPLEX, .element = element});
}

const Type *pointer_type(Context *ctx) { return make_type(ctx, (Type){.kind = TYPE_LLVM_PTR}); }

const Type *vector_type(Ints shape, const Type *element) {
  return make_type(element->ctx, (Type){.kind = TYPE_VECTOR, .shape = shape, .element = element});
}

const Type *tensor_type(Ints shape, const Type *element) {
  return make_type(element->ctx, (Type){.kind = TYPE_TENSOR, .shape = shape, .element = element});
}

const Type *memref_type(Ints shape, const Type *element) {
  return make_type(element->ctx, (Type){.kind = TYPE_MEMREF, .shape = shape, .element = element});
}

const Type *function_type(Context *ctx, Types inputs, Types results) {
  return make_type(ctx, (Type){.kind = TYPE_FUNCTION, .inputs = inputs, .results = results});
}

const Type *with_element(const Type *type, const Type *element) {
  if (!is_shaped(type))
    return element;
  Type changed = *type;
  changed.element = element;
  return make_type(type->ctx, changed);
}

const Type *with_shape(const Type *type, Ints shape) {
  Type changed = *type;
  changed.shape = shape;
  changed.flags &= ~TYPE_UNRANKED;
  return make_type(type->ctx, changed);
}

int dynamic_dim_count(const Type *type) {
  int count = 0;
  FOR_EACH (size, type->shape)
    count += size == DYNAMIC;
  return count;
}

bool has_static_shape(const Type *type) { return !is_unranked(type) && !dynamic_dim_count(type); }

int64_t size_add(int64_t a, int64_t b) {
  int64_t sum;
  return a == DYNAMIC || b == DYNAMIC || __builtin_add_overflow(a, b, &sum) ? DYNAMIC : sum;
}

int64_t size_multiply(int64_t a, int64_t b) {
  int64_t product;
  if (!a || !b)
    return 0;
  return a == DYNAMIC || b == DYNAMIC || __builtin_mul_overflow(a, b, &product) ? DYNAMIC : product;
}

int64_t shape_size(Ints shape) {
  int64_t count = 1;
  FOR_EACH (size, shape)
    count = size_multiply(count, size);
  return count;
}

bool shapes_compatible(const Type *a, const Type *b) {
  if (is_unranked(a) || is_unranked(b))
    return true;
  if (rank_of(a) != rank_of(b))
    return false;
  for (int i = 0; i < rank_of(a); i++)
    if (!sizes_compatible(a->shape.at[i], b->shape.at[i]))
      return false;
  return true;
}

static int64_t bytes_rounded_to_power_of_two(int64_t bits) {
  int64_t bytes = 1;
  while (bytes * 8 < bits)
    bytes *= 2;
  return bytes;
}

// These follow LLVM's data layouts for 64-bit targets, where no scalar is aligned beyond 16 bytes.
int64_t storage_size(const Type *type) {
  int rank = rank_of(type);
  switch (type->kind) {
  case TYPE_COMPLEX: return 2 * storage_size(type->element);
  case TYPE_VECTOR: {
    int64_t bits = is_pointer(type->element) ? 64 : type->element->width;
    int64_t row = bytes_rounded_to_power_of_two(bits * (rank ? LAST(type->shape) : 1));
    return rank ? size_multiply(row, shape_size(SLICE(type->shape, 0, rank - 1))) : row;
  }
  case TYPE_MEMREF: return is_unranked(type) ? 16 : 8 * (3 + 2 * (int64_t)rank);
  case TYPE_LLVM_PTR:
  case TYPE_FUNCTION: return 8;
  default:
    return type->width > 128 ? (type->width + 127) / 128 * INT64_C(16)
                             : bytes_rounded_to_power_of_two(type->width);
  }
}
