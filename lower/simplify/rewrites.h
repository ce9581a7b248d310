// The rewrites of `canonicalize` that need more than a row's fold hook.
#pragma once

#include "frontend/ir/builder.h"

// The builder stands before `op`. A rewrite tells whether it changed anything; it may replace or
// erase `op`, and insert ops next to it.
typedef bool Rewrite(Builder *b, Op *op);

Rewrite infer_static_operands, infer_static_empty, infer_static_access, infer_static_slice;
Rewrite infer_static_reshape, infer_static_loop, infer_dim, shorten_cast_chain;
Rewrite simplify_control_flow, drop_unused_results;
Rewrite remake_uniform_view, merge_reshapes, drop_whole_slice, drop_copy, gather_constants;

// Whether erasing the op would change nothing.
bool is_dead(const Op *op);
void remove_dead_ops(const Op *root);
