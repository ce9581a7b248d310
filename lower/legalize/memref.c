// The memref ops that are a few simpler ones, and layouts other than the default.
//
// A memref whose affine layout has no strides keeps its own sizes in its descriptor. Its elements
// are those of a row-major array that is just large enough for the results of the map.
#include "frontend/dialect/memref.h"

#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/legalize/expansions.h"

static bool has_strides(const Type *memref) {
  Strides strides;
  return is_unranked(memref) || find_strides(memref, &strides);
}

static const Type *flat_type(const Type *memref) {
  return with_shape(with_layout(memref, NULL), INTS(DYNAMIC));
}

// Where `type` has a constant, that is used in place of the value.
static Value *reinterpret(Builder *b, Value *source, const Type *type, Groups fields) {
  Strides layout = strides_of(type);
  const Ints known[] = {INTS(layout.offset), type->shape, layout.strides};
  Groups groups = GROUPS(VALUES(source));
  for (int i = 0; i < COUNT_OF(known); i++) {
    PUSH(b->ctx, groups, COPY(b->ctx, fields.at[i]));
    for (int j = 0; j < known[i].count; j++)
      if (known[i].at[j] != DYNAMIC)
        LAST(groups).at[j] = idx(b, known[i].at[j]);
  }
  return BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST, .groups = groups, .types = TYPES(type));
}

static Value *flat_view(Builder *b, Value *memref, Value *size) {
  return reinterpret(b, memref, flat_type(memref->type),
                     GROUPS(VALUES(idx(b, 0)), VALUES(size), VALUES(idx(b, 1))));
}

// ---- Layouts

typedef struct {
  Value *least, *most;
} Interval;

static Interval interval_of(Builder *b, const Op *op, const AffineExpr *expr, Values sizes) {
  if (expr->kind == AFFINE_CONSTANT)
    return (Interval){idx(b, expr->value), idx(b, expr->value)};
  if (expr->kind == AFFINE_DIM)
    return (Interval){idx(b, 0), sub(b, sizes.at[expr->value], idx(b, 1))};
  REQUIRE(op, expr->lhs, "is not supported with a layout that has symbols but no strides");
  Interval x = interval_of(b, op, expr->lhs, sizes), y = interval_of(b, op, expr->rhs, sizes);
  if (expr->kind == AFFINE_MOD)
    return (Interval){idx(b, 0), sub(b, y.most, idx(b, 1))};
  if (expr->kind == AFFINE_MUL && known_int(y.most) < 0)
    x = (Interval){x.most, x.least};
  const AffineExpr *step = affine_binary(expr->kind, affine_dim(b->ctx, 0), affine_dim(b->ctx, 1));
  Value *least = apply_affine_expr(b, step, VALUES(x.least, y.least), NO_VALUES);
  return (Interval){least, apply_affine_expr(b, step, VALUES(x.most, y.most), NO_VALUES)};
}

static Values mapped_sizes(Builder *b, const Op *op, const Attr *map, Values sizes) {
  Values extents = {0};
  FOR_EACH (expr, map->exprs) {
    Value *extent = add(b, interval_of(b, op, expr, sizes).most, idx(b, 1));
    PUSH(b->ctx, extents, binary(b, OP_ARITH_MAXSI, extent, idx(b, 0)));
  }
  return extents;
}

static void expand_access(Builder *b, Op *op) {
  Value *memref = accessed_value(op);
  if (has_strides(memref->type))
    return;
  const Attr *map = memref->type->layout;
  Values extents = mapped_sizes(b, op, map, dims_of(b, memref));
  Values indices = apply_affine_map(b, map, op_group(op, "indices"));
  Value *position = idx(b, 0);
  for (int i = 0; i < indices.count; i++)
    position = add(b, mul(b, position, extents.at[i]), indices.at[i]);
  op_set_operand(op, op->operands.count - rank_of(memref->type) - 1,
                 flat_view(b, memref, product_of(b, extents)));
  op_set_group(op, "indices", VALUES(position));
}

// The offset and then the strides that an allocation's layout and symbols give.
static Values layout_values(Builder *b, const Op *op) {
  const Attr *layout = result_type(op)->layout;
  Values symbols = op_group(op, "symbols"), values = {0};
  if (layout->kind == ATTR_STRIDED) {
    Ints fields = INTS(layout->integer);
    APPEND(b->ctx, fields, layout->ints);
    FOR_EACH (field, fields)
      PUSH(b->ctx, values, field == DYNAMIC ? *symbols.at++ : idx(b, field));
    return values;
  }
  for (int unit = -1; unit < layout->dim_count; unit++) {
    Values point = {0};
    for (int i = 0; i < layout->dim_count; i++)
      PUSH(b->ctx, point, idx(b, i == unit));
    Value *position = apply_affine_expr(b, layout->exprs.at[0], point, symbols);
    PUSH(b->ctx, values, unit < 0 ? position : sub(b, position, values.at[0]));
  }
  return values;
}

