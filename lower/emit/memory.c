#include "lower/emit/memory.h"

#include "frontend/dialect/linalg.h"
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"

enum { CACHE_LINE = 64 };

Value *dim_of(Builder *b, Value *shaped, int dim) {
  Value *known = known_dim(shaped, dim);
  return known ? known
               : binary(b, is_tensor(shaped->type) ? OP_TENSOR_DIM : OP_MEMREF_DIM, shaped,
                        idx(b, dim));
}

Values dims_of(Builder *b, Value *shaped) {
  Values sizes = {0};
  for (int i = 0; i < rank_of(shaped->type); i++)
    PUSH(b->ctx, sizes, dim_of(b, shaped, i));
  return sizes;
}

Value *rank_value(Builder *b, Value *shaped) {
  return unary(b, is_tensor(shaped->type) ? OP_TENSOR_RANK : OP_MEMREF_RANK, shaped);
}

Value *size_of(Builder *b, Value *shaped) {
  if (!is_unranked(shaped->type))
    return product_of(b, dims_of(b, shaped));
  Loop dims = for_begin(b, idx(b, 0), rank_value(b, shaped), idx(b, 1), VALUES(idx(b, 1)));
  Value *size =
      binary(b, is_tensor(shaped->type) ? OP_TENSOR_DIM : OP_MEMREF_DIM, shaped, dims.index);
  return for_end(b, &dims, VALUES(mul(b, dims.carried.at[0], size))).at[0];
}

Values dynamic_sizes(const Type *type, Values sizes) {
  Values dynamic = {0};
  for (int i = 0; i < rank_of(type); i++)
    if (type->shape.at[i] == DYNAMIC)
      PUSH(type->ctx, dynamic, sizes.at[i]);
  return dynamic;
}

Values all_sizes(const Type *type, Values dynamic) {
  Values sizes = {0};
  FOR_EACH (size, type->shape)
    PUSH(type->ctx, sizes, size == DYNAMIC ? *dynamic.at++ : index_constant(type->ctx, size));
  return sizes;
}

Value *product_of(Builder *b, Values factors) {
  Value *product = idx(b, 1);
  FOR_EACH (factor, factors)
    product = mul(b, product, factor);
  return product;
}

Value *allocate(Builder *b, const Type *memref, Values sizes) {
  return BUILD_VALUE(b, OP_MEMREF_ALLOC, .groups = GROUPS(dynamic_sizes(memref, sizes), NO_VALUES),
                     .types = TYPES(memref),
                     .attrs = NAMED({"alignment", i64_attr(b->ctx, CACHE_LINE)}));
}

Value *allocate_array(Builder *b, const Type *element, Value *count) {
  return allocate(b, array_type(element), VALUES(count));
}

Value *empty_tensor(Builder *b, const Type *tensor, Values sizes) {
  return BUILD_VALUE(b, OP_TENSOR_EMPTY, dynamic_sizes(tensor, sizes), .types = TYPES(tensor));
}

void deallocate(Builder *b, Value *memref) { BUILD(b, OP_MEMREF_DEALLOC, VALUES(memref)); }

Value *load(Builder *b, Value *memref, Values indices) {
  return BUILD_VALUE(b, OP_MEMREF_LOAD, .groups = GROUPS(VALUES(memref), indices));
}

void store(Builder *b, Value *value, Value *memref, Values indices) {
  BUILD(b, OP_MEMREF_STORE, .groups = GROUPS(VALUES(value), VALUES(memref), indices));
}

void copy_buffer(Builder *b, Value *from, Value *to) { BUILD(b, OP_MEMREF_COPY, VALUES(from, to)); }

Value *subview(Builder *b, Value *source, Values offsets, Values sizes, Values steps,
               uint64_t dropped_dims) {
  const Type *type =
      subview_type(source->type, known_ints(offsets), known_ints(sizes), known_ints(steps));
  Strides layout = strides_of(type);
  layout.strides = without_dims(b->ctx, layout.strides, dropped_dims);
  type = with_strides(with_shape(type, without_dims(b->ctx, type->shape, dropped_dims)), layout);
  return BUILD_VALUE(b, OP_MEMREF_SUBVIEW, .groups = GROUPS(VALUES(source), offsets, sizes, steps),
                     .types = TYPES(type));
}

