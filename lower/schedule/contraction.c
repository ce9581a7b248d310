// Planning a contraction. Any parallel loop that moves just one factor can run along the tile's
// columns, which makes that factor B. The loops that move just A give the rows, the reductions give
// the depth, and what is left repeats the product. Each choice gets an estimate of its cycles.
//
// A convolution needs no more than that. Its window is part of the depth, and each row of the tile
// finds its own pixel, so the image is read where it is.
#include "lower/schedule/contraction.h"

#include "lower/schedule/lanes.h"
#include "lower/schedule/patch.h"

enum {
  LEAST_PRODUCTS = 256,
  MOST_UNPACKED_ROWS = 12, // with so few, B is not reused enough to pay for packing
};

// Cycles to move an element when it is adjacent to the next one on both sides, when vectors must
// be transposed, and when it goes by itself.
static const double copy_cycles = 0.15, transpose_cycles = 0.5, scatter_cycles = 1.5;

static Factor factor_of(const Nest *nest, Value *value) {
  const Op *op = step_of(nest, value);
  bool widens =
      op && (op->code == OP_ARITH_EXTF || op->code == OP_ARITH_EXTSI || op->code == OP_ARITH_EXTUI);
  const Flat *stored = source_of(nest, widens ? op->operands.at[0] : value);
  bool usable = stored && stored->array && !is_bool(stored->array->type->element);
  return (Factor){value, usable ? stored : NULL,
                  widens && op->code == OP_ARITH_EXTUI ? AS_UNSIGNED : AS_SIGNED, PACKED};
}

// How many bits hold the integer with its sign.
static int signed_bits(const Nest *nest, const Value *value) {
  const Op *op = step_of(nest, value);
  int width = value->type->width;
  if (op && (op->code == OP_ARITH_EXTSI || op->code == OP_ARITH_EXTUI))
    return operand_type(op, 0)->width + (op->code == OP_ARITH_EXTUI);
  if (!op || (op->code != OP_ARITH_SUBI && op->code != OP_ARITH_ADDI))
    return known_int(value) >= INT8_MIN && known_int(value) <= UINT8_MAX ? MIN(width, 9) : width;
  int left = signed_bits(nest, op->operands.at[0]);
  if (left >= width || op->operands.at[0] == op->operands.at[1])
    return MIN(width, left + 1);
  int right = signed_bits(nest, op->operands.at[1]);
  return MIN(width, MAX(left, right) + 1);
}

static Value *product_of_sum(const Nest *nest) {
  if (nest->sums.count != 1)
    return NULL;
  Combiner combiner = combiner_of(nest, nest->sums.at[0]);
  const Op *op = combiner.term ? step_of(nest, combiner.term) : NULL;
  bool multiplies = op && (op->code == OP_ARITH_MULF || op->code == OP_ARITH_MULI);
  return multiplies && combiner.kind == COMBINE_ADD && !is_index(result_type(op)) &&
                 !is_bool(result_type(op))
             ? combiner.term
             : NULL;
}

static bool outputs_continue(const Nest *finish, int outer, int inner) {
  bool all = true;
  FOR_EACH (read, finish->reads)
    all &= continues(read.flat, outer, inner, finish->loops.at[inner].count);
  FOR_EACH (write, finish->writes)
    all &= continues(write.flat, outer, inner, finish->loops.at[inner].count);
  return all;
}

static double likely_product(const Nest *nest, Ints loops) {
  double product = 1;
  FOR_EACH (loop, loops)
    product *= likely_count(nest->loops.at[loop]);
  return product;
}

// The longest run of `candidates` that can be numbered as one loop. Packing needs a single one.
static Ints choose_row_loops(const Contraction *c, uint64_t candidates) {
  Nest finish = c->nest;
  finish.reads = (Accesses){0};
  FOR_EACH (read, c->nest.reads) {
    bool is_factor = false;
    FOR_EACH (loop, c->depth_loops)
      is_factor |= stride_along(read.flat, (int)loop) != 0;
    if (!is_factor)
      PUSH(finish.ctx, finish.reads, read);
  }
  Ints best = {0}, run = {0};
  FOR_EACH (loop, loops_of_kind(&c->nest, false)) {
    if (!(candidates & dim_bit(loop)))
      continue;
    if (c->a.placement == PACKED ||
        (run.count && !outputs_continue(&finish, (int)LAST(run), (int)loop)))
      run = (Ints){0};
    PUSH(finish.ctx, run, loop);
    if (likely_product(&c->nest, run) >= likely_product(&c->nest, best))
      best = run;
  }
  return best;
}

static bool is_adjacent_in_depth(const Contraction *c, const Factor *factor) {
  return factor->stored && is_adjacent(*factor->stored, (int)LAST(c->depth_loops));
}

static bool fits_l1(const Contraction *c, Extent extent) {
  double bytes = likely_count(extent) * likely_product(&c->nest, c->depth_loops) *
                 (double)storage_size(c->tile.sum);
  return extent.most != DYNAMIC && bytes <= c->nest.options->target.l1_bytes / 2.0;
}

