// What the verifier checks for static sizes, asserted once before each op for dynamic ones.
#include "lower/emit/structured.h"
#include "lower/emit/tensor.h"
#include "lower/generalize/decompose.h"
#include "lower/passes.h"

void check_agreement(Builder *b, Value *agree) {
  check(b, agree, "the sizes of this op's operands do not agree");
}

// Linear subscripts are largest in the first or the last iteration of each loop.
static Value *largest_subscript(Builder *b, const LinearForm *form, Values sizes) {
  Value *largest = idx(b, form->constant);
  for (int loop = 0; loop < sizes.count; loop++) {
    if (form->coefficients[loop] > 0) {
      Value *last = sub(b, sizes.at[loop], idx(b, 1));
      largest = add(b, largest, mul(b, last, idx(b, form->coefficients[loop])));
    }
  }
  return largest;
}

static Value *fits(Builder *b, const AffineExpr *subscript, Value *size, Values sizes) {
  LinearForm form;
  if (subscript->kind == AFFINE_DIM)
    return compare(b, CMP_EQ, size, sizes.at[subscript->value]);
  if (!affine_linear_form(subscript, &form))
    return number_of(bool_type(b->ctx), 1);
  Value *no_iterations = compare(b, CMP_EQ, product_of(b, sizes), idx(b, 0));
  Value *inside = compare(b, CMP_SLT, largest_subscript(b, &form, sizes), size);
  return binary(b, OP_ARITH_ORI, no_iterations, inside);
}

static bool is_dim_of(const Value *size, const Value *shaped, int dim) {
  const Op *op = size->op;
  return op && (op->code == OP_TENSOR_DIM || op->code == OP_MEMREF_DIM) &&
         op->operands.at[0] == shaped && known_int(op->operands.at[1]) == dim;
}

static bool has_static_operands(const Op *op) {
  FOR_EACH (operand, op->operands)
    if (is_shaped(operand->type) ? !has_static_shape(operand->type) : op->code != OP_LINALG_GENERIC)
      return false;
  return true;
}

// Shape inference may have made a window's operands static since they were verified.
static bool has_windows(const Op *op) {
  FOR_EACH (map, op->code == OP_LINALG_GENERIC ? indexing_maps(op) : (Attrs){0})
    if (!is_projected_permutation(map))
      return true;
  return false;
}

static void check_generic(Builder *b, const Op *op) {
  Values sizes = loop_sizes(b, op);
  Value *all_fit = number_of(bool_type(b->ctx), 1);
  for (int i = 0; i < op->operands.count; i++) {
    AffineExprs subscripts = indexing_maps(op).at[i]->exprs;
    for (int dim = 0; dim < subscripts.count; dim++) {
      const AffineExpr *subscript = subscripts.at[dim];
      if (subscript->kind == AFFINE_DIM &&
          is_dim_of(sizes.at[subscript->value], op->operands.at[i], dim))
        continue;
      Value *size = dim_of(b, op->operands.at[i], dim);
      all_fit = binary(b, OP_ARITH_ANDI, all_fit, fits(b, subscript, size, sizes));
    }
  }
  check_agreement(b, all_fit);
}

// Reads the source's sizes directly, since the result's are taken on trust.
static void check_cast(Builder *b, const Op *op) {
  const Type *to = result_type(op);
  Value *all_fit = number_of(bool_type(b->ctx), 1);
  if (is_unranked(operand_type(op, 0)) && !is_unranked(to))
    check(b, compare(b, CMP_EQ, rank_value(b, op->operands.at[0]), idx(b, rank_of(to))),
          "a tensor's rank does not agree with the static one here");
  for (int dim = 0; dim < rank_of(to); dim++) {
    if (to->shape.at[dim] == DYNAMIC)
      continue;
    Value *size = dim_of(b, op->operands.at[0], dim);
    all_fit =
        binary(b, OP_ARITH_ANDI, all_fit, compare(b, CMP_EQ, size, idx(b, to->shape.at[dim])));
  }
  check(b, all_fit, "a tensor's sizes do not agree with the static ones here");
}

Value *all_equal(Builder *b, Values left, Values right) {
  Value *all = number_of(bool_type(b->ctx), 1);
  for (int i = 0; i < left.count; i++)
    if (left.at[i] != right.at[i])
      all = binary(b, OP_ARITH_ANDI, all, compare(b, CMP_EQ, left.at[i], right.at[i]));
  return all;
}

// The sizes that the op takes its first operand to have.
static Values assumed_sizes(Builder *b, const Op *op) {
  if (op->code == OP_BUFFERIZATION_MATERIALIZE)
    return dims_of(b, op->operands.at[1]);
  if (op->code != OP_TENSOR_EXPAND_SHAPE)
    return slice_sizes(op);
  Values sizes = {0}, parts = op_mixed(op, "output_shape");
  FOR_EACH (group, op_attr(op, "reassociation")->elements) {
    Value *size =
        product_of(b, SLICE(parts, group->elements.at[0]->integer, group->elements.count));
    PUSH(b->ctx, sizes, size);
  }
  return sizes;
}

static void check_source(Builder *b, const Op *op) {
  Values assumed = assumed_sizes(b, op);
  Values actual = dims_of(b, op->operands.at[0]);
  if (actual.count == assumed.count)
    check_agreement(b, all_equal(b, actual, assumed));
}

void check_sizes(Op *module, const LowerOptions *options) {
  (void)options;
  WALK (op, module) {
    if (has_static_operands(op) && !has_windows(op))
      continue;
    Builder b = builder_before(op);
    if (op->code == OP_TENSOR_PARALLEL_INSERT_SLICE) // nothing else may stand beside it
      b = (Builder){op->ctx, op_parent(op)->block, op_parent(op), op->loc};
    if (op->code == OP_LINALG_GENERIC)
      check_generic(&b, op);
    else if (op->code == OP_TENSOR_CAST)
      check_cast(&b, op);
    else if (op->code == OP_TENSOR_INSERT_SLICE || op->code == OP_TENSOR_PARALLEL_INSERT_SLICE ||
             op->code == OP_TENSOR_EXPAND_SHAPE || op->code == OP_BUFFERIZATION_MATERIALIZE)
      check_source(&b, op);
  }
}
