// Row-wise chains. Softmax, layer norm and attention are several generics, none of which mixes the
// rows of what the others write. They can share one loop over a few rows at a time:
//
//   t = max(x); y = exp(x - t)     becomes     for rows: { t' = max(x[rows]); y[rows] = ... }
//
// The rows stay in cache from one op to the next, and what only the chain uses shrinks to one such
// piece. A "row" is an index of the leading dimensions that all the ops have in common.
#include "lower/emit/memory.h"
#include "lower/schedule/schedule.h"
#include "lower/schedule/tasks.h"

enum {
  PIECE_BYTES = 4 << 10,
  LEAST_ROWS = 4,
  LEAST_ROWS_OF_MATRICES = 8, // a contraction by itself would be cut finer among the threads
  LEAST_SHARED_WORK = 1 << 16,
  LEAST_STAGGERED_WORK = 1 << 18,
  MOST_OPS = 32,
};

typedef struct {
  Ops ops;
  int depth; // how many leading dimensions make a row
} Chain;

// The loops along an operand's leading dimensions, other than those of size 1.
static Ints leading_loops(const Op *op, int operand) {
  Ints loops = {0};
  AffineExprs subscripts = indexing_maps(op).at[operand]->exprs;
  for (int dim = 0; dim < subscripts.count; dim++) {
    if (operand_type(op, operand)->shape.at[dim] == 1)
      continue;
    if (subscripts.at[dim]->kind != AFFINE_DIM || find_int(loops, subscripts.at[dim]->value) >= 0)
      break;
    PUSH(op->ctx, loops, subscripts.at[dim]->value);
  }
  return loops;
}

static Ints row_loops(const Op *op) { return leading_loops(op, op->operands.count - 1); }

static int common_length(Ints x, Ints y) {
  int length = 0;
  while (length < MIN(x.count, y.count) && x.at[length] == y.at[length])
    length++;
  return length;
}

// Cutting a loop that an input stays the same along loses its reuse, which a contraction lives on.
static bool reuses_matrix(const Op *op, int64_t loop) {
  for (int i = 0; reduction_loops(op) && i < input_count(op); i++) {
    uint64_t dims = map_dims(indexing_maps(op).at[i]);
    if (!(dims & dim_bit(loop)) && dims & reduction_loops(op) && dims & ~reduction_loops(op))
      return true;
  }
  return false;
}

static int cuttable_depth(const Op *op) {
  Ints loops = row_loops(op);
  for (int depth = 0; depth < loops.count; depth++) {
    FOR_EACH (map, indexing_maps(op))
      FOR_EACH (subscript, map->exprs)
        if (subscript->kind != AFFINE_DIM && subscript->dims & dim_bit(loops.at[depth]))
          return depth;
    if (reuses_matrix(op, loops.at[depth]))
      return depth;
  }
  return loops.count;
}

static int rows_through(const Op *op, int operand) {
  return common_length(leading_loops(op, operand), row_loops(op));
}

// The depth up to which `op` can share rows with an `earlier` op. It is `linked` to it if the two
// take their rows from one buffer, which proves that they have equally many.
static int shared_depth(const Op *earlier, const Op *op, bool *linked) {
  int depth = MAX_RANK;
  for (int i = 0; i < earlier->operands.count; i++) {
    for (int j = 0; j < op->operands.count; j++) {
      Value *x = earlier->operands.at[i], *y = op->operands.at[j];
      int common = x == y ? MIN(rows_through(earlier, i), rows_through(op, j)) : 0;
      bool only_read = i < input_count(earlier) && j < input_count(op);
      if (!common && (only_read || !may_alias(x, y)))
        continue;
      depth = MIN(depth, common);
      *linked = true;
    }
  }
  return depth;
}

// Adds the group's ops, or gives a depth of 0.
static Chain extended(Chain chain, Group group) {
  Ops old = chain.ops;
  chain.ops = COPY(group.op->ctx, old);
  bool linked = !old.count, ignored;
  FOR_EACH (op, ops_of(group)) {
    chain.depth = MIN(chain.depth, cuttable_depth(op));
    for (int i = 0; i < chain.ops.count; i++) {
      int depth = shared_depth(chain.ops.at[i], op, i < old.count ? &linked : &ignored);
      chain.depth = MIN(chain.depth, depth);
    }
    PUSH(op->ctx, chain.ops, op);
  }
  chain.depth = linked ? chain.depth : 0;
  return chain;
}

