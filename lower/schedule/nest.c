#include "lower/schedule/nest.h"

#include "frontend/ir/layout.h"

// What a dynamic size is taken for when plans are compared.
enum { LIKELY_COUNT = 240 };

// ---- Extents

Extent whole_extent(Builder *b, Value *count) {
  int64_t known = known_int(count);
  return (Extent){idx(b, 0), count, known, .unit = known == DYNAMIC,
                  .rest = known == DYNAMIC ? 0 : known};
}

Extent piece_of(Extent extent, Value *first, Value *count, int64_t unit) {
  extent.first = first;
  extent.count = count;
  extent.unit = common_divisor(extent.unit, unit);
  extent.rest %= extent.unit;
  if (known_int(count) != DYNAMIC) {
    extent.unit = 0;
    extent.most = extent.rest = known_int(count);
  }
  return extent;
}

Value *end_of(Builder *b, Extent extent) { return add(b, extent.first, extent.count); }

Pieces pieces_begin(Builder *b, Extent extent, Value *size, int64_t unit) {
  int64_t known = known_int(size);
  if (known != DYNAMIC && (uint64_t)extent.most <= (uint64_t)known)
    return (Pieces){count_begin(b, idx(b, 1)), extent};
  Value *end = end_of(b, extent);
  Loop loop = for_begin(b, extent.first, end, size, NO_VALUES);
  bool even = known != DYNAMIC && is_multiple(extent, known);
  Value *count = even ? size : min_index(b, size, sub(b, end, loop.index));
  Extent piece = piece_of(extent, loop.index, count, unit);
  piece.most = known == DYNAMIC ? extent.most : known;
  return (Pieces){loop, piece};
}

double likely_count(Extent extent) {
  return (double)(extent.most == DYNAMIC ? LIKELY_COUNT : extent.most);
}

// ---- Changing a nest

Nest with_loop(Nest nest, int loop, Extent extent) {
  nest.loops = COPY(nest.ctx, nest.loops);
  extent.reduces = nest.loops.at[loop].reduces;
  nest.loops.at[loop] = extent;
  return nest;
}

Nest with_index(Builder *b, Nest nest, int loop, Value *index) {
  return with_loop(nest, loop, piece_of(nest.loops.at[loop], index, idx(b, 1), 1));
}

Nest with_read(Nest nest, Value *value, Flat flat) {
  Accesses reads = {0};
  FOR_EACH (read, nest.reads)
    if (read.value != value)
      PUSH(nest.ctx, reads, read);
  PUSH(nest.ctx, reads, (Access){value, flat});
  nest.reads = reads;
  return nest;
}

Nest with_write(Nest nest, Value *value, Flat flat) {
  nest.writes = (Accesses){0};
  PUSH(nest.ctx, nest.writes, (Access){value, flat});
  return nest;
}

Nest with_prefetch(Builder *b, Nest nest, int loop, int later, int steps) {
  nest.reads = COPY(nest.ctx, nest.reads);
  for (int i = 0; i < nest.reads.count; i++) {
    Flat *flat = &nest.reads.at[i].flat;
    if (stride_along(*flat, loop) && stride_along(*flat, loop) != 1)
      flat->ahead = mul(b, flat->strides.at[later], idx(b, steps));
  }
  return nest;
}

Nest without_sums(Builder *b, Nest nest) {
  FOR_EACH (loop, loops_of_kind(&nest, true))
    nest = with_index(b, nest, (int)loop, idx(b, 0));
  nest.sums.count = 0;
  return nest;
}

// ---- Questions

Ints loops_of_kind(const Nest *nest, bool reduces) {
  Ints loops = {0};
  for (int loop = 0; loop < nest->loops.count; loop++)
    if (nest->loops.at[loop].reduces == reduces && known_int(nest->loops.at[loop].count) != 1)
      PUSH(nest->ctx, loops, loop);
  return loops;
}

Values first_indices(const Nest *nest) {
  Values indices = {0};
  FOR_EACH (extent, nest->loops)
    PUSH(nest->ctx, indices, extent.first);
  return indices;
}

Value *iterations_of(Builder *b, const Nest *nest, Ints loops) {
  Value *product = idx(b, 1);
  FOR_EACH (loop, loops)
    product = mul(b, product, nest->loops.at[loop].count);
  return product;
}

Flat dense_flat(Builder *b, const Nest *nest, Ints loops, Value *array, Value *spacing) {
  Flat flat = fixed_flat(b, array, idx(b, 0), nest->loops.count);
  for (int i = loops.count - 1; i >= 0; i--) {
    flat.strides.at[loops.at[i]] = spacing;
    spacing = mul(b, spacing, nest->loops.at[loops.at[i]].count);
  }
  flat.offset = sub(b, idx(b, 0), offset_at(b, flat, first_indices(nest)));
  return flat;
}

