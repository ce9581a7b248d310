// From tensors to buffers. ownership.h has the idea; this file first puts the IR in the form that
// the analysis expects, and then runs the steps.
#include "frontend/ir/cfg.h"
#include "frontend/ir/encoding.h"
#include "lower/bufferize/ownership.h"
#include "lower/emit/memory.h"
#include "lower/passes.h"
#include "lower/simplify/rewrites.h"

// A larger splat is filled in when it is needed, rather than stored in the program.
enum { LARGEST_STORED_SPLAT = 64 };

static void rewrite_constant(Builder *b, Op *op) {
  const Type *type = result_type(op), *dense = with_encoding(type, NULL);
  const Attr *value = op_attr(op, "value");
  if (is_sparse(type)) {
    Attr retyped = *value;
    retyped.type = dense;
    Op *plain = BUILD(b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", make_attr(b->ctx, retyped)}));
    op_replace(op, VALUES(cast(b, OP_SPARSE_CONVERT, op_result(plain), type)));
  } else if (is_splat(value) && element_count(type) > LARGEST_STORED_SPLAT) {
    op_replace(op,
               fill(b, constant(splat_value(value)), empty_tensor(b, type, NO_VALUES))->results);
  }
}

// Only a branch can take one of two buffers and free the other.
static void rewrite_select(Builder *b, Op *op) {
  Branch branch = if_begin(b, op->operands.at[0]);
  if_else(b, &branch, VALUES(op->operands.at[1]));
  op_replace(op, if_end(b, &branch, VALUES(op->operands.at[2])));
}

// Copies and frees that belong to one edge then have a block to go in.
static void split_edges(Op *branch) {
  for (int i = 0; i < branch->successors.count; i++) {
    Block *edge = region_add_block(branch->block->region, block_create(branch->ctx, NO_TYPES));
    Builder b = builder_at_end(edge, branch->loc);
    BUILD(&b, OP_CF_BR, successor_operands(branch, i),
          .successors = BLOCKS(branch->successors.at[i]));
    set_successor_operands(branch, i, NO_VALUES);
    branch->successors.at[i] = edge;
  }
}

static void prepare(Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_BUFFERIZATION_DEALLOC_TENSOR)
    op_erase(op);
  else if (op->code == OP_ARITH_CONSTANT && is_tensor(result_type(op)))
    rewrite_constant(&b, op);
  else if (op->code == OP_ARITH_SELECT && is_tensor(result_type(op)))
    rewrite_select(&b, op);
  else if (op->successors.count > 1)
    split_edges(op);
  FOR_EACH (region, op->regions)
    remove_unreachable_blocks(region);
}

static bool any_tensor(Types types) {
  FOR_EACH (type, types)
    if (is_tensor(type))
      return true;
  return false;
}

static bool has_tensors(const Op *module) {
  WALK (op, module) {
    const Type *signature = has_trait(op, FUNCTION) ? signature_of(op) : NULL;
    if (signature ? any_tensor(signature->inputs) || any_tensor(signature->results)
                  : any_tensor(types_of(op->results)))
      return true;
  }
  return false;
}

void bufferize(Op *module, const LowerOptions *options) {
  if (!has_tensors(module))
    return;
  WALK (op, module)
    prepare(op);
  remove_dead_ops(module);
  Ownership ownership = analyze_ownership(module);
  insert_copies(&ownership, module);
  remove_dead_ops(module);
  insert_frees(&ownership, module);
  convert_to_buffers(module, options);
}
