// The functions that the rows of vector.def name.
#pragma once

#include "frontend/dialect/vector.h"

// vector_verify.c
void verify_vector_bitcast(const Op *op);
void verify_vector_broadcast(const Op *op);
void verify_vector_constant_mask(const Op *op);
void verify_vector_contract(const Op *op);
void verify_vector_create_mask(const Op *op);
void verify_vector_elements(const Op *op);
void verify_vector_extract(const Op *op);
void verify_vector_extract_slice(const Op *op);
void verify_vector_insert(const Op *op);
void verify_vector_insert_slice(const Op *op);
void verify_vector_interleave(const Op *op);
void verify_vector_mask(const Op *op);
void verify_vector_multi_reduction(const Op *op);
void verify_vector_outerproduct(const Op *op);
void verify_vector_print(const Op *op);
void verify_vector_reduction(const Op *op);
void verify_vector_scalable_part(const Op *op);
void verify_vector_scan(const Op *op);
void verify_vector_shape_cast(const Op *op);
void verify_vector_shuffle(const Op *op);
void verify_vector_transpose(const Op *op);

// vector_verify_memory.c
void verify_vector_indexed_access(const Op *op);
void verify_vector_load_or_store(const Op *op);
void verify_vector_masked_access(const Op *op);
void verify_vector_packed_access(const Op *op);
void verify_vector_transfer(const Op *op);
void verify_vector_type_cast(const Op *op);

// vector_fold.c
Value *fold_rearrangement(const Op *op);
Value *fold_vector_cast(const Op *op);
Value *fold_vector_extract(const Op *op);
Value *fold_vector_insert(const Op *op);
Value *fold_vector_mask_bounds(const Op *op);
Value *fold_vector_step(const Op *op);
Value *fold_vector_transpose(const Op *op);

// vector_types.c. These give the result's type for any operands, valid or not.
const Type *shuffled_type(const Type *source, int count);
const Type *outer_product_type(const Type *lhs, const Type *rhs);
