// Reorders the loop nests that the user wrote on memrefs. Only iterations that touch different
// elements change places, so every bit stays the same.
//
// A nest whose memrefs might overlap is kept as it was, beside the new one and a test at run time.
// Loops that may run on threads are left as scf.parallel.
#include "lower/emit/control.h"
#include "lower/heat/heat.h"
#include "lower/loops/band.h"
#include "lower/loops/dependence.h"
#include "lower/loops/invariants.h"
#include "lower/loops/overlap.h"
#include "lower/loops/passes.h"
#include "lower/loops/stages.h"
#include "lower/loops/work.h"

enum { LARGEST_NEST = 2000, DEEPEST_NEST = 24, MOST_PIECES = 8 };

typedef struct {
  const LowerOptions *options;
  Map callers;
  bool is_changed, is_reordered; // the nest at hand
} Optimizer;

static void remark(const Optimizer *o, const Op *loop, const char *text) {
  if (o->options->remarks)
    report(loop->ctx, SEVERITY_REMARK, loop->loc, "this loop is %s", text);
}

static void optimize_loop(Optimizer *o, Op *loop);

static void optimize_inside(Optimizer *o, const Op *outer) {
  for (int i = 0; i < outer->regions.count && op_body(outer, i); i++)
    FOR_EACH_OP (op, op_body(outer, i)) {
      if (is_plain_loop(op))
        optimize_loop(o, op);
      else
        optimize_inside(o, op);
    }
}

// The loops that make up the body of a free loop, if one of them would then join it in a deep band.
static Ops pieces_of(const Op *loop) {
  Ops accesses = accesses_in(loop), pieces = {0};
  bool pays = false;
  FOR_EACH_OP (op, op_body(loop, 0)) {
    if (is_repeatable(op, accesses))
      continue;
    if (op->results.count || pieces.count == MOST_PIECES)
      return (Ops){0};
    PUSH(loop->ctx, pieces, op);
    if (!is_plain_loop(op) || is_defined_inside(op_value(op, "lower"), loop) ||
        is_defined_inside(op_value(op, "upper"), loop))
      continue;
    pays |= has_inner_loop(op);
  }
  return pays && pieces.count > 1 && is_free_in(loop, loop) ? pieces : (Ops){0};
}

// for i { A; B } becomes for i { A }; for i { B }
static void distribute(Optimizer *o, Op *loop, Ops pieces) {
  FOR_EACH (kept, pieces) {
    Builder b = builder_before(loop);
    Loop part = for_begin(&b, op_value(loop, "lower"), op_value(loop, "upper"),
                          op_value(loop, "step"), NO_VALUES);
    Map map = scratch_map(b.ctx);
    map_put(&map, loop_index(loop), part.index);
    for (const Op *op = op_body(loop, 0)->first; op != kept->next; op = op->next)
      if (op == kept || all_but(pieces, op, NULL).count == pieces.count)
        clone_op(&b, op, &map);
    loop_end(&b, &part);
    optimize_loop(o, part.op);
  }
  op_erase(loop);
}

// A lone loop of unknown length in another loop is mostly short, so it is not worth a task.
static bool is_worth_sharing(Op *loop) {
  bool is_lone = !has_inner_loop(loop);
  for (const Op *around = loop; (around = enclosing(around, LOOP));)
    if (around->code == OP_SCF_PARALLEL || (is_lone && known_trips(loop) == DYNAMIC))
      return false;
  return pays_for_threads(loop_work(loop));
}

static void share_leading_loops(Optimizer *o, const Band *band) {
  Op *head = band->loops.at[0];
  int depth = 0;
  while (depth < band->free.count && band->free.at[depth] == band->loops.at[depth])
    depth++;
  Builder b = builder_before(head);
  Map indices = scratch_map(b.ctx);
  parallel_begin(&b, SLICE(band->loops, 0, depth), (Ops){0}, (Ints){0}, &indices);
  const Op *parallel = block_owner(b.block);
  emit_band_body(&b, band, depth, &indices);
  parallel_end(&b);
  op_erase(head);
  o->is_changed = true;
  optimize_inside(o, parallel);
}

