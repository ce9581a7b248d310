#include "lower/loops/invariants.h"

#include "lower/emit/memory.h"
#include "lower/loops/dependence.h"

static bool are_defined_outside(Values values, const Op *op) {
  FOR_EACH (value, values)
    if (is_defined_inside(value, op))
      return false;
  return true;
}

static bool is_speculable_integer_op(const Op *op) {
  bool may_trap =
      has_trait(op, MAY_TRAP) && !(op->code == OP_MEMREF_DIM ? !is_unranked(operand_type(op, 0))
                                                             : known_int(LAST(op->operands)) > 0);
  return has_trait(op, PURE) && !may_trap && !op->regions.count && op->results.count == 1 &&
         is_integral(result_type(op));
}

void hoist_index_arithmetic(Op *nest) {
  WALK (op, nest) {
    Op *outermost = NULL;
    if (!is_speculable_integer_op(op))
      continue;
    for (Op *around = op; around != nest;) {
      around = op_parent(around);
      if (!are_defined_outside(op->operands, around) || !has_trait(around, LOOP | FORWARDS))
        break;
      if (has_trait(around, LOOP))
        outermost = around;
    }
    if (outermost)
      op_insert(op, outermost->block, outermost);
  }
}

static bool is_same_element(const Op *a, const Op *b) {
  return (b->code == OP_MEMREF_LOAD || b->code == OP_MEMREF_STORE) &&
         accessed_memref(a) == accessed_memref(b) &&
         SAME_LIST(op_group(a, "indices"), op_group(b, "indices"));
}

// An empty loop may name an element that does not exist.
static bool may_touch_outside(const Op *store, const Op *loop, const Map *never_empty) {
  FOR_EACH_OP (op, loop->block)
    if (is_same_element(store, op))
      return true;
  return known_trips(loop) > 0 || map_get(never_empty, loop_index(loop));
}

static bool can_carry(const Op *store, const Op *loop, const Map *never_empty) {
  if (store->code != OP_MEMREF_STORE || !are_defined_outside(op_group(store, "indices"), loop))
    return false;
  FOR_EACH (access, accesses_in(loop))
    if (accessed_memref(access) == accessed_memref(store) &&
        (access->block != store->block || !is_same_element(store, access)))
      return false;
  return may_touch_outside(store, loop, never_empty);
}

// Returns the loop that takes the place of `loop`.
static Op *carry_element(Op *loop, Op *model) {
  Builder b = builder_before(loop);
  Block *body = op_body(loop, 0);
  Value *memref = accessed_memref(model);
  Values indices = COPY(b.ctx, op_group(model, "indices"));
  OpParts parts = op_parts(loop);
  PUSH(b.ctx, LAST(parts.groups), load(&b, memref, indices));
  PUSH(b.ctx, parts.types, memref->type->element);
  Value *current = block_add_arg(body, memref->type->element);
  FOR_EACH_OP (op, body) {
    if (accessed_memref(op) == memref) {
      current = is_write(op) ? op->operands.at[0] : current;
      op_replace(op, VALUES(current));
    }
  }
  Values yields = COPY(b.ctx, body->last->operands);
  PUSH(b.ctx, yields, current);
  op_set_group(body->last, "results", yields);
  Op *carrying = build(&b, OP_SCF_FOR, parts);
  store(&b, LAST(carrying->results), memref, indices);
  op_replace(loop, carrying->results);
  return carrying;
}

void keep_elements_in_registers(const Op *scope, const Map *never_empty) {
  Ops ops = nested_ops(scope);
  for (int i = ops.count - 1; i >= 0; i--) {
    Op *loop = ops.at[i];
    FOR_EACH (access, !loop->erased && loop->code == OP_SCF_FOR ? accesses_in(loop) : (Ops){0})
      if (!access->erased && op_parent(access) == loop && can_carry(access, loop, never_empty))
        loop = carry_element(loop, access);
  }
}
