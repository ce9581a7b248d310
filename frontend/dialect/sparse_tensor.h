// What the sparse_tensor dialect's files and its lowering share.
#pragma once

#include "frontend/ir/encoding.h"
#include "frontend/text/syntax.h"

typedef enum { DIMS_TO_LEVELS, LEVELS_TO_DIMS } Translation;
enum { STABLE_SORT = 1 };

// An iteration space or an iterator is an opaque type with an encoding and a range of levels.
static inline int first_level(const Type *iteration) { return (int)iteration->shape.at[0]; }
static inline int end_level(const Type *iteration) { return (int)iteration->shape.at[1]; }

// The spaces that the `region`th body of an iterate or coiterate op runs on, a bit for each.
// The body's arguments are the carried values, the used coordinates, and these spaces' iterators.
uint64_t case_spaces(const Op *loop, int region);

// ---- sparse_tensor_iteration.c, for the table

const Type *parse_sparse_type(Parser *p, const char *mnemonic);
void parse_level_range(Parser *p, OpParse *op, Names args);
void print_level_range(Printer *p, const Op *op, Names args);
void parse_iterate(Parser *p, OpParse *op);
void print_iterate(Printer *p, const Op *op);
void parse_coiterate(Parser *p, OpParse *op);
void print_coiterate(Printer *p, const Op *op);
void verify_iteration(const Op *op);
void verify_extract_space(const Op *op);
void verify_extract_value(const Op *op);
