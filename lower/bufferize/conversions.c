// Where tensors meet the program's own memrefs. A tensor holds what its memref held at to_tensor,
// so it can be a view only if nothing changes the memref while the tensor is needed. A memref from
// to_buffer is freed after its last use, which counts.c finds at run time if it escapes.
#include "frontend/dialect/linalg.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/steps.h"

static bool only_reads(const Use *use) {
  const Op *op = use->user;
  if (op->code == OP_LINALG_GENERIC)
    return use_index(use) < input_count(op);
  return has_only_effects(op, READS | ALLOCATES) ? !has_trait(op, FORWARDS)
                                                 : op->code == OP_MEMREF_COPY && !use_index(use);
}

static bool is_changed_while_needed(const Ownership *o, const Op *to_tensor) {
  const Block *home = to_tensor->block;
  Lifetime lifetime = lifetime_of(o, op_result(to_tensor));
  const Op *last = to_tensor;
  FOR_EACH (use, lifetime.uses) {
    const Op *op = ancestor_in(use->user, home->region);
    last = op->block == home && comes_before(last, op) ? op : last;
  }
  bool outlives_block = is_live_out(&lifetime, home);
  FOR_EACH (use, uses_of_storage(to_tensor->operands.at[0])) {
    const Op *op = only_reads(use) ? NULL : ancestor_in(use->user, home->region);
    if (!op || (op->block == home && comes_before(op, to_tensor)))
      continue;
    if (outlives_block || (op->block == home && !comes_before(last, op)))
      return true;
  }
  return lifetime.escapes;
}

static void settle_to_tensor(const Ownership *o, Op *op) {
  Strides strides;
  const Type *source = operand_type(op, 0);
  if (is_unranked(source) || source->memory_space || !find_strides(source, &strides) ||
      is_changed_while_needed(o, op))
    op_set_attr(op, "restrict", NULL);
  if (o->options->remarks && !op_attr(op, "restrict"))
    report(o->ctx, SEVERITY_REMARK, op->loc,
           "a %s is copied here, since it may change while the tensor is needed",
           type_text(source));
}

static void settle_to_buffer(const Ownership *o, Op *op) {
  Lifetime lifetime = lifetime_of(o, op_result(op));
  bool is_written = false;
  FOR_EACH (use, lifetime.uses)
    is_written |= is_memref(used_value(use)->type) && !only_reads(use);
  bool can_view = (op_attr(op, "read_only") || !is_written) && !lifetime.escapes &&
                  always_has_layout(buffer_type(operand_type(op, 0)), result_type(op));
  op_set_attr(op, "read_only", can_view ? unit_attr(o->ctx) : NULL);
}

void settle_conversions(const Ownership *o, const Op *module) {
  WALK (op, module)
    if (op->code == OP_BUFFERIZATION_TO_BUFFER && is_dense(operand_type(op, 0)))
      settle_to_buffer(o, op);
  WALK (op, module)
    if (op->code == OP_BUFFERIZATION_TO_TENSOR)
      settle_to_tensor(o, op);
}
