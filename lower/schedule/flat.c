#include "lower/schedule/flat.h"

#include "frontend/ir/layout.h"

bool can_flatten(const Op *generic, int operand) {
  Strides strides;
  LinearForm form;
  FOR_EACH (subscript, indexing_maps(generic).at[operand]->exprs)
    if (!affine_linear_form(subscript, &form))
      return false;
  const Type *type = operand_type(generic, operand);
  return is_memref(type) && !type->memory_space && find_strides(type, &strides);
}

static Value *known_or(Builder *b, int64_t known, Value *value) {
  return known == DYNAMIC ? value : idx(b, known);
}

Flat flatten(Builder *b, const Op *generic, int operand) {
  Value *memref = generic->operands.at[operand];
  Strides known = strides_of(memref->type);
  const Op *metadata = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(memref));
  Flat flat = {.offset = known_or(b, known.offset, op_value(metadata, "offset"))};
  for (int loop = 0; loop < loop_count(generic); loop++)
    PUSH(b->ctx, flat.strides, idx(b, 0));

  Value *extent = add(b, flat.offset, idx(b, 1));
  for (int dim = 0; dim < rank_of(memref->type); dim++) {
    Value *stride = known_or(b, known.strides.at[dim], op_group(metadata, "strides").at[dim]);
    LinearForm form;
    affine_linear_form(indexing_maps(generic).at[operand]->exprs.at[dim], &form);
    flat.offset = add(b, flat.offset, mul(b, stride, idx(b, form.constant)));
    for (int loop = 0; loop < flat.strides.count; loop++)
      flat.strides.at[loop] =
          add(b, flat.strides.at[loop], mul(b, stride, idx(b, form.coefficients[loop])));
    extent = add(b, extent, mul(b, stride, sub(b, dim_of(b, memref, dim), idx(b, 1))));
  }
  const Attr *dynamic = i64_array_attr(b->ctx, INTS(DYNAMIC));
  flat.array = BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST,
                           .groups = GROUPS(op_group(metadata, "base"), VALUES(idx(b, 0)),
                                            VALUES(extent), VALUES(idx(b, 1))),
                           .types = TYPES(array_type(memref->type->element)),
                           .attrs = NAMED({"static_sizes", dynamic}));
  return flat;
}

Flat advanced(Builder *b, Flat flat, int loop, Value *steps) {
  flat.offset = add(b, flat.offset, mul(b, flat.strides.at[loop], steps));
  return flat;
}