Value *address_of(Builder *b, Value *memref) {
  Value *base = unary(b, OP_MEMREF_EXTRACT_POINTER, memref);
  if (!strides_of(memref->type).offset)
    return base;
  Value *offset = op_value(BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(memref)), "offset");
  return add(b, base, mul(b, offset, idx(b, storage_size(memref->type->element))));
}

Value *stack_slot(Builder *b, const Type *memref) {
  Op *scope = block_owner(b->block);
  while (!has_stack_frame(scope))
    scope = op_parent(scope);
  Builder entry = builder_at_start(op_body(scope, 0), b->loc);
  return BUILD_VALUE(&entry, OP_MEMREF_ALLOCA, .types = TYPES(memref));
}

Value *variable(Builder *b, Value *initial) {
  Value *slot = stack_slot(b, memref_type((Ints){0}, initial->type));
  set(b, slot, initial);
  return slot;
}

Value *constant_buffer(Builder *b, const Attr *elements) {
  Context *ctx = b->ctx;
  Op *module = module_of(b);
  const Type *type = memref_type(elements->type->shape, elements->type->element);
  const char *name = format(
      ctx, "constant_%016llx",
      (unsigned long long)hash_interned(&ctx->interner, elements->bytes.at, elements->bytes.size));
  const Op *global = find_symbol(module, name);
  if (!global || op_attr(global, "initial_value") != elements || !op_attr(global, "constant")) {
    Builder top = builder_at_start(op_body(module, 0), b->loc);
    name = fresh_symbol_name(module, name);
    BUILD(&top, OP_MEMREF_GLOBAL,
          .attrs =
              NAMED({"sym_name", string_attr(ctx, name)}, {"type", type_attr(type)},
                    {"sym_visibility", string_attr(ctx, "private")}, {"constant", unit_attr(ctx)},
                    {"initial_value", elements}, {"alignment", i64_attr(ctx, CACHE_LINE)}));
  }
  return BUILD_VALUE(b, OP_MEMREF_GET_GLOBAL, .types = TYPES(type),
                     .attrs = NAMED({"name", symbol_attr(ctx, name)}));
}

Op *fill(Builder *b, Value *value, Value *dest) {
  const Attr *map = identity_map(b->ctx, rank_of(dest->type));
  Op *op = build_generic(b, NO_VALUES, VALUES(dest), ATTRS(map), 0, NULL);
  Builder body = builder_at_end(op_body(op, 0), b->loc);
  BUILD(&body, OP_LINALG_YIELD, VALUES(value));
  return op;
}

bool fits_fill_pattern(const Attr *number) {
  return is_zero_attr(number) || ((number->kind == ATTR_INTEGER || number->kind == ATTR_FLOAT) &&
                                  sizeof(int64_t) % number->bytes.size == 0);
}

void fill_bytes(Builder *b, Value *address, Value *size, const Attr *number) {
  int64_t pattern = 0;
  for (size_t at = 0; !is_zero_attr(number) && at < sizeof pattern; at += number->bytes.size)
    memcpy((char *)&pattern + at, number->bytes.at, number->bytes.size);
  call_runtime(b, "mlirc_fill", VALUES(address, size, number_of(integer_type(b->ctx, 64), pattern)),
               NO_TYPES);
}

Value *filled_value(const Op *op) {
  if (op->code != OP_LINALG_GENERIC || op_group(op, "outputs").count != 1 ||
      !overwrites_operand(op, input_count(op)) || op_body(op, 0)->first != op_body(op, 0)->last)
    return NULL;
  Value *value = op_body(op, 0)->last->operands.at[0];
  if (value->block != op_body(op, 0))
    return value;
  return operand_type(op, value->index) == value->type ? op->operands.at[value->index] : NULL;
}

Value *broadcast(Builder *b, Value *value, const Type *vector) {
  return cast(b, OP_VECTOR_BROADCAST, value, vector);
}

Value *vector_extract(Builder *b, Value *vector, Ints position) {
  return BUILD_VALUE(b, OP_VECTOR_EXTRACT, VALUES(vector),
                     .attrs = NAMED({"static_position", i64_array_attr(b->ctx, position)}));
}

