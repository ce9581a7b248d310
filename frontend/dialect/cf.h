// What the llvm dialect's branches share with cf's.
#pragma once

#include "frontend/text/syntax.h"

void verify_branch_weights(const Op *op);

// For an op whose first operand picks among `case_values`, with the default as first successor.
void verify_switch(const Op *op);

// `INTEGER : successor, ...`, with a comma in front if the default comes just before.
void parse_switch_cases(Parser *p, OpParse *op, bool after_default);
void print_switch_cases(Printer *p, const Op *op, bool after_default);
