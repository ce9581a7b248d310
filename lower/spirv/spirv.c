#include "lower/spirv/spirv.h"

#include "frontend/dialect/scalar.h"

static bool is_spirv_type(const Type *type) {
  const Type *element = element_of(type);
  if (is_shaped(type) && (!is_vector(type) || rank_of(type) != 1 || type->scalable ||
                          find_int(INTS(2, 3, 4, 8, 16), type->shape.at[0]) < 0))
    return false;
  if (is_integer(element))
    return find_int(INTS(8, 16, 32, 64), element->width) >= 0;
  return is_float(element) && find_name(NAMES("f16", "f32", "f64"), element->format->name) >= 0;
}

// GLSL leaves ties in Round and negative bases in Pow open, and has few functions of f64.
static bool glsl_computes(OpCode code, const Type *element) {
  switch (code) {
  case OP_MATH_ROUND:
  case OP_MATH_POWF: return false;
  case OP_MATH_ABSF:
  case OP_MATH_ABSI:
  case OP_MATH_CEIL:
  case OP_MATH_FLOOR:
  case OP_MATH_FMA:
  case OP_MATH_ROUNDEVEN:
  case OP_MATH_RSQRT:
  case OP_MATH_SQRT: return true;
  default: return element->width <= 32;
  }
}

static OpCode spirv_twin(const Op *op) {
  const Attr *target = NULL;
  for (const Op *outer = op_parent(op); outer && !target; outer = op_parent(outer))
    target = op_attr(outer, "spirv.target_env");
  bool is_kernel = target && strstr(target->bytes.at, "Kernel");
  bool skips_glsl = is_kernel || !glsl_computes(op->code, element_of(operand_type(op, 0)));
  const Dialect *spirv = dialect_of(OP_SPIRV_CONSTANT);
  for (const OpInfo *row = spirv->ops; row < spirv->ops + spirv->op_count; row++)
    if (row->twin == op->code && !(skips_glsl && starts_with(row->name, "spirv.GL.")) &&
        (is_kernel || !starts_with(row->name, "spirv.CL.")))
      return row->code;
  return OP_NONE;
}

static Value *rebuild_as(Op *op, OpCode code) {
  Builder b = builder_before(op);
  return BUILD_VALUE(&b, code, op->operands, .types = types_of(op->results));
}

void convert_math_to_spirv(Op *module, const LowerOptions *options) {
  (void)options;
  WALK (op, module)
    if (dialect_of(op->code) == dialect_of(OP_MATH_ABSF) && is_spirv_type(operand_type(op, 0)) &&
        spirv_twin(op))
      op_replace(op, VALUES(rebuild_as(op, spirv_twin(op))));
}

// What does not fit gives 0 rather than poison: upstream's powf converts every exponent, to test
// whether it is odd.
static Value *to_integer(Builder *b, Value *x, const Type *type) {
  Value *limit = float_of(x->type, __builtin_ldexp(1, element_of(type)->width - 1));
  Value *fits = compare_floats(b, FCMP_OLT, x, limit);
  fits = mul(b, fits, compare_floats(b, FCMP_OGE, x, unary(b, OP_ARITH_NEGF, limit)));
  fits = mul(b, fits, unary(b, OP_MATH_ISFINITE, x));
  return cast(b, OP_ARITH_FPTOSI, choose(b, fits, x, zero_of(x->type)), type);
}

static Value *lower_op(Op *op) {
  if (info_of(op)->twin)
    return rebuild_as(op, info_of(op)->twin);
  if (op->code == OP_SPIRV_CONSTANT)
    return constant(op_attr(op, "value"));
  Builder b = builder_before(op);
  Value *x = op->operands.at[0], *y = LAST(op->operands);
  switch (op->code) {
  case OP_SPIRV_FORDGREATERTHANEQUAL: return compare_floats(&b, FCMP_OGE, x, y);
  case OP_SPIRV_FORDLESSTHAN: return compare_floats(&b, FCMP_OLT, x, y);
  case OP_SPIRV_FORDNOTEQUAL: return compare_floats(&b, FCMP_ONE, x, y);
  case OP_SPIRV_IEQUAL: return compare(&b, CMP_EQ, x, y);
  case OP_SPIRV_ULESSTHANEQUAL: return compare(&b, CMP_ULE, x, y);
  case OP_SPIRV_CONVERTFTOS: return to_integer(&b, x, result_type(op));
  case OP_SPIRV_GL_FINDUMSB:
    return sub(&b, number_of(x->type, element_of(x->type)->width - 1), unary(&b, OP_MATH_CTLZ, x));
  default: return rebuild_as(op, OP_VECTOR_FROM_ELEMENTS);
  }
}

void lower_spirv(Op *module, const LowerOptions *options) {
  (void)options;
  WALK (op, module)
    if (dialect_of(op->code) == dialect_of(OP_SPIRV_CONSTANT))
      op_replace(op, VALUES(lower_op(op)));
}
