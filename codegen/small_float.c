// The float types that LLVM lacks: tf32, and those of 8 bits and fewer. They are held as integers,
// and converted with no branches, so that vectors work alike. A "magnitude" is the bits without the
// sign, which order like the number.
#include "codegen/numbers.h"

static bool is_llvm_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

LLVMTypeRef with_lanes(LLVMTypeRef element, LLVMValueRef like) {
  LLVMTypeRef type = LLVMTypeOf(like);
  return is_llvm_vector(type) ? LLVMVectorType(element, LLVMGetVectorSize(type)) : element;
}

LLVMValueRef splat_of(Generator *g, LLVMValueRef constant, LLVMTypeRef type) {
  if (!is_llvm_vector(type))
    return constant;
  Parts lanes = ZEROED(g->ctx, Parts, (int)LLVMGetVectorSize(type));
  for (int i = 0; i < lanes.count; i++)
    lanes.at[i] = constant;
  return LLVMConstVector(lanes.at, (unsigned)lanes.count);
}

static LLVMValueRef integer_like(Generator *g, LLVMValueRef like, uint64_t value) {
  LLVMTypeRef type = LLVMTypeOf(like);
  return splat_of(g, LLVMConstInt(is_llvm_vector(type) ? LLVMGetElementType(type) : type, value, 0),
                  type);
}

static LLVMValueRef real_like(Generator *g, LLVMValueRef like, double value) {
  LLVMTypeRef type = LLVMTypeOf(like);
  return splat_of(g, LLVMConstReal(is_llvm_vector(type) ? LLVMGetElementType(type) : type, value),
                  type);
}

static LLVMValueRef apply(Generator *g, LLVMOpcode opcode, LLVMValueRef x, uint64_t constant) {
  return LLVMBuildBinOp(g->b, opcode, x, integer_like(g, x, constant), "");
}

static LLVMValueRef test(Generator *g, LLVMIntPredicate predicate, LLVMValueRef x, uint64_t limit) {
  return LLVMBuildICmp(g->b, predicate, x, integer_like(g, x, limit), "");
}

static uint64_t sign_bit(const FloatFormat *format) {
  return format->exponent_only ? 0 : UINT64_C(1) << (format->width - 1);
}

// The magnitude of what is too large: infinity, NaN or the largest number.
static uint64_t overflow_bits(const FloatFormat *format) {
  return (uint64_t)float_encode(format, __builtin_inf());
}

static LLVMValueRef decode_specials(Generator *g, const FloatFormat *format, LLVMValueRef bits,
                                    LLVMValueRef magnitude, LLVMValueRef size) {
  if (format->specials == SPECIALS_NONE)
    return size;
  uint64_t first = overflow_bits(format);
  LLVMValueRef is_nan = format->specials == SPECIALS_NAN_SIGN
                            ? test(g, LLVMIntEQ, bits, first)
                            : test(g, LLVMIntUGE, magnitude, first);
  size = LLVMBuildSelect(g->b, is_nan, real_like(g, size, __builtin_nan("")), size, "");
  if (format->specials != SPECIALS_IEEE)
    return size;
  return LLVMBuildSelect(g->b, test(g, LLVMIntEQ, magnitude, first),
                         real_like(g, size, __builtin_inf()), size, "");
}

LLVMValueRef computable(Generator *g, const Type *element, LLVMValueRef value) {
  if (!is_small_float(element))
    return value;
  const FloatFormat *format = element->format, *wide = &float_formats[FLOAT_F32];
  LLVMTypeRef floats = with_lanes(LLVMFloatTypeInContext(g->llvm), value);
  LLVMValueRef bits = LLVMBuildZExt(g->b, value, with_lanes(g->i32, value), "");
  LLVMValueRef magnitude = apply(g, LLVMAnd, bits, (uint32_t)~sign_bit(format));
  LLVMValueRef normal = apply(g, LLVMShl, magnitude, wide->fraction_bits - format->fraction_bits);
  normal = apply(g, LLVMAdd, normal, (uint64_t)(wide->bias - format->bias) << wide->fraction_bits);
  normal = LLVMBuildBitCast(g->b, normal, floats, "");
  LLVMValueRef tiny = real_like(g, normal, float_decode(format, !format->exponent_only));
  if (!format->exponent_only)
    tiny = LLVMBuildFMul(g->b, LLVMBuildSIToFP(g->b, magnitude, floats, ""), tiny, "");
  LLVMValueRef is_tiny = test(g, LLVMIntULT, magnitude, UINT64_C(1) << format->fraction_bits);
  LLVMValueRef size =
      decode_specials(g, format, bits, magnitude, LLVMBuildSelect(g->b, is_tiny, tiny, normal, ""));
  LLVMValueRef negative = LLVMBuildICmp(g->b, LLVMIntNE, bits, magnitude, "");
  return LLVMBuildSelect(g->b, negative, LLVMBuildFNeg(g->b, size, ""), size, "");
}

