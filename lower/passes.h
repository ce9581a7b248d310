// The stages from parsed IR to what codegen reads. Each takes a verified module and leaves one.
// driver/pipeline.c has their order.
#pragma once

#include "frontend/ir/op.h"

// What the schedule needs to know about the machine.
typedef struct {
  int vector_bytes, vector_registers;
  bool has_fma;
  bool has_paired_multiply; // one instruction multiplies pairs of i16 and adds each pair
  bool has_float_maximum;   // one instruction, with IEEE's rules for NaN and signed zeros
  int l1_bytes, l2_bytes;
} Target;

typedef struct {
  bool optimize;  // false for the plain reference path: no tiling, vectors or threads
  bool strict_fp; // no reordered sums and no fused multiply-add
  Target target;
  bool remarks; // tell where copies were needed, and how each op was scheduled
  bool time_passes;
  const char *print_ir_after; // the name of a stage, or NULL
  const char *entry;          // the public function that is called just once, or NULL
  Map *heat;                  // for lower/heat; NULL treats all code as hot
} LowerOptions;

typedef void Pass(Op *module, const LowerOptions *options);

// Inlines small functions and those with one caller, and drops unused private symbols.
Pass inline_calls;

// Folds, infers static shapes and removes dead ops.
Pass canonicalize;

// Merges equal pure ops.
Pass eliminate_common_subexpressions;

// Leaves linalg.generic as the only structured op.
Pass generalize;

// Asserts that the dynamic sizes of each linalg.generic's operands agree.
Pass check_sizes;

// Needs generalized IR with its sizes checked. Merges generics on dense tensors into their readers.
Pass fuse;

// Finds the code that runs too little to be worth optimizing. See lower/heat/heat.h.
Pass estimate_work;

// Needs generalized IR. Leaves no tensors: sparse ones become loops over their buffers, and dense
// ones memrefs, updated in place where that is safe, and freed.
Pass bufferize;

// Needs bufferized IR. Turns each linalg.generic into loops: tiled, vectorized and parallel.
Pass schedule;

// Rewrites the ops that codegen lacks in terms of those it has.
Pass legalize;

// Needs legalized IR. Divides the module into a cold part and hot ones, for codegen.
Pass partition;
