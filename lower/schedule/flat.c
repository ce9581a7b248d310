#include "lower/schedule/flat.h"

#include "frontend/ir/layout.h"

enum { MOST_STACK_BYTES = 32 << 10 }; // in one frame

bool can_flatten(const Type *type, const Attr *map) {
  Strides strides;
  LinearForm form;
  FOR_EACH (subscript, map->exprs)
    if (!affine_linear_form(subscript, &form))
      return false;
  return !is_shaped(type) ||
         (is_memref(type) && !type->memory_space && find_strides(type, &strides));
}

Flat fixed_flat(Builder *b, Value *array, Value *offset, int loops) {
  Flat flat = {.array = array, .offset = offset};
  for (int loop = 0; loop < loops; loop++)
    PUSH(b->ctx, flat.strides, idx(b, 0));
  return flat;
}

// The strides of a plain layout are made from the sizes of the loops, for `continues` to see.
static Values dim_strides(Builder *b, Value *memref, const Op *metadata, const Attr *map,
                          Values loop_sizes) {
  Values strides = COPY(b->ctx, op_group(metadata, "strides"));
  Ints known = strides_of(memref->type).strides;
  for (int dim = strides.count - 1; dim >= 0; dim--) {
    if (known.at[dim] != DYNAMIC) {
      strides.at[dim] = idx(b, known.at[dim]);
    } else if (!memref->type->layout && map->exprs.at[dim + 1]->kind == AFFINE_DIM) {
      strides.at[dim] = mul(b, strides.at[dim + 1], loop_sizes.at[map->exprs.at[dim + 1]->value]);
    }
  }
  return strides;
}

Flat flatten(Builder *b, Value *operand, const Attr *map, Values loop_sizes) {
  if (!is_memref(operand->type))
    return fixed_flat(b, NULL, operand, map->dim_count);
  int64_t start = strides_of(operand->type).offset;
  const Op *metadata = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(operand));
  Flat flat = fixed_flat(b, NULL, start == DYNAMIC ? op_value(metadata, "offset") : idx(b, start),
                         map->dim_count);
  Values strides = dim_strides(b, operand, metadata, map, loop_sizes);
  Value *extent = add(b, flat.offset, idx(b, 1));
  for (int dim = 0; dim < strides.count; dim++) {
    Value *stride = strides.at[dim];
    LinearForm form;
    affine_linear_form(map->exprs.at[dim], &form);
    flat.offset = add(b, flat.offset, mul(b, stride, idx(b, form.constant)));
    for (int loop = 0; loop < flat.strides.count; loop++)
      if (form.coefficients[loop])
        flat.strides.at[loop] =
            add(b, flat.strides.at[loop], mul(b, stride, idx(b, form.coefficients[loop])));
    extent = add(b, extent, mul(b, stride, sub(b, dim_of(b, operand, dim), idx(b, 1))));
  }
  const Attr *dynamic = i64_array_attr(b->ctx, INTS(DYNAMIC));
  flat.memref = operand;
  flat.array = BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST,
                           .groups = GROUPS(op_group(metadata, "base"), VALUES(idx(b, 0)),
                                            VALUES(extent), VALUES(idx(b, 1))),
                           .types = TYPES(array_type(operand->type->element)),
                           .attrs = NAMED({"static_sizes", dynamic}));
  return flat;
}

Value *offset_at(Builder *b, Flat flat, Values indices) {
  Value *offset = flat.offset;
  for (int loop = 0; loop < indices.count; loop++)
    if (stride_along(flat, loop) && known_int(indices.at[loop]))
      offset = add(b, offset, mul(b, indices.at[loop], flat.strides.at[loop]));
  return offset;
}

bool continues(Flat flat, int outer, int inner, const Value *count) {
  const Value *large = flat.strides.at[outer], *small = flat.strides.at[inner];
  if (known_int(large) != DYNAMIC)
    return known_int(large) ==
           (known_int(small) ? size_multiply(known_int(small), known_int(count)) : 0);
  const Op *product = defined_by(large, OP_ARITH_MULI);
  if (product && (product->operands.at[0] == small || product->operands.at[1] == small))
    return product->operands.at[product->operands.at[0] == small] == count;
  return known_int(small) == 1 && large == count;
}

void prefetch(Builder *b, Value *array, Value *offset) {
  enum { KEEP_IN_L2 = 2 };
  BUILD(b, OP_MEMREF_PREFETCH, .groups = GROUPS(VALUES(array), VALUES(offset)),
        .attrs =
            NAMED({"isWrite", bool_attr(b->ctx, false)}, {"isDataCache", bool_attr(b->ctx, true)},
                  {"localityHint", i32_attr(b->ctx, KEEP_IN_L2)}));
}

static int64_t stack_left(const Builder *b) {
  int64_t left = MOST_STACK_BYTES;
  for (const Op *op = frame_entry(b)->first; op && op->code == OP_MEMREF_ALLOCA; op = op->next)
    if (op_attr(op, "alignment") && has_static_shape(result_type(op)))
      left -= MIN(left, element_count(result_type(op)) * storage_size(result_type(op)->element));
  return left;
}

Value *scratch_begin(Builder *b, const Type *element, Value *count) {
  if ((uint64_t)size_multiply(known_int(count), storage_size(element)) > (uint64_t)stack_left(b))
    return allocate_array(b, element, count);
  Value *slot = stack_slot(b, memref_type(INTS(known_int(count)), element));
  op_set_attr(slot->op, "alignment", i64_attr(b->ctx, CACHE_LINE));
  return slot;
}

void scratch_end(Builder *b, Value *array) {
  if (defined_by(array, OP_MEMREF_ALLOC))
    deallocate(b, array);
}
