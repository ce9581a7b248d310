// A reshape between two generics hides that they walk the same elements. The generic on the side
// with fewer dimensions gets its loops split to match, which costs nothing: the schedule merges
// loops again wherever the strides allow.
#include "lower/fuse/fuse.h"
#include "lower/simplify/rewrites.h"

typedef struct {
  Groups sizes; // for each old loop, the sizes of the loops that it becomes; none if it stays
  Ints first;   // for each old loop, the first of those loops
  int loops;    // in all
} Split;

static int part_count(const Split *split, int64_t loop) {
  return MAX(split->sizes.at[loop].count, 1);
}

// Splits the loops along one operand as `reshape` splits that operand's dimensions into `sizes`.
static bool plan_split(Split *split, const Op *generic, int operand, const Op *reshape,
                       Values sizes) {
  Context *ctx = generic->ctx;
  Attrs groups = op_attr(reshape, "reassociation")->elements;
  uint64_t splitting = 0;
  *split = (Split){.sizes = ZEROED(ctx, Groups, loop_count(generic))};
  for (int dim = 0; dim < groups.count; dim++) {
    const AffineExpr *subscript = indexing_maps(generic).at[operand]->exprs.at[dim];
    Ints group = attr_ints(groups.at[dim]);
    if (group.count == 1)
      continue;
    if (subscript->kind != AFFINE_DIM || splitting & subscript->dims)
      return false;
    splitting |= subscript->dims;
    split->sizes.at[subscript->value] = SLICE(sizes, group.at[0], group.count);
  }
  FOR_EACH (map, indexing_maps(generic))
    FOR_EACH (subscript, map->exprs)
      if (subscript->kind != AFFINE_DIM && subscript->dims & splitting)
        return false;
  for (int loop = 0; loop < split->sizes.count; loop++) {
    PUSH(ctx, split->first, split->loops);
    split->loops += part_count(split, loop);
  }
  return splitting && split->loops <= MAX_RANK / 4;
}

static const Attr *split_map(const Split *split, const Attr *map) {
  Context *ctx = map->ctx;
  AffineExprs renamed = {0}, subscripts = {0};
  FOR_EACH (first, split->first)
    PUSH(ctx, renamed, affine_dim(ctx, (int)first));
  FOR_EACH (subscript, map->exprs) {
    PUSH(ctx, subscripts, affine_substitute(subscript, renamed, (AffineExprs){0}));
    for (int i = 1; subscript->kind == AFFINE_DIM && i < part_count(split, subscript->value); i++)
      PUSH(ctx, subscripts, affine_dim(ctx, (int)split->first.at[subscript->value] + i));
  }
  return affine_map(ctx, split->loops, 0, subscripts);
}

// The source of `value` if that is the opposite reshape of a tensor of this type.
static Value *undone(const Value *value, OpCode opposite, const Type *type, const Attr *groups) {
  const Op *op = defined_by(value, opposite);
  if (!op || operand_type(op, 0) != type)
    return NULL;
  bool same = op_attr(op, "reassociation") == groups && dynamic_dim_count(type) <= 1;
  return same || has_static_shape(type) ? op->operands.at[0] : NULL;
}

static Value *split_operand(Builder *b, const Split *split, Value *operand, const Attr *map,
                            const Attr **reassociation) {
  Context *ctx = b->ctx;
  Values sizes = {0};
  Ints shape = {0};
  Attrs groups = {0};
  for (int dim = 0; dim < map->exprs.count; dim++) {
    const AffineExpr *subscript = map->exprs.at[dim];
    Values parts = subscript->kind == AFFINE_DIM ? split->sizes.at[subscript->value] : NO_VALUES;
    Ints group = {0};
    for (int i = 0; i < MAX(parts.count, 1); i++) {
      PUSH(ctx, group, sizes.count);
      PUSH(ctx, sizes, parts.count ? parts.at[i] : dim_of(b, operand, dim));
      PUSH(ctx, shape, parts.count ? known_int(parts.at[i]) : operand->type->shape.at[dim]);
    }
    PUSH(ctx, groups, int_list_attr(ctx, group));
  }
  *reassociation = array_attr(ctx, groups);
  if (sizes.count == groups.count)
    return operand;
  const Type *type = with_shape(operand->type, shape);
  Value *original = undone(operand, OP_TENSOR_COLLAPSE_SHAPE, type, *reassociation);
  if (original)
    return original;
  if (defined_by(operand, OP_TENSOR_EMPTY))
    return empty_tensor(b, type, sizes);
  return BUILD_VALUE(b, OP_TENSOR_EXPAND_SHAPE,
                     .groups = GROUPS(VALUES(operand), dynamic_sizes(type, sizes)),
                     .types = TYPES(type),
                     .attrs = NAMED({"reassociation", *reassociation},
                                    {"static_output_shape", i64_array_attr(ctx, shape)}));
}

