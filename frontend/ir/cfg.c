// Dominators come from the iteration of Cooper, Harvey and Kennedy. Each block then gets an
// interval that holds those of the blocks it dominates, so that a query is two comparisons.
#include "frontend/ir/cfg.h"

Blocks reverse_postorder(const Region *region) {
  typedef struct {
    Block *block;
    int remaining;
  } Visit;
  if (region->blocks.count <= 1)
    return SLICE(region->blocks, 0, region->blocks.count);
  Context *ctx = region->ctx;
  Blocks order = ZEROED(ctx, Blocks, region->blocks.count);
  int first = order.count;
  Map seen = scratch_map(ctx);
  LIST(Visit) stack = {0};
  for (Block *next = region->blocks.at[0]; next || stack.count;) {
    if (next && map_add(&seen, next))
      PUSH(ctx, stack, (Visit){next, successors_of(next).count});
    Visit *top = &LAST(stack);
    next = top->remaining ? successors_of(top->block).at[--top->remaining] : NULL;
    if (!next) {
      order.at[--first] = top->block;
      stack.count--;
    }
  }
  return DROP(order, first);
}

// Nodes sit in an array in reverse postorder, so their addresses compare in that order.
typedef struct Node {
  struct Node *parent;
  int first, size, taken;
} Node;

static Node *common_dominator(Node *a, Node *b) {
  while (a != b) {
    if (a > b)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

static void find_parents(const Dominators *tree, Blocks order, Node *nodes) {
  nodes[0].parent = &nodes[0];
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = 0; i < order.count; i++) {
      FOR_EACH (successor, successors_of(order.at[i])) {
        Node *node = map_get(&tree->nodes, successor);
        Node *parent = node->parent ? common_dominator(node->parent, &nodes[i]) : &nodes[i];
        changed |= parent != node->parent;
        node->parent = parent;
      }
    }
  }
}

Dominators find_dominators(const Region *region) {
  Dominators tree = {scratch_map(region->ctx)};
  Blocks order = reverse_postorder(region);
  Node *nodes = NEW_ARRAY(&region->ctx->scratch, Node, order.count);
  for (int i = 0; i < order.count; i++) {
    nodes[i].size = nodes[i].taken = 1;
    map_put(&tree.nodes, order.at[i], &nodes[i]);
  }
  find_parents(&tree, order, nodes);
  for (int i = order.count - 1; i > 0; i--)
    nodes[i].parent->size += nodes[i].size;
  for (int i = 1; i < order.count; i++) {
    nodes[i].first = nodes[i].parent->first + nodes[i].parent->taken;
    nodes[i].parent->taken += nodes[i].size;
  }
  return tree;
}

bool dominates(const Dominators *tree, const Block *a, const Block *b) {
  const Node *outer = map_get(&tree->nodes, a), *inner = map_get(&tree->nodes, b);
  return !inner ||
         (outer && outer->first <= inner->first && inner->first < outer->first + outer->size);
}

void remove_unreachable_blocks(Region *region) {
  Blocks order = reverse_postorder(region);
  if (order.count == region->blocks.count)
    return;
  Map reachable = scratch_map(region->ctx);
  FOR_EACH (block, order)
    map_add(&reachable, block);
  int kept = 0;
  FOR_EACH (block, region->blocks) {
    if (map_get(&reachable, block))
      region->blocks.at[kept++] = block;
    else
      while (block->last)
        op_erase(block->last);
  }
  region->blocks.count = kept;
}
