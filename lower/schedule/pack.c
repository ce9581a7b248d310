// Laying the factors of a contraction out in the order in which the tile reads them. At run time
// that is a nest like any other, so it converts, transposes and computes in vectors.
#include "lower/emit/memory.h"
#include "lower/schedule/contraction.h"
#include "lower/schedule/lanes.h"
#include "lower/schedule/vectorize.h"
#include "runtime/runtime.h"

// Rows of the source that are read side by side, if each gives a piece to every panel.
enum { SLAB_ROWS = 8 };

Flat panel_at(Builder *b, Panels panels, Value *first) {
  panels.flat.offset = add(b, panels.flat.offset, mul(b, first, panels.gap));
  return panels.flat;
}

Value *packed_depth(Builder *b, const Contraction *c, const Nest *slice) {
  Value *depth = iterations_of(b, slice, c->depth_loops);
  return c->tile.paired ? binary(b, OP_ARITH_ANDI, add(b, depth, idx(b, 1)), idx(b, -2)) : depth;
}

const Type *packed_element(const Contraction *c) {
  return c->tile.paired ? integer_type(c->nest.ctx, 16) : c->tile.sum;
}

// Each step of the depth has `width` adjacent elements along `loop`.
static Panels lay_out(Builder *b, const Contraction *c, const Nest *slice, int loop, int width,
                      Value *array) {
  Value *depth = packed_depth(b, c, slice);
  Flat flat = dense_flat(b, slice, c->depth_loops, array, idx(b, width));
  flat.strides.at[loop] = idx(b, 1);
  flat.offset = sub(b, flat.offset, mul(b, slice->loops.at[loop].first, depth));
  return (Panels){flat, sub(b, depth, idx(b, 1))};
}

// The nest that visits each element of a factor once.
static Nest factor_nest(Builder *b, Nest slice, int other_loop) {
  slice = with_index(b, slice, other_loop, idx(b, 0));
  for (int loop = 0; loop < slice.loops.count; loop++)
    slice.loops.at[loop].reduces = false;
  slice.sums.count = 0;
  return slice;
}

static void fill_panels(Builder *b, const Contraction *c, Nest nest, const Factor *factor, int loop,
                        int width, Panels panels) {
  int outer = (int)c->depth_loops.at[0];
  bool by_slabs = factor->stored && is_adjacent(*factor->stored, loop);
  Pieces slab = {.piece = nest.loops.at[outer]};
  if (by_slabs) {
    // The pieces of the rows are too short for the hardware to find the pattern.
    nest = with_prefetch(b, nest, outer, outer, SLAB_ROWS);
    slab = pieces_begin(b, slab.piece, idx(b, SLAB_ROWS), SLAB_ROWS);
  }
  Pieces panel = pieces_begin(b, nest.loops.at[loop], idx(b, width), width);
  nest = with_loop(with_loop(nest, outer, slab.piece), loop, panel.piece);
  emit_nest(b, with_write(nest, factor->value, panel_at(b, panels, panel.piece.first)));
  loop_end(b, &panel.loop);
  if (by_slabs)
    loop_end(b, &slab.loop);
}

static void clear_rows(Builder *b, Value *array, Range range, int width, Value *spacing) {
  Loop row = for_begin(b, range.begin, range.end, spacing, NO_VALUES);
  store_vector(b, zero_of(vector_type(INTS(width), array->type->element)), array, VALUES(row.index),
               NULL);
  loop_end(b, &row);
}

// An odd depth ends with half a pair.
static void clear_last_step(Builder *b, const Contraction *c, const Nest *slice, Value *array,
                            Value *panel_count, int width) {
  Value *depth = packed_depth(b, c, slice), *used = iterations_of(b, slice, c->depth_loops);
  if (!c->tile.paired || depth == used)
    return;
  Branch odd = if_begin(b, compare(b, CMP_NE, depth, used));
  Value *size = mul(b, depth, idx(b, width)), *first = mul(b, used, idx(b, width));
  clear_rows(b, array, (Range){first, mul(b, size, panel_count)}, width, size);
  if_end(b, &odd, NO_VALUES);
}

Panels pack_rows(Builder *b, const Contraction *c, Nest slice, Value *array) {
  Nest nest = factor_nest(b, slice, c->n);
  if (c->a.stored && is_adjacent(*c->a.stored, c->m) && !c->tile.paired) {
    Panels panels = lay_out(b, c, &slice, c->m, c->tile.rows, array);
    fill_panels(b, c, nest, &c->a, c->m, c->tile.rows, panels);
    return panels;
  }
  Extent rows = slice.loops.at[c->m];
  Flat flat = dense_flat(b, &slice, c->depth_loops, array, idx(b, 1));
  flat.strides.at[c->m] = packed_depth(b, c, &slice);
  flat.offset = sub(b, flat.offset, mul(b, rows.first, flat.strides.at[c->m]));
  emit_nest(b, with_write(nest, c->a.value, flat));
  clear_last_step(b, c, &slice, array, rows.count, 1);
  return (Panels){flat, idx(b, 0)};
}

static void interleave_pairs(Builder *b, Value *array, Value *size, int64_t width) {
  const Type *two_rows = vector_type(INTS(2 * width), array->type->element);
  Ints lanes = {0};
  for (int64_t lane = 0; lane < 2 * width; lane++)
    PUSH(b->ctx, lanes, lane % 2 * width + lane / 2);
  Loop pair = for_begin(b, idx(b, 0), size, idx(b, 2 * width), NO_VALUES);
  Value *rows = load_vector(b, two_rows, array, VALUES(pair.index), NULL);
  store_vector(b, shuffle_vectors(b, rows, rows, lanes), array, VALUES(pair.index), NULL);
  loop_end(b, &pair);
}

