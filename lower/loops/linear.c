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

const Op *loop_of_index(const Value *value) {
  const Op *loop = value->op || value->index ? NULL : block_owner(value->block);
  return loop && loop->code == OP_SCF_FOR && !op_attr(loop, "unsignedCmp") ? loop : NULL;
}

const Value *guess_row_length(Linear subscript, const Op *scope) {
  int64_t least = INT64_MAX;
  FOR_EACH (term, subscript.terms) {
    const Op *product = defined_by(term.value, OP_ARITH_MULI);
    FOR_EACH (factor, product ? product->operands : NO_VALUES)
      if (!loop_of_index(factor) && !is_defined_inside(factor, scope))
        return factor;
    least = term.factor > 1 ? MIN(least, term.factor) : least;
  }
  return least == INT64_MAX ? NULL : index_constant(scope->ctx, least);
}

static void add_to_row_or_column(FlatSubscript *split, LinearTerm term, const Value *length) {
  const Op *product = defined_by(term.value, OP_ARITH_MULI);
  if (known_int(length) > 0 && term.factor != DYNAMIC && term.factor % known_int(length) == 0)
    add_term(&split->row, term.value, term.factor / known_int(length));
  else if (product && (product->operands.at[0] == length || product->operands.at[1] == length))
    add_multiple(&split->row, product->operands.at[product->operands.at[0] == length], term.factor);
  else if (term.value == length)
    split->row.constant = size_add(split->row.constant, term.factor);
  else
    add_term(&split->column, term.value, term.factor);
}

bool split_into_rows(Linear subscript, const Value *length, FlatSubscript *split) {
  *split = (FlatSubscript){.column.constant = subscript.constant};
  FOR_EACH (term, subscript.terms)
    add_to_row_or_column(split, term, length);
  const LinearTerm *only = split->column.terms.count == 1 ? split->column.terms.at : NULL;
  const Op *loop = only && only->factor == 1 ? loop_of_index(only->value) : NULL;
  int64_t first = loop ? size_add(known_int(op_value(loop, "lower")), subscript.constant) : DYNAMIC;
  if (first < 0)
    return false;
  int64_t whole_rows = known_int(length) > 0 ? first / known_int(length) : 0;
  split->row.constant = size_add(split->row.constant, whole_rows);
  split->column.constant -= whole_rows ? whole_rows * known_int(length) : 0;

  Linear excess = {.constant = split->column.constant};
  add_multiple(&excess, op_value(loop, "upper"), 1);
  add_multiple(&excess, length, -1);
  return !excess.terms.count && excess.constant != DYNAMIC && excess.constant <= 0;
}
