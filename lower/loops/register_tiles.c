// Two free loops, the *rows* and the *columns*, move outwards, and a tile of their iterations runs
// the rest of the band in lockstep. Columns are the lanes of vectors where memory allows.
//
//   parallel (other free loops, block of rows, block of columns)
//     for each block of the tied loop
//       fill the row panels
//       for each tile of columns, then each vector that is left
//         fill the panels
//         for each tile of rows, then each row that is left
//           the kernel: the tied loops and the body, with the tile's sums in registers
//
// A stencil has no tied loop. Its rows share what they load, and a block is one tile of long rows.
#include "lower/emit/memory.h"
#include "lower/loops/dependence.h"
#include "lower/loops/invariants.h"
#include "lower/loops/lockstep.h"
#include "lower/loops/tiling.h"
#include "lower/loops/work.h"

enum {
  ROW_TILES_PER_BLOCK = 20,
  COLUMN_TILES_PER_BLOCK = 32,
  STENCIL_TILES_PER_BLOCK = 1024,
};

// The kernel's arguments.
enum { ROW, COLUMN, FIRST_COLUMN, TIED_BEGIN, TIED_END };

static Range range_of(const Tiling *t, const Op *loop, Range tied_block) {
  return t->tied_block ? tied_block : (Range){op_value(loop, "lower"), op_value(loop, "upper")};
}

static Value *panel_depth(Builder *b, const Tiling *t, const Op *loop) {
  Range range = range_of(t, loop, (Range){idx(b, 0), idx(b, t->tied_block)});
  return trip_count(b, range.begin, range.end, idx(b, 1));
}

static void allocate_panels(Builder *b, const Tiling *t) {
  Value *width = idx(b, t->tile_columns * t->lanes);
  for (int i = 0; i < t->panels.count; i++) {
    Panel *panel = &t->panels.at[i];
    Values sizes = VALUES(panel_depth(b, t, panel->loop), width);
    panel->buffer = allocate(b, memref_type(known_ints(sizes), result_type(panel->load)), sizes);
  }
  for (int i = 0; i < t->row_panels.count; i++) {
    RowPanel *panel = &t->row_panels.at[i];
    Value *depth = panel_depth(b, t, t->band->tied.at[0]);
    Values sizes = VALUES(idx(b, t->tile_rows * ROW_TILES_PER_BLOCK), depth);
    panel->buffer = allocate(b, memref_type(known_ints(sizes), panel->value->type), sizes);
  }
}

static void read_from_row_panel(const Tiling *t, RowPanel panel, Value *first_row) {
  Values args = op_body(t->kernel, 0)->args;
  const Op *tied = t->band->tied.at[0];
  Op *copy = mapped(&t->indices, panel.value)->op;
  Builder b = builder_before(copy);
  Range range = range_of(t, tied, (Range){args.at[TIED_BEGIN], args.at[TIED_END]});
  Value *row = sub(&b, args.at[ROW], first_row);
  Value *step = sub(&b, mapped(&t->indices, loop_index(tied)), range.begin);
  op_replace(copy, VALUES(load(&b, panel.buffer, VALUES(row, step))));
}

static void read_from_panel(const Tiling *t, Panel panel) {
  Values args = op_body(t->kernel, 0)->args;
  Op *copy = mapped(&t->indices, op_result(panel.load))->op;
  Builder b = builder_before(copy);
  Range range = range_of(t, panel.loop, (Range){args.at[TIED_BEGIN], args.at[TIED_END]});
  Value *row = sub(&b, mapped(&t->indices, loop_index(panel.loop)), range.begin);
  Value *column = sub(&b, args.at[COLUMN], args.at[FIRST_COLUMN]);
  op_replace(copy, VALUES(load(&b, panel.buffer, VALUES(row, column))));
}