Value *vector_insert(Builder *b, Value *part, Value *vector, Ints position) {
  return BUILD_VALUE(b, OP_VECTOR_INSERT, VALUES(part, vector),
                     .attrs = NAMED({"static_position", i64_array_attr(b->ctx, position)}));
}

Value *lane_mask(Builder *b, Value *count, int64_t lanes) {
  return BUILD_VALUE(b, OP_VECTOR_CREATE_MASK, VALUES(count),
                     .types = TYPES(vector_type(INTS(lanes), bool_type(b->ctx))));
}

Value *load_vector(Builder *b, const Type *vector, Value *memref, Values indices, Value *mask) {
  if (!mask)
    return BUILD_VALUE(b, OP_VECTOR_LOAD, .groups = GROUPS(VALUES(memref), indices),
                       .types = TYPES(vector));
  return BUILD_VALUE(b, OP_VECTOR_MASKEDLOAD,
                     .groups =
                         GROUPS(VALUES(memref), indices, VALUES(mask), VALUES(zero_of(vector))));
}

void store_vector(Builder *b, Value *vector, Value *memref, Values indices, Value *mask) {
  if (mask)
    BUILD(b, OP_VECTOR_MASKEDSTORE,
          .groups = GROUPS(VALUES(memref), indices, VALUES(mask), VALUES(vector)));
  else
    BUILD(b, OP_VECTOR_STORE, .groups = GROUPS(VALUES(vector), VALUES(memref), indices));
}

// The divisor is positive. Signed division rounds towards zero, so the remainder's sign tells when
// to correct it.
static Value *apply_division(Builder *b, AffineKind kind, Value *x, Value *divisor) {
  Value *remainder = binary(b, OP_ARITH_REMSI, x, divisor);
  Value *is_off = compare(b, kind == AFFINE_CEILDIV ? CMP_SGT : CMP_SLT, remainder, idx(b, 0));
  Value *rough = kind == AFFINE_MOD ? remainder : binary(b, OP_ARITH_DIVSI, x, divisor);
  Value *correction = kind == AFFINE_MOD ? divisor : idx(b, kind == AFFINE_CEILDIV ? 1 : -1);
  return choose(b, is_off, add(b, rough, correction), rough);
}

Value *apply_affine_expr(Builder *b, const AffineExpr *expr, Values dims, Values symbols) {
  if (expr->kind == AFFINE_CONSTANT)
    return idx(b, expr->value);
  if (!expr->lhs)
    return (expr->kind == AFFINE_DIM ? dims : symbols).at[expr->value];
  Value *lhs = apply_affine_expr(b, expr->lhs, dims, symbols);
  Value *rhs = apply_affine_expr(b, expr->rhs, dims, symbols);
  return expr->kind == AFFINE_ADD   ? add(b, lhs, rhs)
         : expr->kind == AFFINE_MUL ? mul(b, lhs, rhs)
                                    : apply_division(b, expr->kind, lhs, rhs);
}

Values apply_affine_map(Builder *b, const Attr *map, Values operands) {
  Values results = {0};
  FOR_EACH (expr, map->exprs)
    PUSH(b->ctx, results, apply_affine_expr(b, expr, operands, DROP(operands, map->dim_count)));
  return results;
}

Value *view_root(Value *value) {
  while (value->op && has_trait(value->op, VIEW))
    value = value->op->operands.at[0];
  return value;
}

Value *viewed_whole(const Value *value) {
  while (value->op && has_trait(value->op, VIEW) &&
         is_memref(operand_type(value->op, 0)) == is_memref(value->type))
    value = value->op->operands.at[0];
  return (Value *)value;
}

bool is_allocation(const Value *memref) {
  return defined_by(memref, OP_MEMREF_ALLOC) || defined_by(memref, OP_MEMREF_ALLOCA);
}

bool is_constant_global(const Value *memref) {
  return defined_by(memref, OP_MEMREF_GET_GLOBAL) &&
         op_attr(referenced_symbol(memref->op, "name"), "constant");
}

void prefetch_element(Builder *b, Value *memref, Values indices) {
  BUILD(b, OP_MEMREF_PREFETCH, .groups = GROUPS(VALUES(memref), indices),
        .attrs = NAMED({"isWrite", bool_attr(b->ctx, false)}, {"localityHint", i32_attr(b->ctx, 3)},
                       {"isDataCache", bool_attr(b->ctx, true)}));
}
