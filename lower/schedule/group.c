#include "lower/schedule/group.h"

#include "frontend/dialect/shaped.h"
#include "lower/emit/memory.h"
#include "lower/heat/heat.h"
#include "lower/schedule/flat.h"

// Below that many iterations, vector code takes longer to compile than it ever saves.
enum { LEAST_ITERATIONS = 128, MOST_BODY_OPS = 1024, FARTHEST_NEIGHBOUR = 256 };

// Nothing that existed before a buffer was allocated can point into it.
static bool is_apart_from(const Value *allocation, const Value *other) {
  if (!is_allocation(allocation))
    return false;
  if (is_allocation(other) || defined_by(other, OP_MEMREF_GET_GLOBAL))
    return true;
  const Block *home = defining_block(other);
  const Op *beside = ancestor_in(allocation->op, home->region);
  if (!other->op && home == home->region->blocks.at[0])
    return beside;
  return beside && beside->block == home && (!other->op || comes_before(other->op, beside));
}

bool may_alias(Value *x, Value *y) {
  if (!is_memref(x->type) || !is_memref(y->type))
    return false;
  x = view_root(x);
  y = view_root(y);
  return x == y || !(is_apart_from(x, y) || is_apart_from(y, x) || is_constant_global(x) ||
                     is_constant_global(y));
}

bool replaces_contents(const Op *op, const Value *memref) {
  if (op->code != OP_LINALG_GENERIC || LAST(op->operands) != memref)
    return false;
  WALK (inner, op)
    if (!has_only_effects(inner, 0))
      return false;
  FOR_EACH (other, SLICE(op->operands, 0, op->operands.count - 1))
    if (view_root(other) == memref)
      return false;
  return overwrites_operand(op, op->operands.count - 1);
}

// The ops that touch the buffer's elements, through any view. Fails if one could keep its address.
static bool find_users(const Value *memref, Ops *users) {
  FOR_EACH_USE (use, memref) {
    Op *op = use->user;
    if (has_trait(op, VIEW)) {
      if (!find_users(op_result(op), users))
        return false;
    } else if (op->code == OP_LINALG_GENERIC || op->code == OP_MEMREF_COPY ||
               op->code == OP_MEMREF_DEALLOC || op->code == OP_FUNC_RETURN ||
               has_trait(op, READS) || op->code == OP_VECTOR_STORE ||
               op->code == OP_VECTOR_MASKEDSTORE ||
               (op->code == OP_MEMREF_STORE && use_index(use))) {
      PUSH(op->ctx, *users, op);
    } else if (op->code != OP_MEMREF_DIM) {
      return false;
    }
  }
  return true;
}

bool is_dead_after(const Value *memref, Ops ops) {
  const Op *last = LAST(ops), *next = NULL;
  Ops users = {0};
  if (!is_allocation(memref) || !find_users(memref, &users))
    return false;
  bool shared = false;
  FOR_EACH (user, users) {
    const Op *beside = ancestor_in(user, last->block->region);
    bool follows = beside && beside->block == last->block && comes_before(last, beside);
    if (follows && (!next || comes_before(beside, next)))
      next = beside;
    bool ours = user->code == OP_MEMREF_DEALLOC;
    FOR_EACH (op, ops)
      ours |= user == op;
    shared |= !ours;
  }
  return !shared || (next && (next->code == OP_MEMREF_DEALLOC || replaces_contents(next, memref)));
}

static bool fits_lanes(const Type *type) {
  if (is_float(type))
    return type->width == 16 || type->width == 32 || type->width == 64;
  return is_index(type) || is_bool(type) ||
         (is_signless(type) && type->width <= 64 && type->width == 8 * storage_size(type));
}

static const char *why_body_is_plain(const Op *generic) {
  const Block *body = op_body(generic, 0);
  int count = 0;
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (op->code == OP_LINALG_INDEX)
      continue;
    bool fits = has_trait(op, ELEMENTWISE) && has_trait(op, PURE) && !has_trait(op, MAY_TRAP) &&
                op->results.count == 1 && fits_lanes(result_type(op)) &&
                dialect_of(op->code) != dialect_of(OP_INDEX_ADD);
    FOR_EACH (operand, op->operands)
      fits &= fits_lanes(operand->type);
    if (!fits)
      return format(op->ctx, "its '%s' has no vector form", op_name(op));
    if (++count > MOST_BODY_OPS)
      return "its body is very long";
  }
  return NULL;
}

// Iterations may be reordered if each writes its own element, which no other one reads.
static const char *why_order_matters(const Op *generic, int output) {
  Attrs maps = indexing_maps(generic);
  Values operands = generic->operands;
  FOR_EACH (subscript, maps.at[output]->exprs)
    if (subscript->kind != AFFINE_DIM && subscript->kind != AFFINE_CONSTANT)
      return "several iterations may write one element";
  if (map_dims(maps.at[output]) != map_dims(LAST(maps)))
    return "its outputs reduce different loops";
  for (int i = 0; i < output; i++) {
    bool in_step = operands.at[i] == operands.at[output] && maps.at[i] == maps.at[output] &&
                   !reduction_loops(generic) && i < input_count(generic);
    if (!in_step && view_root(operands.at[i]) == view_root(operands.at[output]))
      return "its operands overlap";
  }
  return NULL;
}

static const char *why_not_nest(const Op *generic) {
  if (!op_group(generic, "outputs").count)
    return "it has no output";
  for (int i = 0; i < generic->operands.count; i++) {
    const Type *type = operand_type(generic, i);
    if (!fits_lanes(scalar_of(type)))
      return "its elements do not fit vectors";
    if (!can_flatten(type, indexing_maps(generic).at[i]))
      return "its addresses are not linear";
    const char *reason = i < input_count(generic) ? NULL : why_order_matters(generic, i);
    if (reason)
      return reason;
  }
  return why_body_is_plain(generic);
}