Panels pack_columns(Builder *b, const Contraction *c, Nest slice, Value *array) {
  int width = tile_columns(&c->tile);
  Extent columns = slice.loops.at[c->n];
  Value *count = ceil_divide(b, columns.count, idx(b, width));
  Value *size = mul(b, packed_depth(b, c, &slice), idx(b, width)), *end = mul(b, count, size);
  // The tile computes with the columns past the edge too, and subnormal numbers there would be
  // slow.
  if (columns.unit % width || columns.rest % width) {
    Value *whole = mul(b, binary(b, OP_ARITH_DIVUI, columns.count, idx(b, width)), size);
    clear_rows(b, array, (Range){whole, end}, width, idx(b, width));
  }
  Panels panels = lay_out(b, c, &slice, c->n, width, array);
  fill_panels(b, c, factor_nest(b, slice, c->m), &c->b, c->n, width, panels);
  clear_last_step(b, c, &slice, array, count, width);
  if (c->tile.paired)
    interleave_pairs(b, array, end, width);
  return panels;
}

// ---- Constants

const Attr *constant_behind(const Flat *flat) {
  const Value *root = flat->memref ? view_root(flat->memref) : NULL;
  if (!root || !is_constant_global(root))
    return NULL;
  const Attr *value = op_attr(referenced_symbol(root->op, "name"), "initial_value");
  if (!value || value->kind != ATTR_DENSE || is_splat(value) ||
      value->type->element != flat->array->type->element || known_int(flat->offset) == DYNAMIC)
    return NULL;
  return find_int(known_ints(flat->strides), DYNAMIC) < 0 ? value : NULL;
}

// The offset in `flat` of each iteration of these loops, in their order.
static Ints offsets_of(const Nest *nest, Flat flat, Ints loops) {
  Ints offsets = COPY(nest->ctx, INTS(0));
  FOR_EACH (loop, loops) {
    Ints inner = {0};
    FOR_EACH (offset, offsets)
      for (int64_t i = 0; i < nest->loops.at[loop].most; i++)
        PUSH(nest->ctx, inner, offset + i * stride_along(flat, (int)loop));
    offsets = inner;
  }
  return offsets;
}

// A size that the C compiler knows makes each copy one move.
static inline void copy_elements(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                                 int64_t count, size_t size) {
  for (int64_t i = 0; i < count; i++)
    memcpy(to + i * to_stride * (int64_t)size, from + i * from_stride * (int64_t)size, size);
}

typedef struct {
  char *to;
  const char *from;
  size_t size;                            // of an element
  Ints batches, steps;                    // offsets in the source
  int64_t columns, stride, depth, panels; // the last in each batch
  const TileShape *tile;
} Packing;

static void copy_panel(void *captures, int64_t index) {
  const Packing *p = captures;
  int64_t width = tile_columns(p->tile), pair = p->tile->paired ? 2 : 1, size = (int64_t)p->size;
  int64_t column = index % p->panels * width, count = MIN(p->columns - column, width);
  char *to = p->to + index * width * p->depth * size;
  const char *from = p->from + (p->batches.at[index / p->panels] + column * p->stride) * size;
  for (int64_t step = 0; step < p->steps.count; step++) {
    int64_t half = step & (pair - 1);
    char *row = to + ((step - half) * width + half) * size;
    const char *source = from + p->steps.at[step] * size;
    if (size == sizeof(float))
      copy_elements(row, pair, source, p->stride, count, sizeof(float));
    else
      copy_elements(row, pair, source, p->stride, count, p->size);
  }
}

Panels pack_constant(Builder *b, const Contraction *c) {
  const Nest *nest = &c->nest;
  Flat from = *c->b.stored;
  const Type *element = from.array->type->element;
  Ints batch_loops = {0};
  FOR_EACH (loop, c->batch_loops)
    if (stride_along(from, (int)loop))
      PUSH(b->ctx, batch_loops, loop);
  int64_t width = tile_columns(&c->tile), columns = nest->loops.at[c->n].most;
  Packing p = {.size = attr_element_size(element),
               .batches = offsets_of(nest, from, batch_loops),
               .steps = offsets_of(nest, from, c->depth_loops),
               .columns = columns,
               .stride = stride_along(from, c->n),
               .depth = known_int(packed_depth(b, c, nest)),
               .panels = (columns + width - 1) / width,
               .tile = &c->tile};
  int64_t batch_size = p.panels * width * p.depth;
  size_t total = (size_t)(batch_size * p.batches.count) * p.size;
  p.from = constant_behind(&from)->bytes.at + (size_t)known_int(from.offset) * p.size;
  p.to = arena_alloc_aligned(&b->ctx->arena, total + 1);
  mlirc_run_tasks(copy_panel, &p, p.panels * p.batches.count);
  const Type *type = tensor_type(INTS(batch_size * p.batches.count), element);
  Bytes bytes = {intern_in_place(&b->ctx->interner, p.to, total), total};
  Value *array = constant_buffer(b, dense_attr(type, bytes));

  Panels panels = lay_out(b, c, nest, c->n, (int)width, array);
  Flat by_batch = dense_flat(b, nest, batch_loops, array, idx(b, batch_size));
  FOR_EACH (loop, batch_loops)
    panels.flat.strides.at[loop] = by_batch.strides.at[loop];
  return panels;
}
