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
