// One thread runs an omp.parallel region, which OpenMP allows, and each worksharing loop in it
// becomes an scf.parallel for mlirc's own pool.
#include "frontend/dialect/omp.h"
#include "lower/emit/control.h"
#include "lower/loops/passes.h"

// Moves the region to the builder. Its entry block must have no arguments in use.
static void run_region(Builder *b, Region *region) {
  block_set_args(region->blocks.at[0], NO_VALUES);
  if (region->blocks.count == 1) {
    inline_body(b, region->blocks.at[0], NO_VALUES);
    return;
  }
  FOR_EACH (block, region->blocks) {
    Op *last = block->last;
    if (last->code == OP_OMP_YIELD || last->code == OP_OMP_TERMINATOR) {
      Builder end = builder_before(last);
      BUILD(&end, OP_SCF_YIELD, NO_VALUES);
      op_erase(last);
    }
  }
  BUILD(b, OP_SCF_EXECUTE_REGION, .regions = REGIONS(region));
}

static const Type *reduced_type(const Op *wsloop, int index) {
  return op_attr(declared_reduction(wsloop, index), "type")->type;
}

static Values load_each(Builder *b, const Op *wsloop, Values pointers) {
  Values values = {0};
  FOR_EACH (pointer, pointers)
    PUSH(b->ctx, values, cast(b, OP_LLVM_LOAD, pointer, reduced_type(wsloop, values.count)));
  return values;
}

// Each iteration gets its own copy of a reduced variable, and hands that to scf.reduce.
static Values make_private_copies(Builder *b, const Op *wsloop, Values originals) {
  Values copies = {0};
  for (int i = 0; i < originals.count; i++) {
    Value *arg = op_body(wsloop, 0)->args.at[i];
    Value *copy = BUILD_VALUE(b, OP_LLVM_ALLOCA, VALUES(number_of(integer_type(b->ctx, 64), 1)),
                              .types = TYPES(arg->type),
                              .attrs = NAMED({"elem_type", type_attr(originals.at[i]->type)}));
    const Block *init = op_body(declared_reduction(wsloop, i), REDUCTION_INIT);
    Value *start = clone_body(b, init, SLICE(originals, i, 1)).at[0];
    BUILD(b, OP_LLVM_STORE, VALUES(start, copy));
    replace_uses(arg, copy);
    PUSH(b->ctx, copies, copy);
  }
  return copies;
}

static void build_reduce(Builder *b, const Op *wsloop, Values terms) {
  Regions combiners = {0};
  FOR_EACH (term, terms) {
    const Block *declared =
        op_body(declared_reduction(wsloop, combiners.count), REDUCTION_COMBINER);
    PUSH(b->ctx, combiners, region_create(b->ctx));
    Block *block =
        region_add_block(LAST(combiners), block_create(b->ctx, TYPES(term->type, term->type)));
    Builder inner = builder_at_end(block, b->loc);
    Values combined = clone_body(&inner, declared, block->args);
    BUILD(&inner, OP_SCF_REDUCE_RETURN, combined);
  }
  BUILD(b, OP_SCF_REDUCE, terms, .regions = combiners);
}

// A step may be negative.
static Value *iteration_count(Builder *b, const Op *nest, int loop) {
  Value *step = op_group(nest, "step").at[loop];
  Value *span = sub(b, op_group(nest, "upper").at[loop], op_group(nest, "lower").at[loop]);
  Value *count = op_attr(nest, "loop_inclusive")
                     ? add(b, binary(b, OP_ARITH_FLOORDIVSI, span, step), number_of(step->type, 1))
                 : known_int(step) == 1 ? span
                                        : binary(b, OP_ARITH_CEILDIVSI, span, step);
  return convert(b, count, index_type(b->ctx), AS_SIGNED);
}

static void lower_wsloop(Builder *b, Op *op) {
  Op *nest = op_body(op, 0)->first;
  Values variables = op_group(op, "reduced"), inits = load_each(b, op, variables);
  Values indices = op_body(nest, 0)->args, zeros = {0}, counts = {0}, ones = {0};
  for (int i = 0; i < indices.count; i++) {
    PUSH(b->ctx, zeros, idx(b, 0));
    PUSH(b->ctx, counts, iteration_count(b, nest, i));
    PUSH(b->ctx, ones, idx(b, 1));
  }
  Op *loop = BUILD(b, OP_SCF_PARALLEL, .groups = GROUPS(zeros, counts, ones, inits),
                   .types = types_of(inits));
  Block *body = region_add_block(loop->regions.at[0], block_create(b->ctx, types_of(counts)));
  Builder inner = builder_at_end(body, b->loc);
  Values copies = make_private_copies(&inner, op, inits);
  for (int i = 0; i < indices.count; i++) {
    Value *number = convert(&inner, body->args.at[i], indices.at[i]->type, AS_SIGNED);
    Value *distance = mul(&inner, number, op_group(nest, "step").at[i]);
    replace_uses(indices.at[i], add(&inner, distance, op_group(nest, "lower").at[i]));
  }
  run_region(&inner, nest->regions.at[0]);
  build_reduce(&inner, op, load_each(&inner, op, copies));
  for (int i = 0; i < variables.count; i++)
    BUILD(b, OP_LLVM_STORE, VALUES(loop->results.at[i], variables.at[i]));
}

void lower_openmp(Op *module, const LowerOptions *options) {
  (void)options;
  Ops declarations = {0};
  WALK (op, module) {
    Builder b = builder_before(op);
    if (op->code == OP_OMP_PARALLEL) {
      run_region(&b, op->regions.at[0]);
      op_erase(op);
    } else if (op->code == OP_OMP_WSLOOP) {
      lower_wsloop(&b, op);
      op_erase(op);
    } else if (op->code == OP_OMP_DECLARE_REDUCTION) {
      PUSH(b.ctx, declarations, op);
    }
  }
  FOR_EACH (declaration, declarations)
    op_erase(declaration);
}