// `size` is a double that is not negative, and `bits` are its bits. The result may be too large.
static LLVMValueRef round_magnitude(Generator *g, const FloatFormat *format, LLVMValueRef size,
                                    LLVMValueRef bits) {
  const FloatFormat *wide = &float_formats[FLOAT_F64];
  int dropped = wide->fraction_bits - format->fraction_bits;
  int lowest = !format->exponent_only - format->bias;
  LLVMValueRef odd = format->exponent_only
                         ? integer_like(g, bits, 1)
                         : apply(g, LLVMAnd, apply(g, LLVMLShr, bits, dropped), 1);
  LLVMValueRef normal = LLVMBuildAdd(g->b, bits, odd, "");
  normal =
      apply(g, LLVMLShr, apply(g, LLVMAdd, normal, (UINT64_C(1) << (dropped - 1)) - 1), dropped);
  normal =
      apply(g, LLVMSub, normal, (uint64_t)(wide->bias - format->bias) << format->fraction_bits);
  // Adding a number whose last digit is one subnormal step leaves the count of steps in its bits.
  double anchor = __builtin_ldexp(1, lowest + dropped);
  LLVMValueRef tiny = LLVMBuildFAdd(g->b, size, real_like(g, size, anchor), "");
  tiny = apply(g, LLVMAnd, LLVMBuildBitCast(g->b, tiny, LLVMTypeOf(bits), ""),
               format->exponent_only ? 0 : UINT32_MAX);
  LLVMValueRef is_tiny =
      test(g, LLVMIntULT, bits, (uint64_t)float_encode(wide, __builtin_ldexp(1, lowest)));
  return LLVMBuildSelect(g->b, is_tiny, tiny, normal, "");
}

LLVMValueRef round_to_small_float(Generator *g, const Type *element, LLVMValueRef value) {
  const FloatFormat *format = element->format;
  value = LLVMBuildFPCast(g->b, value, with_lanes(LLVMDoubleTypeInContext(g->llvm), value), "");
  LLVMValueRef bits = LLVMBuildBitCast(g->b, value, with_lanes(g->i64, value), "");
  LLVMValueRef size_bits = apply(g, LLVMAnd, bits, INT64_MAX);
  LLVMValueRef size = LLVMBuildBitCast(g->b, size_bits, LLVMTypeOf(value), "");
  LLVMValueRef magnitude = round_magnitude(g, format, size, size_bits);
  magnitude = LLVMBuildSelect(g->b, test(g, LLVMIntULT, magnitude, overflow_bits(format)),
                              magnitude, integer_like(g, bits, overflow_bits(format)), "");
  magnitude = LLVMBuildSelect(
      g->b, LLVMBuildFCmp(g->b, LLVMRealUNO, value, value, ""),
      integer_like(g, bits, (uint64_t)float_encode(format, __builtin_nan(""))), magnitude, "");
  LLVMValueRef negative = test(g, LLVMIntSLT, bits, 0);
  if (format->specials == SPECIALS_NAN_SIGN)
    negative = LLVMBuildAnd(g->b, negative, test(g, LLVMIntNE, magnitude, 0), "");
  bits =
      LLVMBuildSelect(g->b, negative, apply(g, LLVMOr, magnitude, sign_bit(format)), magnitude, "");
  return LLVMBuildTrunc(g->b, bits, with_lanes(llvm_type(g, element), value), "");
}
