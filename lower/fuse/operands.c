// Adding operands to a generic, and dropping those that do not matter.
#include "lower/fuse/fuse.h"
#include "lower/simplify/rewrites.h"

typedef struct {
  Op *op;
  Attrs maps; // NULL for the operands that are dropped
} Pruning;

bool sizes_every_loop(Attrs maps) {
  uint64_t all = 0, sized = 0;
  FOR_EACH (map, maps) {
    for (int loop = 0; map && loop < map->dim_count; loop++) {
      all |= dim_bit(loop);
      sized |= result_of_dim(map, loop) >= 0 ? dim_bit(loop) : 0;
    }
  }
  return sized == all;
}

static bool can_drop(const Pruning *p, int operand) {
  Attrs others = COPY(p->op->ctx, p->maps);
  others.at[operand] = NULL;
  return sizes_every_loop(others);
}

static void mark_sources(Map *needed, const Block *body, Value *value) {
  for (Values pending = COPY(body->ctx, VALUES(value)); pending.count;) {
    const Value *next = pending.at[--pending.count];
    if (!map_add(needed, next) || !next->op || next->op->block != body)
      continue;
    APPEND(body->ctx, pending, next->op->operands);
    WALK (inner, next->op)
      APPEND(body->ctx, pending, inner->operands);
  }
}

static bool feeds_other_outputs(const Pruning *p, int output) {
  const Block *body = op_body(p->op, 0);
  int first = input_count(p->op);
  Map needed = scratch_map(p->op->ctx);
  for (int i = first; i < p->maps.count; i++)
    if (i != output && p->maps.at[i])
      mark_sources(&needed, body, body->last->operands.at[i - first]);
  return map_get(&needed, body->args.at[output]);
}

static Values drop_outputs(Pruning *p) {
  Op *op = p->op, *yield = op_body(op, 0)->last;
  int first = input_count(op), left = op->results.count;
  Values yields = {0}, results = {0};
  for (int i = 0; i < op->results.count; i++) {
    if (left > 1 && !op->results.at[i]->uses && !feeds_other_outputs(p, first + i) &&
        can_drop(p, first + i)) {
      p->maps.at[first + i] = NULL;
      left--;
    } else {
      PUSH(op->ctx, yields, yield->operands.at[i]);
      PUSH(op->ctx, results, op->results.at[i]);
    }
  }
  op_set_slot(yield, 0, yields);
  return results;
}

static void drop_inputs(Pruning *p) {
  Values args = op_body(p->op, 0)->args, operands = p->op->operands;
  for (int i = input_count(p->op) - 1; i >= 0; i--) {
    for (int same = 0; same < i; same++)
      if (operands.at[same] == operands.at[i] && p->maps.at[same] == p->maps.at[i])
        replace_uses(args.at[i], args.at[same]);
    if (!args.at[i]->uses && can_drop(p, i))
      p->maps.at[i] = NULL;
  }
}

Op *prune_operands(Op *generic) {
  Context *ctx = generic->ctx;
  Pruning p = {generic, COPY(ctx, indexing_maps(generic))};
  Values results = drop_outputs(&p);
  remove_dead_ops(generic);
  drop_inputs(&p);

  Block *body = op_body(generic, 0);
  Values operands = {0}, args = {0};
  Attrs maps = {0};
  for (int i = 0; i < p.maps.count; i++) {
    if (p.maps.at[i]) {
      PUSH(ctx, operands, generic->operands.at[i]);
      PUSH(ctx, args, body->args.at[i]);
      PUSH(ctx, maps, p.maps.at[i]);
    }
  }
  if (maps.count == p.maps.count)
    return generic;
  block_set_args(body, args);
  Builder b = builder_before(generic);
  int inputs = operands.count - results.count;
  Op *pruned = build_generic(&b, SLICE(operands, 0, inputs), DROP(operands, inputs), maps,
                             reduction_loops(generic), generic->regions.at[0]);
  for (int i = 0; i < results.count; i++)
    replace_uses(results.at[i], pruned->results.at[i]);
  op_erase(generic);
  return pruned;
}

Op *add_inputs(Op *generic, Values inputs, Attrs maps) {
  Context *ctx = generic->ctx;
  Values args = {0};
  FOR_EACH (input, inputs)
    PUSH(ctx, args, value_create(scalar_of(input->type)));
  APPEND(ctx, args, op_body(generic, 0)->args);
  block_set_args(op_body(generic, 0), args);
  APPEND(ctx, inputs, op_group(generic, "inputs"));
  APPEND(ctx, maps, indexing_maps(generic));
  Builder b = builder_before(generic);
  Op *wider = build_generic(&b, inputs, op_group(generic, "outputs"), maps,
                            reduction_loops(generic), generic->regions.at[0]);
  op_replace(generic, wider->results);
  return wider;
}
