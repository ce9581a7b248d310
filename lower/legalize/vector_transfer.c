// vector.transfer_read and vector.transfer_write, in one of three ways:
//
//   whole     plain rows, when all of the vector is in bounds
//   masked    masked rows, for a few registers' worth of contiguous elements
//   staged    through a stack buffer and the runtime, for anything else
//
// In a loop, a test at run time chooses between the first and one of the others.
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/legalize/vector.h"

enum {
  MOST_MASKED_BYTES = 1024,
  MOST_SINGLE_ELEMENTS = 64, // that are moved one at a time in unrolled code

};

typedef struct {
  const Op *op;
  Access access; // with the vector's dimensions in the memref's order, and no broadcast ones
  Ints order;    // the op's vector dimension for each of those
  Values rooms;  // for each, how many positions are in bounds; NULL if all are
} Transfer;

static Value *room_along(Builder *b, const Transfer *t, int i, const Op *bounds) {
  int dim = (int)t->access.dims.at[i];
  Value *room = NULL;
  if (!op_ints(t->op, "in_bounds").at[t->order.at[i]])
    room = sub(b, dim_of(b, t->access.base, dim), t->access.indices.at[dim]);
  if (bounds)
    room = room ? binary(b, OP_ARITH_MINSI, room, bounds->operands.at[i]) : bounds->operands.at[i];
  return room && known_int(room) >= t->access.type->shape.at[i] ? NULL : room;
}

// A mask that is just bounds becomes part of the rooms.
static Transfer transfer_of(Builder *b, const Op *op) {
  const Attr *map = op_attr(op, "permutation_map");
  Transfer t = {op, .order = in_memory_order(map)};
  t.access = (Access){fixed_type(pick_dims(accessed_vector(op), t.order)), accessed_base(op),
                      .indices = op_group(op, "indices")};
  FOR_EACH (result, t.order)
    PUSH(b->ctx, t.access.dims, map->exprs.at[result]->value);
  Value *mask = op_value(op, "mask");
  const Op *bounds = mask && t.order.count ? defined_by(mask, OP_VECTOR_CREATE_MASK) : NULL;
  if (mask && !bounds && constant_of(mask) != integer_attr(mask->type, 1))
    t.access.mask = fixed(b, mask);
  for (int i = 0; i < t.order.count; i++)
    PUSH(b->ctx, t.rooms, room_along(b, &t, i, bounds));
  return t;
}

static Limits limits_of(const Transfer *t) {
  Limits limits = {0};
  for (int i = 0; i < t->rooms.count; i++)
    if (t->rooms.at[i])
      PUSH(t->op->ctx, limits, (Limit){t->rooms.at[i], t->access.type->shape.at[i]});
  return limits;
}

static bool can_move_whole(const Transfer *t) {
  return !t->access.mask && !is_large_vector(accessed_vector(t->op)) &&
         (has_contiguous_rows(&t->access) || element_count(t->access.type) <= MOST_SINGLE_ELEMENTS);
}

Limits transfer_limits(Builder *b, const Op *op) {
  if (accessed_base(op)->type->element != accessed_vector(op)->element)
    return (Limits){0};
  Transfer t = transfer_of(b, op);
  return can_move_whole(&t) ? limits_of(&t) : (Limits){0};
}

// These return the vector that was read, or NULL.
static Value *move_rows(Builder *b, const Transfer *t, Value *mask) {
  Access access = t->access;
  access.mask = mask;
  if (t->op->code == OP_VECTOR_TRANSFER_WRITE) {
    access.value = transpose_vector(b, fixed(b, op_value(t->op, "value")), t->order);
    return access_rows(b, &access);
  }
  if (mask)
    access.pass_thru = broadcast(b, op_value(t->op, "padding"), access.type);
  return spread_vector(b, access_rows(b, &access), t->order, result_type(t->op)->shape);
}

static Value *room_or_size(const Builder *b, const Transfer *t, int i) {
  return t->rooms.at[i] ? t->rooms.at[i] : idx(b, t->access.type->shape.at[i]);
}

