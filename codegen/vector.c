// Vector ops on rows.
#include "frontend/dialect/vector.h"
#include "codegen/vector_rows.h"

LLVMValueRef splat_row(Generator *g, LLVMValueRef value, unsigned lanes) {
  LLVMValueRef blank = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), lanes));
  LLVMValueRef first = LLVMBuildInsertElement(g->b, blank, value, int64(g, 0), "");
  return LLVMBuildShuffleVector(g->b, first, blank, LLVMConstNull(LLVMVectorType(g->i32, lanes)),
                                "");
}

static void emit_broadcast(Generator *g, const Op *op) {
  if (is_vector(operand_type(op, 0))) {
    emit_rearrangement(g, op);
    return;
  }
  Parts rows = part_templates(g, result_type(op));
  LLVMValueRef row = splat_row(g, scalar(g, op->operands.at[0]), lane_count(rows.at[0]));
  for (int i = 0; i < rows.count; i++)
    rows.at[i] = row;
  bind_parts(g, op_result(op), rows);
}

static void emit_from_elements(Generator *g, const Op *op) {
  Parts rows = part_templates(g, result_type(op));
  int64_t length = row_length(result_type(op));
  for (int i = 0; i < op->operands.count; i++)
    rows.at[i / length] = LLVMBuildInsertElement(
        g->b, rows.at[i / length], scalar(g, op->operands.at[i]), int64(g, i % length), "");
  bind_parts(g, op_result(op), rows);
}

static void emit_to_elements(Generator *g, const Op *op) {
  Parts rows = parts_of(g, op->operands.at[0]);
  int64_t length = row_length(operand_type(op, 0));
  FOR_EACH (result, op->results)
    if (result->uses)
      bind_parts(g, result,
                 PARTS(LLVMBuildExtractElement(g->b, rows.at[result->index / length],
                                               int64(g, result->index % length), "")));
}

// Narrows `rows` to those at the op's position, and gives the lane in the one row, if it names one.
// Only the lane can be dynamic. A position outside the vector means poison, so any row will do.
static LLVMValueRef find_position(Generator *g, const Op *op, const Type *vector, Parts *rows) {
  Values position = op_mixed(op, "position");
  for (int i = 0; i < MIN(position.count, rank_of(vector) - 1); i++) {
    int64_t index = known_int(position.at[i]), each = rows->count / vector->shape.at[i];
    *rows = SLICE(*rows, index >= 0 && index < vector->shape.at[i] ? index * each : 0, each);
  }
  if (position.count < rank_of(vector))
    return NULL;
  return position.count ? scalar(g, LAST(position)) : int64(g, 0);
}

static void emit_extract(Generator *g, const Op *op) {
  Parts rows = parts_of(g, op->operands.at[0]);
  LLVMValueRef lane = find_position(g, op, operand_type(op, 0), &rows);
  if (!lane) {
    bind_parts(g, op_result(op), rows);
    return;
  }
  LLVMValueRef element = LLVMBuildExtractElement(g->b, rows.at[0], lane, "");
  bind_parts(g, op_result(op),
             PARTS(is_vector(result_type(op)) ? splat_row(g, element, 1) : element));
}

// Whether `value` is an insertion that only the next insertion builds on.
static bool is_link_of_chain(const Value *value) {
  if (!defined_by(value, OP_VECTOR_INSERT) || !has_one_use(value))
    return false;
  const Op *user = value->uses->user;
  return user->code == OP_VECTOR_INSERT && use_index(value->uses) == 1 &&
         user->block == value->op->block;
}

// A chain is emitted at its end, so that the list of rows is copied only once.
static void emit_insert(Generator *g, const Op *op) {
  if (is_link_of_chain(op_result(op)))
    return;
  const Op *link = op;
  while (is_link_of_chain(link->operands.at[1]))
    link = link->operands.at[1]->op;
  Parts all = COPY(g->ctx, parts_of(g, link->operands.at[1]));
  for (; link; link = link == op ? NULL : op_result(link)->uses->user) {
    Parts rows = all, inserted = parts_of(g, link->operands.at[0]);
    LLVMValueRef lane = find_position(g, link, result_type(op), &rows);
    if (lane)
      rows.at[0] = LLVMBuildInsertElement(g->b, rows.at[0], inserted.at[0], lane, "");
    else
      memcpy(rows.at, inserted.at, LIST_SIZE(rows));
  }
  bind_parts(g, op_result(op), all);
}

static void emit_bitcast(Generator *g, const Op *op) {
  Parts rows = part_templates(g, result_type(op)), source = parts_of(g, op->operands.at[0]);
  for (int i = 0; i < rows.count; i++)
    rows.at[i] = LLVMBuildBitCast(g->b, source.at[i], LLVMTypeOf(rows.at[i]), "");
  bind_parts(g, op_result(op), rows);
}

