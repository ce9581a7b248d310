// The loops around the register tile:
//
//   for each task                  a block of columns whose part of B fits the L2 cache
//     for each slice of the depth  only if a few whole rows of A would not fit L1
//       pack B
//       for each band of rows      pack A, if it must be converted or transposed
//         for each few rows
//           for each panel of B    run the tile; after the last slice, finish it
//
// The tile leaves its sums in a buffer. To finish them is the rest of the nest: it adds the initial
// value, runs the epilogue and writes what exists, so the tile needs no edges or layouts. An output
// that must be transposed is finished a band at a time.
#include "lower/schedule/contraction.h"
#include "lower/schedule/schedule.h"
#include "lower/schedule/tasks.h"
#include "lower/schedule/vectorize.h"

enum {
  LEAST_SHARED_WORK = 1 << 19, // products
  BAND_TILES = 8,
  STREAMED_DEPTH = 16, // rows of an unpacked B that are read side by side
  MOST_KEPT_ROWS = 768,
  MOST_UNTILED_ROWS = 2,
  ENOUGH_TASKS_PER_THREAD = 8,
};

typedef struct {
  const Contraction *c;
  Nest nest;      // narrowed as the loops open; its loop `m` counts through all the row loops
  Value *slice;   // iterations of the outermost depth loop
  Value *depth;   // steps in a slice, at most
  Value *columns; // in a task, at most
  Value *sliced;  // whether there is more than one slice
  Value *resumes, *finishes;
  Value *threads;
  Extent task_rows, task_columns;
  Value *sums, *packed_a, *packed_b;
  Panels a, b;
} Product;

static Value *divide_down(Builder *b, Value *x, Value *y) {
  return binary(b, OP_ARITH_DIVUI, x, y);
}

static Value *round_up(Builder *b, Value *x, Value *unit) {
  return mul(b, ceil_divide(b, x, unit), unit);
}

static bool has_bands(const Contraction *c) { return c->transposes || c->a.placement == PACKED; }
static int band_rows(const Contraction *c) { return BAND_TILES * c->tile.rows; }

// ---- One tile

// Where a row of A starts. A tile at the lower edge repeats the last row.
static Value *row_offset(Builder *b, const Product *p, Flat a, int row) {
  const Contraction *c = p->c;
  Values indices = first_indices(&p->nest);
  Extent rows = p->nest.loops.at[c->m];
  Value *number = add(b, rows.first, min_index(b, idx(b, row), sub(b, rows.count, idx(b, 1))));
  number = row ? number : rows.first;
  for (int i = c->row_loops.count - 1; i > 0; i--) {
    Value *size = c->nest.loops.at[c->row_loops.at[i]].count;
    indices.at[c->row_loops.at[i]] = binary(b, OP_ARITH_REMUI, number, size);
    number = divide_down(b, number, size);
  }
  indices.at[c->row_loops.at[0]] = number;
  return offset_at(b, a, indices);
}

static DepthLoops depth_loops(Builder *b, const Product *p, Flat a, Flat right) {
  const Contraction *c = p->c;
  DepthLoops loops = {0};
  if (c->tile.paired) {
    Value *pairs = divide_down(b, packed_depth(b, c, &p->nest), idx(b, 2));
    PUSH(b->ctx, loops, (DepthLoop){pairs, idx(b, 2), idx(b, 2L * tile_columns(&c->tile))});
    return loops;
  }
  FOR_EACH (loop, c->depth_loops)
    PUSH(b->ctx, loops,
         (DepthLoop){p->nest.loops.at[loop].count, a.strides.at[loop], right.strides.at[loop]});
  return loops;
}

// Sums have a place of their own while they wait for later slices or for their band. Otherwise all
// tiles use the same one.
static Flat sums_flat(Builder *b, const Product *p, Value *band_start) {
  const Contraction *c = p->c;
  Flat flat = fixed_flat(b, p->sums, idx(b, 0), p->nest.loops.count);
  flat.strides.at[c->n] = idx(b, 1);
  flat.strides.at[c->m] =
      known_int(p->sliced) || c->transposes ? p->columns : idx(b, tile_columns(&c->tile));
  Values corner = first_indices(&p->nest);
  corner.at[c->m] =
      choose(b, p->sliced, p->task_rows.first, c->transposes ? band_start : corner.at[c->m]);
  corner.at[c->n] = c->transposes ? p->task_columns.first
                                  : choose(b, p->sliced, p->task_columns.first, corner.at[c->n]);
  flat.offset = sub(b, flat.offset, offset_at(b, flat, corner));
  return flat;
}

