// Upgrades that need an op's parsed regions, or a whole module. The IR is not yet verified.
#include "frontend/text/older/older.h"

static bool is_marked(const Parser *p, const Op *op) {
  return map_get(&p->file->notes, op->loc.at);
}

static Block *only_block(const Op *op) {
  return op->regions.count == 1 && op->regions.at[0]->blocks.count == 1 ? op_body(op, 0) : NULL;
}

// There was an scf.reduce for each result, anywhere in the body, and scf.yield ended it.
static void merge_reductions(const Op *parallel) {
  Block *body = only_block(parallel);
  Ops parts = {0};
  for (Op *op = body ? body->first : NULL; op; op = op->next)
    if (op->code == OP_SCF_REDUCE || (op->code == OP_SCF_YIELD && !op->operands.count))
      PUSH(op->ctx, parts, op);
  if (!parts.count || (parts.count == 1 && parts.at[0]->code == OP_SCF_REDUCE))
    return;
  OpParts merged = {.loc = parts.at[0]->loc};
  FOR_EACH (part, parts) {
    APPEND(part->ctx, merged.operands, part->operands);
    FOR_EACH (region, part->regions)
      if (region->blocks.count && region->blocks.at[0]->first)
        PUSH(part->ctx, merged.regions, region);
  }
  op_insert(op_create(parallel->ctx, OP_SCF_REDUCE, merged), body, NULL);
  FOR_EACH (part, parts)
    op_erase(part);
}

// Each insert names the initial tensor of a result, where today it names the block's argument.
static void redirect_inserts(const Op *forall) {
  const Block *body = only_block(forall), *inserts = only_block(body->last);
  Values outs = DROP(body->args, body->args.count - forall->results.count);
  for (Op *op = inserts ? inserts->first : NULL; op && outs.count; op = op->next) {
    if (op->operands.count > 1 && is_tensor(operand_type(op, 1))) {
      op_set_operand(op, 1, outs.at[0]);
      outs = DROP(outs, 1);
    }
  }
}

// ---- Updates of a sparse tensor in place, which become a chain of values through loops and ifs.

typedef struct {
  Value *tensor;
  Map updates; // and the ops around them
} Chain;

static Value *follow_block(const Chain *chain, Block *block, Value *current);

static void append_operand(Op *op, Value *value) {
  int slot = op->schema->operand_slot_count - 1;
  Values values = op_slot(op, slot);
  PUSH(op->ctx, values, value);
  op_set_slot(op, slot, values);
}

static Value *carry_through(const Chain *chain, Op *op, Value *current) {
  bool is_loop = op->code == OP_SCF_FOR || op->code == OP_SCF_WHILE;
  REQUIRE(op, is_loop || op->code == OP_SCF_IF,
          "cannot update a sparse tensor in place; write 'tensor.insert' and pass on its result");
  FOR_EACH (region, op->regions) {
    if (!region->blocks.count)
      op_insert(op_create(op->ctx, OP_SCF_YIELD, (OpParts){.loc = op->loc}),
                region_add_block(region, block_create(op->ctx, NO_TYPES)), NULL);
    Block *block = region->blocks.at[0];
    Value *last =
        follow_block(chain, block, is_loop ? block_add_arg(block, current->type) : current);
    REQUIRE(op, block->last && has_trait(block->last, FORWARDS) && !block->last->successors.count,
            "has a block with no terminator");
    append_operand(block->last, last);
  }
  if (is_loop)
    append_operand(op, current);
  OpParts parts = op_parts(op);
  PUSH(op->ctx, parts.types, current->type);
  Op *longer = op_create(op->ctx, op->code, parts);
  op_insert(longer, op->block, op);
  op_replace(op, longer->results);
  return LAST(longer->results);
}

static Value *follow_block(const Chain *chain, Block *block, Value *current) {
  FOR_EACH_OP (op, block) {
    for (int i = 0; i < op->operands.count; i++)
      if (op->operands.at[i] == chain->tensor)
        op_set_operand(op, i, current);
    if (map_get(&chain->updates, op))
      current = op->regions.count ? carry_through(chain, op, current) : op_result(op);
    else
      FOR_EACH (region, op->regions)
        FOR_EACH (inner, region->blocks)
          follow_block(chain, inner, current);
  }
  return current;
}

static bool is_in_place_update(const Parser *p, const Op *op) {
  return op->results.count == 1 && is_tensor(result_type(op)) && !op->regions.count &&
         is_marked(p, op);
}

static void chain_updates(Parser *p, const Op *first) {
  Chain chain = {.updates = scratch_map(p->ctx)};
  FOR_EACH (operand, first->operands)
    if (is_tensor(operand->type))
      chain.tensor = operand;
  Block *home = defining_block(chain.tensor);
  REQUIRE(first, home, "cannot update a sparse tensor in place before its definition");
  FOR_EACH_USE (use, chain.tensor) {
    const Op *user = ancestor_in(use->user, home->region);
    REQUIRE(first, user && user->block == home,
            "cannot update a sparse tensor in place across branches; pass on its result instead");
    if (!is_in_place_update(p, use->user))
      continue;
    map_put(&p->file->notes, use->user->loc.at, NULL);
    for (const Op *op = use->user; op && op != block_owner(home); op = op_parent(op))
      map_add(&chain.updates, op);
  }
  follow_block(&chain, home, chain.tensor);
}

void upgrade_structure(Parser *p, Op *op) {
  if (op->code == OP_SCF_PARALLEL) {
    merge_reductions(op);
  } else if (op->code == OP_SCF_FORALL && is_marked(p, op)) {
    redirect_inserts(op);
  } else if (op->code == OP_FUNC_FUNC && p->file->has_in_place_updates) {
    p->file->has_in_place_updates = false;
    WALK (inner, op)
      if (is_in_place_update(p, inner))
        chain_updates(p, inner);
  }
}