static Value *move_masked(Builder *b, const Transfer *t) {
  Values bounds = {0};
  for (int i = 0; i < t->rooms.count; i++)
    PUSH(b->ctx, bounds, room_or_size(b, t, i));
  Value *mask = BUILD_VALUE(b, OP_VECTOR_CREATE_MASK, bounds,
                            .types = TYPES(with_element(t->access.type, bool_type(b->ctx))));
  return move_rows(b, t, t->access.mask ? binary(b, OP_ARITH_ANDI, mask, t->access.mask) : mask);
}

static Values strides_in(Builder *b, const Op *op, Value *memref) {
  Strides layout;
  REQUIRE(op, find_strides(memref->type, &layout), "is not supported for the layout of %s",
          type_text(memref->type));
  Values strides = {0}, all = {0};
  if (find_int(layout.strides, DYNAMIC) >= 0)
    all = op_group(BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(memref)), "strides");
  for (int i = 0; i < layout.strides.count; i++)
    PUSH(b->ctx, strides,
         layout.strides.at[i] == DYNAMIC ? all.at[i] : idx(b, layout.strides.at[i]));
  return strides;
}

// The `Transfer` of runtime/vector.c.
static Value *describe_axes(Builder *b, const Transfer *t, Values strides) {
  const Type *vector = accessed_vector(t->op);
  Ints mask_strides = row_major_strides(b->ctx, t->access.type->shape);
  Values table = VALUES(idx(b, storage_size(vector->element)), idx(b, rank_of(vector)));
  for (int dim = 0; dim < rank_of(vector); dim++) {
    int i = find_int(t->order, dim);
    Value *size = idx(b, vector->shape.at[dim]);
    APPEND(b->ctx, table,
           i < 0 ? VALUES(size, size, idx(b, 0), idx(b, 0))
                 : VALUES(size, room_or_size(b, t, i), strides.at[t->access.dims.at[i]],
                          idx(b, mask_strides.at[i])));
  }
  return table_address(b, table);
}

static void move_buffer(Builder *b, const Transfer *t, Value *buffer) {
  const Access *access = &t->access;
  Values strides = strides_in(b, t->op, access->base);
  Value *offset = idx(b, 0), *mask = idx(b, 0), *padding = idx(b, 0);
  for (int i = 0; i < strides.count; i++)
    offset = add(b, offset, mul(b, access->indices.at[i], strides.at[i]));
  offset = mul(b, offset, idx(b, storage_size(access->type->element)));
  Value *first = add(b, address_of(b, access->base), offset);
  Value *axes = describe_axes(b, t, strides);
  if (access->mask)
    mask = address_of(b, readable_buffer(b, access->mask));
  if (t->op->code == OP_VECTOR_TRANSFER_READ)
    padding = address_of(b, variable(b, op_value(t->op, "padding")));
  call_runtime(b, "mlirc_transfer_vector",
               VALUES(address_of(b, buffer), first, axes, mask, padding), NO_TYPES);
}

static Value *move_staged(Builder *b, const Transfer *t) {
  bool reads = t->op->code == OP_VECTOR_TRANSFER_READ;
  Value *buffer = reads ? buffer_for(b, result_type(t->op))
                        : readable_buffer(b, fixed(b, op_value(t->op, "value")));
  move_buffer(b, t, buffer);
  return reads ? load_buffer(b, buffer) : NULL;
}

static Value *move_edge(Builder *b, const Transfer *t) {
  int64_t count = element_count(t->access.type), size = storage_size(t->access.type->element);
  bool is_cheap = size >= NARROWEST_MASKED_LANE
                      ? count * size <= MOST_MASKED_BYTES
                      : t->access.mask && count <= MOST_SINGLE_ELEMENTS && enclosing(t->op, LOOP);
  return is_cheap && has_contiguous_rows(&t->access) ? move_masked(b, t) : move_staged(b, t);
}

