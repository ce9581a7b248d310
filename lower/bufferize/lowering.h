// The last step of bufferization, as each op sees it. A tensor becomes its *fields*: one memref if
// it is dense, or the sizes and buffers of lower/sparsify/storage.h if it is sparse. Copies and
// frees are explicit by now, so every op may update its destination in place.
#pragma once

#include "frontend/ir/builder.h"
#include "lower/passes.h"

typedef struct {
  Op *op;
  Groups fields; // for each operand; any other value is its own one field
  const LowerOptions *options;
} Lowering;

// Emits what replaces the op, and returns the fields of all its results in order.
typedef Values LowerOp(Builder *b, const Lowering *l);

// Indexed by op code. The second is for ops with a sparse operand or result.
extern LowerOp *const dense_lowerings[OP_COUNT];
extern LowerOp *const sparse_lowerings[OP_COUNT];

static inline Value *buffer_of(const Lowering *l, int operand) {
  return l->fields.at[operand].at[0];
}

// What a dense tensor is wherever it crosses a call, loop or branch: contiguous, at offset 0.
const Type *buffer_type(const Type *tensor);

// Whether the type is a tensor, or that of a function with tensors.
bool mentions_tensors(const Type *type);

// The type of a view op's buffer, given its source's. NULL if the layout may not allow a collapse.
const Type *view_type(const Op *view, const Type *source);

// Whether every memref of the first type can be cast to the second.
bool always_has_layout(const Type *buffer, const Type *wanted);

// Between two memrefs of one shape that do not overlap.
void copy_contents(Builder *b, Value *from, Value *to);

// A new buffer of `type` with the elements of `source`.
Value *clone_buffer(Builder *b, Value *source, const Type *type);

// Rewrites bufferization.clone and bufferization.dealloc.
void lower_buffer_ops(const Op *module);

// For returning VALUES(...) from a function.
static inline Values one_value(Value *value) { return COPY(value->type->ctx, VALUES(value)); }
