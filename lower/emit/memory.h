// Building ops on memrefs, tensors and vectors.
#pragma once

#include "lower/emit/control.h"

// Of a ranked tensor or memref.
Value *dim_of(Builder *b, Value *shaped, int dim);
Values dims_of(Builder *b, Value *shaped);

// These also take one with no rank. The second gives how many elements it has.
Value *rank_value(Builder *b, Value *shaped);
Value *size_of(Builder *b, Value *shaped);

// Those of `sizes` that `type` leaves dynamic.
Values dynamic_sizes(const Type *type, Values sizes);

// The reverse: every size of `type`, given the dynamic ones.
Values all_sizes(const Type *type, Values dynamic);
Value *product_of(Builder *b, Values factors);

// These take every size, static or not.
Value *allocate(Builder *b, const Type *memref, Values sizes);
Value *empty_tensor(Builder *b, const Type *tensor, Values sizes);
void deallocate(Builder *b, Value *memref);

// A `memref<?xelement>`.
Value *allocate_array(Builder *b, const Type *element, Value *count);
static inline const Type *array_type(const Type *element) {
  return memref_type(INTS(DYNAMIC), element);
}

Value *load(Builder *b, Value *memref, Values indices);
void store(Builder *b, Value *value, Value *memref, Values indices);
void prefetch_element(Builder *b, Value *memref, Values indices);
void copy_buffer(Builder *b, Value *from, Value *to);

Value *subview(Builder *b, Value *source, Values offsets, Values sizes, Values steps,
               uint64_t dropped_dims);

// The address of the first element, as an index, for the runtime.
Value *address_of(Builder *b, Value *memref);

static inline bool has_stack_frame(const Op *op) {
  return has_trait(op, ISOLATED) || op->code == OP_SCF_PARALLEL;
}

// A stack slot of the enclosing function or task, for code that is clearer with assignments than
// with loop-carried values. LLVM keeps it in registers.
Value *stack_slot(Builder *b, const Type *memref);
Value *variable(Builder *b, Value *initial);
static inline Value *get(Builder *b, Value *slot) { return load(b, slot, NO_VALUES); }
static inline void set(Builder *b, Value *slot, Value *value) { store(b, value, slot, NO_VALUES); }

// A constant memref with these contents.
Value *constant_buffer(Builder *b, const Attr *elements);

// A linalg.generic that sets every element of a tensor or memref.
Op *fill(Builder *b, Value *value, Value *dest);

// Has the runtime repeat a number that fits, from an address on.
bool fits_fill_pattern(const Attr *number);
void fill_bytes(Builder *b, Value *address, Value *size, const Attr *number);

// What `op` fills its one output with, if it is such a generic; else NULL.
Value *filled_value(const Op *op);

Value *broadcast(Builder *b, Value *value, const Type *vector);
Value *vector_extract(Builder *b, Value *vector, Ints position);
Value *vector_insert(Builder *b, Value *part, Value *vector, Ints position);

// The first `count` of `lanes` lanes.
Value *lane_mask(Builder *b, Value *count, int64_t lanes);

// With a mask, the other lanes read as zero and are not written.
Value *load_vector(Builder *b, const Type *vector, Value *memref, Values indices, Value *mask);
void store_vector(Builder *b, Value *vector, Value *memref, Values indices, Value *mask);

Value *apply_affine_expr(Builder *b, const AffineExpr *expr, Values dims, Values symbols);

// `operands` are the dimensions and then the symbols.
Values apply_affine_map(Builder *b, const Attr *map, Values operands);

// The memref or tensor that `value` is a view of, through any number of views.
Value *view_root(Value *value);

// Likewise, but it never passes between tensors and memrefs.
Value *viewed_whole(const Value *value);

bool is_allocation(const Value *memref);
bool is_constant_global(const Value *memref);