static Values yielded(Context *ctx, Value *read) {
  return read ? COPY(ctx, VALUES(read)) : NO_VALUES;
}

static Value *move_either_way(Builder *b, const Transfer *t, Limits limits) {
  Value *has_room = number_of(bool_type(b->ctx), 1);
  FOR_EACH (limit, limits)
    has_room = mul(b, has_room, compare(b, CMP_SGE, limit.room, idx(b, limit.size)));
  Branch fits = if_begin(b, has_room);
  if_else(b, &fits, yielded(b->ctx, move_rows(b, t, NULL)));
  Values read = if_end(b, &fits, yielded(b->ctx, move_edge(b, t)));
  return read.count ? read.at[0] : NULL;
}

// Moves the element of a memref of vectors that is at `position` of the op's vector.
static Value *move_vector_element(Builder *b, const Op *op, Ints position) {
  Value *base = accessed_base(op), *inside = number_of(bool_type(b->ctx), 1);
  Values indices = COPY(b->ctx, op_group(op, "indices"));
  Ints dims = result_dims(op_attr(op, "permutation_map"));
  for (int i = 0; i < dims.count; i++) {
    if (dims.at[i] == BROADCAST_DIM)
      continue;
    Value *index = indices.at[dims.at[i]] = add(b, indices.at[dims.at[i]], idx(b, position.at[i]));
    if (!op_ints(op, "in_bounds").at[i])
      inside = mul(b, inside, compare(b, CMP_SLT, index, dim_of(b, base, (int)dims.at[i])));
  }
  Branch branch = if_begin(b, inside);
  if (op->code == OP_VECTOR_TRANSFER_WRITE) {
    store(b, vector_extract(b, op_value(op, "value"), position), base, indices);
    if_end(b, &branch, NO_VALUES);
    return NULL;
  }
  if_else(b, &branch, VALUES(load(b, base, indices)));
  return if_end(b, &branch, VALUES(op_value(op, "padding"))).at[0];
}

static void transfer_vector_elements(Builder *b, Op *op) {
  const Type *vector = accessed_vector(op), *element = accessed_base(op)->type->element;
  Ints outer = SLICE(vector->shape, 0, rank_of(vector) - rank_of(element));
  REQUIRE(op, vector_part_type(vector, outer.count) == element,
          "is supported only if %s is made of the elements of %s", type_text(vector),
          type_text(accessed_base(op)->type));
  Value *result = zero_of(vector);
  for (int64_t i = 0; i < shape_size(outer); i++) {
    Ints position = position_in(b->ctx, outer, i);
    Value *read = move_vector_element(b, op, position);
    if (read)
      result = vector_insert(b, read, result, position);
  }
  op_replace(op, SLICE(VALUES(result), 0, op->results.count));
}

void lower_transfer(Builder *b, Op *op, Fit fit) {
  if (accessed_base(op)->type->element != accessed_vector(op)->element) {
    transfer_vector_elements(b, op);
    return;
  }
  Transfer t = transfer_of(b, op);
  Limits limits = fit == FIT_CERTAIN ? (Limits){0} : limits_of(&t);
  bool is_whole = can_move_whole(&t) && !limits.count;
  bool is_short_row =
      element_count(accessed_vector(op)) <= MOST_SINGLE_ELEMENTS && t.order.count <= 1;
  // A vector that is only printed never has to be in registers.
  bool stays_in_buffer =
      is_large_vector(accessed_vector(op)) ||
      (op->results.count && is_only_printed(op_result(op)) && !(is_whole && is_short_row));
  bool may_fit = fit == FIT_UNKNOWN && can_move_whole(&t) && enclosing(op, LOOP);
  FOR_EACH (limit, limits)
    may_fit &= known_int(limit.room) == DYNAMIC;
  Value *read = stays_in_buffer ? move_staged(b, &t)
                : is_whole      ? move_rows(b, &t, NULL)
                : may_fit       ? move_either_way(b, &t, limits)
                                : move_edge(b, &t);
  replace_with_fixed(b, op, VALUES(read));
}
