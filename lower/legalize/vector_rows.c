// Loads, stores, gathers and scatters, a row at a time.
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/legalize/vector.h"

// Where the machine has no instruction for a masked access, LLVM writes out a branch for each lane.
enum { MOST_BRANCHING_LANES = 128 };

static bool has_unit_stride(const Type *memref) {
  Strides layout;
  return !rank_of(memref) || (find_strides(memref, &layout) && LAST(layout.strides) == 1);
}

bool has_contiguous_rows(const Access *access) {
  return access->dims.count && LAST(access->dims) == access->indices.count - 1 &&
         has_unit_stride(access->base->type);
}

static Value *access_row(Builder *b, const Access *row) {
  Values base = VALUES(row->base);
  if (row->offsets) {
    Value *last = row->value ? row->value : row->pass_thru;
    Op *op = BUILD(b, row->value ? OP_VECTOR_SCATTER : OP_VECTOR_GATHER,
                   .groups = GROUPS(base, row->indices, VALUES(row->offsets), VALUES(row->mask),
                                    VALUES(last)));
    return row->value ? NULL : op_result(op);
  }
  if (row->value) {
    store_vector(b, row->value, row->base, row->indices, row->mask);
    return NULL;
  }
  if (!row->mask)
    return load_vector(b, row->type, row->base, row->indices, NULL);
  return BUILD_VALUE(b, OP_VECTOR_MASKEDLOAD,
                     .groups =
                         GROUPS(base, row->indices, VALUES(row->mask), VALUES(row->pass_thru)));
}

static Value *part_of(Builder *b, Value *vector, Ints position) {
  return vector ? vector_extract(b, vector, position) : NULL;
}

// A row or an element of the access. With offsets, every row starts at the same place.
static Access part_at(Builder *b, const Access *whole, Ints position) {
  Access part = {vector_part_type(whole->type, position.count), whole->base,
                 .indices = COPY(b->ctx, whole->indices)};
  for (int i = 0; i < MIN(position.count, whole->dims.count); i++) {
    Value **index = &part.indices.at[whole->dims.at[i]];
    *index = add(b, *index, idx(b, position.at[i]));
  }
  part.value = part_of(b, whole->value, position);
  part.mask = part_of(b, whole->mask, position);
  part.pass_thru = part_of(b, whole->pass_thru, position);
  part.offsets = part_of(b, whole->offsets, position);
  return part;
}

static Value *access_element(Builder *b, const Access *element) {
  if (!element->value)
    return load(b, element->base, element->indices);
  store(b, element->value, element->base, element->indices);
  return NULL;
}

Value *access_rows(Builder *b, const Access *access) {
  bool by_rows = access->mask || has_contiguous_rows(access);
  Ints outer = SLICE(access->type->shape, 0, rank_of(access->type) - by_rows);
  Value *result = access->value ? NULL : zero_of(access->type);
  for (int64_t i = 0; i < shape_size(outer); i++) {
    Ints position = position_in(b->ctx, outer, i);
    Access part = part_at(b, access, position);
    Value *read = by_rows ? access_row(b, &part) : access_element(b, &part);
    if (read)
      result = vector_insert(b, read, result, position);
  }
  return result;
}

static Value *optional_operand(Builder *b, const Op *op, const char *name) {
  return find_slot(op->schema, name) >= 0 ? fixed(b, op_value(op, name)) : NULL;
}

static Access access_of(Builder *b, const Op *op) {
  Access access = {fixed_type(accessed_vector(op)), accessed_base(op),
                   .indices = op_group(op, "indices")};
  access.value = optional_operand(b, op, "value");
  access.mask = optional_operand(b, op, "mask");
  access.pass_thru = optional_operand(b, op, "pass_thru");
  access.offsets = optional_operand(b, op, "offsets");
  return access;
}

static Value *steps_along_rows(Builder *b, const Type *vector) {
  const Type *index = index_type(b->ctx);
  Value *steps =
      BUILD_VALUE(b, OP_VECTOR_STEP, .types = TYPES(vector_type(INTS(row_length(vector)), index)));
  return broadcast(b, steps, with_element(vector, index));
}

static bool is_packed(const Op *op) {
  return op->code == OP_VECTOR_EXPANDLOAD || op->code == OP_VECTOR_COMPRESSSTORE;
}

static Value *flat_buffer(Builder *b, Value *buffer) {
  return reshape_buffer(b, buffer, INTS(element_count(buffer->type)));
}

