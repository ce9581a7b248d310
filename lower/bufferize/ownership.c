#include "frontend/dialect/function.h"
#include "lower/bufferize/steps.h"
#include "lower/simplify/symbols.h"

// A slice or reshape of a sparse tensor is a new one.
bool is_view(const Op *op) {
  switch (op->code) {
  case OP_BUFFERIZATION_TO_BUFFER: return op_attr(op, "read_only");
  case OP_BUFFERIZATION_TO_TENSOR: return op_attr(op, "restrict");
  case OP_TENSOR_EXTRACT_SLICE:
  case OP_TENSOR_COLLAPSE_SHAPE:
  case OP_TENSOR_EXPAND_SHAPE:
  case OP_TENSOR_RESHAPE: return !touches(op, is_sparse);
  default: return has_trait(op, VIEW);
  }
}

Value *holder_of(Value *value) {
  while (value->op && is_view(value->op) && is_tensor(value->type) &&
         is_tensor(operand_type(value->op, 0)) && value->op->code != OP_TENSOR_EXTRACT_SLICE)
    value = value->op->operands.at[0];
  return value;
}

bool is_owner(const Ownership *o, const Value *value) {
  const Op *op = value->op;
  if (!is_tensor(value->type))
    return op && op->code == OP_BUFFERIZATION_TO_BUFFER && !is_view(op);
  if (op)
    return !is_view(op) && !has_trait(op, CONSTANT) && op->code != OP_ARITH_SELECT &&
           !map_get(&o->loans, origin_of(&o->chains, (Value *)value));
  const Op *parent = block_owner(value->block);
  if (has_trait(parent, FUNCTION) && value->block == op_body(parent, 0))
    return map_get(&o->owned_parameters, value);
  return parent->code != OP_SCF_FORALL;
}

bool is_lender(const Ownership *o, const Value *value) {
  const Op *op = value->op;
  if (!op)
    return map_get(&o->writable_parameters, value);
  return is_view(op) && (op->code == OP_TENSOR_EXTRACT_SLICE ||
                         (op->code == OP_BUFFERIZATION_TO_TENSOR && op_attr(op, "writable")));
}

bool is_consumed(const Ownership *o, const Use *use) {
  const Op *op = use->user;
  if (!is_tensor(used_value(use)->type) || op->code == OP_FUNC_CALL_INDIRECT ||
      op->code == OP_ARITH_SELECT)
    return false;
  if (op->code == OP_FUNC_CALL) {
    const Block *callee = op_body(referenced_symbol(op, "callee"), 0);
    return callee && map_get(&o->owned_parameters, callee->args.at[use_index(use)]);
  }
  if (op->code == OP_BUFFERIZATION_TO_BUFFER)
    return !is_view(op);
  return has_trait(op, FORWARDS) || is_destination(use);
}

// Slices that are in the way can be copied in place of the whole.
static bool could_take(const Ownership *o, const Use *use, const Value *holder) {
  Obstacle obstacle = find_obstacle(o, use);
  FOR_EACH (later, obstacle.later)
    if (!slice_between(later, holder) && later->user->code != OP_TENSOR_EXTRACT)
      return false;
  return !obstacle.kind || obstacle.later.count;
}

// Tries the parameter as an owner, and keeps it one if that saves a copy.
static bool adopt_parameter(Ownership *o, Value *parameter) {
  if (!is_tensor(parameter->type) || !map_add(&o->owned_parameters, parameter))
    return false;
  FOR_EACH (use, lifetime_of(o, parameter).uses)
    if (holder_of(used_value(use)) == parameter && is_consumed(o, use) && needs_contents(use) &&
        could_take(o, use, parameter))
      return true;
  map_put(&o->owned_parameters, parameter, NULL);
  return false;
}

static void add_predecessor(Ownership *o, const Block *block, Block *predecessor) {
  Blocks *known = map_get(&o->predecessors, block);
  if (!known) {
    known = NEW(&o->ctx->scratch, Blocks);
    map_put(&o->predecessors, block, known);
  }
  PUSH(o->ctx, *known, predecessor);
}

static void find_writable_parameters(Ownership *o, const Op *function) {
  FOR_EACH (arg, op_body(function, 0)->args)
    if (is_dense(arg->type) && is_writable_argument(function, arg->index))
      map_add(&o->writable_parameters, arg);
}

Ownership analyze_ownership(const Op *module, const LowerOptions *options) {
  Map none = scratch_map(module->ctx), called = none, exposed = exposed_symbols(module);
  Ownership o = {module->ctx, options, none, none, none, none, {none, none, none}};
  Ops functions = {0};
  WALK (op, module) {
    FOR_EACH (successor, op->successors)
      add_predecessor(&o, successor, op->block);
    if (op->code == OP_FUNC_CALL)
      map_add(&called, referenced_symbol(op, "callee"));
    if (op->code == OP_FUNC_FUNC && op_body(op, 0))
      PUSH(o.ctx, functions, op);
  }
  Values parameters = {0};
  FOR_EACH (function, functions) {
    if (map_get(&exposed, function))
      continue;
    if (!map_get(&called, function))
      find_writable_parameters(&o, function);
    else if (!is_public(function) && !op_attr(function, "llvm.emit_c_interface"))
      APPEND(o.ctx, parameters, op_body(function, 0)->args);
  }
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (parameter, parameters)
      changed |= adopt_parameter(&o, parameter);
  }
  return o;
}
