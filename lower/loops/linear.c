#include "lower/loops/linear.h"

enum { MOST_STEPS = 256 };

static void add_term(Linear *sum, const Value *value, int64_t factor) {
  for (int i = 0; i < sum->terms.count; i++) {
    LinearTerm *term = &sum->terms.at[i];
    if (term->value != value)
      continue;
    term->factor = size_add(term->factor, factor);
    if (!term->factor)
      *term = sum->terms.at[--sum->terms.count];
    return;
  }
  if (factor)
    PUSH(value->type->ctx, sum->terms, (LinearTerm){value, factor});
}

static void expand(Linear *sum, const Value *value, int64_t factor, int *steps) {
  const Op *op = value->op;
  OpCode code = op && ++*steps < MOST_STEPS ? meaning_of(op) : OP_NONE;
  if (known_int(value) != DYNAMIC) {
    sum->constant = size_add(sum->constant, size_multiply(known_int(value), factor));
  } else if (code == OP_ARITH_ADDI || code == OP_ARITH_SUBI) {
    expand(sum, op->operands.at[0], factor, steps);
    expand(sum, op->operands.at[1], size_multiply(factor, code == OP_ARITH_ADDI ? 1 : -1), steps);
  } else if (code == OP_ARITH_MULI && known_int(op->operands.at[1]) != DYNAMIC) {
    expand(sum, op->operands.at[0], size_multiply(factor, known_int(op->operands.at[1])), steps);
  } else if (code == OP_ARITH_MULI && known_int(op->operands.at[0]) != DYNAMIC) {
    expand(sum, op->operands.at[1], size_multiply(factor, known_int(op->operands.at[0])), steps);
  } else {
    add_term(sum, value, factor);
  }
}

void add_multiple(Linear *sum, const Value *value, int64_t factor) {
  int steps = 0;
  expand(sum, value, factor, &steps);
}

Linear linear_form(const Value *value) {
  Linear form = {0};
  add_multiple(&form, value, 1);
  return form;
}

int64_t factor_of(Linear form, const Value *value) {
  FOR_EACH (term, form.terms)
    if (term.value == value)
      return term.factor;
  return 0;
}

bool same_terms(Linear a, Linear b) {
  FOR_EACH (term, a.terms)
    if (term.factor == DYNAMIC || factor_of(b, term.value) != term.factor)
      return false;
  return a.terms.count == b.terms.count;
}