const Flat *source_of(const Nest *nest, const Value *value) {
  for (int i = 0; i < nest->reads.count; i++)
    if (nest->reads.at[i].value == value)
      return &nest->reads.at[i].flat;
  return NULL;
}

const Op *step_of(const Nest *nest, const Value *value) {
  const Op *owner = value->op ? op_parent(value->op) : NULL;
  return owner && owner->code == OP_LINALG_GENERIC && !source_of(nest, value) ? value->op : NULL;
}

uint64_t varies_in(const Needs *needs, const Value *value) {
  return *(const uint64_t *)map_get(&needs->loops, value);
}

static uint64_t add_need(Needs *needs, const Nest *nest, Value *value) {
  if (map_get(&needs->loops, value))
    return varies_in(needs, value);
  uint64_t *loops = NEW(&nest->ctx->scratch, uint64_t);
  const Flat *source = source_of(nest, value);
  for (int loop = 0; source && loop < nest->loops.count; loop++)
    if (stride_along(*source, loop) && known_int(nest->loops.at[loop].count) != 1)
      *loops |= dim_bit(loop);
  FOR_EACH (operand, step_of(nest, value) ? value->op->operands : NO_VALUES)
    *loops |= add_need(needs, nest, operand);
  FOR_EACH (sum, nest->sums)
    if (value == sum.carried)
      *loops = UINT64_MAX;
  map_put(&needs->loops, value, loops);
  PUSH(nest->ctx, needs->values, value);
  return *loops;
}

Needs needs_of(const Nest *nest) {
  Needs needs = {.loops = scratch_map(nest->ctx)};
  FOR_EACH (sum, nest->sums) {
    add_need(&needs, nest, sum.carried);
    add_need(&needs, nest, sum.next);
  }
  FOR_EACH (write, nest->writes)
    add_need(&needs, nest, write.value);
  return needs;
}

// ---- Merging loops

static bool can_merge(const Nest *nest, int outer, int inner) {
  Extent extent = nest->loops.at[inner];
  bool merges = !known_int(extent.first);
  FOR_EACH (read, nest->reads)
    merges &= continues(read.flat, outer, inner, extent.count);
  FOR_EACH (write, nest->writes)
    merges &= continues(write.flat, outer, inner, extent.count);
  return merges;
}

static Nest merged(Builder *b, Nest nest, int outer, int inner) {
  Extent large = nest.loops.at[outer], small = nest.loops.at[inner];
  Extent both = whole_extent(b, mul(b, large.count, small.count));
  both.first = mul(b, large.first, small.count);
  both.most = size_multiply(large.most, small.most);
  if (both.unit && !small.unit) {
    both.unit = large.unit * small.rest;
    both.rest = large.rest * small.rest;
  }
  return with_index(b, with_loop(nest, inner, both), outer, idx(b, 0));
}

Nest simplified(Builder *b, Nest nest) {
  Needs needs = needs_of(&nest);
  Accesses reads = {0};
  FOR_EACH (read, nest.reads)
    if (map_get(&needs.loops, read.value))
      PUSH(nest.ctx, reads, read);
  nest.reads = reads;
  for (int reduces = 0; reduces < 2; reduces++) {
    Ints loops = loops_of_kind(&nest, reduces);
    const Nest apart = nest;
    for (int i = 1; i < loops.count; i++)
      if (can_merge(&apart, (int)loops.at[i - 1], (int)loops.at[i]))
        nest = merged(b, nest, (int)loops.at[i - 1], (int)loops.at[i]);
  }
  return nest;
}

// ---- From generics

// The op's loops in terms of the nest's, given where the nest has one operand's elements.
static const Attr *loops_through(const Attr *own, const Attr *subscripts) {
  Context *ctx = own->ctx;
  AffineExprs loops = {0};
  for (int loop = 0; loop < own->dim_count; loop++) {
    int dim = result_of_dim(own, loop);
    PUSH(ctx, loops, dim < 0 ? affine_constant(ctx, 0) : subscripts->exprs.at[dim]);
  }
  return affine_map(ctx, subscripts->dim_count, 0, loops);
}

typedef struct {
  Nest nest;
  Values sizes;
} Draft;

