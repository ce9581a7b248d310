// What the rows of linalg.def name, and what the files that define those share.
#pragma once

#include "frontend/dialect/linalg.h"
#include "frontend/text/parser.h"
#include "frontend/text/printer.h"

typedef void LinalgParser(Parser *p, OpParse *op);
typedef void LinalgPrinter(Printer *p, const Op *op);
typedef void LinalgVerifier(const Op *op);

LinalgParser parse_linalg_generic, parse_linalg_named, parse_linalg_inferred;
LinalgPrinter print_linalg_generic, print_linalg_named, print_linalg_inferred;

LinalgVerifier verify_structured, verify_in_structured, verify_linalg_yielded, verify_linalg_index;
LinalgVerifier verify_linalg_fill, verify_linalg_windowed, verify_linalg_matmul;
LinalgVerifier verify_linalg_contract, verify_linalg_map, verify_linalg_reduce;
LinalgVerifier verify_linalg_transpose, verify_linalg_broadcast, verify_linalg_softmax;
LinalgVerifier verify_linalg_relayout, verify_linalg_elementwise, verify_linalg_winograd;

// The maps that a named op's row spells out.
Attrs default_maps(const Op *named);

// Gives the op a region whose one block is empty, with an argument for each operand.
Block *give_scalar_block(Parser *p, OpParse *op);

// Gives a named op the body that its row describes.
void give_named_body(Parser *p, OpParse *op);
