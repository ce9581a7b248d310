// Each op has a rule that tells where its result is present. The rules are applied twice: to
// lattices when the loops are planned, and to conditions when the body is emitted.
#include "lower/sparsify/body.h"

#include <math.h>

#include "lower/emit/structured.h"
#include "lower/sparsify/storage.h"

typedef enum {
  PRESENT_ALWAYS,
  PRESENT_IF_ALL,
  PRESENT_IF_FIRST,
  PRESENT_IF_ANY,
  PRESENT_IF_ANY_VARIABLE, // whatever its constant operands are
  SUM,                     // if any, and leaves an operand as it is if the other is absent
  CHOICE,
  SEMIRING,
} Rule;

static const Rule rules[OP_COUNT] = {
    [OP_ARITH_MULF] = PRESENT_IF_ALL,
    [OP_ARITH_MULI] = PRESENT_IF_ALL,
    [OP_ARITH_ANDI] = PRESENT_IF_ALL,
    [OP_COMPLEX_MUL] = PRESENT_IF_ALL,
    [OP_ARITH_SHLI] = PRESENT_IF_FIRST,
    [OP_ARITH_SHRSI] = PRESENT_IF_FIRST,
    [OP_ARITH_SHRUI] = PRESENT_IF_FIRST,
    [OP_ARITH_DIVSI] = PRESENT_IF_FIRST,
    [OP_ARITH_DIVUI] = PRESENT_IF_FIRST,
    [OP_ARITH_REMSI] = PRESENT_IF_FIRST,
    [OP_ARITH_REMUI] = PRESENT_IF_FIRST,
    [OP_ARITH_ADDF] = SUM,
    [OP_ARITH_ADDI] = SUM,
    [OP_ARITH_SUBF] = SUM,
    [OP_ARITH_SUBI] = SUM,
    [OP_ARITH_ORI] = SUM,
    [OP_ARITH_XORI] = SUM,
    [OP_COMPLEX_ADD] = SUM,
    [OP_COMPLEX_SUB] = SUM,
    [OP_ARITH_NEGF] = PRESENT_IF_ANY,
    [OP_MATH_ABSF] = PRESENT_IF_ANY,
    [OP_MATH_ABSI] = PRESENT_IF_ANY,
    [OP_MATH_CEIL] = PRESENT_IF_ANY,
    [OP_MATH_FLOOR] = PRESENT_IF_ANY,
    [OP_MATH_SIN] = PRESENT_IF_ANY,
    [OP_MATH_SQRT] = PRESENT_IF_ANY,
    [OP_MATH_TANH] = PRESENT_IF_ANY,
    [OP_MATH_EXPM1] = PRESENT_IF_ANY,
    [OP_MATH_LOG1P] = PRESENT_IF_ANY,
    [OP_COMPLEX_ABS] = PRESENT_IF_ANY,
    [OP_COMPLEX_NEG] = PRESENT_IF_ANY,
    [OP_COMPLEX_CONJ] = PRESENT_IF_ANY,
    [OP_COMPLEX_RE] = PRESENT_IF_ANY,
    [OP_COMPLEX_IM] = PRESENT_IF_ANY,
    [OP_COMPLEX_CREATE] = PRESENT_IF_ANY,
    [OP_COMPLEX_SIN] = PRESENT_IF_ANY,
    [OP_COMPLEX_SQRT] = PRESENT_IF_ANY,
    [OP_COMPLEX_TANH] = PRESENT_IF_ANY,
    [OP_COMPLEX_EXPM1] = PRESENT_IF_ANY,
    [OP_COMPLEX_LOG1P] = PRESENT_IF_ANY,
    [OP_COMPLEX_SIGN] = PRESENT_IF_ANY,
    [OP_ARITH_SELECT] = CHOICE,
    [OP_SPARSE_UNARY] = SEMIRING,
    [OP_SPARSE_BINARY] = SEMIRING,
    [OP_SPARSE_REDUCE] = SEMIRING,
    [OP_SPARSE_SELECT] = SEMIRING,
};

bool is_semiring_op(const Op *op) { return rules[op->code] == SEMIRING; }

static bool is_zero(const Value *value) {
  const Attr *attr = constant_of(value);
  return attr && (attr == zero_attr(value->type) || (attr->kind == ATTR_FLOAT && attr->real == 0));
}

// Folding tells about most other ops: casts, comparisons, minimum and maximum.
static bool keeps_zero(const Op *op) {
  if (!info_of(op)->fold || !has_trait(op, PURE) || op->results.count != 1 || !op->operands.count)
    return false;
  OpParts parts = {.loc = op->loc, .types = types_of(op->results), .attrs = op->attrs};
  FOR_EACH (operand, op->operands) {
    if (!is_integral(operand->type) && !is_float(operand->type) && !is_complex(operand->type))
      return false;
    PUSH(op->ctx, parts.operands, constant_of(operand) ? operand : zero_of(operand->type));
  }
  Builder nowhere = builder_at_end(block_create(op->ctx, NO_TYPES), op->loc);
  bool folds_to_zero = is_zero(build_value(&nowhere, op->code, parts));
  FOR_EACH_OP (unfolded, nowhere.block)
    op_erase(unfolded);
  return folds_to_zero;
}