// The strategies compute with the sizes that are known, and count on these being real.
static bool has_impossible_sizes(const Op *generic) {
  const double most_iterations = 0x1p56;
  double iterations = 1;
  Ints sizes = static_loop_sizes(generic);
  for (int i = 0; i < generic->operands.count; i++) {
    for (int loop = 0; loop < sizes.count; loop++) {
      int dim = result_of_dim(indexing_maps(generic).at[i], loop);
      const Value *size = dim < 0 ? NULL : known_dim(generic->operands.at[i], dim);
      sizes.at[loop] = size && sizes.at[loop] == DYNAMIC ? known_int(size) : sizes.at[loop];
    }
  }
  FOR_EACH (size, sizes)
    iterations *= size == DYNAMIC ? 1 : (double)(uint64_t)size;
  return !iterations || iterations > most_iterations;
}

const char *why_plain(const Op *generic, const LowerOptions *options) {
  if (!options->optimize)
    return "optimization is off";
  if (find_int(static_loop_sizes(generic), 0) >= 0 ||
      (uint64_t)shape_size(static_loop_sizes(generic)) < LEAST_ITERATIONS)
    return "it is small";
  if (has_impossible_sizes(generic))
    return "its operands are empty, or too large for any memory";
  if (is_cold(generic, options))
    return "it does little work";
  return why_not_nest(generic);
}

Op *next_generic(const Op *op) {
  Op *next = op->next;
  for (int steps = 0; next && steps < FARTHEST_NEIGHBOUR; steps++, next = next->next) {
    if (next->code == OP_LINALG_GENERIC)
      return next;
    if (next->code != OP_MEMREF_DEALLOC && next->code != OP_CF_ASSERT &&
        !has_only_effects(next, ALLOCATES))
      break;
  }
  return NULL;
}

static bool may_alias_any(Values operands, Value *memref) {
  FOR_EACH (operand, operands)
    if (may_alias(operand, memref))
      return true;
  return false;
}

// Whether each element belongs to one value of the loops that the map has.
static bool covers_once(const Attr *map, const Type *type) {
  for (int dim = 0; dim < map->exprs.count; dim++) {
    const AffineExpr *subscript = map->exprs.at[dim];
    if (subscript->kind == AFFINE_DIM ? result_of_dim(map, (int)subscript->value) != dim
                                      : subscript->dims || type->shape.at[dim] != 1)
      return false;
  }
  return true;
}

static bool has_one_whole_output(const Op *op) {
  return op_group(op, "outputs").count == 1 &&
         covers_once(LAST(indexing_maps(op)), LAST(op->operands)->type);
}

static bool initializes(const Op *initial, const Op *op) {
  Value *output = LAST(op->operands);
  if (!only_copies(initial) || LAST(initial->operands) != output || why_not_nest(initial) ||
      !has_one_whole_output(op) || may_alias_any(op_group(initial, "inputs"), output))
    return false;
  FOR_EACH (input, op_group(op, "inputs"))
    if (view_root(input) == view_root(output))
      return false;
  return true;
}

// The epilogue must visit each sum once, and write nothing that the group still has to read.
static bool finishes(const Op *epilogue, Group group) {
  Value *sums = LAST(group.op->operands), *output = LAST(epilogue->operands);
  const Attr *visit = NULL;
  for (int i = 0; i < epilogue->operands.count; i++) {
    const Attr *map = indexing_maps(epilogue).at[i];
    if (epilogue->operands.at[i] != sums) {
      if (may_alias(epilogue->operands.at[i], sums))
        return false;
    } else if (visit && visit != map) {
      return false;
    } else {
      visit = map;
    }
  }
  if (!visit || !covers_once(visit, sums->type) || !has_one_whole_output(epilogue))
    return false;
  Ints sizes = static_loop_sizes(epilogue);
  for (int loop = 0; loop < sizes.count; loop++)
    if (sizes.at[loop] != 1 &&
        !(map_dims(visit) & map_dims(LAST(indexing_maps(epilogue))) & dim_bit(loop)))
      return false;
  return output == sums || !(may_alias_any(op_group(group.op, "inputs"), output) ||
                             (group.initial && may_alias_any(group.initial->operands, output)));
}

static bool makes_sums(const Op *op) {
  const Block *body = op_body(op, 0);
  const Op *last_step = body->last->operands.at[0]->op;
  return reduction_loops(op) && has_one_whole_output(op) && last_step && last_step->block == body;
}

Group group_at(Op *first, const LowerOptions *options) {
  Group group = {.op = first};
  Op *next = next_generic(first);
  if (next && !why_plain(next, options) && initializes(first, next)) {
    group = (Group){.initial = first, .op = next};
    next = next_generic(next);
  }
  if (next && !why_plain(group.op, options) && makes_sums(group.op) && !why_not_nest(next) &&
      finishes(next, group))
    group.epilogue = next;
  return group;
}

Ops ops_of(Group group) {
  Ops ops = {0};
  FOR_EACH (op, LIST_OF(Ops, Op *, group.initial, group.op, group.epilogue))
    if (op)
      PUSH(op->ctx, ops, op);
  return ops;
}

Builder gather_ops(Ops ops) {
  Op *last = LAST(ops);
  for (Op *op = ops.at[0], *next; op != last; op = next) {
    next = op->next;
    if (op->code == OP_MEMREF_DEALLOC)
      op_insert(op, last->block, last->next);
  }
  return builder_before(last);
}
