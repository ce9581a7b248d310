// Rewrites that leave the analysis fewer cases.
#include "frontend/ir/cfg.h"
#include "lower/bufferize/steps.h"
#include "lower/emit/vector.h"
#include "lower/simplify/rewrites.h"

// A larger splat is filled in when it is needed, rather than stored in the program.
enum { LARGEST_STORED_SPLAT = 64 };

static void rewrite_constant(Builder *b, Op *op) {
  const Type *type = result_type(op);
  const Attr *value = op_attr(op, "value");
  if (is_splat(value) && element_count(type) > LARGEST_STORED_SPLAT)
    op_replace(op,
               fill(b, constant(splat_value(value)), empty_tensor(b, type, NO_VALUES))->results);
}

// The loops of an scf.parallel past those in `indices`, one inside the other.
static Values run_in_order(Builder *b, const Op *parallel, Values indices, Values totals) {
  Block *body = op_body(parallel, 0);
  int dim = indices.count;
  if (dim < body->args.count) {
    Loop loop =
        for_begin(b, op_group(parallel, "lower").at[dim], op_group(parallel, "upper").at[dim],
                  op_group(parallel, "step").at[dim], totals);
    PUSH(b->ctx, indices, loop.index);
    return for_end(b, &loop, run_in_order(b, parallel, indices, loop.carried));
  }
  Values terms = inline_body(b, body, indices);
  for (int i = 0; i < terms.count; i++)
    terms.at[i] = inline_body(b, op_body(body->last, i), VALUES(totals.at[i], terms.at[i])).at[0];
  return terms;
}

// Buffers can be handed from one iteration to the next only if those run in order.
static bool reduces_with_tensors(const Op *parallel) {
  WALK (op, op_body(parallel, 0)->last)
    if (touches(op, is_tensor))
      return true;
  return false;
}

static bool is_only_read(const Value *tensor) {
  FOR_EACH_USE (use, tensor)
    if (is_destination(use) || (has_trait(use->user, FORWARDS) && use->user->code != OP_FUNC_CALL))
      return false;
  return is_dense(tensor->type) && !is_unranked(tensor->type);
}

// A choice that is only read borrows from both tensors. Otherwise it takes one buffer and frees the
// other, as only a branch can.
static void rewrite_select(Builder *b, Op *op) {
  if (is_only_read(op_result(op)))
    return;
  Branch branch = if_begin(b, op->operands.at[0]);
  if_else(b, &branch, VALUES(op->operands.at[1]));
  op_replace(op, if_end(b, &branch, VALUES(op->operands.at[2])));
}

static void rewrite_if(Builder *b, Op *op) {
  FOR_EACH (result, op->results) {
    Value *first = op_body(op, 0)->last->operands.at[result->index];
    Value *second = op_body(op, 1)->last->operands.at[result->index];
    if (result->uses && is_only_read(result) && !is_defined_inside(first, op) &&
        !is_defined_inside(second, op))
      replace_uses(result, choose(b, op->operands.at[0], first, second));
  }
  drop_unused_results(b, op);
}

static bool is_sparse_accessor(const Op *op) {
  return has_trait(op, VIEW) && is_sparse(operand_type(op, 0)) && is_memref(result_type(op));
}

// A prefetch does nothing, but keeps the tensor until then.
static void mark_explicit_end(Builder *b, Value *tensor) {
  bool is_needed = false;
  FOR_EACH_USE (use, tensor)
    is_needed |= is_sparse_accessor(use->user) && may_outlive_holder(op_result(use->user));
  if (!is_needed || defining_block(tensor) != b->block)
    return;
  Value *values = cast(b, OP_SPARSE_VALUES, tensor, array_type(tensor->type->element));
  op_set_attr(values->op, EXPLICIT_END, unit_attr(b->ctx));
  prefetch_element(b, values, VALUES(idx(b, 0)));
}

// Frees are placed without it. But programs also use it to free the memref behind a to_tensor.
static void rewrite_dealloc(Builder *b, Op *op) {
  const Op *view = defined_by(op->operands.at[0], OP_BUFFERIZATION_TO_TENSOR);
  Value *memref = view && view->block == op->block ? view->operands.at[0] : NULL;
  bool frees_memref =
      memref && defined_by(memref, OP_MEMREF_ALLOC) && memref->op->block == op->block;
  FOR_EACH (use, frees_memref ? uses_of_storage(memref) : (Uses){0}) {
    const Op *user = ancestor_in(use->user, op->block->region);
    frees_memref &= user->block == op->block && comes_before(user, op) &&
                    use->user->code != OP_MEMREF_DEALLOC && !has_trait(use->user, FORWARDS);
  }
  if (frees_memref)
    deallocate(b, memref);
  mark_explicit_end(b, op->operands.at[0]);
  op_erase(op);
}

static void rewrite_alloc_tensor(Builder *b, Op *op) {
  if (!op_value(op, "copy"))
    op_replace(op, VALUES(BUILD_VALUE(b, OP_TENSOR_EMPTY, op_group(op, "sizes"),
                                      .types = TYPES(result_type(op)))));
}