static Value *allocate_flat(Builder *b, const Op *op, Value *count) {
  const Type *type = flat_type(result_type(op));
  type = with_shape(type, INTS(MAX(known_int(count), -1) < 0 ? DYNAMIC : known_int(count)));
  return BUILD_VALUE(b, op->code, .groups = GROUPS(dynamic_sizes(type, VALUES(count)), NO_VALUES),
                     .types = TYPES(type), .attrs = op->attrs);
}

static Value *allocate_strided(Builder *b, const Op *op, Values sizes) {
  Values layout = layout_values(b, op);
  Value *count = add(b, layout.at[0], idx(b, 1));
  for (int i = 0; i < sizes.count; i++) {
    Value *reach = mul(b, sub(b, sizes.at[i], idx(b, 1)), layout.at[1 + i]);
    count = add(b, count, binary(b, OP_ARITH_MAXSI, reach, idx(b, 0)));
  }
  return reinterpret(b, allocate_flat(b, op, count), result_type(op),
                     GROUPS(SLICE(layout, 0, 1), sizes, DROP(layout, 1)));
}

static Value *reshape(Builder *b, Value *source, const Type *type, Values sizes) {
  Values strides = {0};
  for (int i = 0; i < sizes.count; i++)
    PUSH(b->ctx, strides, product_of(b, DROP(sizes, i + 1)));
  return reinterpret(b, source, type, GROUPS(VALUES(idx(b, 0)), sizes, strides));
}

static Value *allocate_mapped(Builder *b, const Op *op, Values sizes) {
  const Type *type = result_type(op);
  Value *flat = allocate_flat(b, op, product_of(b, mapped_sizes(b, op, type->layout, sizes)));
  return cast(b, OP_BUILTIN_UNREALIZED_CAST, reshape(b, flat, with_layout(type, NULL), sizes),
              type);
}

static void expand_allocation(Builder *b, Op *op) {
  const Type *type = result_type(op);
  if (!type->layout)
    return;
  Values sizes = all_sizes(type, op_group(op, "sizes"));
  op_replace(op, VALUES((has_strides(type) ? allocate_strided : allocate_mapped)(b, op, sizes)));
}

static void refuse_mapped_layout(Builder *b, Op *op) {
  (void)b;
  const Type *source = operand_type(op, 0);
  REQUIRE(op, has_strides(source) || !is_unranked(result_type(op)),
          "cannot drop the rank of %s, whose layout has no strides", type_text(source));
}

// ---- Other ops

static void expand_reshape(Builder *b, Op *op) {
  const Type *type = result_type(op);
  if (is_unranked(type))
    return;
  Values sizes = {0};
  FOR_EACH (size, type->shape) {
    Value *given = size == DYNAMIC ? load(b, op_value(op, "shape"), VALUES(idx(b, sizes.count)))
                                   : idx(b, size);
    PUSH(b->ctx, sizes, convert(b, given, index_type(b->ctx), AS_SIGNED));
  }
  op_replace(op, VALUES(reshape(b, op_value(op, "source"), type, sizes)));
}

static void copy_elements(Builder *b, Value *from, Value *to, Values indices) {
  if (indices.count == rank_of(from->type)) {
    store(b, load(b, from, indices), to, indices);
    return;
  }
  Loop loop = count_begin(b, dim_of(b, from, indices.count));
  PUSH(b->ctx, indices, loop.index);
  copy_elements(b, from, to, indices);
  loop_end(b, &loop);
}

static Value *with_rank_of(Builder *b, Value *memref, const Type *other) {
  if (!is_unranked(memref->type))
    return memref;
  Type ranked = *with_dynamic_strides(other);
  ranked.memory_space = memref->type->memory_space;
  return cast(b, OP_MEMREF_CAST, memref, make_type(b->ctx, ranked));
}

