// Every op that computes a tensor or memref element by element becomes a linalg.generic.
#include "frontend/ir/verify.h"
#include "lower/emit/vector.h"
#include "lower/generalize/decompose.h"
#include "lower/passes.h"

static Decompose *const decompositions[OP_COUNT] = {
    [OP_LINALG_PACK] = decompose_pack,
    [OP_LINALG_SOFTMAX] = decompose_softmax,
    [OP_LINALG_UNPACK] = decompose_unpack,
    [OP_LINALG_WINOGRAD_FILTER] = decompose_winograd,
    [OP_LINALG_WINOGRAD_INPUT] = decompose_winograd,
    [OP_LINALG_WINOGRAD_OUTPUT] = decompose_winograd,
    [OP_TENSOR_BITCAST] = decompose_bitcast,
    [OP_TENSOR_CONCAT] = decompose_concat,
    [OP_TENSOR_GATHER] = decompose_gather,
    [OP_TENSOR_GENERATE] = decompose_generate,
    [OP_TENSOR_PAD] = decompose_pad,
    [OP_TENSOR_RESHAPE] = decompose_reshape,
    [OP_TENSOR_SCATTER] = decompose_scatter,
    [OP_TENSOR_SPLAT] = decompose_splat,
};

static void decompose(Builder *b, Op *op) {
  Value *result = decompositions[op->code](b, op);
  if (!result)
    return;
  if (!op->results.count) {
    op_erase(op);
    return;
  }
  REQUIRE(op, shapes_compatible(result->type, result_type(op)), "gives %s rather than %s",
          type_text(result->type), type_text(result_type(op)));
  op_replace(op, VALUES(cast(b, OP_TENSOR_CAST, result, result_type(op))));
}

static void generalize_named(Builder *b, Op *op) {
  Op *generic = build_generic(b, op_group(op, "inputs"), op_group(op, "outputs"), indexing_maps(op),
                              reduction_loops(op), op->regions.at[0]);
  op_replace(op, generic->results);
}

// Applies `op` to each element of `inputs`, of which `model` is a tensor.
static Values map_elements(Builder *b, const Op *op, Values inputs, Value *model) {
  int rank = rank_of(model->type);
  Values outputs = {0}, sizes = dims_of(b, model);
  Attrs maps = {0};
  OpParts scalar = {.loc = op->loc, .attrs = op->attrs};
  FOR_EACH (input, inputs)
    PUSH(b->ctx, maps,
         is_tensor(input->type) ? identity_map(b->ctx, rank)
                                : projection_map(b->ctx, rank, (Ints){0}));
  FOR_EACH (type, types_of(op->results)) {
    PUSH(b->ctx, outputs,
         empty_tensor(b, is_unranked(type) ? with_element(model->type, type->element) : type,
                      sizes));
    PUSH(b->ctx, maps, identity_map(b->ctx, rank));
    PUSH(b->ctx, scalar.types, type->element);
  }
  Op *generic = build_generic(b, inputs, outputs, maps, 0, NULL);
  Builder body = builder_at_end(op_body(generic, 0), op->loc);
  scalar.operands = SLICE(body.block->args, 0, inputs.count);
  Values yields = build(&body, op->code, scalar)->results;
  BUILD(&body, OP_LINALG_YIELD, yields);
  return generic->results;
}

// An arith or math op whose operands are tensors, and perhaps scalars.
static void generalize_elementwise(Builder *b, Op *op) {
  const Type *type = result_type(op);
  Values inputs = COPY(b->ctx, op->operands), results = {0};
  int model = 0;
  for (int i = 0; i < inputs.count; i++) {
    const Type *given = inputs.at[i]->type;
    if (!is_tensor(given))
      continue;
    model = i;
    if (is_unranked(given) != is_unranked(type))
      inputs.at[i] = cast(b, OP_TENSOR_CAST, inputs.at[i], with_element(type, given->element));
    if (is_unranked(type))
      inputs.at[i] = flatten_unranked(b, inputs.at[i]);
  }
  FOR_EACH (result, map_elements(b, op, inputs, inputs.at[model]))
    PUSH(b->ctx, results,
         is_unranked(type) ? shape_like(b, result, op->operands.at[model]) : result);
  op_replace(op, results);
}

static bool is_elementwise_on_tensors(const Op *op) {
  return has_trait(op, ELEMENTWISE) && is_tensor(result_type(op)) &&
         (op->code != OP_ARITH_SELECT || is_tensor(operand_type(op, 0)));
}

// Whether the op computes with this operand's elements, and does not just keep or pass them on.
static bool computes_with(const Op *op, int operand) {
  if (is_structured(op))
    return op_body(op, 0)->args.at[operand]->uses;
  return (has_trait(op, ELEMENTWISE) && op->code != OP_ARITH_SELECT) ||
         op->code == OP_TENSOR_EXTRACT || op->code == OP_VECTOR_TRANSFER_READ ||
         (op->code == OP_LINALG_SOFTMAX && !operand);
}

static bool is_blank(const Value *tensor) {
  tensor = viewed_whole(tensor);
  const Op *op = defined_by(tensor, OP_BUFFERIZATION_ALLOC_TENSOR);
  return !tensor->type->encoding && element_count(tensor->type) &&
         (defined_by(tensor, OP_TENSOR_EMPTY) || (op && !op_value(op, "copy")));
}

// Such a program works with mlirc, but elsewhere reads whatever was in memory.
static void warn_of_blank_reads(const Op *op, Map *warned) {
  for (int i = 0; i < op->operands.count; i++)
    if (is_tensor(operand_type(op, i)) && computes_with(op, i) && is_blank(op->operands.at[i]) &&
        op->loc.at && map_add(warned, op->loc.at))
      report(op->ctx, SEVERITY_WARNING, op->loc,
             "'%s' reads a tensor that nothing has written; mlirc fills it with zeros",
             op_name(op));
}

void generalize(Op *module, const LowerOptions *options) {
  (void)options;
  Map warned = scratch_map(module->ctx);
  WALK (op, module) {
    warn_of_blank_reads(op, &warned);
    Builder b = builder_before(op);
    if (info_of(op)->linalg)
      generalize_named(&b, op);
    else if (decompositions[op->code])
      decompose(&b, op);
    else if (is_elementwise_on_tensors(op))
      generalize_elementwise(&b, op);
    else if (op->code == OP_VECTOR_MASK)
      unmask_access(&b, op);
  }
}
