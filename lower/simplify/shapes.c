// Static shape inference. Each rewrite makes an op's types more static and casts its results back,
// and the users then look through those casts in turn.
#include "frontend/dialect/shaped.h"
#include "frontend/ir/encoding.h"
#include "frontend/ir/layout.h"
#include "lower/emit/structured.h"
#include "lower/emit/tensor.h"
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
  const Type *type = with_shape(result_type(op), shape_for(b->ctx, sizes));
  if (type == result_type(op))
    return false;
  replace_with_casts(b, op,
                     BUILD(b, OP_TENSOR_EMPTY, dynamic_sizes(type, sizes), .types = TYPES(type),
                           .attrs = op->attrs));
  return true;
}

// For an op that reads or updates elements of one tensor, by indices that any shape allows.
bool infer_static_access(Builder *b, Op *op) {
  int operand = info_of(op)->destination != NULL;
  Value *given = op->operands.at[operand], *source = before_losing_shape(given);
  if (source == given || is_sparse(given->type))
    return false;
  op_set_operand(op, operand, source);
  if (operand) {
    OpParts parts = op_parts(op);
    parts.types = TYPES(source->type);
    replace_with_casts(b, op, build(b, op->code, parts));
  }
  return true;
}

// Code that never runs may have a window that would not verify once it is static.
static bool may_be_inside(Window window, const Type *whole) {
  Ints offsets = known_ints(window.offsets), sizes = known_ints(window.sizes);
  for (int dim = 0; dim < sizes.count; dim++) {
    int64_t first = offsets.at[dim], limit = whole->shape.at[dim];
    int64_t last = size_add(
        first, size_multiply(size_add(sizes.at[dim], -1), known_int(window.steps.at[dim])));
    FOR_EACH (number, INTS(first, sizes.at[dim], sizes.at[dim] ? last : 0))
      if (number < 0 && number != DYNAMIC)
        return false;
    if (limit != DYNAMIC && MAX(first, last) >= limit)
      return false;
  }
  return true;
}

static bool has_constant_operand(const Op *op) {
  FOR_EACH (operand, op->operands)
    if (!is_tensor(operand->type) && known_int(operand) != DYNAMIC)
      return true;
  return false;
}

bool infer_static_slice(Builder *b, Op *op) {
  bool inserts = op->code == OP_TENSOR_INSERT_SLICE;
  Value *given = op->operands.at[inserts], *whole = before_losing_shape(given);
  const Type *old_part = inserts ? operand_type(op, 0) : result_type(op);
  Window window = window_of(op);
  if (is_sparse(whole->type) || is_sparse(old_part) || !may_be_inside(window, whole->type))
    return false;
  Value *source = inserts ? before_losing_shape(op->operands.at[0]) : NULL;
  const Type *part = with_shape(old_part, known_ints(slice_sizes(op)));
  if ((whole == given && !has_constant_operand(op)) ||
      (inserts && !shapes_compatible(source->type, part)))
    return false;
  Groups groups = GROUPS(VALUES(inserts ? cast(b, OP_TENSOR_CAST, source, part) : NULL),
                         VALUES(whole), window.offsets, window.sizes, window.steps);
  replace_with_casts(b, op,
                     BUILD(b, op->code, .groups = DROP(groups, !inserts),
                           .types = TYPES(inserts ? whole->type : part)));
  return true;
}

static Ints group_lengths(const Op *reshape) {
  Ints lengths = {0};
  FOR_EACH (group, op_attr(reshape, "reassociation")->elements)
    PUSH(reshape->ctx, lengths, group->elements.count);
  return lengths;
}