static void finish(Builder *b, const Product *p, Flat sums) {
  Branch last = if_begin(b, p->finishes);
  emit_nest(b, with_read(without_sums(b, p->nest), p->c->product, sums));
  if_end(b, &last, NO_VALUES);
}

// Constants are large and come from memory, so each panel is fetched while an earlier one is in
// use: this task's next slice, or else the task that this thread is likely to get next.
static void plan_prefetch(Builder *b, const Product *p, TileWork *work) {
  const Contraction *c = p->c;
  Values next = first_indices(&p->nest);
  int outer = (int)c->depth_loops.at[0];
  Value *column = add(b, next.at[c->n], mul(b, p->task_columns.count, p->threads));
  Value *exists = mul(b, p->finishes, compare(b, CMP_SLT, column, c->nest.loops.at[c->n].count));
  next.at[c->n] = choose(b, exists, column, next.at[c->n]);
  next.at[outer] = choose(b, p->finishes, idx(b, 0), end_of(b, p->nest.loops.at[outer]));
  work->later_b = offset_at(b, panel_at(b, p->b, next.at[c->n]), next);
  work->turn = divide_down(b, next.at[c->m], idx(b, c->tile.rows));
}

static void emit_one_tile(Builder *b, const Product *p, Flat a, Values a_rows, Value *band_start) {
  const Contraction *c = p->c;
  Values corner = first_indices(&p->nest);
  Flat right = panel_at(b, p->b, corner.at[c->n]), sums = sums_flat(b, p, band_start);
  TileWork work = {a.array,
                   a_rows,
                   right.array,
                   .b_signedness = c->b.signedness,
                   .depth = depth_loops(b, p, a, right),
                   .sums = sums.array,
                   .sums_stride = sums.strides.at[c->m],
                   .resumes = p->resumes};
  work.sums_start = offset_at(b, sums, corner);
  if (c->b.placement == PACKED) {
    work.b_signedness = AS_SIGNED;
  } else if (c->b.placement == PACKED_CONSTANT) {
    plan_prefetch(b, p, &work);
  } else if (c->b.placement == IN_PLACE) {
    // The last tile moves left until it is inside B.
    Value *column = corner.at[c->n];
    corner.at[c->n] =
        min_index(b, column, idx(b, c->nest.loops.at[c->n].most - tile_columns(&c->tile)));
    sums.offset = add(b, sums.offset, sub(b, column, corner.at[c->n]));
  }
  work.b_start = offset_at(b, right, corner);
  emit_tile(b, &c->tile, &work);
  if (!c->transposes)
    finish(b, p, sums);
}

// ---- One task

static Pieces narrow_begin(Builder *b, Product *p, int loop, int size) {
  Pieces pieces = pieces_begin(b, p->nest.loops.at[loop], idx(b, size), size);
  p->nest = with_loop(p->nest, loop, pieces.piece);
  return pieces;
}

static void emit_band(Builder *b, Product p) {
  const Contraction *c = p.c;
  Value *start = p.nest.loops.at[c->m].first;
  if (c->a.placement == PACKED)
    p.a = pack_rows(b, c, p.nest, p.packed_a);
  Product tile = p;
  Pieces rows = narrow_begin(b, &tile, c->m, c->tile.rows);
  Flat a = panel_at(b, p.a, rows.piece.first);
  Values a_rows = {0};
  for (int row = 0; row < c->tile.rows; row++)
    PUSH(b->ctx, a_rows, row_offset(b, &tile, a, row));
  Pieces panel = narrow_begin(b, &tile, c->n, tile_columns(&c->tile));
  emit_one_tile(b, &tile, a, a_rows, start);
  loop_end(b, &panel.loop);
  loop_end(b, &rows.loop);
  if (c->transposes)
    finish(b, &p, sums_flat(b, &p, start));
}

// An empty depth still has one slice, which writes the initial values.
static void emit_slices(Builder *b, Product p) {
  const Contraction *c = p.c;
  int outer = (int)c->depth_loops.at[0];
  Extent depth = p.nest.loops.at[outer];
  Loop slice = for_begin(b, idx(b, 0), at_least_one(b, depth.count), p.slice, NO_VALUES);
  Value *first = known_int(p.sliced) ? slice.index : idx(b, 0), *left = sub(b, depth.count, first);
  bool even = !depth.unit && known_int(p.slice) != DYNAMIC && depth.rest % known_int(p.slice) == 0;
  p.nest = with_loop(p.nest, outer,
                     piece_of(depth, first, even ? p.slice : min_index(b, p.slice, left),
                              known_int(p.slice) == DYNAMIC ? 1 : known_int(p.slice)));
  p.resumes = compare(b, CMP_NE, first, idx(b, 0));
  p.finishes = compare(b, CMP_SLE, left, p.slice);
  if (c->b.placement == PACKED)
    p.b = pack_columns(b, c, p.nest, p.packed_b);
  if (has_bands(c)) {
    Pieces band = narrow_begin(b, &p, c->m, band_rows(c));
    emit_band(b, p);
    loop_end(b, &band.loop);
  } else {
    emit_band(b, p);
  }
  loop_end(b, &slice);
}