static Rule rule_of(const Op *op) {
  if (op->code == OP_COMPLEX_DIV || op->code == OP_ARITH_DIVF) {
    const Attr *divisor = constant_of(op->operands.at[1]);
    bool is_number = divisor && !isnan(divisor->real);
    return is_number && !is_zero(op->operands.at[1]) ? PRESENT_IF_FIRST : PRESENT_ALWAYS;
  }
  return rules[op->code]  ? rules[op->code]
         : keeps_zero(op) ? PRESENT_IF_ANY_VARIABLE
                          : PRESENT_ALWAYS;
}

// A bit for each region of a unary or binary op that gives a value.
enum { IF_BOTH = 1, IF_LEFT = 2, IF_RIGHT = 4, IF_PRESENT = 1, IF_ABSENT = 2 };

static int defined_cases(const Op *op) {
  int cases =
      (op_attr(op, "left_identity") ? IF_LEFT : 0) | (op_attr(op, "right_identity") ? IF_RIGHT : 0);
  for (int region = 0; region < op->regions.count; region++)
    cases |= (op_body(op, region) != NULL) << region;
  return cases;
}

// ---- Lattices

typedef struct {
  Context *ctx;
  Map known;
  const Use *carried;
} Analysis;

static Lattice operand_lattice(const Analysis *a, const Op *op, int i) {
  const Lattice *lattice = map_get(&a->known, op->operands.at[i]);
  if (&op->uses[i] == a->carried || is_zero(op->operands.at[i]))
    return (Lattice){0};
  return lattice ? *lattice : lattice_of(a->ctx, 0);
}

static Lattice semiring_lattice(const Analysis *a, const Op *op) {
  Lattice x = operand_lattice(a, op, 0), none = {0};
  int cases = defined_cases(op);
  if (op->operands.count == 1)
    return cases & IF_ABSENT ? lattice_of(a->ctx, 0) : cases ? x : none;
  Lattice y = operand_lattice(a, op, 1);
  if (op->code == OP_SPARSE_REDUCE)
    return lattice_sum(a->ctx, x, y);
  Lattice sides = lattice_sum(a->ctx, cases & IF_LEFT ? x : none, cases & IF_RIGHT ? y : none);
  return lattice_sum(a->ctx, sides, cases & IF_BOTH ? lattice_product(a->ctx, x, y) : none);
}

static Lattice op_lattice(const Analysis *a, const Op *op) {
  Rule rule = rule_of(op);
  if (rule == PRESENT_ALWAYS || rule == SEMIRING)
    return rule == SEMIRING ? semiring_lattice(a, op) : lattice_of(a->ctx, 0);
  Lattice lattice = rule == PRESENT_IF_ALL || rule == CHOICE ? lattice_of(a->ctx, 0) : (Lattice){0};
  for (int i = 0; i < (rule == PRESENT_IF_FIRST ? 1 : op->operands.count); i++) {
    if (rule == PRESENT_IF_ALL || (rule == CHOICE && i < 2))
      lattice = lattice_product(a->ctx, lattice, operand_lattice(a, op, i));
    else if (rule != PRESENT_IF_ANY_VARIABLE || !constant_of(op->operands.at[i]))
      lattice = lattice_sum(a->ctx, lattice, operand_lattice(a, op, i));
  }
  return lattice;
}

// The use of `output` from which only sums lead to `value`, or NULL.
static const Use *find_carried(const Value *value, const Value *output) {
  const Op *op = value->op;
  bool reduces = defined_by(value, OP_SPARSE_REDUCE);
  if (!op || op->block != output->block || !has_one_use(value) ||
      (rules[op->code] != SUM && !reduces))
    return NULL;
  bool commutes = reduces || has_trait(op, COMMUTATIVE) || op->code == OP_COMPLEX_ADD;
  for (int i = 0; i <= commutes; i++) {
    const Use *use =
        op->operands.at[i] == output ? &op->uses[i] : find_carried(op->operands.at[i], output);
    if (use)
      return use;
  }
  return NULL;
}

