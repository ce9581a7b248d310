#include "lower/bufferize/chains.h"

#include "frontend/ir/cfg.h"

Value *origin_of(const Chains *chains, Value *tensor) {
  Value *origin = map_get(&chains->origins, tensor);
  return origin ? origin : tensor;
}

bool is_destination(const Use *use) {
  const Op *op = use->user;
  const char *name = info_of(op)->destination;
  Values group = name ? op_group(op, name) : NO_VALUES;
  Value **operand = op->operands.at + use_index(use);
  return group.count && operand >= group.at && operand < group.at + group.count;
}

bool continues_chain(const Chains *chains, const Use *use) {
  return is_destination(use) || map_get(&chains->kept_uses, use);
}

bool is_branching(const Op *op) {
  FOR_EACH (region, op->regions)
    if (region->blocks.count > 1)
      return false;
  return op->regions.count && has_trait(op, FORWARDS) && !has_trait(op, LOOP);
}

Value *carried_argument(const Op *loop, int init) {
  Values args = op_body(loop, 0)->args;
  return args.at[args.count - loop->results.count + init];
}

static void keep(Chains *chains, Value *outer, Values holders, Uses uses) {
  FOR_EACH (holder, holders) {
    map_put(&chains->kept, holder, outer);
    if (holder->op)
      map_put(&chains->origins, holder, origin_of(chains, outer));
  }
  FOR_EACH (use, uses)
    map_add(&chains->kept_uses, use);
}

static void follow_counted_loop(Chains *chains, const Op *loop, int i) {
  const Use *init = &loop->uses[loop->operands.count - loop->results.count + i];
  Value *arg = carried_argument(loop, i);
  const Op *yield = op_body(loop, 0)->last;
  if (loop->code == OP_SCF_FORALL)
    keep(chains, used_value(init), VALUES(arg, loop->results.at[i]), USES(init));
  else if (origin_of(chains, yield->operands.at[i]) == arg)
    keep(chains, used_value(init), VALUES(arg, loop->results.at[i]), USES(init, &yield->uses[i]));
}

static void follow_while(Chains *chains, const Op *loop, int result) {
  const Block *before = op_body(loop, 0), *after = op_body(loop, 1);
  const Use *passed = &before->last->uses[1 + result];
  Value *arg = origin_of(chains, used_value(passed)), *inner = after->args.at[result];
  if (arg->block == before && origin_of(chains, after->last->operands.at[arg->index]) == inner)
    keep(chains, loop->operands.at[arg->index], VALUES(arg, inner, loop->results.at[result]),
         USES(&loop->uses[arg->index], passed, &after->last->uses[arg->index]));
}

static void follow_branches(Chains *chains, const Op *op, int result) {
  Value *common = origin_of(chains, op_body(op, 0)->last->operands.at[result]);
  Uses yields = {0};
  FOR_EACH (region, op->regions) {
    PUSH(op->ctx, yields, &region->blocks.at[0]->last->uses[result]);
    if (origin_of(chains, used_value(LAST(yields))) != common)
      return;
  }
  if (!is_defined_inside(common, op))
    keep(chains, common, VALUES(op->results.at[result]), yields);
}

static bool is_chained(const Value *value) {
  return is_dense(value->type) && !is_unranked(value->type);
}

static void follow_result(Chains *chains, const Op *op, Value *result) {
  Value *previous = op->code == OP_TENSOR_CAST ? op->operands.at[0] : destination_of(result);
  if (op->code == OP_SCF_FOR || op->code == OP_SCF_FORALL)
    follow_counted_loop(chains, op, result->index);
  else if (op->code == OP_SCF_WHILE)
    follow_while(chains, op, result->index);
  else if (is_branching(op))
    follow_branches(chains, op, result->index);
  else if (previous && is_chained(previous))
    map_put(&chains->origins, result, origin_of(chains, previous));
}

static void follow_op(Chains *chains, const Op *op) {
  FOR_EACH (region, op->regions)
    FOR_EACH (block, reverse_postorder(region))
      FOR_EACH_OP (inner, block)
        follow_op(chains, inner);
  FOR_EACH (result, op->results)
    if (is_chained(result))
      follow_result(chains, op, result);
}

Chains find_chains(const Op *module) {
  Chains chains = {scratch_map(module->ctx), scratch_map(module->ctx), scratch_map(module->ctx)};
  follow_op(&chains, module);
  return chains;
}