static void emit_task(Builder *b, Product p) {
  const Contraction *c = p.c;
  p.task_rows = p.nest.loops.at[c->m];
  p.task_columns = p.nest.loops.at[c->n];
  Value *rows = choose(b, p.sliced, round_up(b, p.task_rows.count, idx(b, c->tile.rows)),
                       idx(b, c->transposes ? band_rows(c) : c->tile.rows));
  Value *width = known_int(p.sliced) || c->transposes ? p.columns : idx(b, tile_columns(&c->tile));
  p.sums = scratch_begin(b, c->tile.sum, mul(b, rows, width));
  if (c->a.placement == PACKED)
    p.packed_a = scratch_begin(b, packed_element(c), mul(b, p.depth, idx(b, band_rows(c))));
  if (c->b.placement == PACKED)
    p.packed_b = scratch_begin(b, packed_element(c), mul(b, p.depth, p.columns));
  emit_slices(b, p);
  FOR_EACH (array, VALUES(p.sums, p.packed_a, p.packed_b))
    if (array)
      scratch_end(b, array);
}

// ---- Cutting the work

static bool streams_b(const Contraction *c) {
  double bytes = likely_count(c->nest.loops.at[c->n]) * (double)storage_size(c->tile.sum);
  double row_bytes = bytes;
  FOR_EACH (loop, c->depth_loops)
    bytes *= likely_count(c->nest.loops.at[loop]);
  return c->b.placement == IN_PLACE && bytes > c->nest.options->target.l1_bytes && row_bytes > 256;
}

// Slices are equal, and even so that none cuts a pair.
static void choose_slices(Builder *b, Product *p) {
  const Contraction *c = p->c;
  // Packed rows are packed again for each block of columns, so those should be wide, not deep.
  int64_t row_bytes =
      c->nest.options->target.l1_bytes / (c->a.placement == PACKED && !c->tile.paired ? 32 : 16);
  int64_t deepest = streams_b(c) ? STREAMED_DEPTH : row_bytes / storage_size(packed_element(c));
  Value *inner = at_least_one(b, iterations_of(b, &c->nest, DROP(c->depth_loops, 1)));
  Value *outer = at_least_one(b, c->nest.loops.at[c->depth_loops.at[0]].count);
  Value *slices = ceil_divide(b, outer, at_least_one(b, divide_down(b, idx(b, deepest), inner)));
  // Two slices gain less than it costs to keep the sums between them.
  slices = choose(b, compare(b, CMP_EQ, slices, idx(b, 2)), idx(b, 1), slices);
  Value *unit = idx(b, c->depth_loops.count == 1 ? 8 : c->tile.paired ? 2 : 1);
  p->slice = min_index(b, round_up(b, ceil_divide(b, outer, slices), unit), outer);
  p->sliced = compare(b, CMP_SLT, p->slice, outer);
  p->depth = round_up(b, mul(b, p->slice, inner), idx(b, 2));
}

typedef struct {
  Value *rows, *columns;
} Parts;

