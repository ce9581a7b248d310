// Ops that work lane by lane: each is an instruction, an intrinsic or a function of libm.
#include "codegen/libc.h"
#include "codegen/numbers.h"
#include "codegen/vector_rows.h"
#include "frontend/dialect/arith.h"
#include "frontend/ir/verify.h"
#include "lower/emit/vector.h"

typedef LLVMValueRef Compute(Generator *g, const Op *op, Parts args, LLVMTypeRef result);

typedef struct {
  Compute *compute;
  LLVMOpcode opcode;
  const char *name;
} Recipe;

static const Recipe recipes[OP_COUNT];

static LLVMValueRef instruction(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  LLVMOpcode opcode = recipes[meaning_of(op)].opcode;
  return args.count == 2 ? LLVMBuildBinOp(g->b, opcode, args.at[0], args.at[1], "")
                         : LLVMBuildCast(g->b, opcode, args.at[0], result, "");
}

// LLVM would write out a product for each pair of words, and a division for each word. The
// runtime leaves the product or quotient in the first operand's place, and the remainder in the
// second's.
static LLVMValueRef multiply_or_divide(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  enum { MOST_INLINE_BITS = 512 };
  const Type *type = result_type(op);
  LLVMOpcode opcode = recipes[meaning_of(op)].opcode;
  if (type->width <= MOST_INLINE_BITS)
    return instruction(g, op, args, result);
  int words = type->width / 64 + 1; // with room for a sign
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  LLVMTypeRef padded = LLVMIntTypeInContext(g->llvm, 64 * (unsigned)words);
  Parts slots = {0};
  FOR_EACH (arg, args) {
    PUSH(g->ctx, slots, entry_alloca(g, padded));
    LLVMBuildStore(g->b, LLVMBuildIntCast2(g->b, arg, padded, is_signed, ""), LAST(slots));
  }
  PUSH(g->ctx, slots, int64(g, words));
  call_external(g, opcode == LLVMMul ? "mlirc_multiply_wide" : "mlirc_divide_wide", NULL, slots);
  LLVMValueRef slot = slots.at[opcode == LLVMSRem || opcode == LLVMURem];
  return LLVMBuildTrunc(g->b, LLVMBuildLoad2(g->b, padded, slot, ""), result, "");
}

// Any number leaves 0 when divided by -1, but for the minimum LLVM makes that undefined.
static LLVMValueRef signed_remainder(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  LLVMValueRef divisor = args.at[1], minus_one = LLVMConstAllOnes(result);
  if (op->code != OP_LLVM_SREM)
    divisor = LLVMBuildSelect(g->b, LLVMBuildICmp(g->b, LLVMIntEQ, divisor, minus_one, ""),
                              LLVMConstNeg(minus_one), divisor, "");
  return multiply_or_divide(g, op, PARTS(args.at[0], divisor), result);
}

static LLVMValueRef intrinsic(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  return call_intrinsic(g, recipes[meaning_of(op)].name, OVERLOADS(result), args);
}

// The flag says whether zero, or for `abs` the minimum, gives poison.
static LLVMValueRef total_intrinsic(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  LLVMValueRef never = LLVMConstNull(LLVMInt1TypeInContext(g->llvm));
  return intrinsic(g, op, PARTS(args.at[0], never), result);
}

static LLVMValueRef class_test(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  enum { NANS = 0x3, INFINITIES = 0x204, NORMALS = 0x108, FINITE = 0x1f8 };
  (void)result;
  OpCode code = meaning_of(op);
  const Type *element = element_of(operand_type(op, 0));
  // Scaled so that the smallest normal number becomes that of f32.
  if (code == OP_MATH_ISNORMAL && is_small_float(element) && !element->format->exponent_only) {
    int shift = element->format->bias - float_formats[FLOAT_F32].bias;
    LLVMValueRef scale = LLVMConstReal(LLVMFloatTypeInContext(g->llvm), __builtin_ldexp(1, shift));
    args.at[0] = LLVMBuildFMul(g->b, args.at[0], splat_of(g, scale, LLVMTypeOf(args.at[0])), "");
  }
  unsigned classes = code == OP_MATH_ISNAN      ? NANS
                     : code == OP_MATH_ISINF    ? INFINITIES
                     : code == OP_MATH_ISNORMAL ? NORMALS
                                                : FINITE;
  return call_intrinsic(g, "llvm.is.fpclass", OVERLOADS(LLVMTypeOf(args.at[0])),
                        PARTS(args.at[0], LLVMConstInt(g->i32, classes, false)));
}