static void build_kernel(Builder *outer, Tiling *t, Value *first_row) {
  Map *indices = &t->indices;
  const Type *index = index_type(outer->ctx);
  t->kernel = BUILD(outer, OP_SCF_EXECUTE_REGION, NO_VALUES);
  Block *body = region_add_block(
      t->kernel->regions.at[0], block_create(outer->ctx, TYPES(index, index, index, index, index)));
  if (t->rows)
    map_put(indices, loop_index(t->rows), body->args.at[ROW]);
  map_put(indices, loop_index(t->columns), body->args.at[COLUMN]);
  Builder b = builder_at_end(body, outer->loc);
  Map never_empty = scratch_map(b.ctx);
  LIST(Loop) loops = {0};
  FOR_EACH (tied, t->band->tied) {
    Values range = t->tied_block ? DROP(body->args, TIED_BEGIN) : tied->operands;
    PUSH(b.ctx, loops, for_begin(&b, range.at[0], range.at[1], op_value(tied, "step"), NO_VALUES));
    map_put(indices, loop_index(tied), LAST(loops).index);
    map_add(&never_empty, LAST(loops).index);
  }
  emit_band_body(&b, t->band, t->band->loops.count, indices);
  while (loops.count)
    loop_end(&b, &loops.at[--loops.count]);
  BUILD(&b, OP_SCF_YIELD, NO_VALUES);
  FOR_EACH (panel, t->panels)
    read_from_panel(t, panel);
  FOR_EACH (panel, t->row_panels)
    read_from_row_panel(t, panel, first_row);
  hoist_index_arithmetic(t->kernel);
  keep_elements_in_registers(t->kernel, &never_empty);
}

// `corner` has the kernel's arguments for the first row and column.
static void emit_tile(Builder *b, const Tiling *t, Values corner, Ints shape, Value *mask) {
  Values columns = {0};
  for (int64_t i = 0; i < shape.at[COLUMN]; i++)
    PUSH(b->ctx, columns, add(b, corner.at[COLUMN], idx(b, i * width_of(t))));
  Groups copies = {0};
  for (int64_t i = 0; i < shape.at[ROW]; i++) {
    Value *row = add(b, corner.at[ROW], idx(b, i));
    FOR_EACH (column, columns)
      PUSH(b->ctx, copies,
           COPY(b->ctx, VALUES(row, column, corner.at[COLUMN], corner.at[TIED_BEGIN],
                               corner.at[TIED_END])));
  }
  const Block *body = op_body(t->kernel, 0);
  emit_in_lockstep(b, body, copies, (LaneShape){t->lanes, body->args.at[COLUMN], mask});
}

static bool may_leave_rest(const Op *loop, int64_t size) {
  return size > 1 && (known_trips(loop) == DYNAMIC || known_trips(loop) % size);
}

// Where the whole tiles of a block end.
static Value *tiles_end(Builder *b, const Op *loop, Range block, int64_t size) {
  if (!may_leave_rest(loop, size))
    return block.end;
  return sub(b, block.end, binary(b, OP_ARITH_REMUI, sub(b, block.end, block.begin), idx(b, size)));
}

static void emit_rows(Builder *b, const Tiling *t, Range rows, Values corner, int64_t columns,
                      Value *mask) {
  if (!t->rows) {
    emit_tile(b, t, corner, INTS(1, columns), mask);
    return;
  }
  Value *edges[] = {rows.begin, tiles_end(b, t->rows, rows, t->tile_rows), rows.end};
  for (int part = 0; part <= may_leave_rest(t->rows, t->tile_rows); part++) {
    int64_t height = part ? 1 : t->tile_rows;
    Loop loop = for_begin(b, edges[part], edges[part + 1], idx(b, height), NO_VALUES);
    corner.at[ROW] = loop.index;
    emit_tile(b, t, corner, INTS(height, columns), mask);
    loop_end(b, &loop);
  }
}

