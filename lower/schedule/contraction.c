// Contractions: C += A * B, with any loops and layouts. Three loops make a matrix product: n along
// C's adjacent elements, m and k. The other parallel loops become tasks, and the other reductions
// repeat the product.
//
// A task owns a block of C. For each slice of k it packs its block of B into panels, which stay in
// the L2 cache, and runs the register tile over them for each few rows of A, which stay in L1.
// How k is sliced does not depend on the threads, so neither do the bits.
#include "frontend/ir/layout.h"
#include "lower/schedule/schedule.h"
#include "lower/schedule/tile.h"

// Below these many products, packing costs more than it saves, and then waking a thread does.
enum { LEAST_WORK = 4096, LEAST_SHARED_WORK = 1 << 19 };

typedef struct {
  int operand;
  OpCode widen;
} Factor;

typedef struct {
  const Op *op;
  Factor a, b;
  int m, n, k;
  Values sizes;
  TileShape tile;
  Value *slice_depth;
  Value *initial; // what C was to be filled with, or NULL
} Contraction;

typedef struct {
  Flat a, b, c;
} Matrices;

static bool match_factor(const Block *body, const Value *value, Factor *factor) {
  const Op *op = value->op;
  bool widens =
      op && (op->code == OP_ARITH_EXTF || op->code == OP_ARITH_EXTSI || op->code == OP_ARITH_EXTUI);
  value = widens ? op->operands.at[0] : value;
  *factor = (Factor){value->index, widens ? op->code : OP_NONE};
  return value->block == body && value->index < 2;
}

static bool match_body(Contraction *c) {
  const Block *body = op_body(c->op, 0);
  const Op *sum = body->last->operands.at[0]->op;
  if (!sum || (sum->code != OP_ARITH_ADDF && sum->code != OP_ARITH_ADDI))
    return false;
  int output = sum->operands.at[1] == body->args.at[2];
  const Op *product = sum->operands.at[!output]->op;
  FOR_EACH_OP (op, body)
    if (!has_trait(op, PURE))
      return false;
  return sum->operands.at[output] == body->args.at[2] && product &&
         (product->code == OP_ARITH_MULF || product->code == OP_ARITH_MULI) &&
         match_factor(body, product->operands.at[0], &c->a) &&
         match_factor(body, product->operands.at[1], &c->b) && c->a.operand != c->b.operand;
}

// -1 if there is none. A dynamic size counts as the longest.
static int longest_loop(Ints sizes, uint64_t candidates) {
  int longest = -1;
  for (int loop = 0; loop < sizes.count; loop++)
    if (candidates & dim_bit(loop) &&
        (longest < 0 || (uint64_t)sizes.at[loop] >= (uint64_t)sizes.at[longest]))
      longest = loop;
  return longest;
}

static bool match_loops(Contraction *c) {
  Attrs maps = indexing_maps(c->op);
  const Attr *output = maps.at[2];
  if (!is_projected_permutation(output) || !output->exprs.count ||
      LAST(strides_of(operand_type(c->op, 2)).strides) != 1)
    return false;
  c->n = (int)LAST(output->exprs)->value;
  if (map_dims(maps.at[c->a.operand]) & dim_bit(c->n)) {
    Factor a = c->a;
    c->a = c->b;
    c->b = a;
  }
  Ints sizes = static_loop_sizes(c->op);
  c->m = longest_loop(sizes, map_dims(output) & ~map_dims(maps.at[c->b.operand]) & ~dim_bit(c->n));
  c->k = longest_loop(sizes, ~map_dims(output));
  return !(map_dims(maps.at[c->a.operand]) & dim_bit(c->n)) && c->m >= 0 && c->k >= 0 &&
         (uint64_t)shape_size(sizes) >= LEAST_WORK;
}

static bool match(Contraction *c, const LowerOptions *options) {
  const Op *op = c->op;
  if (op->operands.count != 3 || input_count(op) != 2)
    return false;
  const Type *sum = operand_type(op, 2)->element;
  bool vectorizes = (is_integer(sum) || (is_float(sum) && !options->strict_fp)) &&
                    (sum->width == 32 || sum->width == 64);
  FOR_EACH (operand, op->operands)
    vectorizes &= element_of(operand->type)->width == 8 * storage_size(element_of(operand->type));
  return vectorizes && can_flatten(op, 0) && can_flatten(op, 1) && can_flatten(op, 2) &&
         match_body(c) && match_loops(c);
}

// Takes over a fill of C just before the op, which the first slice then makes unnecessary.
static Value *absorb_fill(Builder *b, const Contraction *c) {
  Op *previous = c->op->prev;
  while (previous && (has_only_effects(previous, 0) || previous->code == OP_CF_ASSERT))
    previous = previous->prev;
  Value *value = previous ? filled_value(previous) : NULL;
  if (!value || LAST(previous->operands) != LAST(c->op->operands))
    return NULL;
  Branch no_work = if_begin(b, compare(b, CMP_EQ, product_of(b, c->sizes), idx(b, 0)));
  op_insert(previous, b->block, b->before);
  if_end(b, &no_work, NO_VALUES);
  return value;
}