// libm has no functions for the narrow types, so they are computed in float.
static LLVMValueRef libm_scalar(Generator *g, const Op *op, Parts args) {
  LLVMTypeRef type = LLVMTypeOf(args.at[0]);
  LLVMTypeRef wide =
      element_of(result_type(op))->width < 32 ? LLVMFloatTypeInContext(g->llvm) : type;
  Parts widened = {0};
  FOR_EACH (arg, args)
    PUSH(g->ctx, widened, LLVMBuildFPCast(g->b, arg, wide, ""));
  return LLVMBuildFPCast(g->b, call_libm(g, recipes[meaning_of(op)].name, wide, widened), type, "");
}

static LLVMValueRef libm(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  if (LLVMGetTypeKind(result) != LLVMVectorTypeKind)
    return libm_scalar(g, op, args);
  LLVMValueRef vector = LLVMGetPoison(result);
  for (unsigned lane = 0; lane < LLVMGetVectorSize(result); lane++) {
    Parts scalars = {0};
    FOR_EACH (arg, args)
      PUSH(g->ctx, scalars, LLVMBuildExtractElement(g->b, arg, int64(g, lane), ""));
    vector = LLVMBuildInsertElement(g->b, vector, libm_scalar(g, op, scalars), int64(g, lane), "");
  }
  return vector;
}

// LLVM's own form of a libm function, which it may turn into a call by that name.
static LLVMValueRef builtin(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  Recipe recipe = recipes[meaning_of(op)];
  bool has_lanes = LLVMGetTypeKind(result) == LLVMVectorTypeKind;
  if (is_intrinsic_shadowed(g, recipe.name, has_lanes ? LLVMGetElementType(result) : result))
    return libm(g, op, args, result);
  return recipe.opcode
             ? instruction(g, op, args, result)
             : call_intrinsic(g, format(g->ctx, "llvm.%s", recipe.name), OVERLOADS(result), args);
}

static LLVMValueRef negate(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  (void)op, (void)result;
  return LLVMBuildFNeg(g->b, args.at[0], "");
}

static LLVMValueRef float_cast(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  (void)op;
  return LLVMBuildFPCast(g->b, args.at[0], result, "");
}

static LLVMValueRef index_cast(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  REQUIRE(op,
          !is_memref(result_type(op)) ||
              result_type(op)->element->width == operand_type(op, 0)->element->width,
          "cannot change the width of a buffer's elements");
  return LLVMBuildIntCast2(g->b, args.at[0], result, meaning_of(op) == OP_ARITH_INDEX_CAST, "");
}

static LLVMValueRef comparison(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  static const LLVMIntPredicate predicates[] = {[CMP_EQ] = LLVMIntEQ,   [CMP_NE] = LLVMIntNE,
                                                [CMP_SLT] = LLVMIntSLT, [CMP_SLE] = LLVMIntSLE,
                                                [CMP_SGT] = LLVMIntSGT, [CMP_SGE] = LLVMIntSGE,
                                                [CMP_ULT] = LLVMIntULT, [CMP_ULE] = LLVMIntULE,
                                                [CMP_UGT] = LLVMIntUGT, [CMP_UGE] = LLVMIntUGE};
  (void)result;
  int64_t predicate = op_int(op, "predicate");
  if (meaning_of(op) == OP_ARITH_CMPI)
    return LLVMBuildICmp(g->b, predicates[predicate], args.at[0], args.at[1], "");
  LLVMRealPredicate real = (LLVMRealPredicate)accepted_outcomes((FloatPredicate)predicate);
  return LLVMBuildFCmp(g->b, real, args.at[0], args.at[1], "");
}

static LLVMValueRef selection(Generator *g, const Op *op, Parts args, LLVMTypeRef result) {
  (void)result;
  const char *hint = "unpredictable";
  LLVMValueRef chosen = LLVMBuildSelect(g->b, args.at[0], args.at[1], args.at[2], "");
  if (op_attr(op, "mlirc.unpredictable") && LLVMIsASelectInst(chosen))
    LLVMSetMetadata(chosen, LLVMGetMDKindIDInContext(g->llvm, hint, (unsigned)strlen(hint)),
                    LLVMMetadataAsValue(g->llvm, LLVMMDNodeInContext2(g->llvm, NULL, 0)));
  return chosen;
}

#define INSTRUCTION(llvm_opcode) {instruction, .opcode = LLVM##llvm_opcode}
#define INTRINSIC(suffix) {intrinsic, .name = "llvm." suffix}
#define BUILTIN(function) {builtin, .name = (function)}
#define LIBM(function) {libm, .name = (function)}
#define SPECIAL(function) {.compute = (function)}

