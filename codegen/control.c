// Structured and unstructured control flow, as basic blocks and phis.
#include "codegen/control.h"

#include <llvm-c/DebugInfo.h>

#include "codegen/memref.h"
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

void continue_in(Generator *g, LLVMBasicBlockRef block) {
  LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(g->b));
  LLVMPositionBuilderAtEnd(g->b, block);
}

static void bind_all(Generator *g, Values values, Values sources) {
  for (int i = 0; i < values.count; i++)
    bind_parts(g, values.at[i], parts_of(g, sources.at[i]));
}

static void generate_scope(Generator *g, const Block *body, bool releases_stack) {
  LLVMValueRef saved = releases_stack ? save_stack(g) : NULL;
  generate_body(g, body);
  if (saved)
    restore_stack(g, saved);
}

static void emit_alloca_scope(Generator *g, const Op *op) {
  bool allocates = false;
  WALK (inner, op)
    allocates |= inner->code == OP_MEMREF_ALLOCA || inner->code == OP_LLVM_ALLOCA;
  generate_scope(g, op_body(op, 0), allocates);
  bind_all(g, op->results, op_body(op, 0)->last->operands);
}

// Copies of a loop of unknown length save nothing, and each must be predicted by itself.
static bool holds_open_loop(const Block *body) {
  FOR_EACH_OP (op, body)
    if (op->code == OP_SCF_WHILE)
      return true;
  return false;
}

// A loop's metadata starts with a reference to itself.
static void forbid_unrolling(Generator *g, LLVMValueRef latch) {
  const char *kind = "llvm.loop", *hint = "llvm.loop.unroll.disable";
  LLVMMetadataRef name = LLVMMDStringInContext2(g->llvm, hint, strlen(hint));
  LLVMMetadataRef members[] = {LLVMTemporaryMDNode(g->llvm, NULL, 0),
                               LLVMMDNodeInContext2(g->llvm, &name, 1)};
  LLVMMetadataRef node = LLVMMDNodeInContext2(g->llvm, members, COUNT_OF(members));
  LLVMMetadataReplaceAllUsesWith(members[0], node);
  LLVMSetMetadata(latch, LLVMGetMDKindIDInContext(g->llvm, kind, (unsigned)strlen(kind)),
                  LLVMMetadataAsValue(g->llvm, node));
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
  generate_scope(g, body, grows_stack(body));
  LLVMValueRef index = scalar(g, body->args.at[0]);
  LLVMValueRef next = (is_unsigned ? LLVMBuildNUWAdd : LLVMBuildNSWAdd)(g->b, index, step, "");
  LLVMValueRef again =
      known_int(op_value(op, "step")) == 1
          ? LLVMBuildICmp(g->b, less, next, upper, "")
          : LLVMBuildICmp(g->b, LLVMIntUGT, LLVMBuildSub(g->b, upper, index, ""), step, "");
  pass(g, SLICE(body->args, 0, 1), PARTS(next));
  pass(g, DROP(body->args, 1), all_parts(g, yields));
  pass(g, op->results, all_parts(g, yields));
  LLVMValueRef latch = LLVMBuildCondBr(g->b, again, loop, done);
  if (op_attr(op, "mlirc.rolled") || holds_open_loop(body))
    forbid_unrolling(g, latch);
  continue_in(g, done);
}

static void emit_while(Generator *g, const Op *op) {
  const Block *before = op_body(op, 0), *after = op_body(op, 1);
  LLVMBasicBlockRef test = block_with_args(g, before->args), loop = new_block(g),
                    done = new_block(g);
  jump(g, test, before->args, op->operands);
  continue_in(g, test);
  generate_scope(g, before, grows_stack(before));
  bind_all(g, after->args, op_group(before->last, "args"));
  bind_all(g, op->results, op_group(before->last, "args"));
  LLVMBuildCondBr(g->b, scalar(g, op_value(before->last, "condition")), loop, done);
  continue_in(g, loop);
  generate_scope(g, after, grows_stack(after));
  jump(g, test, before->args, after->last->operands);
  continue_in(g, done);
}

// Runs each of the op's regions from its entry, and joins them in a block that has the results.
static void generate_branches(Generator *g, const Op *op, const LLVMBasicBlockRef *entries) {
  for (int i = 0; i < op->regions.count && op_body(op, i); i++) {
    if (entries)
      continue_in(g, entries[i]);
    generate_blocks(g, op->regions.at[i]);
  }
  continue_in(g, map_get(&g->blocks, op));
}

