#include "lower/prepare/prepare.h"

#include "frontend/ir/verify.h"
#include "lower/prepare/globals.h"

// Poison may be any value. Zero gives one answer however the program is optimized.
static Value *any_value(Builder *b, const Type *type) {
  if (is_tensor(type) || is_memref(type)) {
    const Type *ranked = is_unranked(type) ? with_shape(type, (Ints){0}) : type;
    const Type *plain = is_memref(type) ? memref_type(ranked->shape, type->element) : ranked;
    Values sizes = {0};
    FOR_EACH (size, plain->shape)
      PUSH(b->ctx, sizes, index_constant(b->ctx, size == DYNAMIC ? 0 : size));
    Value *made = (is_memref(type) ? allocate : empty_tensor)(b, plain, sizes);
    OpCode cast = is_memref(type) ? OP_MEMREF_CAST : OP_TENSOR_CAST;
    return plain == type ? made : BUILD_VALUE(b, cast, VALUES(made), .types = TYPES(type));
  }
  if (is_number_or_complex(element_of(type)))
    return constant(zero_attr(type));
  return BUILD_VALUE(b, OP_LLVM_ZERO, .types = TYPES(type));
}

static void replace_poison(Builder *b, Op *op) {
  op_replace(op, VALUES(any_value(b, result_type(op))));
}

static void report_unreachable(Builder *b, Op *op) {
  BUILD(b, OP_CF_ASSERT, VALUES(constant(bool_attr(b->ctx, false))),
        .attrs = NAMED({"msg", string_attr(b->ctx, "reached 'ub.unreachable'")}));
  (void)op;
}

// The op that does what a cast from or to a tensor can only mean, or OP_NONE.
static OpCode tensor_conversion(const Type *from, const Type *to) {
  if (!is_shaped(from) || !is_shaped(to) || is_vector(from) || is_vector(to))
    return OP_NONE;
  bool same_shape = is_unranked(from) == is_unranked(to) && SAME_LIST(from->shape, to->shape);
  if (from->element != to->element)
    return is_tensor(from) && with_element(from, to->element) == to && is_integer(from->element) &&
                   is_integer(to->element) && from->element->width == to->element->width
               ? OP_TENSOR_BITCAST
               : OP_NONE;
  if (from->encoding || to->encoding)
    return OP_NONE;
  if (is_tensor(from) && is_tensor(to))
    return shapes_compatible(from, to) ? OP_TENSOR_CAST : OP_NONE;
  if (!same_shape || from->kind == to->kind)
    return OP_NONE;
  return is_tensor(from) ? OP_BUFFERIZATION_TO_BUFFER : OP_BUFFERIZATION_TO_TENSOR;
}

// The values that a chain of casts started from, if it comes back to their types.
static Values undone_by(const Op *cast) {
  enum { LONGEST_CHAIN = 8 };
  Types wanted = types_of(cast->results);
  for (int i = 0; i < LONGEST_CHAIN && cast->operands.count; i++) {
    if (SAME_LIST(types_of(cast->operands), wanted))
      return COPY(cast->ctx, cast->operands);
    const Op *earlier = defined_by(cast->operands.at[0], OP_BUILTIN_UNREALIZED_CAST);
    if (!earlier || !SAME_LIST(earlier->results, cast->operands))
      break;
    cast = earlier;
  }
  return NO_VALUES;
}

// Codegen has the casts between types that are stored alike.
static void resolve_cast(Builder *b, Op *op) {
  Values sources = undone_by(op);
  bool is_single = op->operands.count == 1 && op->results.count == 1;
  OpCode code = is_single ? tensor_conversion(operand_type(op, 0), result_type(op)) : OP_NONE;
  if (sources.count)
    op_replace(op, sources);
  else if (code)
    op_replace(op, BUILD(b, code, op->operands, .types = TYPES(result_type(op)))->results);
}

static void require_data(const Op *op) {
  FOR_EACH (attr, op->attrs)
    if (attr.value->kind == ATTR_OPAQUE && starts_with(attr.value->bytes.at, "dense"))
      REQUIRE(op, !find_attr_slot(op->schema, attr.name),
              "cannot be compiled, since the file has no numbers for %.80s", attr.value->bytes.at);
}

void prepare(Op *module, const LowerOptions *options) {
  static void (*const rewrites[OP_COUNT])(Builder *, Op *) = {
      [OP_UB_POISON] = replace_poison,
      [OP_UB_UNREACHABLE] = report_unreachable,
      [OP_BUILTIN_UNREALIZED_CAST] = resolve_cast,
      [OP_ML_PROGRAM_GLOBAL_LOAD] = lower_global_access,
      [OP_ML_PROGRAM_GLOBAL_LOAD_CONST] = lower_global_access,
      [OP_ML_PROGRAM_GLOBAL_STORE] = lower_global_access,
  };
  flatten_modules(module, options);
  WALK (op, module) {
    Builder b = builder_before(op);
    require_data(op);
    if (rewrites[op->code])
      rewrites[op->code](&b, op);
  }
  FOR_EACH_OP (op, op_body(module, 0)) {
    Builder b = builder_before(op);
    if (op->code == OP_ML_PROGRAM_GLOBAL)
      lower_global(&b, op);
  }
}