static const Recipe recipes[OP_COUNT] = {
    [OP_ARITH_ADDI] = INSTRUCTION(Add),
    [OP_ARITH_SUBI] = INSTRUCTION(Sub),
    [OP_ARITH_MULI] = {multiply_or_divide, LLVMMul, NULL},
    [OP_ARITH_SHLI] = INSTRUCTION(Shl),
    [OP_ARITH_SHRSI] = INSTRUCTION(AShr),
    [OP_ARITH_SHRUI] = INSTRUCTION(LShr),
    [OP_ARITH_DIVSI] = {multiply_or_divide, LLVMSDiv, NULL},
    [OP_ARITH_DIVUI] = {multiply_or_divide, LLVMUDiv, NULL},
    [OP_ARITH_REMSI] = {signed_remainder, LLVMSRem, NULL},
    [OP_ARITH_REMUI] = {multiply_or_divide, LLVMURem, NULL},
    [OP_ARITH_ANDI] = INSTRUCTION(And),
    [OP_ARITH_ORI] = INSTRUCTION(Or),
    [OP_ARITH_XORI] = INSTRUCTION(Xor),
    [OP_ARITH_MAXSI] = INTRINSIC("smax"),
    [OP_ARITH_MAXUI] = INTRINSIC("umax"),
    [OP_ARITH_MINSI] = INTRINSIC("smin"),
    [OP_ARITH_MINUI] = INTRINSIC("umin"),
    [OP_ARITH_ADDF] = INSTRUCTION(FAdd),
    [OP_ARITH_SUBF] = INSTRUCTION(FSub),
    [OP_ARITH_MULF] = INSTRUCTION(FMul),
    [OP_ARITH_DIVF] = INSTRUCTION(FDiv),
    [OP_ARITH_REMF] = {builtin, LLVMFRem, "fmod"},
    [OP_ARITH_MAXIMUMF] = INTRINSIC("maximum"),
    [OP_ARITH_MINIMUMF] = INTRINSIC("minimum"),
    [OP_ARITH_MAXNUMF] = INTRINSIC("maxnum"),
    [OP_ARITH_MINNUMF] = INTRINSIC("minnum"),
    [OP_ARITH_NEGF] = SPECIAL(negate),
    [OP_ARITH_CMPI] = SPECIAL(comparison),
    [OP_ARITH_CMPF] = SPECIAL(comparison),
    [OP_ARITH_SELECT] = SPECIAL(selection),
    [OP_ARITH_EXTSI] = INSTRUCTION(SExt),
    [OP_ARITH_EXTUI] = INSTRUCTION(ZExt),
    [OP_ARITH_TRUNCI] = INSTRUCTION(Trunc),
    [OP_ARITH_EXTF] = SPECIAL(float_cast),
    [OP_ARITH_TRUNCF] = SPECIAL(float_cast),
    [OP_ARITH_SITOFP] = INSTRUCTION(SIToFP),
    [OP_ARITH_UITOFP] = INSTRUCTION(UIToFP),
    [OP_ARITH_FPTOSI] = INSTRUCTION(FPToSI),
    [OP_ARITH_FPTOUI] = INSTRUCTION(FPToUI),
    [OP_ARITH_BITCAST] = INSTRUCTION(BitCast),
    [OP_ARITH_INDEX_CAST] = SPECIAL(index_cast),
    [OP_ARITH_INDEX_CASTUI] = SPECIAL(index_cast),

    [OP_MATH_ABSF] = INTRINSIC("fabs"),
    [OP_MATH_ABSI] = {total_intrinsic, .name = "llvm.abs"},
    [OP_MATH_ACOS] = BUILTIN("acos"),
    [OP_MATH_ACOSH] = LIBM("acosh"),
    [OP_MATH_ASIN] = BUILTIN("asin"),
    [OP_MATH_ASINH] = LIBM("asinh"),
    [OP_MATH_ATAN] = BUILTIN("atan"),
    [OP_MATH_ATAN2] = BUILTIN("atan2"),
    [OP_MATH_ATANH] = LIBM("atanh"),
    [OP_MATH_CBRT] = LIBM("cbrt"),
    [OP_MATH_CEIL] = BUILTIN("ceil"),
    [OP_MATH_COPYSIGN] = INTRINSIC("copysign"),
    [OP_MATH_COS] = BUILTIN("cos"),
    [OP_MATH_COSH] = BUILTIN("cosh"),
    [OP_MATH_CTLZ] = {total_intrinsic, .name = "llvm.ctlz"},
    [OP_MATH_CTPOP] = INTRINSIC("ctpop"),
    [OP_MATH_CTTZ] = {total_intrinsic, .name = "llvm.cttz"},
    [OP_MATH_ERF] = LIBM("erf"),
    [OP_MATH_ERFC] = LIBM("erfc"),
    [OP_MATH_EXP] = BUILTIN("exp"),
    [OP_MATH_EXP2] = BUILTIN("exp2"),
    [OP_MATH_EXPM1] = LIBM("expm1"),
    [OP_MATH_FLOOR] = BUILTIN("floor"),
    [OP_MATH_FMA] = BUILTIN("fma"),
    [OP_MATH_ISFINITE] = SPECIAL(class_test),
    [OP_MATH_ISINF] = SPECIAL(class_test),
    [OP_MATH_ISNAN] = SPECIAL(class_test),
    [OP_MATH_ISNORMAL] = SPECIAL(class_test),
    [OP_MATH_LOG] = BUILTIN("log"),
    [OP_MATH_LOG10] = BUILTIN("log10"),
    [OP_MATH_LOG1P] = LIBM("log1p"),
    [OP_MATH_LOG2] = BUILTIN("log2"),
    [OP_MATH_POWF] = BUILTIN("pow"),
    [OP_MATH_ROUND] = BUILTIN("round"),
    [OP_MATH_ROUNDEVEN] = BUILTIN("roundeven"),
    [OP_MATH_SIN] = BUILTIN("sin"),
    [OP_MATH_SINH] = BUILTIN("sinh"),
    [OP_MATH_SQRT] = INTRINSIC("sqrt"),
    [OP_MATH_TAN] = BUILTIN("tan"),
    [OP_MATH_TANH] = BUILTIN("tanh"),
    [OP_MATH_TRUNC] = BUILTIN("trunc"),

    [OP_LLVM_PTRTOINT] = INSTRUCTION(PtrToInt),
    [OP_LLVM_INTTOPTR] = INSTRUCTION(IntToPtr),
    [OP_LLVM_ADDRSPACECAST] = INSTRUCTION(AddrSpaceCast),
    [OP_LLVM_BITCAST] = INSTRUCTION(BitCast),
};