static bool is_contraction(const Op *op) {
  FOR_EACH (loop, row_loops(op))
    if (reuses_matrix(op, loop))
      return true;
  return false;
}

static bool has_enough_rows(Chain chain) {
  Ints sizes = static_loop_sizes(chain.ops.at[0]);
  int64_t rows = 1;
  FOR_EACH (loop, SLICE(row_loops(chain.ops.at[0]), 0, chain.depth))
    rows = size_multiply(rows, sizes.at[loop]);
  FOR_EACH (op, chain.ops)
    if (is_contraction(op))
      return rows >= LEAST_ROWS_OF_MATRICES;
  return rows == DYNAMIC || rows >= LEAST_ROWS;
}

static Chain find_chain(Op *first, const LowerOptions *options) {
  Chain chain = {.depth = MAX_RANK}, best = {0};
  bool reduces = false;
  for (Op *op = first; op && chain.ops.count < MOST_OPS; op = next_generic(LAST(chain.ops))) {
    Group group = group_at(op, options);
    if (why_plain(group.op, options))
      break;
    bool alone = !chain.ops.count;
    chain = extended(chain, group);
    if (!chain.depth || !has_enough_rows(chain))
      break;
    reduces |= reduction_loops(group.op) && !is_contraction(group.op);
    if (reduces && !alone)
      best = chain;
  }
  return best;
}

// ---- Cutting

typedef struct {
  Chain chain;
  Values first, sizes; // of the piece, for each leading dimension
  int64_t rows;        // of the last of those, at most
  Map buffers;         // from a private buffer to the one for the piece
} Piece;

static int64_t choose_rows(Chain chain, int64_t available) {
  int64_t largest = 1;
  FOR_EACH (op, chain.ops) {
    Ints sizes = static_loop_sizes(op);
    FOR_EACH (loop, SLICE(row_loops(op), 0, chain.depth))
      sizes.at[loop] = 1;
    int64_t bytes =
        size_multiply(shape_size(sizes), storage_size(LAST(op->operands)->type->element));
    largest = MAX(largest, bytes == DYNAMIC ? PIECE_BYTES : bytes);
  }
  int64_t rows = available == DYNAMIC ? 1 : MAX(PIECE_BYTES / largest, 1);
  while (rows > 1 && available % rows)
    rows--;
  return rows;
}

static bool is_temporary(Chain chain, Value *memref) {
  FOR_EACH (op, chain.ops)
    FOR_EACH (operand, op->operands)
      if (view_root(operand) == memref)
        return replaces_contents(op, memref) && is_dead_after(memref, chain.ops);
  return false;
}

// The piece's part of an operand.
static Value *operand_piece(Builder *b, Piece *piece, const Op *op, int operand, Values *buffers) {
  Value *whole = op->operands.at[operand];
  if (!is_memref(whole->type))
    return whole;
  Ints loops = SLICE(row_loops(op), 0, piece->chain.depth);
  Values offsets = {0}, sizes = dims_of(b, whole), steps = {0};
  bool cut = false;
  FOR_EACH (subscript, indexing_maps(op).at[operand]->exprs) {
    int depth = subscript->kind == AFFINE_DIM ? find_int(loops, subscript->value) : -1;
    if (depth >= 0)
      sizes.at[offsets.count] = piece->sizes.at[depth];
    PUSH(b->ctx, offsets, depth < 0 ? idx(b, 0) : piece->first.at[depth]);
    PUSH(b->ctx, steps, idx(b, 1));
    cut |= depth >= 0;
  }
  if (!cut)
    return whole;
  Value *part = map_get(&piece->buffers, whole);
  if (part)
    return part;
  bool written = operand >= input_count(op);
  if (is_temporary(piece->chain, whole)) {
    part = allocate(b, memref_type(known_ints(sizes), whole->type->element), sizes);
    PUSH(b->ctx, *buffers, part);
  } else {
    part = subview(b, whole, offsets, sizes, steps, 0);
  }
  if (written)
    map_put(&piece->buffers, whole, part);
  return part;
}

static void shift_indices(const Piece *piece, const Op *op, const Op *copy) {
  FOR_EACH_OP (step, op_body(copy, 0)) {
    int depth = step->code == OP_LINALG_INDEX ? find_int(row_loops(op), op_int(step, "dim")) : -1;
    if (depth < 0 || depth >= piece->chain.depth)
      continue;
    Builder b = builder_after(step);
    Op *shifted = BUILD(&b, OP_ARITH_ADDI, VALUES(op_result(step), piece->first.at[depth]));
    replace_uses(op_result(step), op_result(shifted));
    op_set_operand(shifted, 0, op_result(step));
  }
}