bool infer_static_reshape(Builder *b, Op *op) {
  Value *given = op->operands.at[0], *source = before_losing_shape(given), *result;
  if (is_sparse(given->type) || is_sparse(result_type(op)))
    return false;
  if (op->code == OP_TENSOR_COLLAPSE_SHAPE) {
    if (source == given)
      return false;
    result = collapse_tensor(b, source, group_lengths(op));
  } else {
    Values sizes = op_mixed(op, "output_shape");
    const Type *wide = with_shape(result_type(op), shape_for(b->ctx, sizes));
    Ints narrow = collapsed_shape(wide, op_attr(op, "reassociation"));
    if (wide == result_type(op) || !is_as_static(wide, result_type(op)) ||
        !shapes_compatible(source->type, with_shape(wide, narrow)))
      return false;
    result = expand_tensor(b, source, group_lengths(op), sizes);
  }
  op_replace(op, VALUES(cast(b, OP_TENSOR_CAST, result, result_type(op))));
  return true;
}

// Whether each iteration of an scf.for gives this tensor back in the shape that it got.
static bool keeps_shape(const Op *loop, int index, int *budget) {
  const Value *tensor = op_body(loop, 0)->last->operands.at[index];
  while (tensor && tensor->op && --*budget > 0) {
    const Op *op = tensor->op;
    if (op->code == OP_SCF_FOR && keeps_shape(op, tensor->index, budget))
      tensor = op_group(op, "inits").at[tensor->index];
    else
      tensor = op->code == OP_TENSOR_CAST ? op->operands.at[0] : destination_of(tensor);
  }
  return tensor == op_body(loop, 0)->args.at[index + 1];
}

// What a tensor in or after a loop started as, if that has its shape; else NULL.
static Value *initial_of_same_shape(const Value *tensor) {
  int budget = 256, index = tensor->index - !tensor->op;
  const Op *loop = tensor->op ? tensor->op : block_owner(tensor->block);
  return loop->code == OP_SCF_FOR && is_tensor(tensor->type) && keeps_shape(loop, index, &budget)
             ? op_group(loop, "inits").at[index]
             : NULL;
}

static void refine_carried(Op *loop, int index, Value *initial) {
  Block *body = op_body(loop, 0);
  Values args = COPY(loop->ctx, body->args);
  Value *old = args.at[index + 1];
  args.at[index + 1] = value_create(initial->type);
  block_set_args(body, args);
  Builder b = builder_at_start(body, loop->loc);
  replace_uses(old, cast(&b, OP_TENSOR_CAST, args.at[index + 1], old->type));
  b = builder_before(body->last);
  op_set_operand(body->last, index,
                 cast(&b, OP_TENSOR_CAST, body->last->operands.at[index], initial->type));
  op_set_operand(loop, loop->operands.count - loop->results.count + index, initial);
}

bool infer_static_loop(Builder *b, Op *op) {
  bool changed = false;
  FOR_EACH (result, op->results) {
    Value *given = op_group(op, "inits").at[result->index], *initial = before_losing_shape(given);
    if (initial != given && initial_of_same_shape(result)) {
      refine_carried(op, result->index, initial);
      changed = true;
    }
  }
  if (!changed)
    return false;
  OpParts parts = op_parts(op);
  parts.types = types_of(op_group(op, "inits"));
  replace_with_casts(b, op, build(b, OP_SCF_FOR, parts));
  return true;
}

// The sizes that a fold cannot give, since it may make no ops.
bool infer_dim(Builder *b, Op *op) {
  Value *tensor = op->operands.at[0], *size;
  int64_t dim = known_int(op->operands.at[1]);
  if (dim < 0 || dim >= rank_of(tensor->type))
    return false;
  Value *model =
      defined_by(tensor, OP_TENSOR_CAST) ? tensor->op->operands.at[0] : destination_of(tensor);
  model = model ? model : initial_of_same_shape(tensor);
  if (model && !is_unranked(model->type)) {
    size = dim_of(b, model, (int)dim);
  } else if (defined_by(tensor, OP_TENSOR_COLLAPSE_SHAPE)) {
    size = idx(b, 1);
    FOR_EACH (part, attr_ints(op_attr(tensor->op, "reassociation")->elements.at[dim]))
      size = mul(b, size, dim_of(b, tensor->op->operands.at[0], (int)part));
  } else {
    return false;
  }
  op_replace(op, VALUES(size));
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
