// What the memref dialect shares with the affine dialect and with its lowering.
#pragma once

#include "frontend/text/syntax.h"

// The enumeration `atomic_kind`, with upstream's numbers.
typedef enum {
  ATOMIC_ADDF,
  ATOMIC_ADDI,
  ATOMIC_ANDI,
  ATOMIC_ASSIGN,
  ATOMIC_MAXIMUMF,
  ATOMIC_MAXNUMF,
  ATOMIC_MAXS,
  ATOMIC_MAXU,
  ATOMIC_MINIMUMF,
  ATOMIC_MINNUMF,
  ATOMIC_MINS,
  ATOMIC_MINU,
  ATOMIC_MULF,
  ATOMIC_MULI,
  ATOMIC_ORI,
  ATOMIC_XORI,
} AtomicKind;

// The arith op that combines two values; OP_NONE for ATOMIC_ASSIGN.
OpCode atomic_combiner(AtomicKind kind);
void verify_atomic_kind(const Op *op, AtomicKind kind, const Type *element);

// @hints(isWrite, localityHint, isDataCache): `read, locality<3>, data`
void parse_prefetch_hints(Parser *p, OpParse *op, Names args);
void print_prefetch_hints(Printer *p, const Op *op, Names args);
void verify_locality(const Op *op);

// `: types`, for the operands at these positions. The other operands are indices.
void parse_dma_types(Parser *p, OpParse *op, Ints memrefs);

typedef struct {
  Value *memref;
  Values indices;
} DmaPlace;

// The operands of a memref.dma_start.
typedef struct {
  DmaPlace source, dest, tag;
  Value *count;
  Values stride; // nothing, or the stride and the elements per stride
} DmaTransfer;

DmaTransfer dma_transfer(const Op *op);

// ---- memref_views.c

void verify_subview(const Op *op);
void verify_reinterpret_cast(const Op *op);
void verify_reassociation(const Op *op);
void verify_transpose(const Op *op);
void verify_view(const Op *op);
void verify_memref_reshape(const Op *op);
void verify_memory_space_cast(const Op *op);
Value *fold_view(const Op *op);
