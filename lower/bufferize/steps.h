// The steps of `bufferize`, in their order, and what they share.
#pragma once

#include "lower/bufferize/ownership.h"
#include "lower/emit/tensor.h"

// Puts the IR in the form that the analysis expects.
void normalize_for_buffers(Op *module);

// Makes the zeros of each tensor.empty a fill, where they may be read, and gives each consumer of
// an empty or filled tensor its own.
void make_fresh_tensors(const Ownership *o, const Op *module);

// Lets a tensor that is made only to be copied somewhere start as a view of that place.
void place_in_destinations(const Ownership *o, const Op *module);

// Leaves `restrict` on a to_tensor, and `read_only` on a to_buffer, just where it can be a view.
void settle_conversions(const Ownership *o, const Op *module);

// Copies the views with gaps that go where a contiguous buffer is needed.
void make_contiguous(const Ownership *o, const Op *module);

// After these two, every consuming use takes its operand's buffer.
void insert_copies(const Ownership *o, const Op *module);
void decide_loans(Ownership *o, const Op *module);

// Lets an elementwise op write over an input that nothing else needs.
void reuse_inputs(const Ownership *o, const Op *module);
void insert_frees(const Ownership *o, const Op *module);
void convert_to_buffers(const Ownership *o, Op *module);

// Moves small buffers to the stack, and lets others serve again. The program's own are left alone.
void recycle_buffers(const Op *module, const Map *program_allocations);

// Frees the buffers that `insert_frees` has passed through a COUNTED_MARK, and removes the marks.
// The program's own ops of that kind are gone by then.
void count_references(const Op *module, const LowerOptions *options);
#define COUNTED_MARK OP_BUFFERIZATION_CLONE
Value *mark_counted(Value *memref);

// Marks the to_buffer, and then the COUNTED_MARK, of a copy that stands for a sparse tensor's
// buffer.
#define SPARSE_COPY "sparse_copy"

void release_after_uses(const Ownership *o, const Lifetime *lifetime);

// Whether a use of a memref may free it, or make it reachable other than as a memref value.
bool frees_or_keeps(const Use *use);

// Marks a use of a sparse tensor that stands where the program frees it. No buffer of the tensor is
// needed after that, wherever the program has put it.
#define EXPLICIT_END "explicit_end"

// Marks an op that puts back a tensor which has been in that place all along.
#define IN_PLACE "in_place"

// Whether the use may read what its operand holds, now or by leaving it in a result.
bool needs_contents(const Use *use);

// Gives the use a tensor of its own. `reason` ends the remark "... is copied here, since".
void copy_operand(const Ownership *o, const Use *use, const char *reason);

// Moves up the cheap ops that `value` depends on, so that `op` may use it, and tells if it can.
bool make_available(Value *value, Op *op);

// The uses that matter to a buffer, which those that only ask for sizes do not.
bool asks_only_for_shape(const Op *op);
Uses real_uses(const Value *value);

// The uses of a memref, of what it is a view of, and of all the views of that.
Uses uses_of_storage(Value *memref);

static inline bool inserts_slice(const Op *op) {
  return op->code == OP_TENSOR_INSERT_SLICE || op->code == OP_TENSOR_PARALLEL_INSERT_SLICE;
}
