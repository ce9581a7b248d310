#include "lower/sparsify/body.h"

#include "lower/emit/structured.h"

typedef enum {
  ZERO_NEVER,    // the result may be anything
  ZERO_IF_ANY,   // zero if any operand is absent
  ZERO_IF_FIRST, // zero if the first is
  ZERO_IF_ALL,
} ZeroRule;

static const ZeroRule zero_rules[OP_COUNT] = {
    [OP_ARITH_MULF] = ZERO_IF_ANY,    [OP_ARITH_MULI] = ZERO_IF_ANY,
    [OP_ARITH_ANDI] = ZERO_IF_ANY,    [OP_COMPLEX_MUL] = ZERO_IF_ANY,
    [OP_ARITH_SHLI] = ZERO_IF_FIRST,  [OP_ARITH_SHRSI] = ZERO_IF_FIRST,
    [OP_ARITH_SHRUI] = ZERO_IF_FIRST, [OP_ARITH_DIVSI] = ZERO_IF_FIRST,
    [OP_ARITH_DIVUI] = ZERO_IF_FIRST, [OP_ARITH_ADDF] = ZERO_IF_ALL,
    [OP_ARITH_ADDI] = ZERO_IF_ALL,    [OP_ARITH_SUBF] = ZERO_IF_ALL,
    [OP_ARITH_SUBI] = ZERO_IF_ALL,    [OP_ARITH_ORI] = ZERO_IF_ALL,
    [OP_ARITH_XORI] = ZERO_IF_ALL,    [OP_COMPLEX_ADD] = ZERO_IF_ALL,
    [OP_COMPLEX_SUB] = ZERO_IF_ALL,   [OP_ARITH_NEGF] = ZERO_IF_ALL,
    [OP_ARITH_EXTF] = ZERO_IF_ALL,    [OP_ARITH_TRUNCF] = ZERO_IF_ALL,
    [OP_ARITH_EXTSI] = ZERO_IF_ALL,   [OP_ARITH_EXTUI] = ZERO_IF_ALL,
    [OP_ARITH_TRUNCI] = ZERO_IF_ALL,  [OP_ARITH_SITOFP] = ZERO_IF_ALL,
    [OP_ARITH_UITOFP] = ZERO_IF_ALL,  [OP_ARITH_FPTOSI] = ZERO_IF_ALL,
    [OP_ARITH_FPTOUI] = ZERO_IF_ALL,  [OP_MATH_ABSF] = ZERO_IF_ALL,
    [OP_MATH_SIN] = ZERO_IF_ALL,      [OP_MATH_SQRT] = ZERO_IF_ALL,
    [OP_MATH_TANH] = ZERO_IF_ALL,
};

static Lattice lattice_for(Context *ctx, const Map *known, const Value *value) {
  const Lattice *lattice = map_get(known, value);
  if (lattice)
    return *lattice;
  return constant_of(value) && is_zero_attr(constant_of(value)) ? (Lattice){0} : lattice_of(ctx, 0);
}

static void remember(Context *ctx, Map *known, const Value *value, Lattice lattice) {
  map_put(known, value, arena_copy(&ctx->scratch, &lattice, sizeof lattice));
}

static Lattice op_lattice(const Op *op, const Map *known, Lattice unknown) {
  Context *ctx = op->ctx;
  ZeroRule rule = zero_rules[op->code];
  if (rule == ZERO_NEVER)
    return unknown;
  Lattice lattice = lattice_for(ctx, known, op->operands.at[0]);
  FOR_EACH (operand, DROP(op->operands, 1)) {
    Lattice other = lattice_for(ctx, known, operand);
    if (rule == ZERO_IF_FIRST)
      other = lattice_sum(ctx, other, lattice_of(ctx, 0));
    lattice = (rule == ZERO_IF_ALL ? lattice_sum : lattice_product)(ctx, lattice, other);
  }
  return lattice;
}

// The `term` of a body that yields `output + term` or the like, where zero changes nothing.
static const Value *accumulated_term(const Block *body) {
  const Op *op = body->last->operands.at[0]->op;
  if (!op || zero_rules[op->code] != ZERO_IF_ALL || op->operands.count != 2)
    return NULL;
  if (op->operands.at[0] == LAST(body->args))
    return op->operands.at[1];
  return has_trait(op, COMMUTATIVE) && op->operands.at[1] == LAST(body->args) ? op->operands.at[0]
                                                                              : 0;
}

Lattice body_lattice(const Op *generic, Presence presence) {
  Context *ctx = generic->ctx;
  const Block *body = op_body(generic, 0);
  bool output_reads_zero = presence.output_is_zero && !reduction_loops(generic);
  Map known = scratch_map(ctx);
  Lattice unknown = lattice_of(ctx, 0); // every coordinate, with every case told apart
  FOR_EACH (arg, body->args) {
    OperandSet bit = dim_bit(arg->index);
    if (presence.absent & bit || (arg == LAST(body->args) && output_reads_zero)) {
      remember(ctx, &known, arg, (Lattice){0});
    } else if (presence.iterated & bit) {
      remember(ctx, &known, arg, lattice_of(ctx, bit));
      unknown = lattice_sum(ctx, unknown, lattice_of(ctx, bit));
    }
  }
  FOR_EACH_OP (op, body) {
    if (!has_only_effects(op, READS))
      return unknown;
    FOR_EACH (result, op->results)
      remember(ctx, &known, result, op_lattice(op, &known, unknown));
  }
  if (accumulated_term(body))
    return lattice_for(ctx, &known, accumulated_term(body));
  Lattice yielded = lattice_for(ctx, &known, body->last->operands.at[0]);
  return output_reads_zero ? yielded : lattice_sum(ctx, yielded, lattice_of(ctx, 0));
}

static bool is_absent(const Op *op, const Map *absent) {
  int count = 0;
  FOR_EACH (operand, op->operands)
    count += map_get(absent, operand) != NULL;
  switch (zero_rules[op->code]) {
  case ZERO_IF_ANY: return count;
  case ZERO_IF_FIRST: return map_get(absent, op->operands.at[0]);
  case ZERO_IF_ALL: return count == op->operands.count;
  default: return false;
  }
}

// What is absent reads as zero. A product with it is not computed, since the other side might be
// infinite.
Value *emit_sparse_body(Builder *b, const Op *generic, Values args, Values indices) {
  const Block *body = op_body(generic, 0);
  Map map = scratch_map(b->ctx), absent = scratch_map(b->ctx);
  FOR_EACH (arg, body->args) {
    map_put(&map, arg, args.at[arg->index] ? args.at[arg->index] : zero_of(arg->type));
    if (!args.at[arg->index])
      map_add(&absent, arg);
  }
  for (const Op *op = body->first; op != body->last; op = op->next) {
    if (op->code == OP_LINALG_INDEX) {
      map_put(&map, op_result(op), indices.at[op_int(op, "dim")]);
    } else if (is_absent(op, &absent)) {
      map_add(&absent, op_result(op));
      map_put(&map, op_result(op), zero_of(result_type(op)));
    } else {
      clone_op(b, op, &map);
    }
  }
  return mapped(&map, body->last->operands.at[0]);
}
