// Where ops are: blocks, regions, order, nesting and symbol tables.
#include "frontend/ir/op.h"

// Ops are numbered this far apart, so that most insertions find a free number.
static const int64_t order_gap = INT64_C(1) << 20;

Region *region_create(Context *ctx) {
  Region *region = NEW(&ctx->arena, Region);
  region->ctx = ctx;
  return region;
}

Block *block_create(Context *ctx, Types arg_types) {
  Block *block = NEW(&ctx->arena, Block);
  block->ctx = ctx;
  block->ordered = true;
  FOR_EACH (type, arg_types)
    block_add_arg(block, type);
  return block;
}

Block *region_add_block(Region *region, Block *block) {
  block->region = region;
  LIST_PUSH(&region->ctx->arena, region->blocks, block);
  return block;
}

static Value *adopt_arg(Block *block, Value *arg) {
  arg->block = block;
  arg->index = block->args.count;
  LIST_PUSH(&block->ctx->arena, block->args, arg);
  return arg;
}

Value *block_add_arg(Block *block, const Type *type) {
  return adopt_arg(block, value_create(type));
}

void block_set_args(Block *block, Values args) {
  block->args = NO_VALUES;
  FOR_EACH (arg, args)
    adopt_arg(block, arg);
}

static void register_symbol(Op *op) {
  Block *block = op->block;
  if (!has_trait(op, SYMBOL) || !symbol_name(op))
    return;
  if (!block->symbols) {
    block->symbols = NEW(&op->ctx->arena, Map);
    block->symbols->arena = &op->ctx->arena;
  }
  map_put(block->symbols, symbol_name(op), op);
}

static void take_order(Op *op) {
  int64_t low = op->prev ? op->prev->order : 0;
  op->order = op->next ? low + (op->next->order - low) / 2 : low + order_gap;
  op->block->ordered &= op->order > low;
}

void op_insert(Op *op, Block *block, Op *before) {
  if (op->block) {
    *(op->prev ? &op->prev->next : &op->block->first) = op->next;
    *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  }
  op->block = block;
  if (!block)
    return;
  op->next = before;
  op->prev = before ? before->prev : block->last;
  *(op->prev ? &op->prev->next : &block->first) = op;
  *(op->next ? &op->next->prev : &block->last) = op;
  take_order(op);
  register_symbol(op);
}

void move_ops(Op *first, Block *block, Op *before) {
  for (Op *op = first, *next; op; op = next) {
    next = op->next;
    op_insert(op, block, before);
  }
}

bool comes_before(const Op *a, const Op *b) {
  Block *block = a->block;
  if (!block->ordered) {
    int64_t order = 0;
    FOR_EACH_OP (op, block)
      op->order = order += order_gap;
    block->ordered = true;
  }
  return a->order < b->order;
}

Op *enclosing(const Op *op, OpTraits traits) {
  Op *outer = op_parent(op);
  while (outer && !has_trait(outer, traits))
    outer = op_parent(outer);
  return outer;
}

Op *ancestor_in(const Op *op, const Region *region) {
  while (op && op->block && op->block->region != region)
    op = op_parent(op);
  return op && op->block ? (Op *)op : NULL;
}

bool is_inside(const Op *op, const Op *outer) {
  for (op = op_parent(op); op; op = op_parent(op))
    if (op == outer)
      return true;
  return false;
}

bool is_defined_inside(const Value *value, const Op *outer) {
  const Op *owner = is_floating(value) ? NULL : block_owner(defining_block(value));
  return owner && (owner == outer || is_inside(owner, outer));
}

static bool touches_memref(const Op *op) {
  FOR_EACH (operand, op->operands)
    if (is_memref(operand->type))
      return true;
  return false;
}

bool has_only_effects(const Op *op, OpTraits allowed) {
  // An op with a destination updates a tensor as a value, but writes to a memref.
  if (info_of(op)->destination && touches_memref(op))
    return false;
  if (!has_trait(op, PURE | BODY_EFFECTS | allowed))
    return false;
  FOR_EACH (region, op->regions)
    FOR_EACH (block, region->blocks)
      FOR_EACH_OP (inner, block)
        if (!has_only_effects(inner, allowed))
          return false;
  return true;
}

static void collect_ops(const Op *root, Ops *ops) {
  FOR_EACH (region, root->regions)
    FOR_EACH (block, region->blocks)
      FOR_EACH_OP (op, block) {
        PUSH(op->ctx, *ops, op);
        collect_ops(op, ops);
      }
}

Ops nested_ops(const Op *root) {
  Ops ops = {0};
  collect_ops(root, &ops);
  return ops;
}

Op *find_symbol(const Op *from, const char *name) {
  const Op *table = has_trait(from, SYMBOL_TABLE) ? from : enclosing(from, SYMBOL_TABLE);
  const Block *block = table ? op_body(table, 0) : NULL;
  name = intern(from->ctx, name);
  Op *symbol = block && block->symbols ? map_get(block->symbols, name) : NULL;
  return symbol && symbol->block == block && symbol_name(symbol) == name ? symbol : NULL;
}

Op *referenced_symbol(const Op *op, const char *name) {
  const Attr *reference = op_attr(op, name);
  Op *symbol = reference ? find_symbol(op, reference->bytes.at) : NULL;
  for (int i = 0; symbol && i < reference->elements.count; i++)
    symbol = has_trait(symbol, SYMBOL_TABLE)
                 ? find_symbol(symbol, reference->elements.at[i]->bytes.at)
                 : NULL;
  return symbol;
}

const char *fresh_symbol_name(const Op *from, const char *base) {
  const Op *table = has_trait(from, SYMBOL_TABLE) ? from : enclosing(from, SYMBOL_TABLE);
  const Map *symbols = op_body(table, 0)->symbols;
  const char *name = base;
  // Counting on from the table's size finds a free name at once, however many share the base.
  for (size_t number = symbols ? symbols->count : 0; find_symbol(table, name); number++)
    name = format(from->ctx, "%s_%zu", base, number);
  return name;
}

bool is_public(const Op *symbol) {
  const char *visibility = op_text(symbol, "sym_visibility");
  return !visibility || same_text(visibility, "public");
}

bool is_definition(const Op *symbol) {
  return (symbol->regions.count && op_body(symbol, 0)) || op_attr(symbol, "initial_value") ||
         op_attr(symbol, "value");
}
