// Structured control flow as blocks and branches, for `mlirc opt`. Codegen reads scf itself.
//
// The op's block is cut in two after it. The second half takes the op's results as arguments, and
// the op's regions move in between.
#include "lower/emit/control.h"
#include "lower/loops/passes.h"

static void branch(Builder *b, Block *to, Values args) {
  BUILD(b, OP_CF_BR, args, .successors = BLOCKS(to));
}

static void branch_if(Builder *b, Value *condition, Blocks to, Values if_true, Values if_false) {
  BUILD(b, OP_CF_COND_BR, .groups = GROUPS(VALUES(condition), if_true, if_false), .successors = to);
}

// Moves the region's blocks out of `op`, with each scf.yield as a branch to `exit`, and returns
// where they start.
static Block *release_region(const Op *op, int region, Block *exit) {
  Blocks blocks = op->regions.at[region]->blocks;
  op->regions.at[region]->blocks = (Blocks){0};
  FOR_EACH (block, blocks) {
    Op *last = region_add_block(op->block->region, block)->last;
    if (last->code == OP_SCF_YIELD) {
      Builder end = builder_before(last);
      branch(&end, exit, last->operands);
      op_erase(last);
    }
  }
  return blocks.count ? blocks.at[0] : exit;
}

static void lower_for(Builder *b, Op *op, Block *done) {
  Block *body = op_body(op, 0);
  Block *test = region_add_block(op->block->region, block_create(b->ctx, types_of(body->args)));
  Value *index = body->args.at[0], *step = op_value(op, "step"), *upper = op_value(op, "upper");
  Values inits = VALUES(op_value(op, "lower"));
  APPEND(b->ctx, inits, op_group(op, "inits"));
  branch(b, test, inits);

  Builder head = builder_at_end(test, b->loc), end = builder_before(body->last);
  IntPredicate less = op_attr(op, "unsignedCmp") ? CMP_ULT : CMP_SLT;
  branch_if(&head, compare(&head, less, test->args.at[0], upper), BLOCKS(body, done), test->args,
            DROP(test->args, 1));
  Value *next = binary(&end, OP_ARITH_ADDI, index, step);
  if (known_int(step) != 1) // the last step could pass the type's limit
    next = choose(&end, compare(&end, CMP_UGT, sub(&end, upper, index), step), next, upper);
  Values yields = VALUES(next);
  APPEND(b->ctx, yields, body->last->operands);
  op_set_group(body->last, "results", yields);
  release_region(op, 0, test);
}

static void lower_while(Builder *b, Op *op, Block *done) {
  Block *before = release_region(op, 0, NULL), *after = release_region(op, 1, before);
  branch(b, before, op->operands);
  Op *condition = before->last;
  Builder end = builder_before(condition);
  Values args = op_group(condition, "args");
  branch_if(&end, condition->operands.at[0], BLOCKS(after, done), args, args);
  op_erase(condition);
}

static Blocks release_regions(Op *op, Block *done) {
  Blocks entries = {0};
  for (int i = 0; i < op->regions.count; i++)
    PUSH(op->ctx, entries, release_region(op, i, done));
  return entries;
}

static void lower_if(Builder *b, Op *op, Block *done) {
  branch_if(b, op->operands.at[0], release_regions(op, done), NO_VALUES, NO_VALUES);
}

static void lower_execute_region(Builder *b, Op *op, Block *done) {
  branch(b, release_region(op, 0, done), NO_VALUES);
}

static void lower_index_switch(Builder *b, Op *op, Block *done) {
  const Type *i64 = integer_type(b->ctx, 64);
  Ints cases = op_ints(op, "cases");
  const Attr *values = cases.count ? dense_attr(vector_type(INTS(cases.count), i64),
                                                (Bytes){(const char *)cases.at, LIST_SIZE(cases)})
                                   : NULL;
  Value *flag = convert(b, op->operands.at[0], i64, AS_SIGNED);
  BUILD(b, OP_CF_SWITCH, .groups = GROUPS(VALUES(flag), NO_VALUES, NO_VALUES),
        .attrs = NAMED(
            {"case_values", values},
            {"case_operand_segments", i32_array_attr(b->ctx, ZEROED(b->ctx, Ints, cases.count))}),
        .successors = release_regions(op, done));
}

// From the end, so that no op moves twice.
static void lower_block(Block *block) {
  static void (*const lowerings[OP_COUNT])(Builder *, Op *, Block *) = {
      [OP_SCF_EXECUTE_REGION] = lower_execute_region,
      [OP_SCF_FOR] = lower_for,
      [OP_SCF_IF] = lower_if,
      [OP_SCF_INDEX_SWITCH] = lower_index_switch,
      [OP_SCF_WHILE] = lower_while,
  };
  for (Op *op = block->last, *previous; op; op = previous) {
    previous = op->prev;
    if (!lowerings[op->code])
      continue;
    Block *done = block_create(op->ctx, types_of(op->results));
    move_ops(op->next, done, NULL);
    Builder b = builder_before(op);
    lowerings[op->code](&b, op, done);
    region_add_block(block->region, done);
    op_replace(op, done->args);
  }
}

void lower_to_branches(Op *module, const LowerOptions *options) {
  LowerOptions serial = *options;
  serial.optimize = serial.remarks = false;
  lower_parallel_loops(module, &serial);
  WALK (op, module) {
    Region *body = has_trait(op, FUNCTION) ? op->regions.at[0] : NULL;
    for (int i = 0; body && i < body->blocks.count; i++)
      lower_block(body->blocks.at[i]);
  }
}