// A reshape keeps each size static or dynamic, so all operands must agree on that.
static bool types_allow(const Split *split, const Op *generic) {
  for (int i = 0; i < generic->operands.count; i++) {
    AffineExprs subscripts = indexing_maps(generic).at[i]->exprs;
    for (int dim = 0; dim < subscripts.count; dim++) {
      if (subscripts.at[dim]->kind != AFFINE_DIM)
        continue;
      Values parts = split->sizes.at[subscripts.at[dim]->value];
      if (parts.count && shape_size(known_ints(parts)) != operand_type(generic, i)->shape.at[dim])
        return false;
    }
  }
  return true;
}

static void split_body(const Split *split, const Op *generic, const Op *wide) {
  Builder b = builder_at_end(op_body(wide, 0), generic->loc);
  Values parts = loop_indices(&b, split->loops), indices = {0};
  for (int loop = 0; loop < split->first.count; loop++) {
    Value *index = parts.at[split->first.at[loop]];
    for (int i = 1; i < part_count(split, loop); i++)
      index =
          add(&b, mul(&b, index, split->sizes.at[loop].at[i]), parts.at[split->first.at[loop] + i]);
    PUSH(b.ctx, indices, index);
  }
  Values yields = emit_iteration(&b, generic, b.block->args, indices);
  BUILD(&b, OP_LINALG_YIELD, yields);
  remove_dead_ops(wide);
}

// Replaces the op by one with split loops, which it gives, and collapses of that one's results.
static Op *split_loops(Builder *b, const Split *split, Op *generic) {
  Values operands = {0};
  Attrs maps = {0}, groups = ZEROED(b->ctx, Attrs, generic->operands.count);
  for (int i = 0; i < groups.count; i++) {
    const Attr *map = indexing_maps(generic).at[i];
    PUSH(b->ctx, operands, split_operand(b, split, generic->operands.at[i], map, &groups.at[i]));
    PUSH(b->ctx, maps, split_map(split, map));
  }
  uint64_t reductions = 0;
  for (int loop = 0; loop < split->first.count; loop++)
    for (int i = 0; reduction_loops(generic) & dim_bit(loop) && i < part_count(split, loop); i++)
      reductions |= dim_bit(split->first.at[loop] + i);
  int inputs = input_count(generic);
  Op *wide =
      build_generic(b, SLICE(operands, 0, inputs), DROP(operands, inputs), maps, reductions, NULL);
  split_body(split, generic, wide);
  Values results = COPY(b->ctx, wide->results);
  for (int i = 0; i < results.count; i++)
    if (results.at[i]->type != generic->results.at[i]->type)
      results.at[i] = BUILD_VALUE(b, OP_TENSOR_COLLAPSE_SHAPE, VALUES(results.at[i]),
                                  .types = TYPES(generic->results.at[i]->type),
                                  .attrs = NAMED({"reassociation", groups.at[inputs + i]}));
  op_replace(generic, results);
  return wide;
}

// generic(collapse(generic)) becomes collapse(generic(generic)).
static void absorb_collapses(Op *generic) {
  for (int i = 0; i < input_count(generic); i++) {
    const Op *collapse = defined_by(generic->operands.at[i], OP_TENSOR_COLLAPSE_SHAPE);
    Value *source = collapse ? collapse->operands.at[0] : NULL;
    if (!source || !source->op || !is_fusible(source->op) || sole_reader(source) != collapse)
      continue;
    Builder b = builder_before(generic);
    Split split;
    if (plan_split(&split, generic, i, collapse, dims_of(&b, source)) &&
        types_allow(&split, generic))
      generic = split_loops(&b, &split, generic);
  }
}

