// Index arithmetic, read back as linear forms.
#pragma once

#include "frontend/ir/op.h"

typedef struct {
  const Value *value;
  int64_t factor;
} LinearTerm;

// constant + the sum of the terms. No value occurs twice, and no factor is zero.
typedef struct {
  int64_t constant;
  LIST(LinearTerm) terms;
} Linear;

// What is not a sum or a constant multiple stays a term of its own. Numbers that overflow are
// DYNAMIC.
Linear linear_form(const Value *value);
void add_multiple(Linear *sum, const Value *value, int64_t factor);
int64_t factor_of(Linear form, const Value *value);
bool same_terms(Linear a, Linear b);

// The scf.for whose index `value` is, if it compares with sign; else NULL.
const Op *loop_of_index(const Value *value);

// A subscript `row * length + column`, where a loop keeps the column from 0 to below the length.
typedef struct {
  Linear row, column;
} FlatSubscript;

// The likely length of the rows, which is defined outside `scope`; NULL if there are none.
const Value *guess_row_length(Linear subscript, const Op *scope);
bool split_into_rows(Linear subscript, const Value *length, FlatSubscript *split);