// Gives the loop over the pieces. Their buffers are made before it, once for each task.
static Op *emit_pieces(Builder *b, Piece *piece, Values counts, Extent numbers) {
  Loop loop = for_begin(b, numbers.first, end_of(b, numbers), idx(b, 1), NO_VALUES);
  Value *number = loop.index;
  for (int depth = counts.count - 1; depth >= 0; depth--) {
    Value *size = idx(b, depth == counts.count - 1 ? piece->rows : 1);
    Value *digit = depth ? binary(b, OP_ARITH_REMUI, number, counts.at[depth]) : number;
    piece->first.at[depth] = mul(b, digit, size);
    piece->sizes.at[depth] = size;
    number = binary(b, OP_ARITH_DIVUI, number, counts.at[depth]);
  }
  Values buffers = {0};
  bool revisits = false;
  FOR_EACH (op, piece->chain.ops) {
    Values operands = ZEROED(b->ctx, Values, op->operands.count);
    for (int i = operands.count - 1; i >= 0; i--)
      operands.at[i] = operand_piece(b, piece, op, i, &buffers);
    Map map = scratch_map(b->ctx);
    Op *copy = clone_op(b, op, &map);
    for (int i = 0; i < operands.count; i++)
      op_set_operand(copy, i, operands.at[i]);
    shift_indices(piece, op, copy);
    // The first pass over a piece waits for memory, unless the later ones have fetched it.
    if (revisits && !is_contraction(op))
      op_set_attr(copy, PREFETCHES_NEXT_PIECE, unit_attr(b->ctx));
    revisits |= !only_copies(op);
  }
  loop_end(b, &loop);
  FOR_EACH (buffer, buffers) {
    FOR_EACH (size, buffer->op->operands)
      if (size->op && size->op->block == buffer->op->block)
        op_insert(size->op, b->block, loop.op);
    op_insert(buffer->op, b->block, loop.op);
    deallocate(b, buffer);
  }
  return loop.op;
}

Op *chain_rows(Op *first, const LowerOptions *options) {
  Chain chain = find_chain(first, options);
  if (!chain.depth)
    return NULL;
  Builder b = gather_ops(chain.ops);
  const Op *lead = group_at(first, options).op;
  b.loc = lead->loc;
  Values sizes = loop_sizes(&b, lead), counts = {0};
  FOR_EACH (loop, SLICE(row_loops(lead), 0, chain.depth))
    PUSH(b.ctx, counts, sizes.at[loop]);
  Piece piece = {chain, ZEROED(b.ctx, Values, chain.depth), ZEROED(b.ctx, Values, chain.depth),
                 choose_rows(chain, known_int(LAST(counts))), scratch_map(b.ctx)};
  if (piece.rows == known_int(product_of(&b, counts)))
    return NULL;
  LAST(counts) = binary(&b, OP_ARITH_DIVUI, LAST(counts), idx(&b, piece.rows));

  Value *pieces = product_of(&b, counts);
  Value *work = product_of(&b, sizes), *threads = threads_for(&b, work, LEAST_SHARED_WORK);
  Value *parts = min_index(&b, pieces, tasks_for(&b, threads, work, LEAST_SHARED_WORK));
  Loop tasks = tasks_begin(&b, parts);
  Value *task = tasks.index;
  Op *loop =
      emit_pieces(&b, &piece, counts, take_share(&b, &task, whole_extent(&b, pieces), parts, 1));
  loop_end(&b, &tasks);
  bool staggers = (uint64_t)known_int(work) >= LEAST_STAGGERED_WORK && stagger_rows(loop, options);
  if (options->remarks)
    report(b.ctx, SEVERITY_REMARK, lead->loc,
           "starts a chain of %d ops that run %lld row%s at a time%s", chain.ops.count,
           (long long)piece.rows, plural(piece.rows), staggers ? ", in one vector loop" : "");
  FOR_EACH (op, chain.ops) {
    if (options->remarks && staggers && op != lead)
      report(b.ctx, SEVERITY_REMARK, op->loc, "shares the vector loop of its chain");
    op_erase(op);
  }
  return tasks.op;
}
