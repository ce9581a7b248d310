// Which iterations of a nest of scf.for may touch the same memory. All of this assumes that
// different memref values do not overlap; overlap.h makes sure of that.
#pragma once

#include "frontend/ir/op.h"

static inline Value *loop_index(const Op *loop) { return op_body(loop, 0)->args.at[0]; }

// Whether the op is an scf.for over indices, with a constant step and no carried values.
bool is_plain_loop(const Op *op);

bool has_inner_loop(const Op *op);

// Zero for an empty loop; DYNAMIC if it is not known.
int64_t known_trips(const Op *loop);

// The memref that a load or store of any kind works on; NULL for other ops.
Value *accessed_memref(const Op *op);
static inline bool is_write(const Op *access) { return !has_trait(access, READS); }
Ops accesses_in(const Op *nest);
bool is_written(Ops accesses, const Value *memref);

// The first op in the nest whose effects these tests cannot follow, or NULL.
const Op *find_opaque_op(const Op *nest);

// Whether, in one run of `scope`, each element that is written is touched under only one value of
// the index of `loop`. That loop can then run in any order, and move anywhere within `scope`.
// `loop` is `scope`, or a loop in it whose bounds are defined outside.
bool is_free_in(const Op *loop, const Op *scope);

// The values in `scope` that may change with `index`, itself included.
Map values_varying_with(const Op *scope, const Value *index);

// How an access moves when an index grows by 1.
typedef enum { STAYS, STEPS_BY_ONE, JUMPS } Motion;

Motion motion_of(const Op *access, const Value *index, const Map *varying);
