// Dominators come from the semi-NCA algorithm of Georgiadis and Tarjan. Each block then gets an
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

// Nodes sit in an array in depth-first preorder, so their addresses compare in that order.
typedef struct Node Node;
typedef LIST(Node *) Nodes;

struct Node {
  Node *parent;   // in the search, and in the end among the dominators
  Node *semi;     // the first node with a path to this one through later nodes only
  Node *ancestor; // in the forest of finished nodes, whose paths get compressed
  Node *least;    // the first `semi` on the way to `ancestor`
  Nodes predecessors;
  int first, size, taken;
};

// Returns how many blocks are reachable.
static int search(const Region *region, Map *by_block, Node *nodes) {
  typedef struct {
    Block *block;
    Node *from;
  } Edge;
  Context *ctx = region->ctx;
  LIST(Edge) pending = {0};
  PUSH(ctx, pending, (Edge){region->blocks.at[0], nodes});
  int count = 0;
  while (pending.count) {
    Edge edge = pending.at[--pending.count];
    Node *node = map_get(by_block, edge.block);
    if (!node) {
      node = &nodes[count++];
      *node = (Node){edge.from, node, edge.from, node, .size = 1, .taken = 1};
      map_put(by_block, edge.block, node);
      FOR_EACH (successor, successors_of(edge.block))
        PUSH(ctx, pending, (Edge){successor, node});
    }
    PUSH(ctx, node->predecessors, edge.from);
  }
  return count;
}

// The first `semi` among `node` and its ancestors that come after `limit`.
static Node *least_semi(Context *ctx, Node *node, const Node *limit, Nodes *path) {
  for (Node *step = node; step->ancestor > limit; step = step->ancestor)
    PUSH(ctx, *path, step);
  while (path->count) {
    Node *step = path->at[--path->count];
    step->least = MIN(step->least, step->ancestor->least);
    step->ancestor = step->ancestor->ancestor;
  }
  return node->least;
}

static void find_parents(Context *ctx, Node *nodes, int count) {
  Nodes path = {0};
  for (Node *node = &nodes[count - 1]; node > nodes; node--) {
    FOR_EACH (predecessor, node->predecessors) {
      Node *semi = predecessor <= node ? predecessor : least_semi(ctx, predecessor, node, &path);
      node->semi = MIN(node->semi, semi);
    }
    node->least = node->semi;
  }
  for (Node *node = nodes + 1; node < nodes + count; node++)
    while (node->parent > node->semi)
      node->parent = node->parent->parent;
}

Dominators find_dominators(const Region *region) {
  Dominators tree = {scratch_map(region->ctx)};
  Node *nodes = NEW_ARRAY(&region->ctx->scratch, Node, region->blocks.count);
  int count = region->blocks.count ? search(region, &tree.nodes, nodes) : 0;
  if (count)
    find_parents(region->ctx, nodes, count);
  for (int i = count - 1; i > 0; i--)
    nodes[i].parent->size += nodes[i].size;
  for (int i = 1; i < count; i++) {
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