// The bound is clamped first, so that lanes can be compared in 32 bits.
static LLVMValueRef mask_row(Generator *g, LLVMValueRef bound, unsigned lanes) {
  Parts steps = {0};
  for (unsigned lane = 0; lane < lanes; lane++)
    PUSH(g->ctx, steps, LLVMConstInt(g->i32, lane, false));

  bound = call_intrinsic(g, "llvm.smax", OVERLOADS(g->i64), PARTS(bound, int64(g, 0)));
  bound = call_intrinsic(g, "llvm.smin", OVERLOADS(g->i64), PARTS(bound, int64(g, lanes)));
  bound = splat_row(g, LLVMBuildTrunc(g->b, bound, g->i32, ""), lanes);
  return LLVMBuildICmp(g->b, LLVMIntSLT, LLVMConstVector(steps.at, lanes), bound, "");
}

// Each dimension, from the last outwards, repeats the rows so far or leaves them empty.
static void emit_create_mask(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  Parts rows = PARTS(mask_row(g, scalar(g, LAST(op->operands)), (unsigned)row_length(type)));
  LLVMValueRef empty = LLVMConstNull(LLVMTypeOf(rows.at[0]));
  for (int dim = rank_of(type) - 2; dim >= 0; dim--) {
    Parts inner = rows;
    rows = (Parts){0};
    for (int64_t i = 0; i < type->shape.at[dim]; i++) {
      LLVMValueRef is_set =
          LLVMBuildICmp(g->b, LLVMIntSGT, scalar(g, op->operands.at[dim]), int64(g, i), "");
      FOR_EACH (row, inner)
        PUSH(g->ctx, rows, LLVMBuildSelect(g->b, is_set, row, empty, ""));
    }
  }
  bind_parts(g, op_result(op), rows);
}

// Legalization leaves an accumulator on just the sums and products of floats, which are ordered.
static void emit_reduction(Generator *g, const Op *op) {
  static const char *const names[] = {
      [COMBINE_ADD] = "add",          [COMBINE_MUL] = "mul",     [COMBINE_MINUI] = "umin",
      [COMBINE_MINSI] = "smin",       [COMBINE_MAXUI] = "umax",  [COMBINE_MAXSI] = "smax",
      [COMBINE_AND] = "and",          [COMBINE_OR] = "or",       [COMBINE_XOR] = "xor",
      [COMBINE_MINNUMF] = "min",      [COMBINE_MAXNUMF] = "max", [COMBINE_MINIMUMF] = "minimum",
      [COMBINE_MAXIMUMF] = "maximum",
  };
  const char *name = format(g->ctx, "llvm.vector.reduce.%s%s", is_float(result_type(op)) ? "f" : "",
                            names[op_int(op, "kind")]);
  LLVMValueRef row = scalar(g, op->operands.at[0]);
  const Value *acc = op_value(op, "acc");
  LLVMValueRef result = call_intrinsic(g, name, OVERLOADS(LLVMTypeOf(row)),
                                       acc ? PARTS(scalar(g, acc), row) : PARTS(row));
  if (LLVMCanValueUseFastMathFlags(result))
    LLVMSetFastMathFlags(result, (LLVMFastMathFlags)op_int(op, "fastmath"));
  bind_parts(g, op_result(op), PARTS(result));
}

Emitter *const vector_emitters[OP_COUNT] = {
    [OP_VECTOR_BITCAST] = emit_bitcast,
    [OP_VECTOR_BROADCAST] = emit_broadcast,
    [OP_VECTOR_COMPRESSSTORE] = emit_vector_masked_access,
    [OP_VECTOR_CREATE_MASK] = emit_create_mask,
    [OP_VECTOR_DEINTERLEAVE] = emit_rearrangement,
    [OP_VECTOR_EXPANDLOAD] = emit_vector_masked_access,
    [OP_VECTOR_EXTRACT] = emit_extract,
    [OP_VECTOR_EXTRACT_STRIDED_SLICE] = emit_rearrangement,
    [OP_VECTOR_FROM_ELEMENTS] = emit_from_elements,
    [OP_VECTOR_GATHER] = emit_vector_masked_access,
    [OP_VECTOR_INSERT] = emit_insert,
    [OP_VECTOR_INSERT_STRIDED_SLICE] = emit_rearrangement,
    [OP_VECTOR_INTERLEAVE] = emit_rearrangement,
    [OP_VECTOR_LOAD] = emit_vector_load,
    [OP_VECTOR_MASKEDLOAD] = emit_vector_masked_access,
    [OP_VECTOR_MASKEDSTORE] = emit_vector_masked_access,
    [OP_VECTOR_PRINT] = emit_print_scalar,
    [OP_VECTOR_REDUCTION] = emit_reduction,
    [OP_VECTOR_SCALABLE_EXTRACT] = emit_rearrangement,
    [OP_VECTOR_SCALABLE_INSERT] = emit_rearrangement,
    [OP_VECTOR_SCATTER] = emit_vector_masked_access,
    [OP_VECTOR_SHAPE_CAST] = emit_rearrangement,
    [OP_VECTOR_SHUFFLE] = emit_rearrangement,
    [OP_VECTOR_STORE] = emit_vector_store,
    [OP_VECTOR_TO_ELEMENTS] = emit_to_elements,
    [OP_VECTOR_TRANSPOSE] = emit_rearrangement,
    [OP_VECTOR_TYPE_CAST] = emit_vector_type_cast,
};
