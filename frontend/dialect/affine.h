// What the affine dialect's rows, its syntax and its lowering share.
#pragma once

#include "frontend/text/syntax.h"

// Of a map or set.
static inline int input_count_of(const Attr *map) { return map->dim_count + map->symbol_count; }

// One side of an affine.parallel: the results of `map` in groups, one for each loop.
typedef struct {
  const Attr *map;
  Ints groups;
  Values operands;
} BoundGroups;

typedef enum { LOWER_BOUND, UPPER_BOUND } BoundSide;

BoundGroups parallel_bounds(const Op *op, BoundSide side);

// The names of the maps of a DMA op, one for each of its memrefs.
Names dma_maps(OpCode code);

// ---- affine_syntax.c

extern const Directive affine_directives[];

void parse_affine_for(Parser *p, OpParse *op);
void print_affine_for(Printer *p, const Op *op);
void parse_affine_parallel(Parser *p, OpParse *op);
void print_affine_parallel(Printer *p, const Op *op);
void parse_affine_dma(Parser *p, OpParse *op);
void print_affine_dma(Printer *p, const Op *op);