static Flat operand_flat(Builder *b, const Draft *d, const Op *op, int operand, const Attr *loops) {
  Value *value = op->operands.at[operand];
  Flat flat = flatten(b, value, compose_maps(indexing_maps(op).at[operand], loops), d->sizes);
  if (op_attr(op, PREFETCHES_NEXT_PIECE) && defined_by(value, OP_MEMREF_SUBVIEW) &&
      is_contiguous(value->type) && operand < input_count(op))
    flat.ahead = product_of(b, dims_of(b, value));
  return flat;
}

static void add_reads(Builder *b, Draft *d, const Op *op, const Attr *loops) {
  const Block *body = op_body(op, 0);
  for (int i = 0; i < body->args.count; i++)
    if (body->args.at[i]->uses || i >= input_count(op))
      PUSH(b->ctx, d->nest.reads, (Access){body->args.at[i], operand_flat(b, d, op, i, loops)});
  FOR_EACH_OP (step, body) {
    if (step->code != OP_LINALG_INDEX)
      continue;
    const AffineExpr *loop = loops->exprs.at[op_int(step, "dim")];
    Flat index = fixed_flat(b, NULL, idx(b, 0), d->sizes.count);
    if (loop->kind == AFFINE_DIM)
      index.strides.at[loop->value] = idx(b, 1);
    PUSH(b->ctx, d->nest.reads, (Access){op_result(step), index});
  }
}

static void add_initial(Builder *b, Draft *d, Group group, const Attr *subscripts) {
  const Op *op = group.initial;
  Value *value = op_body(op, 0)->last->operands.at[0];
  const Attr *loops = loops_through(LAST(indexing_maps(op)), subscripts);
  Flat flat = value->block == op_body(op, 0) ? operand_flat(b, d, op, value->index, loops)
                                             : fixed_flat(b, NULL, value, d->sizes.count);
  d->nest = with_read(d->nest, LAST(op_body(group.op, 0)->args), flat);
}

static void add_epilogue(Builder *b, Draft *d, Group group, const Attr *subscripts) {
  const Op *op = group.epilogue;
  const Block *body = op_body(op, 0);
  Value *sums = LAST(group.op->operands);
  const Attr *loops = NULL;
  for (int i = 0; i < op->operands.count; i++) {
    if (op->operands.at[i] == sums) {
      loops = loops_through(indexing_maps(op).at[i], subscripts);
      replace_uses(body->args.at[i], d->nest.writes.at[0].value);
    }
  }
  add_reads(b, d, op, loops);
  if (LAST(op->operands) == sums || (group.initial && is_dead_after(sums, ops_of(group))))
    d->nest.writes.count = 0;
  PUSH(b->ctx, d->nest.writes,
       (Access){body->last->operands.at[0], operand_flat(b, d, op, input_count(op), loops)});
}

// The loops of the output in its order, and then the others in theirs.
static Ints loop_order(const Attr *output) {
  Ints order = {0};
  FOR_EACH (subscript, output->exprs)
    if (subscript->kind == AFFINE_DIM && find_int(order, subscript->value) < 0)
      PUSH(output->ctx, order, subscript->value);
  for (int loop = 0; loop < output->dim_count; loop++)
    if (find_int(order, loop) < 0)
      PUSH(output->ctx, order, loop);
  return order;
}

Nest nest_of(Builder *b, Group group, const LowerOptions *options) {
  const Op *op = group.op;
  const Attr *output = LAST(indexing_maps(op));
  Ints order = loop_order(output);
  const Attr *loops = inverse_permutation(projection_map(b->ctx, order.count, order));
  Values sizes = loop_sizes(b, op);
  Draft d = {.nest = {.ctx = b->ctx, .options = options}};
  FOR_EACH (loop, order) {
    PUSH(b->ctx, d.sizes, sizes.at[loop]);
    PUSH(b->ctx, d.nest.loops, whole_extent(b, sizes.at[loop]));
    LAST(d.nest.loops).reduces = !(map_dims(output) & dim_bit(loop));
  }
  add_reads(b, &d, op, loops);
  const Block *body = op_body(op, 0);
  for (int i = 0; i < body->last->operands.count; i++) {
    Sum sum = {body->args.at[input_count(op) + i], body->last->operands.at[i]};
    PUSH(b->ctx, d.nest.writes, (Access){sum.next, *source_of(&d.nest, sum.carried)});
    if (loops_of_kind(&d.nest, true).count)
      PUSH(b->ctx, d.nest.sums, sum);
  }
  if (group.initial)
    add_initial(b, &d, group, compose_maps(output, loops));
  if (group.epilogue)
    add_epilogue(b, &d, group, compose_maps(output, loops));
  return simplified(b, d.nest);
}