static LLVMBasicBlockRef add_exit(Generator *g, const Op *op) {
  LLVMBasicBlockRef done = block_with_args(g, op->results);
  map_put(&g->blocks, op, done);
  return done;
}

static void emit_yield(Generator *g, const Op *op) {
  jump(g, map_get(&g->blocks, op_parent(op)), op_parent(op)->results, op->operands);
}

static void emit_if(Generator *g, const Op *op) {
  LLVMBasicBlockRef done = add_exit(g, op);
  LLVMBasicBlockRef entries[] = {new_block(g), op_body(op, 1) ? new_block(g) : done};
  LLVMBuildCondBr(g->b, scalar(g, op->operands.at[0]), entries[0], entries[1]);
  generate_branches(g, op, entries);
}

static void emit_index_switch(Generator *g, const Op *op) {
  add_exit(g, op);
  LIST(LLVMBasicBlockRef) entries = {0};
  PUSH(g->ctx, entries, new_block(g));
  LLVMValueRef choice = LLVMBuildSwitch(g->b, scalar(g, op->operands.at[0]), entries.at[0], 0);
  FOR_EACH (value, op_ints(op, "cases")) {
    PUSH(g->ctx, entries, new_block(g));
    LLVMAddCase(choice, int64(g, value), LAST(entries));
  }
  generate_branches(g, op, entries.at);
}

static void emit_execute_region(Generator *g, const Op *op) {
  add_exit(g, op);
  generate_branches(g, op, NULL);
}

void generate_blocks(Generator *g, const Region *region) {
  Blocks blocks = reverse_postorder(region);
  if (has_trait(region->op, FUNCTION))
    state_memref_facts(g, region->op, blocks.at[0]->args);
  FOR_EACH (block, DROP(blocks, 1))
    map_put(&g->blocks, block, block_with_args(g, block->args));
  FOR_EACH (block, blocks) {
    if (block != blocks.at[0])
      continue_in(g, map_get(&g->blocks, block));
    FOR_EACH_OP (op, block)
      generate_op(g, op);
  }
}

LLVMBasicBlockRef direct_edge(Generator *g, const Op *op, int successor) {
  const Block *target = op->successors.at[successor];
  pass(g, target->args, all_parts(g, successor_operands(op, successor)));
  return map_get(&g->blocks, target);
}

LLVMBasicBlockRef edge_to(Generator *g, const Op *op, int successor) {
  const Block *target = op->successors.at[successor];
  if (!target->args.count)
    return map_get(&g->blocks, target);
  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b), edge = new_block(g);
  continue_in(g, edge);
  LLVMBuildBr(g->b, direct_edge(g, op, successor));
  LLVMPositionBuilderAtEnd(g->b, current);
  return edge;
}

static void emit_branch(Generator *g, const Op *op) { LLVMBuildBr(g->b, direct_edge(g, op, 0)); }

static void emit_conditional_branch(Generator *g, const Op *op) {
  LLVMBasicBlockRef if_true = edge_to(g, op, 0), if_false = edge_to(g, op, 1);
  LLVMBuildCondBr(g->b, scalar(g, op->operands.at[0]), if_true, if_false);
}

// Of two cases with one value, the first counts.
static void emit_switch(Generator *g, const Op *op) {
  LLVMValueRef flag = scalar(g, op->operands.at[0]);
  LIST(LLVMBasicBlockRef) edges = {0};
  for (int i = 0; i < op->successors.count; i++)
    PUSH(g->ctx, edges, edge_to(g, op, i));
  LLVMValueRef choice = LLVMBuildSwitch(g->b, flag, edges.at[0], 0);
  Map seen = scratch_map(g->ctx);
  for (int i = 1; i < edges.count; i++) {
    const Attr *value = dense_element(densify(op_attr(op, "case_values")), i - 1);
    if (map_add(&seen, value))
      LLVMAddCase(choice, llvm_constant(g, value, LLVMTypeOf(flag)), edges.at[i]);
  }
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
    [OP_CF_SWITCH] = emit_switch,
    [OP_MEMREF_ALLOCA_SCOPE] = emit_alloca_scope,
    [OP_SCF_EXECUTE_REGION] = emit_execute_region,
    [OP_SCF_FOR] = emit_for,
    [OP_SCF_IF] = emit_if,
    [OP_SCF_INDEX_SWITCH] = emit_index_switch,
    [OP_SCF_PARALLEL] = emit_parallel,
    [OP_SCF_WHILE] = emit_while,
    [OP_SCF_YIELD] = emit_yield,
};
