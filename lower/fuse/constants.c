// Runs an elementwise generic on constants in the compiler, through the fold hooks of its body's
// ops. Exporters leave such work in a model, as for the scales of a batch norm.
#include "lower/fuse/fuse.h"

// Each step interns a number, so this is only for vectors of parameters.
enum { MOST_STEPS = 1 << 14 };

// NULL unless it is a constant.
static Value *run_op(const Op *op, const Map *values) {
  Op probe = *op;
  probe.operands = mapped_values(values, op->operands);
  FOR_EACH (operand, probe.operands)
    if (!constant_of(operand))
      return NULL;
  if (op->code == OP_CF_ASSERT)
    return known_int(probe.operands.at[0]) ? probe.operands.at[0] : NULL;
  Value *result =
      has_trait(op, ELEMENTWISE) && info_of(op)->fold ? info_of(op)->fold(&probe) : NULL;
  return result && constant_of(result) ? result : NULL;
}

// `values` has the arguments.
static const Attr *run_body(const Block *body, Map *values) {
  for (const Op *op = body->first; op != body->last; op = op->next) {
    Value *result = run_op(op, values);
    if (!result)
      return NULL;
    if (op->results.count)
      map_put(values, op_result(op), result);
  }
  return constant_of(mapped(values, body->last->operands.at[0]));
}

// With one input that lists every element, the work grows only with the program's text.
static bool is_worth_running(const Op *generic) {
  const Type *type = result_type(generic);
  const Attr *map = LAST(indexing_maps(generic));
  bool has_listed_input = false;
  for (int i = 0; i < input_count(generic); i++) {
    const Attr *input = constant_of(generic->operands.at[i]);
    if (!input || input->kind != ATTR_DENSE || input->type->shape.at != type->shape.at ||
        !is_tensor(input->type) || input->type->encoding || indexing_maps(generic).at[i] != map)
      return false;
    has_listed_input |= !is_splat(input);
  }
  return has_listed_input && is_permutation(map) && !type->encoding &&
         element_count(type) * (nested_ops(generic).count + 1) <= MOST_STEPS;
}

void evaluate_on_constants(Op *generic) {
  if (generic->results.count != 1 || !is_worth_running(generic))
    return;
  const Block *body = op_body(generic, 0);
  Map values = scratch_map(generic->ctx);
  Text bytes = scratch_text(generic->ctx);
  for (int64_t index = 0; index < element_count(result_type(generic)); index++) {
    for (int i = 0; i < input_count(generic); i++) {
      const Attr *input = dense_element(constant_of(generic->operands.at[i]), index);
      if (input->kind == ATTR_ARRAY) // a complex number, which nothing folds
        return;
      map_put(&values, body->args.at[i], constant(input));
    }
    const Attr *element = run_body(body, &values);
    if (!element)
      return;
    append_scalar(&bytes, element);
  }
  Builder b = builder_before(generic);
  const Attr *contents = dense_attr(result_type(generic), text_bytes(&bytes));
  op_replace(generic, BUILD(&b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", contents}))->results);
}
