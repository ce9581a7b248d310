// Structured and unstructured control flow, as basic blocks and phis.
#include "codegen/generator.h"
#include "frontend/ir/cfg.h"

// A new block with a phi for each part of `args` that their types leave open.
static LLVMBasicBlockRef block_with_args(Generator *g, Values args) {
  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b), block = new_block(g);
  LLVMPositionBuilderAtEnd(g->b, block);
  FOR_EACH (arg, args) {
    Parts parts = part_templates(g, arg->type);
    for (int i = 0; i < parts.count; i++)
      if (LLVMIsPoison(parts.at[i]))
        parts.at[i] = LLVMBuildPhi(g->b, LLVMTypeOf(parts.at[i]), "");
    bind_parts(g, arg, parts);
  }
  LLVMPositionBuilderAtEnd(g->b, current);
  return block;
}

// Records that the current block passes `parts` to `args`.
static void pass(Generator *g, Values args, Parts parts) {
  LLVMBasicBlockRef from = LLVMGetInsertBlock(g->b);
  FOR_EACH (phi, all_parts(g, args)) {
    if (LLVMIsAPHINode(phi))
      LLVMAddIncoming(phi, parts.at, &from, 1);
    parts.at++;
  }
}

static void jump(Generator *g, LLVMBasicBlockRef to, Values args, Values values) {
  pass(g, args, all_parts(g, values));
  LLVMBuildBr(g->b, to);
}

// Blocks are laid out in the order in which they are filled.
static void continue_in(Generator *g, LLVMBasicBlockRef block) {
  LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(g->b));
  LLVMPositionBuilderAtEnd(g->b, block);
}

static void bind_all(Generator *g, Values values, Values sources) {
  for (int i = 0; i < values.count; i++)
    bind_parts(g, values.at[i], parts_of(g, sources.at[i]));
}

// With a step above 1 the index could pass the type's limit, so the loop tests the distance left.
static void emit_for(Generator *g, const Op *op) {
  const Block *body = op_body(op, 0);
  Values inits = op_group(op, "inits"), yields = body->last->operands;
  LLVMValueRef lower = scalar(g, op_value(op, "lower")), upper = scalar(g, op_value(op, "upper"));
  LLVMValueRef step = scalar(g, op_value(op, "step"));
  bool is_unsigned = op_attr(op, "unsignedCmp");
  LLVMIntPredicate less = is_unsigned ? LLVMIntULT : LLVMIntSLT;
  LLVMBasicBlockRef loop = block_with_args(g, body->args), done = block_with_args(g, op->results);
  pass(g, SLICE(body->args, 0, 1), PARTS(lower));
  pass(g, DROP(body->args, 1), all_parts(g, inits));
  pass(g, op->results, all_parts(g, inits));
  LLVMBuildCondBr(g->b, LLVMBuildICmp(g->b, less, lower, upper, ""), loop, done);

  continue_in(g, loop);
  generate_body(g, body);
  LLVMValueRef index = scalar(g, body->args.at[0]);
  LLVMValueRef next = (is_unsigned ? LLVMBuildNUWAdd : LLVMBuildNSWAdd)(g->b, index, step, "");
  LLVMValueRef again =
      known_int(op_value(op, "step")) == 1
          ? LLVMBuildICmp(g->b, less, next, upper, "")
          : LLVMBuildICmp(g->b, LLVMIntUGT, LLVMBuildSub(g->b, upper, index, ""), step, "");
  pass(g, SLICE(body->args, 0, 1), PARTS(next));
  pass(g, DROP(body->args, 1), all_parts(g, yields));
  pass(g, op->results, all_parts(g, yields));
  LLVMBuildCondBr(g->b, again, loop, done);
  continue_in(g, done);
}

static void emit_while(Generator *g, const Op *op) {
  const Block *before = op_body(op, 0), *after = op_body(op, 1);
  LLVMBasicBlockRef test = block_with_args(g, before->args), loop = new_block(g),
                    done = new_block(g);
  jump(g, test, before->args, op->operands);
  continue_in(g, test);
  generate_body(g, before);
  bind_all(g, after->args, op_group(before->last, "args"));
  bind_all(g, op->results, op_group(before->last, "args"));
  LLVMBuildCondBr(g->b, scalar(g, op_value(before->last, "condition")), loop, done);
  continue_in(g, loop);
  generate_body(g, after);
  jump(g, test, before->args, after->last->operands);
  continue_in(g, done);
}

static void emit_if(Generator *g, const Op *op) {
  LLVMBasicBlockRef done = block_with_args(g, op->results);
  LLVMBasicBlockRef branches[] = {new_block(g), op_body(op, 1) ? new_block(g) : done};
  LLVMBuildCondBr(g->b, scalar(g, op->operands.at[0]), branches[0], branches[1]);
  for (int i = 0; i < 2 && op_body(op, i); i++) {
    continue_in(g, branches[i]);
    generate_body(g, op_body(op, i));
    jump(g, done, op->results, op_body(op, i)->last->operands);
  }
  continue_in(g, done);
}

void generate_blocks(Generator *g, const Region *region) {
  Blocks blocks = reverse_postorder(region);
  FOR_EACH (block, DROP(blocks, 1))
    map_put(&g->blocks, block, block_with_args(g, block->args));
  FOR_EACH (block, blocks) {
    if (block != blocks.at[0])
      continue_in(g, map_get(&g->blocks, block));
    FOR_EACH_OP (op, block)
      generate_op(g, op);
  }
}

// Where a branch goes for one successor. A phi cannot tell two edges from one block apart, so
// those that pass values get a block of their own.
static LLVMBasicBlockRef edge_to(Generator *g, const Op *op, int successor) {
  const Block *target = op->successors.at[successor];
  if (!target->args.count)
    return map_get(&g->blocks, target);
  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b), edge = new_block(g);
  continue_in(g, edge);
  jump(g, map_get(&g->blocks, target), target->args, successor_operands(op, successor));
  LLVMPositionBuilderAtEnd(g->b, current);
  return edge;
}

static void emit_branch(Generator *g, const Op *op) {
  jump(g, map_get(&g->blocks, op->successors.at[0]), op->successors.at[0]->args, op->operands);
}

static void emit_conditional_branch(Generator *g, const Op *op) {
  LLVMBasicBlockRef if_true = edge_to(g, op, 0), if_false = edge_to(g, op, 1);
  LLVMBuildCondBr(g->b, scalar(g, op->operands.at[0]), if_true, if_false);
}

static void emit_assert(Generator *g, const Op *op) {
  LLVMBasicBlockRef holds = new_block(g), fails = new_block(g);
  LLVMBuildCondBr(g->b, scalar(g, op->operands.at[0]), holds, fails);
  continue_in(g, fails);
  LLVMValueRef where = location_string(g);
  call_external(g, "mlirc_fail", NULL, PARTS(where, string_constant(g, op_attr(op, "msg")->bytes)));
  LLVMBuildUnreachable(g->b);
  continue_in(g, holds);
}

Emitter *const control_emitters[OP_COUNT] = {
    [OP_CF_ASSERT] = emit_assert,
    [OP_CF_BR] = emit_branch,
    [OP_CF_COND_BR] = emit_conditional_branch,
    [OP_SCF_FOR] = emit_for,
    [OP_SCF_IF] = emit_if,
    [OP_SCF_PARALLEL] = emit_parallel,
    [OP_SCF_WHILE] = emit_while,
};
