// From tensors to buffers. ownership.h has the idea, and steps.h says what each step does.
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/steps.h"
#include "lower/simplify/rewrites.h"

static bool has_tensors(const Op *module) {
  WALK (op, module)
    if (has_trait(op, FUNCTION) ? mentions_tensors(signature_of(op))
                                : touches(op, mentions_tensors))
      return true;
  return false;
}

static Map find_allocations(const Op *module) {
  Map allocations = scratch_map(module->ctx);
  WALK (op, module)
    if (op->code == OP_MEMREF_ALLOC)
      map_add(&allocations, op);
  return allocations;
}

void bufferize(Op *module, const LowerOptions *options) {
  lower_buffer_ops(module);
  if (!has_tensors(module))
    return;
  Map program_allocations = find_allocations(module);
  remove_dead_ops(module);
  eliminate_common_subexpressions(module, options); // so that equal windows have equal operands
  normalize_for_buffers(module);
  remove_dead_ops(module);

  Ownership o = analyze_ownership(module, options);
  make_fresh_tensors(&o, module);
  remove_dead_ops(module);
  place_in_destinations(&o, module);
  settle_conversions(&o, module);
  make_contiguous(&o, module);
  insert_copies(&o, module);
  decide_loans(&o, module);
  o.chains = find_chains(module);
  make_contiguous(&o, module); // now also what loans have put in strided storage
  reuse_inputs(&o, module);
  remove_dead_ops(module);
  o.chains = find_chains(module);
  insert_frees(&o, module);

  convert_to_buffers(&o, module);
  recycle_buffers(module, &program_allocations);
  count_references(module, options);
}