// Rows of A that take a new cache line in each step must not lose it before the next panel. That
// needs few steps, and a stride that spreads them over the cache's sets.
static bool evicts_itself(const Contraction *c) {
  int64_t stride = stride_along(*c->a.stored, (int)LAST(c->depth_loops));
  double bytes = likely_product(&c->nest, c->depth_loops) * CACHE_LINE;
  if (stride == DYNAMIC)
    return true;
  return stride != 1 && !fits_l1(c, c->rows) &&
         (stride * storage_size(c->tile.sum) % (4L * CACHE_LINE) == 0 ||
          bytes > c->nest.options->target.l1_bytes / 2.0);
}

// A constant can still be walked by a loop of unknown length: an image under a dynamic window, say.
static bool has_known_panels(const Contraction *c) {
  for (int loop = 0; loop < c->nest.loops.count; loop++)
    if (known_int(c->nest.loops.at[loop].count) == DYNAMIC &&
        (c->nest.loops.at[loop].reduces || stride_along(*c->b.stored, loop)))
      return false;
  return true;
}

static void place_factors(Contraction *c) {
  Extent columns = c->nest.loops.at[c->n];
  const Flat *a = c->a.stored, *b = c->b.stored;
  if (a && c->row_loops.count == 1 && is_adjacent(*a, c->m) && evicts_itself(c) &&
      likely_count(columns) > tile_columns(&c->tile))
    c->a.placement = PACKED;
  if (b && constant_behind(b) && has_known_panels(c))
    c->b.placement = PACKED_CONSTANT;
  else if (b && is_adjacent(*b, c->n) && !c->tile.paired && !c->transposes &&
           columns.most >= tile_columns(&c->tile) &&
           (likely_count(c->rows) <= MOST_UNPACKED_ROWS || fits_l1(c, columns)))
    c->b.placement = IN_PLACE;
}

static double estimate_cycles(const Contraction *c) {
  const Nest *nest = &c->nest;
  Extent columns = nest->loops.at[c->n];
  double m = likely_count(c->rows), n = likely_count(columns);
  double k = likely_product(nest, c->depth_loops);
  double cycles = k * cycles_per_step(&c->tile, c->rows, columns);
  if (c->a.placement == PACKED)
    cycles += m * k * transpose_cycles;
  if (c->b.placement == PACKED)
    cycles += n * k *
              (c->b.stored && is_adjacent(*c->b.stored, c->n) ? copy_cycles
               : is_adjacent_in_depth(c, &c->b)               ? transpose_cycles
                                                              : scatter_cycles);
  cycles += m * n *
            (is_adjacent(LAST(nest->writes).flat, c->n) ? copy_cycles
             : c->transposes                            ? copy_cycles + transpose_cycles
                                                        : scatter_cycles);
  return cycles * likely_product(nest, c->batch_loops);
}

// Narrow types are summed in 32 bits, which is exact for integers and closer for floats.
static const Type *sum_type(const Type *type) {
  if (type->width >= 32)
    return type;
  return is_float(type) ? float_type(type->ctx, FLOAT_F32) : integer_type(type->ctx, 32);
}

static bool orient(Builder *b, Contraction *c, const Needs *needs) {
  const Nest *nest = &c->nest;
  uint64_t a_loops = varies_in(needs, c->a.value), b_loops = varies_in(needs, c->b.value);
  if (a_loops & dim_bit(c->n) || !(b_loops & dim_bit(c->n)))
    return false;
  const Type *sum = sum_type(c->product->type);
  bool paired = nest->options->target.has_paired_multiply && is_integer(sum) && sum->width == 32 &&
                signed_bits(nest, c->a.value) <= 16 && signed_bits(nest, c->b.value) <= 16;
  if (c->a.stored && c->a.stored->array->type->element == sum && !paired)
    c->a.placement = IN_PLACE;
  c->row_loops = choose_row_loops(c, a_loops & ~b_loops);
  if (!c->row_loops.count)
    return false;
  c->m = (int)LAST(c->row_loops);
  c->rows = whole_extent(b, iterations_of(b, nest, c->row_loops));
  FOR_EACH (loop, loops_of_kind(nest, false))
    if (loop != c->n && find_int(c->row_loops, loop) < 0)
      PUSH(b->ctx, c->batch_loops, loop);
  c->tile = choose_tile(&nest->options->target, sum, c->rows, nest->loops.at[c->n]);
  c->tile.paired = paired;
  c->transposes = is_adjacent(LAST(nest->writes).flat, c->m);
  place_factors(c);
  return true;
}

bool plan_contraction(Builder *b, Nest nest, Contraction *plan) {
  Value *product = product_of_sum(&nest);
  if (!product || likely_product(&nest, int_range(b->ctx, 0, nest.loops.count)) < LEAST_PRODUCTS)
    return false;
  Needs needs = needs_of(&nest);
  bool found = false;
  FOR_EACH (loop, loops_of_kind(&nest, false)) {
    for (int side = 0; side < 2; side++) {
      Contraction c = {nest,
                       product,
                       factor_of(&nest, product->op->operands.at[side]),
                       factor_of(&nest, product->op->operands.at[!side]),
                       .n = (int)loop,
                       .depth_loops = loops_of_kind(&nest, true)};
      if (orient(b, &c, &needs) && (!found || estimate_cycles(&c) <= estimate_cycles(plan))) {
        *plan = c;
        found = true;
      }
    }
  }
  return found;
}
