// Ops that only move elements. Each row of the result is a row of an operand, or one shuffle of at
// most two, or else is joined from its two halves.
#include "codegen/vector_rows.h"
#include "frontend/dialect/vector.h"

typedef struct {
  LLVMValueRef row; // NULL for poison
  int64_t lane;
} Origin;

typedef LIST(Origin) Origins;

static LLVMValueRef shuffle(Generator *g, LLVMValueRef a, LLVMValueRef b, Ints lanes) {
  Parts mask = ZEROED(g->ctx, Parts, lanes.count);
  bool is_identity = (unsigned)lanes.count == lane_count(a);
  for (int i = 0; i < lanes.count; i++) {
    bool is_poison = lanes.at[i] == POISON_LANE;
    is_identity &= is_poison || lanes.at[i] == i;
    mask.at[i] = is_poison ? LLVMGetPoison(g->i32) : LLVMConstInt(g->i32, (uint64_t)lanes.at[i], 0);
  }
  if (is_identity)
    return a;
  return LLVMBuildShuffleVector(g->b, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                LLVMConstVector(mask.at, (unsigned)mask.count), "");
}

static LLVMValueRef widen(Generator *g, LLVMValueRef row, unsigned count) {
  if (lane_count(row) == count)
    return row;
  Ints lanes = int_range(g->ctx, 0, lane_count(row));
  while ((unsigned)lanes.count < count)
    PUSH(g->ctx, lanes, POISON_LANE);
  return shuffle(g, row, NULL, lanes);
}

// Each origin is in `a`, in `b`, or poison.
static LLVMValueRef pick_from_two(Generator *g, LLVMValueRef a, LLVMValueRef b, Origins origins) {
  unsigned width = MAX(lane_count(a), b ? lane_count(b) : 0);
  Ints lanes = ZEROED(g->ctx, Ints, origins.count);
  for (int i = 0; i < origins.count; i++) {
    Origin origin = origins.at[i];
    lanes.at[i] = !origin.row ? POISON_LANE : origin.lane + (origin.row == a ? 0 : width);
  }
  a = widen(g, a, width);
  return shuffle(g, a, b ? widen(g, b, width) : NULL, lanes);
}

static LLVMValueRef pick(Generator *g, LLVMTypeRef element, Origins origins);

// Splitting at a power of two keeps the pieces whole registers.
static LLVMValueRef join_halves(Generator *g, LLVMTypeRef element, Origins origins) {
  int half = 1;
  while (2 * half < origins.count)
    half *= 2;
  LLVMValueRef low = pick(g, element, SLICE(origins, 0, half));
  LLVMValueRef high = pick(g, element, DROP(origins, half));
  return shuffle(g, low, widen(g, high, (unsigned)half), int_range(g->ctx, 0, origins.count));
}

static LLVMValueRef pick(Generator *g, LLVMTypeRef element, Origins origins) {
  LLVMValueRef a = NULL, b = NULL;
  FOR_EACH (origin, origins) {
    if (!origin.row || origin.row == a || origin.row == b)
      continue;
    if (b)
      return join_halves(g, element, origins);
    *(a ? &b : &a) = origin.row;
  }
  return a ? pick_from_two(g, a, b, origins)
           : LLVMGetPoison(LLVMVectorType(element, (unsigned)origins.count));
}

static Origin origin_of(const Op *op, const Parts *rows, int64_t number) {
  if (number == POISON_LANE)
    return (Origin){0};
  int64_t first_count = element_count(operand_type(op, 0));
  int operand = number >= first_count;
  int64_t length = row_length(operand_type(op, operand));
  number -= operand ? first_count : 0;
  return (Origin){rows[operand].at[number / length], number % length};
}

void emit_rearrangement(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  const Parts sources[] = {parts_of(g, op->operands.at[0]), parts_of(g, LAST(op->operands))};
  Origins origins = ZEROED(g->ctx, Origins, (int)row_length(type));
  FOR_EACH (result, op->results) {
    Parts rows = part_templates(g, type);
    const int64_t *next = source_lanes(op, result->index).at;
    for (int row = 0; row < rows.count; row++) {
      for (int i = 0; i < origins.count; i++)
        origins.at[i] = origin_of(op, sources, *next++);
      rows.at[row] = pick(g, LLVMGetElementType(LLVMTypeOf(rows.at[row])), origins);
    }
    bind_parts(g, result, rows);
  }
}

// The registers pass through an empty `asm` together, so none can be computed on before all are
// there.
LLVMValueRef keep_in_step(Generator *g, LLVMValueRef row) {
  enum { COUNT = 4 };
  static const char constraints[] = "=x,=x,=x,=x,0,1,2,3";
  int64_t bytes = (int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(g->module), LLVMTypeOf(row));
  if (!g->machine->is_x86 || bytes != (int64_t)COUNT * g->machine->target.vector_bytes)
    return row;
  int64_t lanes = lane_count(row) / COUNT;
  LLVMValueRef registers[COUNT];
  LLVMTypeRef types[COUNT];
  for (int i = 0; i < COUNT; i++) {
    registers[i] = shuffle(g, row, NULL, int_range(g->ctx, i * lanes, (i + 1) * lanes));
    types[i] = LLVMTypeOf(registers[i]);
  }
  LLVMTypeRef type =
      LLVMFunctionType(LLVMStructTypeInContext(g->llvm, types, COUNT, false), types, COUNT, false);
  LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, constraints, sizeof constraints - 1, false,
                                          false, LLVMInlineAsmDialectATT, false);
  LLVMValueRef call = LLVMBuildCall2(g->b, type, nothing, registers, COUNT, "");
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, enum_attribute(g, "memory", 0));
  Origins origins = {0};
  for (unsigned i = 0; i < COUNT; i++) {
    LLVMValueRef passed = LLVMBuildExtractValue(g->b, call, i, "");
    for (int lane = 0; lane < lanes; lane++)
      PUSH(g->ctx, origins, (Origin){passed, lane});
  }
  return pick(g, LLVMGetElementType(types[0]), origins);
}
