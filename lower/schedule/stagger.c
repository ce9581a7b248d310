// Software pipelining for a chain on long rows. One after the other, its passes wait in turn for
// memory, for the divider and for the folding of a sum. Here they share one vector loop, each pass
// a row behind the one before:
//
//   for i: for j: { sum[i] += x[i, j]; y[i - 1, j] = x[i - 1, j] / sum[i - 1] }
//
// At both ends of a task's rows the passes run alone, with the same lanes and the same rounding.
#include "lower/emit/tensor.h"
#include "lower/schedule/schedule.h"
#include "lower/schedule/vectorize.h"

enum { MOST_PASSES = 4, LEAST_LENGTH = 512, REGISTERS = 4 };

typedef struct {
  const LowerOptions *options;
  const Op *loop;
  LIST(Group) passes;
  Values temporaries, rings; // a ring has a temporary for each row that is under way
  int width;
} Pipeline;

// A copy of the pass for that row, as a nest. Its ops are added to `copies`.
static Nest pass_at(Builder *b, const Pipeline *p, Group pass, Value *row, Ops *copies) {
  Map map = scratch_map(b->ctx);
  map_put(&map, op_body(p->loop, 0)->args.at[0], row);
  for (int i = 0; i < p->rings.count; i++) {
    Window slot = leading_window(b->ctx, COPY(b->ctx, dims_of(b, p->rings.at[i])));
    slot.offsets.at[0] = binary(b, OP_ARITH_REMUI, row, slot.sizes.at[0]);
    slot.sizes.at[0] = idx(b, 1);
    map_put(&map, p->temporaries.at[i],
            subview(b, p->rings.at[i], slot.offsets, slot.sizes, slot.steps, dim_bit(0)));
  }
  FOR_EACH_OP (op, op_body(p->loop, 0))
    if (op->code != OP_LINALG_GENERIC && op->next)
      clone_op(b, op, &map);
  Op **parts[] = {&pass.initial, &pass.op, &pass.epilogue};
  for (int i = 0; i < COUNT_OF(parts); i++) {
    if (!*parts[i])
      continue;
    *parts[i] = clone_op(b, *parts[i], &map);
    op_set_attr(*parts[i], PREFETCHES_NEXT_PIECE, NULL);
    PUSH(b->ctx, *copies, *parts[i]);
  }
  Nest nest = nest_of(b, pass, p->options);
  nest.fixes_rounding = true;
  return nest;
}

static void erase_copies(Ops copies) {
  FOR_EACH (op, copies)
    op_erase(op);
}

// The length of the nest's one loop, or 0 if it has others or no adjacent lanes. Lowers `lanes` to
// those of its registers.
static int64_t row_length_of(const Nest *nest, int *lanes) {
  Patch patch = choose_patch(nest);
  if (!patch.can_mask || loops_of_kind(nest, false).count + loops_of_kind(nest, true).count != 1)
    return 0;
  *lanes = MIN(*lanes, patch.lanes);
  return known_int(nest->loops.at[patch.along].count);
}

// Leaves the width 0 if the passes cannot share a loop.
static void choose_width(Builder *b, Pipeline *p) {
  Ops copies = {0};
  int lanes = p->options->target.vector_bytes;
  int64_t length = 0;
  bool fits = true;
  FOR_EACH (pass, p->passes) {
    Nest nest = pass_at(b, p, pass, p->loop->operands.at[0], &copies);
    int64_t own = row_length_of(&nest, &lanes);
    fits &= own >= LEAST_LENGTH && (!length || own == length);
    length = own;
  }
  erase_copies(copies);
  p->width = fits ? lanes * REGISTERS : 0;
}

static bool find_passes(Pipeline *p) {
  FOR_EACH_OP (op, op_body(p->loop, 0)) {
    if (op->code != OP_LINALG_GENERIC)
      continue;
    if (!p->passes.count || comes_before(LAST(ops_of(LAST(p->passes))), op))
      PUSH(op->ctx, p->passes, group_at(op, p->options));
    if (p->passes.count > MOST_PASSES || why_plain(LAST(p->passes).op, p->options))
      return false;
  }
  return true;
}

static void allocate_rings(Builder *b, Pipeline *p) {
  Map seen = scratch_map(b->ctx);
  FOR_EACH_OP (op, op_body(p->loop, 0)) {
    FOR_EACH (output, op->code == OP_LINALG_GENERIC ? op_group(op, "outputs") : NO_VALUES) {
      if (is_defined_inside(output, p->loop) || !map_add(&seen, output))
        continue;
      Values sizes = COPY(b->ctx, VALUES(idx(b, p->passes.count)));
      APPEND(b->ctx, sizes, dims_of(b, output));
      PUSH(b->ctx, p->temporaries, output);
      PUSH(b->ctx, p->rings,
           allocate(b, memref_type(known_ints(sizes), output->type->element), sizes));
    }
  }
}

// The passes from `first` up to `end`, where the chain's first one is at `row`.
static void emit_passes(Builder *b, const Pipeline *p, int first, int end, Value *row) {
  Ops copies = {0};
  Nests nests = {0};
  for (int i = first; i < end; i++)
    PUSH(b->ctx, nests, pass_at(b, p, p->passes.at[i], sub(b, row, idx(b, i)), &copies));
  emit_side_by_side(b, nests, p->width);
  erase_copies(copies);
}

static Value *has_row(Builder *b, const Pipeline *p, int pass, Value *row) {
  Value *first = op_value(p->loop, "lower"), *count = sub(b, op_value(p->loop, "upper"), first);
  return compare(b, CMP_ULT, sub(b, row, add(b, first, idx(b, pass))), count);
}

bool stagger_rows(Op *loop, const LowerOptions *options) {
  Builder b = builder_before(loop);
  Pipeline p = {.options = options, .loop = loop};
  if (find_passes(&p))
    choose_width(&b, &p);
  if (!p.width)
    return false;
  allocate_rings(&b, &p);
  int last = p.passes.count - 1;
  Loop rows = for_begin(&b, op_value(loop, "lower"),
                        add(&b, op_value(loop, "upper"), idx(&b, last)), idx(&b, 1), NO_VALUES);
  Branch steady =
      if_begin(&b, mul(&b, has_row(&b, &p, 0, rows.index), has_row(&b, &p, last, rows.index)));
  emit_passes(&b, &p, 0, last + 1, rows.index);
  if_else(&b, &steady, NO_VALUES);
  for (int pass = 0; pass <= last; pass++) {
    Branch alone = if_begin(&b, has_row(&b, &p, pass, rows.index));
    emit_passes(&b, &p, pass, pass + 1, rows.index);
    if_end(&b, &alone, NO_VALUES);
  }
  if_end(&b, &steady, NO_VALUES);
  loop_end(&b, &rows);
  FOR_EACH (ring, p.rings)
    deallocate(&b, ring);
  op_erase(loop);
  return true;
}
