// Large vectors cross branches, loops and calls as buffers. Each sender stores into one of its own,
// and each receiver at once loads from what it gets.
#include "lower/legalize/vector.h"
#include "lower/legalize/vector_large.h"
#include "lower/simplify/symbols.h"

static const Type *passed_type(const Type *type) {
  return is_large_vector(type) ? memref_type(type->shape, type->element) : type;
}

// What a function returns must outlive its frame.
static void send(Op *op, int operand) {
  Builder b = builder_before(op);
  Value *vector = fixed(&b, op->operands.at[operand]);
  const Type *type = passed_type(vector->type);
  Value *buffer = op->code == OP_FUNC_RETURN ? allocate(&b, type, all_sizes(type, NO_VALUES))
                                             : buffer_for(&b, vector->type);
  store_vector(&b, vector, buffer, first_indices_of(&b, buffer), NULL);
  op_set_operand(op, operand, buffer);
}

static void receive(Builder b, Value *value) {
  const Type *type = value->type;
  if (!is_large_vector(type))
    return;
  Value *stand_in = value_create(type);
  replace_uses(value, stand_in);
  value->type = passed_type(type);
  Value *vector = load_vector(&b, fixed_type(type), value, first_indices_of(&b, value), NULL);
  replace_uses(stand_in, cast(&b, OP_VECTOR_BITCAST, vector, type));
  if (defined_by(value, OP_FUNC_CALL))
    deallocate(&b, value);
}

static Types passed_types(Context *ctx, Types types) {
  Types passed = {0};
  FOR_EACH (type, types)
    PUSH(ctx, passed, passed_type(type));
  return passed;
}

// `exposed` has the functions that are used other than by a call.
static bool may_change_types(const Op *op, const Map *exposed) {
  switch (op->code) {
  case OP_FUNC_FUNC:
    return op_body(op, 0) && !is_public(op) && !op_attr(op, "llvm.emit_c_interface") &&
           !map_get(exposed, op);
  case OP_FUNC_CALL: return may_change_types(referenced_symbol(op, "callee"), exposed);
  case OP_FUNC_CALL_INDIRECT:
  case OP_ARITH_SELECT: return false;
  default:
    if (has_trait(op, TERMINATOR) && !op->successors.count)
      return may_change_types(op_parent(op), exposed);
    return has_trait(op, FORWARDS) && dialect_of(op->code) != dialect_of(OP_LLVM_FUNC);
  }
}

static void pass_as_buffers(Op *op, const Map *exposed) {
  if (!may_change_types(op, exposed))
    return;
  for (int i = 0; i < op->operands.count; i++)
    if (is_large_vector(operand_type(op, i)))
      send(op, i);
  FOR_EACH (result, op->results)
    receive(builder_after(op), result);
  Blocks entered = COPY(op->ctx, op->successors);
  FOR_EACH (region, op->regions)
    APPEND(op->ctx, entered, SLICE(region->blocks, 0, MIN(region->blocks.count, 1)));
  FOR_EACH (block, entered)
    FOR_EACH (arg, block->args)
      receive(builder_before(block->first), arg);
  if (op->code == OP_FUNC_FUNC) {
    const Type *old = signature_of(op);
    op_set_attr(op, "function_type",
                type_attr(function_type(op->ctx, passed_types(op->ctx, old->inputs),
                                        passed_types(op->ctx, old->results))));
  }
}

void pass_large_vectors_as_buffers(const Op *module) {
  bool has_large = false, has_llvm_branches = false;
  WALK (op, module) {
    has_large |= touches(op, is_large_vector);
    has_llvm_branches |= op->successors.count && dialect_of(op->code) == dialect_of(OP_LLVM_FUNC);
  }
  if (!has_large || has_llvm_branches) // which might share a block with the other kind
    return;
  Map exposed = exposed_symbols(module);
  WALK (op, module)
    pass_as_buffers(op, &exposed);
}