static void optimize_loop(Optimizer *o, Op *loop) {
  Ops pieces = pieces_of(loop);
  if (pieces.count) {
    distribute(o, loop, pieces);
    return;
  }
  Band band = band_from(loop);
  Builder b = builder_before(loop);
  const char *done = emit_register_tiles(&b, &band, &o->options->target);
  done = done ? done : emit_in_memory_order(&b, &band);
  bool is_free = band.free.count && band.free.at[0] == loop;
  if (done) {
    remark(o, loop, done);
    op_erase(loop);
    o->is_changed = o->is_reordered = true;
  } else if (is_free && is_worth_sharing(loop)) {
    share_leading_loops(o, &band);
  } else {
    if (!is_free)
      remark(o, loop, "kept in order, as its iterations may depend on each other");
    optimize_inside(o, loop);
  }
}

// Emits the nest again, with scf.for in place of a parallel loop.
static void clone_as_plain_loops(Builder *b, const Op *nest) {
  Map map = scratch_map(b->ctx);
  if (nest->code == OP_SCF_FOR) {
    clone_op(b, nest, &map);
    return;
  }
  LIST(Loop) loops = {0};
  Values indices = {0};
  for (int i = 0; i < loop_bounds(nest, "step").count; i++) {
    PUSH(b->ctx, loops,
         for_begin(b, loop_bounds(nest, "lower").at[i], loop_bounds(nest, "upper").at[i],
                   loop_bounds(nest, "step").at[i], NO_VALUES));
    PUSH(b->ctx, indices, LAST(loops).index);
  }
  clone_body(b, op_body(nest, 0), indices);
  while (loops.count)
    loop_end(b, &loops.at[--loops.count]);
}

// A loop that the user declared parallel must stay so, even if these tests cannot see that it is.
static bool try_copy(Optimizer *o, const Op *nest, const Op *holder) {
  const Op *head = op_body(holder, 0)->first;
  if (nest->code != OP_SCF_FOR && !(is_plain_loop(head) && is_free_in(head, head)))
    return false;
  o->is_changed = o->is_reordered = false;
  optimize_inside(o, holder);
  return nest->code == OP_SCF_FOR ? o->is_changed : o->is_reordered;
}

static void optimize_nest(Optimizer *o, Op *nest) {
  Builder b = builder_before(nest);
  Value *are_apart = test_separation(&b, &o->callers, accesses_in(nest));
  if (!are_apart) {
    remark(o, nest, "left as it is, as too many of its memrefs may overlap");
    return;
  }
  Branch branch = if_begin(&b, are_apart);
  clone_as_plain_loops(&b, nest);
  if_else(&b, &branch, NO_VALUES);
  if_end(&b, &branch, NO_VALUES);
  if (!try_copy(o, nest, branch.op)) {
    op_erase(branch.op);
    return;
  }
  op_insert(nest, op_body(branch.op, 1), op_body(branch.op, 1)->last);
  keep_long_loops_rolled(nest);
}

static bool is_within_limits(const Op *nest) {
  Ops ops = nested_ops(nest);
  FOR_EACH (op, SLICE(ops, 0, MIN(ops.count, LARGEST_NEST))) {
    int depth = 0;
    for (const Op *around = op; around != nest; around = op_parent(around))
      if (++depth > DEEPEST_NEST)
        return false;
  }
  return ops.count <= LARGEST_NEST;
}

// The outermost hot loops that write memory, and do nothing that the tests cannot follow.
static void find_nests(const Optimizer *o, const Op *outer, Ops *nests) {
  FOR_EACH (region, outer->regions) {
    FOR_EACH (block, region->blocks) {
      FOR_EACH_OP (op, block) {
        bool is_loop = !op->results.count && (op->code == OP_SCF_FOR || op->code == OP_SCF_FORALL ||
                                              op->code == OP_SCF_PARALLEL);
        if (is_task_loop(op) || (is_loop && is_cold(op, o->options)))
          continue;
        const Op *opaque = is_loop ? find_opaque_op(op) : NULL;
        if (opaque && op->code == OP_SCF_FOR)
          remark(o, op, format(op->ctx, "left as it is because of '%s'", op_name(opaque)));
        if (is_loop && !opaque && !has_only_effects(op, READS) && is_within_limits(op))
          PUSH(op->ctx, *nests, op);
        else
          find_nests(o, op, nests);
      }
    }
  }
}

void optimize_nests(Op *module, const LowerOptions *options) {
  Optimizer o = {.options = options};
  Ops nests = {0};
  if (!options->optimize)
    return;
  unroll_stages(module, options);
  find_nests(&o, module, &nests);
  if (!nests.count)
    return;
  FOR_EACH (nest, nests)
    hoist_index_arithmetic(nest);
  eliminate_common_subexpressions(module, options);
  o.callers = find_callers(module);
  FOR_EACH (nest, nests)
    optimize_nest(&o, nest);
  canonicalize(module, options);
}
