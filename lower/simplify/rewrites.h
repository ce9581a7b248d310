// The rewrites of `canonicalize` that need more than a row's fold hook.
#pragma once

#include "frontend/ir/builder.h"

// The builder stands before `op`. A rewrite tells whether it changed anything; it may replace or
// erase `op`, and insert ops next to it.
typedef bool Rewrite(Builder *b, Op *op);

Rewrite infer_static_operands, infer_static_empty, shorten_cast_chain;
Rewrite inline_constant_if, inline_short_loop;

// Whether erasing the op would change nothing.
bool is_dead(const Op *op);
void remove_dead_ops(const Op *root);
