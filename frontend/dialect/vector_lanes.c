// The ops that only move elements, each as a list of where its result's elements come from. Folding
// and codegen both work from that list.
#include "frontend/dialect/vector.h"
#include "frontend/ir/layout.h"

Ints position_in(Context *ctx, Ints shape, int64_t number) {
  Ints position = ZEROED(ctx, Ints, shape.count);
  for (int i = shape.count - 1; i >= 0; i--) {
    position.at[i] = number % shape.at[i];
    number /= shape.at[i];
  }
  return position;
}

// first + i * strides[0] + j * strides[1] + ..., for each (i, j, ...) in `shape`.
static Ints strided_lanes(Context *ctx, int64_t first, Ints shape, Ints strides) {
  Ints lanes = ZEROED(ctx, Ints, (int)shape_size(shape));
  int64_t done = 1;
  lanes.at[0] = first;
  for (int dim = shape.count - 1; dim >= 0; done *= shape.at[dim--])
    for (int64_t i = done; i < done * shape.at[dim]; i++)
      lanes.at[i] = lanes.at[i - done] + strides.at[dim];
  return lanes;
}

static Ints slice_offsets(const Op *op) {
  if (find_slot(op->schema, "position") >= 0)
    return op_static(op, "position");
  return op_attr(op, "pos") ? COPY(op->ctx, INTS(op_int(op, "pos"))) : op_ints(op, "offsets");
}

// The elements of `whole` that a part covers. Those beyond its end are poison.
static Ints slice_lanes(const Op *op, const Type *whole, const Type *part) {
  Ints strides = row_major_strides(op->ctx, whole->shape), offsets = slice_offsets(op);
  Ints shape = element_count(part) > 1 ? part->shape : (Ints){0};
  int64_t first = 0, size = element_count(whole);
  for (int i = 0; i < offsets.count && first < size; i++)
    first =
        offsets.at[i] < 0 || offsets.at[i] >= size ? size : first + offsets.at[i] * strides.at[i];
  Ints lanes = strided_lanes(op->ctx, first, shape, DROP(strides, strides.count - shape.count));
  for (int i = 0; i < lanes.count; i++)
    if (lanes.at[i] >= size)
      lanes.at[i] = POISON_LANE;
  return lanes;
}

static Ints insertion_lanes(const Op *op) {
  Ints covered = slice_lanes(op, result_type(op), operand_type(op, 0));
  Ints lanes = int_range(op->ctx, covered.count, covered.count + element_count(result_type(op)));
  for (int i = 0; i < covered.count; i++)
    if (covered.at[i] != POISON_LANE)
      lanes.at[covered.at[i]] = i;
  return lanes;
}

static Ints broadcast_lanes(Context *ctx, Ints from, Ints to) {
  Ints strides = ZEROED(ctx, Ints, to.count), own = row_major_strides(ctx, from);
  for (int i = 0; i < from.count; i++)
    strides.at[to.count - from.count + i] = from.at[i] == 1 ? 0 : own.at[i];
  return strided_lanes(ctx, 0, to, strides);
}

static Ints transposed_lanes(const Op *op) {
  Ints strides = {0}, own = row_major_strides(op->ctx, operand_type(op, 0)->shape);
  FOR_EACH (dim, op_ints(op, "permutation"))
    PUSH(op->ctx, strides, own.at[dim]);
  return strided_lanes(op->ctx, 0, result_type(op)->shape, strides);
}

static Ints shuffled_lanes(const Op *op) {
  int64_t each = shape_size(DROP(result_type(op)->shape, 1));
  Ints lanes = {0};
  FOR_EACH (part, op_ints(op, "mask"))
    for (int64_t i = 0; i < each; i++)
      PUSH(op->ctx, lanes, part < 0 ? POISON_LANE : part * each + i);
  return lanes;
}

Ints source_lanes(const Op *op, int result) {
  Context *ctx = op->ctx;
  const Type *from = operand_type(op, 0), *to = result_type(op);
  int64_t count = element_count(to);
  switch (op->code) {
  case OP_VECTOR_BROADCAST: return broadcast_lanes(ctx, from->shape, to->shape);
  case OP_VECTOR_EXTRACT:
  case OP_VECTOR_EXTRACT_STRIDED_SLICE:
  case OP_VECTOR_SCALABLE_EXTRACT: return slice_lanes(op, from, to);
  case OP_VECTOR_INSERT:
  case OP_VECTOR_INSERT_STRIDED_SLICE:
  case OP_VECTOR_SCALABLE_INSERT: return insertion_lanes(op);
  case OP_VECTOR_FROM_ELEMENTS:
  case OP_VECTOR_SHAPE_CAST: return int_range(ctx, 0, count);
  case OP_VECTOR_INTERLEAVE: return strided_lanes(ctx, 0, INTS(count / 2, 2), INTS(1, count / 2));
  case OP_VECTOR_DEINTERLEAVE: return strided_lanes(ctx, result, INTS(count), INTS(2));
  case OP_VECTOR_SHUFFLE: return shuffled_lanes(op);
  case OP_VECTOR_TRANSPOSE: return transposed_lanes(op);
  default: BUG("%s does not just move elements", op_name(op));
  }
}