static Matrices move_along(Builder *b, Matrices at, int loop, Value *steps) {
  at.a = advanced(b, at.a, loop, steps);
  at.b = advanced(b, at.b, loop, steps);
  at.c = advanced(b, at.c, loop, steps);
  return at;
}

// One row of one panel, of which `columns` exist. The rest is zero.
static void pack_row(Builder *b, const Contraction *c, Flat from, Value *columns, Value *packed,
                     Value *to) {
  const Type *element = c->tile.vector->element;
  const Type *wide = vector_type(INTS(tile_columns(&c->tile)), element);
  Value *width = idx(b, tile_columns(&c->tile));
  Value *adjacent = compare(b, CMP_EQ, from.strides.at[c->n], idx(b, 1));
  Branch whole =
      if_begin(b, binary(b, OP_ARITH_ANDI, adjacent, compare(b, CMP_SGE, columns, width)));
  Value *row = load_vector(b, with_element(wide, from.array->type->element), from.array,
                           VALUES(from.offset), NULL);
  store_vector(b, cast(b, c->b.widen, row, wide), packed, VALUES(to), NULL);
  if_else(b, &whole, NO_VALUES);
  store_vector(b, zero_of(wide), packed, VALUES(to), NULL);
  Loop column = count_begin(b, min_index(b, columns, width));
  Value *value = load(b, from.array, VALUES(advanced(b, from, c->n, column.index).offset));
  value = cast(b, c->b.widen, value, element);
  store(b, value, packed, VALUES(add(b, to, column.index)));
  loop_end(b, &column);
  if_end(b, &whole, NO_VALUES);
}

static void pack_panels(Builder *b, const Contraction *c, Flat from, Value *columns, Value *depth,
                        Value *packed) {
  Value *width = idx(b, tile_columns(&c->tile));
  Loop step = count_begin(b, depth);
  Loop column = for_begin(b, idx(b, 0), columns, width, NO_VALUES);
  Flat row = advanced(b, advanced(b, from, c->k, step.index), c->n, column.index);
  Value *panel = mul(b, column.index, depth);
  Value *to = add(b, panel, mul(b, step.index, width));
  pack_row(b, c, row, sub(b, columns, column.index), packed, to);
  loop_end(b, &column);
  loop_end(b, &step);
}

typedef struct {
  Value *rows, *columns, *packed;
} Share;

static void emit_product(Builder *b, const Contraction *c, Matrices at, Share share, Value *first) {
  Loop slice = for_begin(b, idx(b, 0), c->sizes.at[c->k], c->slice_depth, NO_VALUES);
  TileWork work = {.m = c->m, .k = c->k, .widen = c->a.widen, .panel = share.packed};
  at = move_along(b, at, c->k, slice.index);
  work.depth = min_index(b, c->slice_depth, sub(b, c->sizes.at[c->k], slice.index));
  work.initial = c->initial ? c->initial : zero_of(c->tile.vector->element);
  work.use_initial = binary(b, OP_ARITH_ANDI, first, compare(b, CMP_EQ, slice.index, idx(b, 0)));
  pack_panels(b, c, at.b, share.columns, work.depth, share.packed);

  Loop row = for_begin(b, idx(b, 0), share.rows, idx(b, c->tile.rows), NO_VALUES);
  at = move_along(b, at, c->m, row.index);
  work.rows = sub(b, share.rows, row.index);
  Loop column = for_begin(b, idx(b, 0), share.columns, idx(b, tile_columns(&c->tile)), NO_VALUES);
  work.a = at.a;
  work.c = advanced(b, at.c, c->n, column.index);
  work.columns = sub(b, share.columns, column.index);
  work.panel_start = mul(b, column.index, work.depth);
  emit_tile(b, &c->tile, &work);
  loop_end(b, &column);
  loop_end(b, &row);
  loop_end(b, &slice);
}

static void emit_reductions(Builder *b, const Contraction *c, Matrices at, Share share,
                            uint64_t loops, Value *first) {
  if (!loops) {
    emit_product(b, c, at, share, first);
    return;
  }
  int along = __builtin_ctzll(loops);
  Loop loop = count_begin(b, c->sizes.at[along]);
  first = binary(b, OP_ARITH_ANDI, first, compare(b, CMP_EQ, loop.index, idx(b, 0)));
  emit_reductions(b, c, move_along(b, at, along, loop.index), share, loops & (loops - 1), first);
  loop_end(b, &loop);
}

// Takes the next digit, in the given base, off a task's number.
static Value *take_digit(Builder *b, Value **number, Value *base) {
  Value *digit = binary(b, OP_ARITH_REMUI, *number, base);
  *number = binary(b, OP_ARITH_DIVUI, *number, base);
  return digit;
}

