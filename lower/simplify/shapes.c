// Static shape inference. Each rewrite makes an op's types more static and casts its results back,
// and the users then look through those casts in turn.
#include "frontend/ir/encoding.h"
#include "lower/emit/structured.h"
#include "lower/simplify/rewrites.h"

// Whether `a` says all that `b` says about the shape.
static bool is_as_static(const Type *a, const Type *b) {
  if (is_unranked(b) || is_unranked(a))
    return is_unranked(b);
  for (int i = 0; i < rank_of(b); i++)
    if (b->shape.at[i] != DYNAMIC && b->shape.at[i] != a->shape.at[i])
      return false;
  return true;
}

static Value *before_losing_shape(Value *tensor) {
  const Op *op = defined_by(tensor, OP_TENSOR_CAST);
  bool only_loses = op && is_as_static(operand_type(op, 0), tensor->type) &&
                    operand_type(op, 0)->encoding == tensor->type->encoding;
  return only_loses ? op->operands.at[0] : tensor;
}

static void replace_with_casts(Builder *b, Op *op, const Op *replacement) {
  Values results = {0};
  FOR_EACH (result, replacement->results)
    PUSH(b->ctx, results, cast(b, OP_TENSOR_CAST, result, op->results.at[result->index]->type));
  op_replace(op, results);
}

// Sizes that contradict each other stay as they are, for the check at run time.
static bool find_loop_sizes(const Op *op, Values operands, Ints sizes) {
  for (int i = 0; i < operands.count; i++) {
    AffineExprs subscripts = indexing_maps(op).at[i]->exprs;
    for (int dim = 0; dim < subscripts.count; dim++) {
      int64_t size = operands.at[i]->type->shape.at[dim];
      if (subscripts.at[dim]->kind != AFFINE_DIM || size == DYNAMIC)
        continue;
      if (!sizes_compatible(sizes.at[subscripts.at[dim]->value], size))
        return false;
      sizes.at[subscripts.at[dim]->value] = size;
    }
  }
  return true;
}

static const Type *refined_type(const Type *type, const Attr *map, Ints loop_sizes) {
  if (!is_tensor(type))
    return type;
  Ints shape = COPY(type->ctx, type->shape);
  for (int dim = 0; dim < shape.count; dim++)
    if (map->exprs.at[dim]->kind == AFFINE_DIM)
      shape.at[dim] = loop_sizes.at[map->exprs.at[dim]->value];
  return with_shape(type, shape);
}

// A size that one operand of a structured op knows holds for all that share its loop.
bool infer_static_operands(Builder *b, Op *op) {
  if (!is_structured(op) || !op->results.count)
    return false;
  Values operands = {0};
  FOR_EACH (operand, op->operands)
    PUSH(b->ctx, operands, before_losing_shape(operand));
  Ints sizes = static_loop_sizes(op);
  if (!find_loop_sizes(op, operands, sizes))
    return false;
  Types types = {0};
  for (int i = 0; i < operands.count; i++)
    PUSH(b->ctx, types, refined_type(operands.at[i]->type, indexing_maps(op).at[i], sizes));
  if (!memcmp(types.at, types_of(op->operands).at, LIST_SIZE(types)))
    return false;

  for (int i = 0; i < operands.count; i++)
    operands.at[i] = cast(b, OP_TENSOR_CAST, operands.at[i], types.at[i]);
  OpParts parts = op_parts(op);
  parts.groups = GROUPS(SLICE(operands, 0, input_count(op)), DROP(operands, input_count(op)));
  parts.types = DROP(types, input_count(op));
  replace_with_casts(b, op, build(b, op->code, parts));
  return true;
}

bool infer_static_empty(Builder *b, Op *op) {
  Values sizes = dims_of(b, op_result(op));
  Ints shape = known_ints(sizes);
  FOR_EACH (size, shape)
    if (size < 0 && size != DYNAMIC)
      return false;
  if (SAME_LIST(shape, result_type(op)->shape))
    return false;
  replace_with_casts(b, op, empty_tensor(b, with_shape(result_type(op), shape), sizes)->op);
  return true;
}

bool shorten_cast_chain(Builder *b, Op *op) {
  (void)b;
  Value *source = before_losing_shape(op->operands.at[0]);
  if (source == op->operands.at[0] || !shapes_compatible(source->type, result_type(op)))
    return false;
  op_set_operand(op, 0, source);
  return true;
}
