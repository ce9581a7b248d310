// Every op that computes a tensor or memref element by element becomes a linalg.generic.
#include "lower/emit/structured.h"
#include "lower/passes.h"

static void generalize_named(Builder *b, Op *op) {
  Op *generic = build_generic(b, op_group(op, "inputs"), op_group(op, "outputs"), indexing_maps(op),
                              reduction_loops(op), op->regions.at[0]);
  op_replace(op, generic->results);
}

static void generalize_generate(Builder *b, Op *op) {
  const Type *type = result_type(op);
  Value *dest = BUILD_VALUE(b, OP_TENSOR_EMPTY, op->operands, .types = TYPES(type));
  Op *generic = build_generic(b, NO_VALUES, VALUES(dest),
                              ATTRS(identity_map(b->ctx, rank_of(type))), 0, NULL);
  Builder body = builder_at_end(op_body(generic, 0), op->loc);
  Values indices = {0};
  for (int i = 0; i < rank_of(type); i++)
    PUSH(b->ctx, indices,
         BUILD_VALUE(&body, OP_LINALG_INDEX, .attrs = NAMED({"dim", i64_attr(b->ctx, i)})));
  Values yields = inline_body(&body, op_body(op, 0), indices);
  BUILD(&body, OP_LINALG_YIELD, yields);
  op_replace(op, generic->results);
}

// An arith or math op whose operands are tensors, and perhaps scalars.
static void generalize_elementwise(Builder *b, Op *op) {
  int rank = rank_of(result_type(op));
  Values outputs = {0}, sizes = dims_of(b, LAST(op->operands));
  Attrs maps = {0};
  OpParts scalar = {.loc = op->loc, .attrs = op->attrs};
  FOR_EACH (operand, op->operands)
    PUSH(b->ctx, maps,
         is_tensor(operand->type) ? identity_map(b->ctx, rank)
                                  : projection_map(b->ctx, rank, (Ints){0}));
  FOR_EACH (result, op->results) {
    PUSH(b->ctx, outputs, empty_tensor(b, result->type, sizes));
    PUSH(b->ctx, maps, identity_map(b->ctx, rank));
    PUSH(b->ctx, scalar.types, result->type->element);
  }
  Op *generic = build_generic(b, op->operands, outputs, maps, 0, NULL);
  Builder body = builder_at_end(op_body(generic, 0), op->loc);
  scalar.operands = SLICE(body.block->args, 0, op->operands.count);
  Values yields = build(&body, op->code, scalar)->results;
  BUILD(&body, OP_LINALG_YIELD, yields);
  op_replace(op, generic->results);
}

static bool is_elementwise_on_tensors(const Op *op) {
  return has_trait(op, ELEMENTWISE) && is_tensor(result_type(op)) &&
         !is_unranked(result_type(op)) &&
         (op->code != OP_ARITH_SELECT || is_tensor(operand_type(op, 0)));
}

void generalize(Op *module, const LowerOptions *options) {
  (void)options;
  WALK (op, module) {
    Builder b = builder_before(op);
    if (info_of(op)->linalg)
      generalize_named(&b, op);
    else if (op->code == OP_TENSOR_GENERATE)
      generalize_generate(&b, op);
    else if (is_elementwise_on_tensors(op))
      generalize_elementwise(&b, op);
  }
}