static OperandSet find_extremum(const Analysis *a, const Block *block) {
  Ints codes = INTS(OP_ARITH_MAXIMUMF, OP_ARITH_MINIMUMF, OP_ARITH_MAXNUMF, OP_ARITH_MINNUMF,
                    OP_ARITH_MAXSI, OP_ARITH_MINSI, OP_ARITH_MAXUI, OP_ARITH_MINUI);
  const Value *output = LAST(block->args);
  const Op *op = block->last->operands.at[0]->op;
  if (!op || find_int(codes, op->code) < 0 || !has_one_use(output) || output->uses->user != op)
    return 0;
  Lattice term = operand_lattice(a, op, 1 - use_index(output->uses));
  return term.count == 1 && __builtin_popcountll(term.at[0]) == 1 ? term.at[0] : 0;
}

static void remember(Analysis *a, const Value *value, Lattice lattice) {
  map_put(&a->known, value, arena_copy(&a->ctx->scratch, &lattice, sizeof lattice));
}

Body analyze_body(const Op *generic, Start start) {
  Context *ctx = generic->ctx;
  const Block *block = op_body(generic, 0);
  const Value *output = LAST(block->args);
  bool reduces = reduction_loops(generic), has_effects = false;
  Body body = {generic, start, .carried = find_carried(block->last->operands.at[0], output)};
  Analysis a = {ctx, scratch_map(ctx), body.carried};
  FOR_EACH (arg, block->args)
    if (arg == output ? start == START_ENTRIES : is_sparse(operand_type(generic, arg->index)))
      remember(&a, arg, lattice_of(ctx, dim_bit(arg->index)));
  if (start == START_ZERO && !reduces)
    remember(&a, output, (Lattice){0});
  FOR_EACH_OP (op, block) {
    has_effects |= !has_only_effects(op, READS);
    body.may_yield_nothing |= is_semiring_op(op);
    if (op->results.count == 1)
      remember(&a, op_result(op), op_lattice(&a, op));
  }
  body.lattice = operand_lattice(&a, block->last, 0);
  body.zeros_the_rest = !body.carried && !reduces && (start != START_ANYTHING || !output->uses);
  bool stays_zero =
      start == START_ENTRIES && implied_operands(body.lattice, 0) >> output->index & 1;
  if (has_effects || !(body.carried || body.zeros_the_rest || stays_zero))
    body.lattice = lattice_of(ctx, 0);
  if (!has_effects && !body.may_yield_nothing)
    body.extremum_of = find_extremum(&a, block);
  if (reduces && body.carried && body.carried->user->code == OP_SPARSE_REDUCE &&
      !is_defined_inside(op_value(body.carried->user, "identity"), generic))
    body.identity = op_value(body.carried->user, "identity");
  return body;
}

// ---- Emission

typedef struct {
  Builder *b;
  const Body *body;
  Map values, conditions;
} Emitter;

static Term operand_term(const Emitter *e, const Op *op, int i) {
  Value *operand = op->operands.at[i], *condition = map_get(&e->conditions, operand);
  if (&op->uses[i] == e->body->carried || is_zero(operand))
    condition = truth(e->b, false);
  return (Term){mapped(&e->values, operand), condition ? condition : truth(e->b, true)};
}

static Value *emit_region(Emitter *e, const Op *op, int region, Values args) {
  const Block *block = op_body(op, region);
  if (!block)
    return args.at[0]; // `identity`
  map_values(&e->values, block->args, args);
  for (const Op *inner = block->first; inner != block->last; inner = inner->next)
    clone_op(e->b, inner, &e->values);
  return mapped(&e->values, block->last->operands.at[0]);
}

// If the condition holds, the region gives the term.
static void emit_case(Emitter *e, const Op *op, int region, Value *condition, Values args,
                      Term *term) {
  if (is_never(condition) || !(defined_cases(op) >> region & 1))
    return;
  Branch branch = guard_begin(e->b, condition);
  Value *value = emit_region(e, op, region, args);
  if (branch.op) {
    if_else(e->b, &branch, VALUES(value));
    value = if_end(e->b, &branch, VALUES(term->value)).at[0];
  }
  *term = (Term){value, either(e->b, term->is_present, condition)};
}

static Value *but_not(Builder *b, Value *x, Value *y) {
  return both(b, x, binary(b, OP_ARITH_XORI, y, truth(b, true)));
}

// Where one side is absent, a reduction gives the other. The running sum always counts.
static Term emit_reduce(Emitter *e, const Op *op, Term x, Term y) {
  const Value *output = LAST(op_body(e->body->generic, 0)->args);
  Value *is_present = either(e->b, x.is_present, y.is_present);
  if (op->operands.at[0] == output || find_carried(op->operands.at[0], output))
    x.is_present = truth(e->b, true);
  else if (op->operands.at[1] == output || find_carried(op->operands.at[1], output))
    y.is_present = truth(e->b, true);
  Term term = {choose(e->b, x.is_present, x.value, y.value), is_present};
  emit_case(e, op, 0, both(e->b, x.is_present, y.is_present), VALUES(x.value, y.value), &term);
  return (Term){term.value, is_present};
}