// Codegen has the copies where both sides are contiguous, or both unranked.
static void expand_copy(Builder *b, Op *op) {
  Value *from = op->operands.at[0], *to = op->operands.at[1];
  if ((is_contiguous(from->type) && is_contiguous(to->type)) ||
      (is_unranked(from->type) && is_unranked(to->type)))
    return;
  from = with_rank_of(b, from, to->type);
  copy_elements(b, from, with_rank_of(b, to, from->type), NO_VALUES);
  op_erase(op);
}

static void expand_atomic(Builder *b, Op *op) {
  enum { WIDEST_ATOMIC = 128 };
  REQUIRE(op, result_type(op)->width <= WIDEST_ATOMIC, "is supported only up to %d bits",
          WIDEST_ATOMIC);
  expand_access(b, op);
}

static void expand_atomic_rmw(Builder *b, Op *op) {
  expand_atomic(b, op);
  AtomicKind kind = (AtomicKind)op_int(op, "kind");
  const Type *type = result_type(op);
  if (is_integer(type) && type->width == 8 * storage_size(type) && kind != ATOMIC_MULI)
    return;
  Op *update = BUILD(b, OP_MEMREF_GENERIC_ATOMIC_RMW, DROP(op->operands, 1));
  Block *body = region_add_block(update->regions.at[0], block_create(b->ctx, TYPES(type)));
  Builder inner = builder_at_end(body, b->loc);
  Value *value = op_value(op, "value");
  if (kind != ATOMIC_ASSIGN)
    value = binary(&inner, atomic_combiner(kind), body->args.at[0], value);
  BUILD(&inner, OP_MEMREF_ATOMIC_YIELD, VALUES(value));
  op_replace(op, update->results);
}

// The memory from `place` on, as a flat view and a position in it.
static DmaPlace flat_place(Builder *b, const Op *op, DmaPlace place, Value *count) {
  REQUIRE(op, has_strides(place.memref->type), "is supported only on memrefs with strides");
  Op *metadata = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(place.memref));
  Value *first = op_value(metadata, "offset");
  for (int i = 0; i < place.indices.count; i++)
    first = add(b, first, mul(b, place.indices.at[i], op_group(metadata, "strides").at[i]));
  Value *view = flat_view(b, place.memref, add(b, first, count));
  return (DmaPlace){view, COPY(b->ctx, VALUES(first))};
}

static int64_t space_number(const Value *memref) {
  return memref->type->memory_space ? memref->type->memory_space->integer : 0;
}

// The transfer is done at once. Its stride applies to the side in the lower memory space.
static void expand_dma_start(Builder *b, Op *op) {
  DmaTransfer t = dma_transfer(op);
  require_same_element(op, t.source.memref->type, t.dest.memref->type);
  Value *reach = t.stride.count ? mul(b, t.count, t.stride.at[0]) : t.count;
  DmaPlace from = flat_place(b, op, t.source, reach), to = flat_place(b, op, t.dest, reach);
  Loop loop = count_begin(b, t.count);
  Value *spread = loop.index;
  if (t.stride.count) {
    Value *run = mul(b, binary(b, OP_ARITH_DIVUI, loop.index, t.stride.at[1]), t.stride.at[0]);
    spread = add(b, run, binary(b, OP_ARITH_REMUI, loop.index, t.stride.at[1]));
  }
  bool gathers = space_number(t.source.memref) <= space_number(t.dest.memref);
  Value *value =
      load(b, from.memref, VALUES(add(b, from.indices.at[0], gathers ? spread : loop.index)));
  store(b, value, to.memref, VALUES(add(b, to.indices.at[0], gathers ? loop.index : spread)));
  loop_end(b, &loop);
  op_erase(op);
}

static void expand_dma_wait(Builder *b, Op *op) {
  (void)b;
  op_erase(op);
}

Expansion *const memref_expansions[OP_COUNT] = {
    [OP_MEMREF_ALLOC] = expand_allocation,
    [OP_MEMREF_ALLOCA] = expand_allocation,
    [OP_MEMREF_ATOMIC_RMW] = expand_atomic_rmw,
    [OP_MEMREF_CAST] = refuse_mapped_layout,
    [OP_MEMREF_COPY] = expand_copy,
    [OP_MEMREF_DMA_START] = expand_dma_start,
    [OP_MEMREF_DMA_WAIT] = expand_dma_wait,
    [OP_MEMREF_GENERIC_ATOMIC_RMW] = expand_atomic,
    [OP_MEMREF_LOAD] = expand_access,
    [OP_MEMREF_PREFETCH] = expand_access,
    [OP_MEMREF_RESHAPE] = expand_reshape,
    [OP_MEMREF_STORE] = expand_access,
};