static bool cancel_collapse(Op *expand) {
  Op *collapse = expand->operands.at[0]->op;
  Value *original = undone(expand->operands.at[0], OP_TENSOR_COLLAPSE_SHAPE, result_type(expand),
                           op_attr(expand, "reassociation"));
  if (original)
    op_replace(expand, VALUES(original));
  if (original && is_dead(collapse))
    op_erase(collapse);
  return original;
}

// expand(generic(x)) becomes generic(expand(x)). Gives the new generic, or NULL.
static Op *absorb_expand(Op *expand) {
  Value *source = expand->operands.at[0];
  Op *generic = source->op;
  if (cancel_collapse(expand) || !generic || !is_fusible(generic) || generic->results.count != 1 ||
      !has_one_use(source) || !can_sink(generic, expand))
    return NULL;
  Builder b = builder_before(expand);
  b.loc = generic->loc;
  Split split;
  if (!plan_split(&split, generic, input_count(generic), expand,
                  op_mixed(expand, "output_shape")) ||
      !types_allow(&split, generic))
    return NULL;
  Op *wide = split_loops(&b, &split, generic);
  cancel_collapse(expand);
  return wide;
}

// The subscripts into a reshape's source, if it only adds or drops dimensions of size 1.
static const Attr *map_before(const Op *reshape, const Attr *map) {
  Ints from = operand_type(reshape, 0)->shape, to = result_type(reshape)->shape;
  AffineExprs subscripts = {0};
  int dim = 0;
  FOR_EACH (size, from) {
    while (size != 1 && dim < to.count && to.at[dim] == 1)
      dim++;
    if (size != 1 && (dim == to.count || to.at[dim] != size))
      return NULL;
    PUSH(map->ctx, subscripts, size == 1 ? affine_constant(map->ctx, 0) : map->exprs.at[dim++]);
  }
  while (dim < to.count && to.at[dim] == 1)
    dim++;
  return dim == to.count ? affine_map(map->ctx, map->dim_count, 0, subscripts) : NULL;
}

static void skip_unit_reshapes(Op *generic) {
  for (int i = 0; i < input_count(generic); i++) {
    const Op *reshape = generic->operands.at[i]->op;
    if (!reshape ||
        (reshape->code != OP_TENSOR_EXPAND_SHAPE && reshape->code != OP_TENSOR_COLLAPSE_SHAPE) ||
        operand_type(reshape, 0)->encoding)
      continue;
    Attrs maps = COPY(generic->ctx, indexing_maps(generic));
    maps.at[i] = map_before(reshape, maps.at[i]);
    if (maps.at[i] && sizes_every_loop(maps)) {
      op_set_operand(generic, i, reshape->operands.at[0]);
      op_set_attr(generic, "indexing_maps", array_attr(generic->ctx, maps));
    }
  }
}

// Collapses travel towards the results and then expands towards the inputs, so this ends.
void fold_reshapes(Op *module) {
  Ops expands = {0};
  WALK (op, module) {
    if (is_fusible(op))
      absorb_collapses(op);
    else if (op->code == OP_TENSOR_EXPAND_SHAPE)
      cancel_collapse(op);
  }
  remove_dead_ops(module);
  WALK (op, module)
    if (op->code == OP_TENSOR_EXPAND_SHAPE)
      PUSH(op->ctx, expands, op);
  while (expands.count) {
    Op *expand = expands.at[--expands.count];
    Op *wide = expand->erased || !op_result(expand)->uses ? NULL : absorb_expand(expand);

    FOR_EACH (operand, wide ? wide->operands : NO_VALUES)
      if (defined_by(operand, OP_TENSOR_EXPAND_SHAPE))
        PUSH(module->ctx, expands, operand->op);
  }
  WALK (op, module)
    if (is_fusible(op))
      skip_unit_reshapes(op);
  remove_dead_ops(module);
}
