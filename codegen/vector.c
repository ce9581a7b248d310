// Vector ops on rows, and the parts of complex numbers.
#include "codegen/generator.h"
#include "frontend/ir/verify.h"

static LLVMValueRef splat(Generator *g, LLVMValueRef value, unsigned lanes) {
  LLVMValueRef blank = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), lanes));
  LLVMValueRef first = LLVMBuildInsertElement(g->b, blank, value, int64(g, 0), "");
  return LLVMBuildShuffleVector(g->b, first, blank, LLVMConstNull(LLVMVectorType(g->i32, lanes)),
                                "");
}

static void emit_broadcast(Generator *g, const Op *op) {
  Parts rows = part_templates(g, result_type(op));
  LLVMValueRef row =
      splat(g, scalar(g, op->operands.at[0]), LLVMGetVectorSize(LLVMTypeOf(rows.at[0])));
  for (int i = 0; i < rows.count; i++)
    rows.at[i] = row;
  bind_parts(g, op_result(op), rows);
}

// Narrows `rows` to those at the op's position, and gives the lane in the one row, if it names one.
static LLVMValueRef find_position(Generator *g, const Op *op, const Type *vector, Parts *rows) {
  Values position = op_mixed(op, "position");
  for (int i = 0; i < MIN(position.count, rank_of(vector) - 1); i++) {
    int64_t index = known_int(position.at[i]), each = rows->count / vector->shape.at[i];
    REQUIRE(op, index >= 0 && index < vector->shape.at[i], "is supported only with constant rows");
    *rows = SLICE(*rows, index * each, each);
  }
  if (position.count < rank_of(vector))
    return NULL;
  return position.count ? scalar(g, LAST(position)) : int64(g, 0);
}

static void emit_extract(Generator *g, const Op *op) {
  Parts rows = parts_of(g, op->operands.at[0]);
  LLVMValueRef lane = find_position(g, op, operand_type(op, 0), &rows);
  bind_parts(g, op_result(op),
             lane ? PARTS(LLVMBuildExtractElement(g->b, rows.at[0], lane, "")) : rows);
}

static void emit_insert(Generator *g, const Op *op) {
  Parts all = COPY(g->ctx, parts_of(g, op->operands.at[1])), rows = all;
  Parts inserted = parts_of(g, op->operands.at[0]);
  LLVMValueRef lane = find_position(g, op, result_type(op), &rows);
  if (lane)
    rows.at[0] = LLVMBuildInsertElement(g->b, rows.at[0], inserted.at[0], lane, "");
  else
    memcpy(rows.at, inserted.at, LIST_SIZE(rows));
  bind_parts(g, op_result(op), all);
}

static void require_one_row(const Op *op, const Type *vector) {
  REQUIRE(op, rank_of(vector) == 1, "is supported only for 1-D vectors");
}

static void emit_create_mask(Generator *g, const Op *op) {
  require_one_row(op, result_type(op));
  unsigned lanes = (unsigned)element_count(result_type(op));
  Parts steps = {0};
  for (unsigned lane = 0; lane < lanes; lane++)
    PUSH(g->ctx, steps, LLVMConstInt(g->i32, lane, false));
  LLVMValueRef bound = scalar(g, op->operands.at[0]);
  bound = call_intrinsic(g, "llvm.smax", OVERLOADS(g->i64), PARTS(bound, int64(g, 0)));
  bound = call_intrinsic(g, "llvm.smin", OVERLOADS(g->i64), PARTS(bound, int64(g, lanes)));
  bound = splat(g, LLVMBuildTrunc(g->b, bound, g->i32, ""), lanes);
  bind_parts(g, op_result(op),
             PARTS(LLVMBuildICmp(g->b, LLVMIntSLT, LLVMConstVector(steps.at, lanes), bound, "")));
}

static LLVMValueRef row_address(Generator *g, const Op *op, const char *memref,
                                const Type *vector) {
  const Type *element = op_value(op, memref)->type->element;
  require_one_row(op, vector);
  REQUIRE(op, element == vector->element && element->width == 8 * storage_size(element),
          "is supported only for elements of whole bytes");
  return element_address(g, op_value(op, memref), op_group(op, "indices"));
}

static void emit_load(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  LLVMValueRef row =
      LLVMBuildLoad2(g->b, llvm_type(g, type), row_address(g, op, "source", type), "");
  LLVMSetAlignment(row, element_alignment(g, type));
  bind_parts(g, op_result(op), PARTS(row));
}

static void emit_store(Generator *g, const Op *op) {
  const Value *value = op_value(op, "value");
  LLVMValueRef store =
      LLVMBuildStore(g->b, scalar(g, value), row_address(g, op, "dest", value->type));
  LLVMSetAlignment(store, element_alignment(g, value->type));
}

static void emit_masked_load(Generator *g, const Op *op) {
  Parts args = PARTS(row_address(g, op, "source", result_type(op)), scalar(g, op_value(op, "mask")),
                     scalar(g, op_value(op, "pass_thru")));
  bind_parts(g, op_result(op),
             PARTS(call_intrinsic(g, "llvm.masked.load", OVERLOADS(LLVMTypeOf(args.at[2]), g->ptr),
                                  args)));
}

static void emit_masked_store(Generator *g, const Op *op) {
  const Value *value = op_value(op, "value");
  Parts args = PARTS(scalar(g, value), row_address(g, op, "dest", value->type),
                     scalar(g, op_value(op, "mask")));
  call_intrinsic(g, "llvm.masked.store", OVERLOADS(LLVMTypeOf(args.at[0]), g->ptr), args);
}

static void emit_complex_create(Generator *g, const Op *op) {
  bind_parts(g, op_result(op), all_parts(g, op->operands));
}

static void emit_complex_part(Generator *g, const Op *op) {
  bind_parts(g, op_result(op),
             SLICE(parts_of(g, op->operands.at[0]), op->code == OP_COMPLEX_IM, 1));
}

Emitter *const vector_emitters[OP_COUNT] = {
    [OP_COMPLEX_CREATE] = emit_complex_create,  [OP_COMPLEX_IM] = emit_complex_part,
    [OP_COMPLEX_RE] = emit_complex_part,        [OP_VECTOR_BROADCAST] = emit_broadcast,
    [OP_VECTOR_CREATE_MASK] = emit_create_mask, [OP_VECTOR_EXTRACT] = emit_extract,
    [OP_VECTOR_INSERT] = emit_insert,           [OP_VECTOR_LOAD] = emit_load,
    [OP_VECTOR_MASKEDLOAD] = emit_masked_load,  [OP_VECTOR_MASKEDSTORE] = emit_masked_store,
    [OP_VECTOR_PRINT] = emit_print_scalar,      [OP_VECTOR_STORE] = emit_store,
};