// Upstream's fast-math bits are LLVM's, in the same order.
void set_flags(const Op *op, LLVMValueRef result) {
  FOR_EACH (attr, LLVMIsAInstruction(result) ? op->attrs : (NamedAttrs){0}) {
    int64_t flags = attr.value->integer;
    if (!find_attr_slot(op->schema, attr.name))
      continue;
    if (starts_with(attr.name, "fastmath") && LLVMCanValueUseFastMathFlags(result)) {
      LLVMSetFastMathFlags(result, (LLVMFastMathFlags)flags);
    } else if (same_text(attr.name, "overflowFlags") && !LLVMIsALoadInst(result)) {
      LLVMSetNSW(result, (flags & OVERFLOW_NSW) != 0);
      LLVMSetNUW(result, (flags & OVERFLOW_NUW) != 0);
    } else if (same_text(attr.name, "isExact")) {
      LLVMSetExact(result, true);
    } else if (same_text(attr.name, "isDisjoint")) {
      LLVMSetIsDisjoint(result, true);
    } else if (same_text(attr.name, "nonNeg")) {
      LLVMSetNNeg(result, true);
    }
  }
}

// The type that a small float is computed in before it is rounded. A conversion goes through f64,
// which rounds no source of up to 53 digits.
static LLVMTypeRef unrounded_type(Generator *g, const Op *op, LLVMValueRef like) {
  bool converts = operand_type(op, 0) != result_type(op);
  return with_lanes(llvm_type(g, float_type(g->ctx, converts ? FLOAT_F64 : FLOAT_F32)), like);
}

static LLVMValueRef compute_part(Generator *g, const Op *op, int part, LLVMValueRef template) {
  OpCode code = meaning_of(op);
  bool moves_bits = code == OP_ARITH_SELECT || code == OP_ARITH_BITCAST;
  bool rounds = !moves_bits && is_small_float(element_of(result_type(op)));
  Parts args = {0};
  FOR_EACH (operand, op->operands) {
    Parts parts = parts_of(g, operand);
    LLVMValueRef arg = parts.at[parts.count > 1 ? part : 0];
    PUSH(g->ctx, args, moves_bits ? arg : computable(g, element_of(operand->type), arg));
  }
  LLVMValueRef result = recipes[code].compute(
      g, op, args, rounds ? unrounded_type(g, op, template) : LLVMTypeOf(template));
  if (result != args.at[0])
    set_flags(op, result);
  if (op_attr(op, IN_STEP))
    result = keep_in_step(g, result);
  return rounds ? round_to_small_float(g, element_of(result_type(op)), result) : result;
}

bool emit_elementwise(Generator *g, const Op *op) {
  if (!recipes[meaning_of(op)].compute)
    return false;
  Parts results = part_templates(g, result_type(op));
  for (int i = 0; i < results.count; i++)
    results.at[i] = compute_part(g, op, i, results.at[i]);
  bind_parts(g, op_result(op), results);
  return true;
}