// Narrows `at` to one of `parts` pieces of a loop, cut at multiples of `unit`; gives its length.
static Value *take_share(Builder *b, const Contraction *c, Matrices *at, int loop, int unit,
                         Value *parts, Value **task) {
  Value *units = ceil_divide(b, c->sizes.at[loop], idx(b, unit));
  Range range = share_of(b, units, take_digit(b, task, parts), parts);
  Value *begin = mul(b, range.begin, idx(b, unit));
  *at = move_along(b, *at, loop, begin);
  return sub(b, min_index(b, mul(b, range.end, idx(b, unit)), c->sizes.at[loop]), begin);
}

static Value *at_least_one(Builder *b, Value *x) { return binary(b, OP_ARITH_MAXSI, x, idx(b, 1)); }

static Value *thread_count(Builder *b, const Contraction *c) {
  Value *large = compare(b, CMP_UGE, product_of(b, c->sizes), idx(b, LEAST_SHARED_WORK));
  if (!known_int(large))
    return idx(b, 1);
  return choose(b, large,
                call_runtime(b, "mlirc_thread_count", NO_VALUES, TYPES(index_type(b->ctx))).at[0],
                idx(b, 1));
}

typedef struct {
  Value *rows, *columns;
} Split;

// Columns are split until a block of B fits the cache. Then the longer side is split further, so
// that the threads get equal numbers of tasks.
static Split choose_split(Builder *b, const Contraction *c, const Target *target, Value *batches) {
  int64_t row_bytes = (int64_t)c->tile.vectors * target->vector_bytes;
  Value *panels = ceil_divide(b, c->sizes.at[c->n], idx(b, tile_columns(&c->tile)));
  Value *fitting =
      binary(b, OP_ARITH_DIVUI, idx(b, target->l2_bytes / 2 / row_bytes), c->slice_depth);
  Value *columns = ceil_divide(b, panels, at_least_one(b, fitting));
  Value *ways = ceil_divide(b, thread_count(b, c), at_least_one(b, batches));
  Value *evened = mul(b, ceil_divide(b, columns, ways), ways);
  Value *by_rows = compare(b, CMP_UGT, c->sizes.at[c->m], mul(b, c->sizes.at[c->n], idx(b, 2)));
  Value *rows = choose(b, by_rows, ways, idx(b, 1));
  return (Split){rows, choose(b, by_rows, columns, min_index(b, evened, panels))};
}

bool schedule_contraction(Builder *b, Op *generic, const LowerOptions *options) {
  Contraction c = {.op = generic};
  if (!match(&c, options))
    return false;
  const Type *element = operand_type(generic, 2)->element;
  Ints known = static_loop_sizes(generic);
  c.tile = choose_tile(&options->target, element, known.at[c.m], known.at[c.n]);
  c.sizes = loop_sizes(b, generic);
  c.initial = absorb_fill(b, &c);
  Value *deepest = idx(b, options->target.l1_bytes / 2 / 8 / storage_size(element));
  Value *depth = at_least_one(b, c.sizes.at[c.k]);
  c.slice_depth = ceil_divide(b, depth, ceil_divide(b, depth, deepest));

  Matrices at = {.a = flatten(b, generic, c.a.operand)};
  at.b = flatten(b, generic, c.b.operand);
  at.c = flatten(b, generic, 2);
  Ints batch_loops = {0};
  uint64_t reductions = 0;
  Value *batches = idx(b, 1);
  for (int loop = 0; loop < c.sizes.count; loop++) {
    if (!(map_dims(indexing_maps(generic).at[2]) & dim_bit(loop))) {
      reductions |= loop == c.k ? 0 : dim_bit(loop);
    } else if (loop != c.m && loop != c.n) {
      PUSH(b->ctx, batch_loops, loop);
      batches = mul(b, batches, c.sizes.at[loop]);
    }
  }

  Split split = choose_split(b, &c, &options->target, batches);
  Loop tasks = tasks_begin(b, product_of(b, VALUES(batches, split.rows, split.columns)));
  Value *task = tasks.index;
  Share share = {.columns =
                     take_share(b, &c, &at, c.n, tile_columns(&c.tile), split.columns, &task)};
  share.rows = take_share(b, &c, &at, c.m, c.tile.rows, split.rows, &task);
  FOR_EACH (loop, batch_loops)
    at = move_along(b, at, (int)loop, take_digit(b, &task, c.sizes.at[loop]));
  Value *padded = add(b, share.columns, idx(b, tile_columns(&c.tile)));
  share.packed = allocate_array(b, element, mul(b, padded, c.slice_depth));
  emit_reductions(b, &c, at, share, reductions, number_of(bool_type(b->ctx), c.initial != NULL));
  deallocate(b, share.packed);
  loop_end(b, &tasks);
  return true;
}