// Columns are cut until their part of B fits the cache. If the threads would then get unequal
// numbers of tasks, columns are cut further, or rows where there are too few columns.
static Parts choose_parts(Builder *b, Product *p, Value *batches, int row_unit) {
  const Contraction *c = p->c;
  Value *width = idx(b, tile_columns(&c->tile)), *one = idx(b, 1);
  Value *panels = ceil_divide(b, c->nest.loops.at[c->n].count, width);
  // A constant's block shares the cache with the next one, which is being prefetched.
  int64_t bytes = c->nest.options->target.l2_bytes / (c->b.placement == PACKED_CONSTANT ? 4 : 2);
  Value *room = idx(b, bytes / storage_size(packed_element(c)));
  Value *fitting = at_least_one(b, divide_down(b, room, mul(b, p->depth, width)));
  Parts parts = {.columns = ceil_divide(b, panels, fitting)};
  p->columns = mul(b, ceil_divide(b, panels, at_least_one(b, parts.columns)), width);
  parts.rows = choose(b, p->sliced, ceil_divide(b, c->rows.count, idx(b, MOST_KEPT_ROWS)), one);

  Value *work = iterations_of(b, &c->nest, int_range(b->ctx, 0, c->nest.loops.count));
  Value *threads = p->threads = threads_for(b, work, LEAST_SHARED_WORK);
  if (known_int(threads) == 1)
    return parts;
  Value *enough = mul(b, threads, idx(b, ENOUGH_TASKS_PER_THREAD));
  Value *tasks = product_of(b, VALUES(batches, parts.rows, parts.columns));
  Value *uneven = is_nonzero(b, binary(b, OP_ARITH_REMUI, tasks, threads));
  Value *ways = choose(b, mul(b, uneven, compare(b, CMP_SLT, tasks, enough)), threads, one);
  Value *row_units = ceil_divide(b, c->rows.count, idx(b, row_unit));
  Value *ragged = is_nonzero(b, binary(b, OP_ARITH_REMUI, panels, threads));
  Value *tall = compare(b, CMP_SGT, c->rows.count, mul(b, mul(b, panels, width), idx(b, 4)));
  Value *few = mul(b, ragged, compare(b, CMP_SLT, panels, min_index(b, enough, row_units)));
  Value *by_rows = add(b, few, tall);
  Value *more_rows = min_index(b, round_up(b, parts.rows, ways), row_units);
  Value *more_columns = min_index(b, round_up(b, parts.columns, ways), panels);
  parts.rows = choose(b, by_rows, more_rows, parts.rows);
  parts.columns = choose(b, by_rows, parts.columns, more_columns);
  return parts;
}

static const char *describe(const Contraction *c) {
  static const char *const placements[] = {
      [IN_PLACE] = "in place", [PACKED] = "packed", [PACKED_CONSTANT] = "packed at compile time"};
  return format(c->nest.ctx, "a contraction in register tiles of %d by %d: rows %s, columns %s%s",
                c->tile.rows, tile_columns(&c->tile), placements[c->a.placement],
                placements[c->b.placement], c->transposes ? ", result transposed" : "");
}

static void emit_products(Builder *b, Contraction c) {
  Nest nest = c.nest;
  Product p = {.c = &c, .nest = nest};
  if (c.a.placement == IN_PLACE)
    p.a = (Panels){*c.a.stored, idx(b, 0)};
  if (c.b.placement != PACKED)
    p.b = c.b.placement == IN_PLACE ? (Panels){*c.b.stored, idx(b, 0)} : pack_constant(b, &c);
  FOR_EACH (loop, c.row_loops)
    p.nest = with_index(b, p.nest, (int)loop, idx(b, 0));
  choose_slices(b, &p);
  int row_unit = c.transposes ? band_rows(&c) : c.tile.rows;
  Value *batches = iterations_of(b, &nest, c.batch_loops);
  Parts parts = choose_parts(b, &p, batches, row_unit);

  Loop tasks = tasks_begin(b, product_of(b, VALUES(batches, parts.rows, parts.columns)));
  Value *task = tasks.index;
  Extent columns = take_share(b, &task, nest.loops.at[c.n], parts.columns, tile_columns(&c.tile));
  p.nest = with_loop(p.nest, c.n, columns);
  p.nest = with_loop(p.nest, c.m, take_share(b, &task, c.rows, parts.rows, row_unit));
  for (int i = c.batch_loops.count - 1; i >= 0; i--) {
    Extent batch = nest.loops.at[c.batch_loops.at[i]];
    p.nest =
        with_loop(p.nest, (int)c.batch_loops.at[i], take_share(b, &task, batch, batch.count, 1));
  }
  emit_task(b, p);
  loop_end(b, &tasks);
}

// The dynamic loop that may turn out to leave a matrix times a vector or two, or -1.
static int uncertain_loop(const Contraction *c) {
  int outer = MIN(c->m, c->n);
  bool wasteful = c->b.placement == PACKED && c->row_loops.count == 1 && !c->batch_loops.count &&
                  c->depth_loops.count == 1;
  return wasteful && c->nest.loops.at[outer].most == DYNAMIC ? outer : -1;
}

const char *schedule_contraction(Builder *b, Nest nest) {
  Contraction c;
  if (!plan_contraction(b, nest, &c))
    return NULL;
  int loop = uncertain_loop(&c);
  if (loop < 0) {
    emit_products(b, c);
    return describe(&c);
  }
  Extent few = nest.loops.at[loop];
  few.most = MOST_UNTILED_ROWS;
  Branch branch = if_begin(b, compare(b, CMP_SLE, few.count, idx(b, few.most)));
  schedule_general(b, with_loop(nest, loop, few));
  if_else(b, &branch, NO_VALUES);
  emit_products(b, c);
  if_end(b, &branch, NO_VALUES);
  return describe(&c);
}