// In a tensor, it is the insertion of a slice that is all of it.
static void rewrite_materialize(Builder *b, Op *op) {
  Value *source = op->operands.at[0], *dest = op->operands.at[1];
  bool is_plain = !touches(op, is_unranked) && !touches(op, is_sparse);
  op_replace(
      op, VALUES(is_plain ? insert_slice(b, source, dest, leading_window(b->ctx, dims_of(b, dest)))
                          : cast(b, OP_TENSOR_CAST, source, dest->type)));
}

// Copies and frees that belong to one edge then have a block to go in.
static void split_edges(Op *branch) {
  for (int i = 0; i < branch->successors.count; i++) {
    Block *edge = region_add_block(branch->block->region, block_create(branch->ctx, NO_TYPES));
    Builder b = builder_at_end(edge, branch->loc);
    BUILD(&b, OP_CF_BR, successor_operands(branch, i),
          .successors = BLOCKS(branch->successors.at[i]));
    set_successor_operands(branch, i, NO_VALUES);
    branch->successors.at[i] = edge;
  }
}

static void normalize(Op *op) {
  Builder b = builder_before(op);
  const Type *result = op->results.count ? result_type(op) : NULL;
  if (op->code == OP_BUFFERIZATION_DEALLOC_TENSOR)
    rewrite_dealloc(&b, op);
  else if (op->code == OP_TENSOR_PARALLEL_INSERT_SLICE) // frees must be able to follow it
    op_insert(op, op_parent(op)->block, op_parent(op));
  else if (op->code == OP_VECTOR_MASK)
    unmask_access(&b, op);
  else if (op->code == OP_SCF_PARALLEL && reduces_with_tensors(op))
    op_replace(op, run_in_order(&b, op, NO_VALUES, op_group(op, "inits")));
  else if (op->code == OP_SCF_IF)
    rewrite_if(&b, op);
  else if (op->successors.count > 1)
    split_edges(op);
  else if (!result || !is_tensor(result))
    return;
  else if (op->code == OP_ARITH_CONSTANT)
    rewrite_constant(&b, op);
  else if (op->code == OP_ARITH_SELECT)
    rewrite_select(&b, op);
  else if (op->code == OP_BUFFERIZATION_ALLOC_TENSOR && is_dense(result))
    rewrite_alloc_tensor(&b, op);
  else if (op->code == OP_BUFFERIZATION_MATERIALIZE)
    rewrite_materialize(&b, op);
}

// A view of a sparse tensor's buffer that outlives the tensor would keep all of it from being
// freed. Nothing may write such a view, so a copy serves, whose references are counted.
static void copy_if_escaping(Op *accessor) {
  Value *view = op_result(accessor);
  if (!may_outlive_holder(view))
    return;
  Builder b = builder_after(accessor);
  const Type *type = view->type;
  Value *contents =
      cast(&b, OP_BUFFERIZATION_TO_TENSOR, view, tensor_type(type->shape, type->element));
  Value *copy = cast(&b, OP_BUFFERIZATION_TO_BUFFER, contents, type);
  op_set_attr(copy->op, SPARSE_COPY, unit_attr(b.ctx));
  replace_uses(view, copy);
  op_set_operand(contents->op, 0, view);
}

// Offsets run on from one row into the next, as upstream's vectorizer expects, so the rows must not
// turn out to have gaps between them.
static void flatten_gather_or_scatter(Op *op) {
  Value *base = op->operands.at[0];
  if (!is_tensor(base->type) || rank_of(base->type) < 2)
    return;
  Builder b = builder_before(op);
  Values sizes = dims_of(&b, base);
  Value *start = idx(&b, 0);
  for (int dim = 0; dim < sizes.count; dim++)
    start = add(&b, mul(&b, start, sizes.at[dim]), op_group(op, "indices").at[dim]);
  OpParts parts = op_parts(op);
  Value *flat = collapse_tensor(&b, base, INTS(sizes.count));
  parts.groups.at[0] = COPY(b.ctx, VALUES(flat));
  parts.groups.at[1] = COPY(b.ctx, VALUES(start));
  bool scatters = op->code == OP_VECTOR_SCATTER;
  parts.types.at[0] = scatters ? flat->type : result_type(op);
  Value *result = op_result(build(&b, op->code, parts));
  if (scatters)
    result =
        cast(&b, OP_TENSOR_CAST, expand_tensor(&b, result, INTS(sizes.count), sizes), base->type);
  op_replace(op, VALUES(result));
}

void normalize_for_buffers(Op *module) {
  WALK (op, module) {
    FOR_EACH (region, op->regions)
      remove_unreachable_blocks(region);
    normalize(op);
  }
  WALK (op, module)
    if (is_sparse_accessor(op))
      copy_if_escaping(op);
    else if (op->code == OP_VECTOR_GATHER || op->code == OP_VECTOR_SCATTER)
      flatten_gather_or_scatter(op);
}
