// What the files that legalize vector ops share. Codegen holds an n-D vector as its rows, and can
// rearrange those; it accesses memory and reduces only one row at a time.
#pragma once

#include "lower/emit/vector.h"
#include "lower/legalize/expansions.h"

// ---- vector_buffers.c

// vscale is 1, so expansions work on fixed vectors. These cast to them, and back on replacing `op`.
// `value` may be NULL.
const Type *fixed_type(const Type *type);
Value *fixed(Builder *b, Value *value);
void replace_with_fixed(Builder *b, Op *op, Values values);

// A large vector is kept in a buffer, and worked on a piece at a time.
enum { MOST_LANES_IN_REGISTERS = 1024, PIECE_LANES = 32 };

static inline bool is_large_vector(const Type *type) {
  return is_vector(type) && (uint64_t)element_count(type) > MOST_LANES_IN_REGISTERS;
}

// A new stack buffer in the shape of a vector: empty, or with the vector in it.
Value *buffer_for(Builder *b, const Type *vector);
Value *stored_in_buffer(Builder *b, Value *vector);

// The vector in such a buffer, which must not be written afterwards. It goes on holding the vector,
// so users that read the buffer instead leave the load dead.
Value *load_buffer(Builder *b, Value *buffer);

Values first_indices_of(const Builder *b, const Value *buffer);

// NULL unless `load_buffer` made the vector.
Value *holding_buffer(const Value *vector);

// Any buffer with the vector in it, for reading only.
Value *readable_buffer(Builder *b, Value *vector);
Value *reshape_buffer(Builder *b, Value *buffer, Ints shape);

// Elements from number `first` on, in row-major order.
Value *load_piece(Builder *b, Value *buffer, Value *first, int64_t lanes);
void store_piece(Builder *b, Value *piece, Value *buffer, Value *first);

// A constant buffer of these numbers.
Value *index_table(Builder *b, Ints numbers);

// The address of these numbers, for the runtime.
Value *table_address(Builder *b, Values numbers);

// ---- vector_print.c

Expansion expand_print;

// Whether every use of the vector is a print that reads it from a buffer.
bool is_only_printed(const Value *vector);

// ---- vector_rows.c

enum { NARROWEST_MASKED_LANE = 4 }; // in bytes; LLVM branches on each narrower lane

// A vector and its place in a memref.
typedef struct {
  const Type *type;
  Value *base;
  Values indices;
  Ints dims;        // the memref's dimension for each of the vector's
  Value *value;     // NULL for a read
  Value *mask;      // NULL if there is none
  Value *pass_thru; // for a masked read
  Value *offsets;   // for a gather or scatter
} Access;

bool has_contiguous_rows(const Access *access);

// Returns the vector that it read, or NULL. Only an access with contiguous rows or offsets can have
// a mask.
Value *access_rows(Builder *b, const Access *access);
Expansion expand_vector_access, expand_packed_access, expand_type_cast;

// ---- vector_transfer.c

typedef enum { FIT_UNKNOWN, FIT_CERTAIN, FIT_UNLIKELY } Fit;

void lower_transfer(Builder *b, Op *op, Fit fit);

typedef struct {
  Value *room;
  int64_t size;
} Limit;

typedef LIST(Limit) Limits;

// A transfer moves all of its vector if each room is at least its size. There are no limits if that
// is known, or depends on a mask that is not just bounds.
Limits transfer_limits(Builder *b, const Op *op);

// ---- vector_loops.c

Expansion split_at_edges;

// ---- vector_reduce.c and vector_contract.c. `mask` is fixed, or NULL.

Value *combine(Builder *b, CombiningKind kind, Value *x, Value *y);
Value *reduce_dims(Builder *b, CombiningKind kind, Value *source, Value *acc, Ints dims,
                   Value *mask);

// These give NULL if codegen has the op as it is.
typedef Value *MaskableLowering(Builder *b, const Op *op, Value *mask);
MaskableLowering lower_reduction, lower_multi_reduction, lower_contract, lower_outerproduct;
Expansion expand_scan;

// ---- vector_transpose.c

Expansion expand_transpose;