// A masked access along the memref's last dimension, as a loop that moves one element at a time.
static void access_lane_by_lane(Builder *b, Op *op) {
  Access access = access_of(b, op);
  Value *data =
      access.value ? readable_buffer(b, access.value) : stored_in_buffer(b, access.pass_thru);
  Value *lanes = flat_buffer(b, data), *mask = flat_buffer(b, readable_buffer(b, access.mask));
  Value *offsets = access.offsets ? flat_buffer(b, readable_buffer(b, access.offsets)) : NULL;
  Loop loop =
      for_begin(b, idx(b, 0), idx(b, element_count(access.type)), idx(b, 1), VALUES(idx(b, 0)));
  Values lane = VALUES(loop.index), at = COPY(b->ctx, access.indices);
  Value *moved = loop.carried.at[0], *step = is_packed(op) ? moved : loop.index;
  Branch is_set = if_begin(b, load(b, mask, lane));
  if (offsets)
    step = convert(b, load(b, offsets, lane), step->type, AS_SIGNED);
  if (at.count)
    LAST(at) = add(b, LAST(at), step);
  if (access.value)
    store(b, load(b, lanes, lane), access.base, at);
  else
    store(b, load(b, access.base, at), lanes, lane);
  if_else(b, &is_set, VALUES(add(b, moved, idx(b, 1))));
  for_end(b, &loop, if_end(b, &is_set, VALUES(moved)));
  replace_with_fixed(b, op, VALUES(access.value ? NULL : load_buffer(b, data)));
}

static bool is_too_long_to_mask(const Op *op, bool is_indexed) {
  const Type *vector = accessed_vector(op);
  bool branches = is_indexed || storage_size(vector->element) < NARROWEST_MASKED_LANE;
  return find_slot(op->schema, "mask") >= 0 && (is_indexed || rank_of(vector) == 1) &&
         element_count(vector) > (branches ? MOST_BRANCHING_LANES : MOST_LANES_IN_REGISTERS);
}

void expand_vector_access(Builder *b, Op *op) {
  const Type *memref = accessed_base(op)->type, *vector = accessed_vector(op);
  bool is_indexed = find_slot(op->schema, "offsets") >= 0;
  bool is_strided = !is_indexed && row_length(vector) > 1 && !has_unit_stride(memref);
  if (is_vector(memref->element)) {
    Access element = {vector, accessed_base(op), op_group(op, "indices"),
                      .value = op->results.count ? NULL : op_value(op, "value")};
    op_replace(op, SLICE(VALUES(access_element(b, &element)), 0, op->results.count));
  } else if (is_too_long_to_mask(op, is_indexed)) {
    access_lane_by_lane(b, op);
  } else if ((rank_of(vector) > 1 || is_strided) &&
             !(op->results.count && holding_buffer(op_result(op)))) {
    Access access = access_of(b, op);
    REQUIRE(op, is_indexed || rank_of(vector) <= rank_of(memref),
            "cannot find the %d dimensions of %s in %s", rank_of(vector), type_text(vector),
            type_text(memref));
    if (!is_indexed)
      access.dims = int_range(b->ctx, rank_of(memref) - rank_of(vector), rank_of(memref));
    if (is_strided)
      access.offsets = steps_along_rows(b, access.type);
    replace_with_fixed(b, op, VALUES(access_rows(b, &access)));
  }
}

// vector.expandload and vector.compressstore take the elements in row-major order.
void expand_packed_access(Builder *b, Op *op) {
  const Type *vector = accessed_vector(op);
  if (rank_of(vector) > 1 || element_count(vector) > MOST_BRANCHING_LANES ||
      !has_unit_stride(accessed_base(op)->type))
    access_lane_by_lane(b, op);
}

static int64_t buffer_size(const Type *memref) {
  return size_multiply(element_count(memref), storage_size(memref->element));
}

// A buffer of vectors pads each row to a power of two, and packs narrow lanes. Where that makes it
// differ from the buffer of scalars that it stands for, its loads and stores go to that one.
void expand_type_cast(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Type *vector = result_type(op)->element;
  if (is_vector(source->type->element) || !is_vector(vector) ||
      (buffer_size(source->type) == buffer_size(result_type(op)) &&
       vector->element->width == 8 * storage_size(vector->element)))
    return;
  FOR_EACH_USE (use, op_result(op)) {
    Op *user = use->user;
    bool reads = user->code == OP_MEMREF_LOAD || user->code == OP_VECTOR_LOAD;
    if (!reads && user->code != OP_MEMREF_STORE && user->code != OP_VECTOR_STORE)
      continue;
    Builder at = builder_before(user);
    Values indices = COPY(b->ctx, op_group(user, "indices"));
    while (indices.count < rank_of(source->type))
      PUSH(b->ctx, indices, idx(b, 0));
    if (reads) {
      op_replace(user, VALUES(load_vector(&at, vector, source, indices, NULL)));
    } else {
      store_vector(&at, user->operands.at[0], source, indices, NULL);
      op_erase(user);
    }
  }
  REQUIRE(op, !op_result(op)->uses,
          "to %s is supported only for loads and stores, since the rows of %s are padded in memory",
          type_text(result_type(op)), type_text(vector));
}
