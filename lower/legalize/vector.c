// The table of vector expansions, and the short ones: vector.mask, constants and dynamic positions.
#include "lower/legalize/vector.h"
#include "lower/legalize/vector_large.h"

static void expand_vscale(Builder *b, Op *op) { op_replace(op, VALUES(idx(b, 1))); }

// vector.step and vector.constant_mask fold once their length is fixed.
static void expand_constant(Builder *b, Op *op) {
  Value *known =
      BUILD_VALUE(b, op->code, .types = TYPES(fixed_type(result_type(op))), .attrs = op->attrs);

  replace_with_fixed(b, op, VALUES(known));
}

// A dynamic row is found in a buffer, as is a part of a vector that is in one anyway. A position
// outside the vector means poison, so it may be clamped.
static void expand_position(Builder *b, Op *op) {
  bool inserts = op->code == OP_VECTOR_INSERT, has_dynamic_row = false;
  Value *whole = op->operands.at[inserts];
  Values position = op_mixed(op, "position"), indices = {0};
  Ints shape = whole->type->shape;
  for (int i = 0; i < MIN(position.count, shape.count - 1); i++)
    has_dynamic_row |= known_int(position.at[i]) == DYNAMIC;
  if (!has_dynamic_row && !(is_large_vector(whole->type) && (inserts || holding_buffer(whole))))
    return;
  for (int i = 0; i < shape.count; i++)
    PUSH(b->ctx, indices,
         i < position.count ? binary(b, OP_ARITH_MINUI, position.at[i], idx(b, shape.at[i] - 1))
                            : idx(b, 0));
  if (inserts) {
    insert_in_buffer(b, op, indices);
    return;
  }
  Value *buffer = readable_buffer(b, fixed(b, whole));
  const Type *part = result_type(op);
  op_replace(op, VALUES(is_vector(part) ? load_vector(b, part, buffer, indices, NULL)
                                        : load(b, buffer, indices)));
}

static void expand_transfer(Builder *b, Op *op) { lower_transfer(b, op, FIT_UNKNOWN); }

// For an op that vector.mask can hold, or a vector.mask around one.
static void expand_maskable(Builder *b, Op *op) {
  static MaskableLowering *const lowerings[OP_COUNT] = {
      [OP_VECTOR_CONTRACT] = lower_contract,
      [OP_VECTOR_MULTI_REDUCTION] = lower_multi_reduction,
      [OP_VECTOR_OUTERPRODUCT] = lower_outerproduct,
      [OP_VECTOR_REDUCTION] = lower_reduction,
  };
  bool is_masked = op->code == OP_VECTOR_MASK;
  if (is_masked && unmask_access(b, op))
    return;
  const Op *inner = is_masked ? op_body(op, 0)->first : op;
  Value *result = lowerings[inner->code](b, inner, is_masked ? fixed(b, op->operands.at[0]) : NULL);
  if (result)
    replace_with_fixed(b, op, VALUES(result));
}

Expansion *const vector_expansions[OP_COUNT] = {
    [OP_SCF_FOR] = split_at_edges,
    [OP_VECTOR_COMPRESSSTORE] = expand_packed_access,
    [OP_VECTOR_CONSTANT_MASK] = expand_constant,
    [OP_VECTOR_CONTRACT] = expand_maskable,

    [OP_VECTOR_EXPANDLOAD] = expand_packed_access,
    [OP_VECTOR_EXTRACT] = expand_position,
    [OP_VECTOR_GATHER] = expand_vector_access,
    [OP_VECTOR_INSERT] = expand_position,
    [OP_VECTOR_LOAD] = expand_vector_access,
    [OP_VECTOR_MASK] = expand_maskable,
    [OP_VECTOR_MASKEDLOAD] = expand_vector_access,
    [OP_VECTOR_MASKEDSTORE] = expand_vector_access,
    [OP_VECTOR_MULTI_REDUCTION] = expand_maskable,
    [OP_VECTOR_OUTERPRODUCT] = expand_maskable,
    [OP_VECTOR_PRINT] = expand_print,
    [OP_VECTOR_REDUCTION] = expand_maskable,
    [OP_VECTOR_SCAN] = expand_scan,
    [OP_VECTOR_SCATTER] = expand_vector_access,
    [OP_VECTOR_STEP] = expand_constant,
    [OP_VECTOR_STORE] = expand_vector_access,
    [OP_VECTOR_TRANSFER_READ] = expand_transfer,
    [OP_VECTOR_TRANSFER_WRITE] = expand_transfer,
    [OP_VECTOR_TRANSPOSE] = expand_transpose,
    [OP_VECTOR_TYPE_CAST] = expand_type_cast,
    [OP_VECTOR_VSCALE] = expand_vscale,
};