static void emit_block(Builder *b, Tiling *t, Range rows, Range columns, Range tied) {
  FOR_EACH (panel, t->row_panels)
    fill_row_panel(b, panel, t->band, t->rows, rows, range_of(t, t->band->tied.at[0], tied),
                   &t->indices);
  int64_t size = t->tile_columns * width_of(t);
  Value *edges[] = {columns.begin, tiles_end(b, t->columns, columns, size), columns.end};
  for (int part = 0; part <= may_leave_rest(t->columns, size); part++) {
    Loop loop =
        for_begin(b, edges[part], edges[part + 1], idx(b, part ? width_of(t) : size), NO_VALUES);
    Value *mask = part && may_leave_rest(t->columns, width_of(t))
                      ? lane_mask(b, sub(b, columns.end, loop.index), t->lanes)
                      : NULL;
    Value *width = op_value(loop.op, "step");
    width = mask ? min_index(b, width, sub(b, columns.end, loop.index)) : width;
    FOR_EACH (panel, t->panels)
      fill_panel(b, panel, range_of(t, panel.loop, tied),
                 (Columns){t->columns, loop.index, width, mask, t->lanes}, &t->indices);
    emit_rows(b, t, rows, VALUES(rows.begin, loop.index, loop.index, tied.begin, tied.end),
              part ? 1 : t->tile_columns, mask);
    loop_end(b, &loop);
  }
}

static void emit_blocks(Builder *b, Tiling *t) {
  Op *blocked[] = {t->rows, t->columns};
  int64_t sizes[] = {t->tile_rows * ROW_TILES_PER_BLOCK,
                     t->tile_columns * width_of(t) * (t->lanes ? COLUMN_TILES_PER_BLOCK : 2)};
  if (is_stencil(t->band)) {
    sizes[ROW] = t->tile_rows;
    sizes[COLUMN] = STENCIL_TILES_PER_BLOCK * t->lanes;
  }
  int first = t->rows ? ROW : COLUMN;
  Values starts = parallel_begin(b, all_but(t->band->free, t->rows, t->columns),
                                 (Ops){blocked + first, 2 - first, 0},
                                 (Ints){sizes + first, 2 - first, 0}, &t->indices);
  Range none = {idx(b, 0), idx(b, 0)}, ranges[] = {none, none};
  for (int i = first; i <= COLUMN; i++)
    ranges[i] =
        (Range){starts.at[i - first], block_end(b, blocked[i], starts.at[i - first], sizes[i])};
  allocate_panels(b, t);
  build_kernel(b, t, ranges[ROW].begin);
  if (t->tied_block) {
    const Op *tied = t->band->tied.at[0];
    Value *step = mul(b, op_value(tied, "step"), idx(b, t->tied_block));
    Loop loop = for_begin(b, op_value(tied, "lower"), op_value(tied, "upper"), step, NO_VALUES);
    emit_block(b, t, ranges[ROW], ranges[COLUMN],
               (Range){loop.index, block_end(b, tied, loop.index, t->tied_block)});
    loop_end(b, &loop);
  } else {
    emit_block(b, t, ranges[ROW], ranges[COLUMN], none);
  }
  op_erase(t->kernel);
  FOR_EACH (panel, t->panels)
    deallocate(b, panel.buffer);
  FOR_EACH (panel, t->row_panels)
    deallocate(b, panel.buffer);
  parallel_end(b);
}

const char *emit_register_tiles(Builder *b, const Band *band, const Target *target) {
  Tiling t = choose_tiling(band, target);
  if (!t.columns)
    return NULL;

  // The kernel touches its elements before its loops start, so none of those may be empty.
  Value *runs = number_of(bool_type(b->ctx), 1);
  FOR_EACH (tied, band->tied)
    runs = binary(b, OP_ARITH_ANDI, runs,
                  compare(b, CMP_SLT, op_value(tied, "lower"), op_value(tied, "upper")));
  Branch branch = if_begin(b, runs);
  emit_blocks(b, &t);
  if_end(b, &branch, NO_VALUES);
  keep_long_loops_rolled(branch.op);
  return format(b->ctx, "run in register tiles of %lld x %lld%s", (long long)t.tile_rows,
                (long long)t.tile_columns * width_of(&t), t.lanes ? ", in vectors" : "");
}