static Term emit_semiring(Emitter *e, const Op *op) {
  Builder *b = e->b;
  Term x = operand_term(e, op, 0), term = {zero_of(result_type(op)), truth(b, false)};
  if (op->code == OP_SPARSE_SELECT) {
    Term kept = {truth(b, false), truth(b, false)};
    emit_case(e, op, 0, x.is_present, VALUES(x.value), &kept);
    return (Term){choose(b, kept.value, x.value, term.value), kept.value};
  }
  if (op->code == OP_SPARSE_UNARY) {
    emit_case(e, op, 0, x.is_present, VALUES(x.value), &term);
    emit_case(e, op, 1, but_not(b, truth(b, true), x.is_present), NO_VALUES, &term);
    return term;
  }
  Term y = operand_term(e, op, 1);
  if (op->code == OP_SPARSE_REDUCE)
    return emit_reduce(e, op, x, y);
  emit_case(e, op, 0, both(b, x.is_present, y.is_present), VALUES(x.value, y.value), &term);
  emit_case(e, op, 1, but_not(b, x.is_present, y.is_present), VALUES(x.value), &term);
  emit_case(e, op, 2, but_not(b, y.is_present, x.is_present), VALUES(y.value), &term);
  return term;
}

static Value *emit_presence(const Emitter *e, const Op *op, Rule rule) {
  Value *condition = truth(e->b, rule == PRESENT_IF_ALL || rule == CHOICE);
  for (int i = 0; i < (rule == PRESENT_IF_FIRST ? 1 : op->operands.count); i++) {
    if (rule == PRESENT_IF_ALL || (rule == CHOICE && i < 2))
      condition = both(e->b, condition, operand_term(e, op, i).is_present);
    else if (rule != PRESENT_IF_ANY_VARIABLE || !constant_of(op->operands.at[i]))
      condition = either(e->b, condition, operand_term(e, op, i).is_present);
  }
  return condition;
}

static void emit_plain(Emitter *e, const Op *op) {
  Values operands = mapped_values(&e->values, op->operands);
  const Type *vector = NULL;
  for (int i = 0; i < operands.count; i++)
    if (operands.at[i]->type != operand_type(op, i))
      vector = operands.at[i]->type;
  if (!vector) {
    clone_op(e->b, op, &e->values);
    return;
  }
  for (int i = 0; i < operands.count; i++)
    if (!is_vector(operands.at[i]->type))
      operands.at[i] = broadcast(e->b, operands.at[i], with_element(vector, operand_type(op, i)));
  map_put(&e->values, op_result(op),
          BUILD_VALUE(e->b, op->code, operands, .attrs = op->attrs,
                      .types = TYPES(with_element(vector, result_type(op)))));
}

// A product with what is absent is replaced by zero, since the other side might be infinite.
static void emit_op(Emitter *e, const Op *op) {
  Rule rule = rule_of(op);
  Term term;
  if (rule == SEMIRING) {
    term = emit_semiring(e, op);
  } else {
    emit_plain(e, op);
    if (rule == PRESENT_ALWAYS)
      return;
    term = (Term){mapped(&e->values, op_result(op)), emit_presence(e, op, rule)};
    if (rule != SUM && rule != CHOICE)
      term.value = choose(e->b, term.is_present, term.value, zero_of(term.value->type));
  }
  map_put(&e->values, op_result(op), term.value);
  map_put(&e->conditions, op_result(op), term.is_present);
}

Term emit_sparse_body(Builder *b, const Body *body, const Term *args, Values indices) {
  const Block *block = op_body(body->generic, 0);
  Emitter e = {b, body, scratch_map(b->ctx), scratch_map(b->ctx)};
  FOR_EACH (arg, block->args) {
    map_put(&e.values, arg, args[arg->index].value);
    map_put(&e.conditions, arg, args[arg->index].is_present);
  }
  for (const Op *op = block->first; op != block->last; op = op->next) {
    if (op->code == OP_LINALG_INDEX)
      map_put(&e.values, op_result(op), indices.at[op_int(op, "dim")]);
    else
      emit_op(&e, op);
  }
  Term result = operand_term(&e, block->last, 0);
  return (Term){result.value, body->may_yield_nothing ? result.is_present : truth(b, true)};
}

bool is_vectorizable(const Body *body) {
  const Block *block = op_body(body->generic, 0);
  FOR_EACH (arg, block->args)
    if ((!is_float(arg->type) && !is_signless(arg->type)) ||
        arg->type->width != 8 * storage_size(arg->type))
      return false;
  for (const Op *op = block->first; op != block->last; op = op->next)
    if (!has_trait(op, ELEMENTWISE) || has_trait(op, MAY_TRAP) || op->results.count != 1 ||
        is_complex(result_type(op)))
      return false;
  return true;
}
