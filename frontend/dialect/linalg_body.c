// The scalar bodies of the named ops, which their custom forms leave out.
#include "frontend/dialect/linalg_hooks.h"
#include "frontend/dialect/scalar.h"
#include "frontend/ir/verify.h"

// The op for each kind of element; OP_NONE where the function does not apply.
static const struct {
  OpCode real, integer, boolean, complex;
} scalar_ops[] = {
    [SCALAR_EXP] = {.real = OP_MATH_EXP},
    [SCALAR_LOG] = {.real = OP_MATH_LOG},
    [SCALAR_ABS] = {.real = OP_MATH_ABSF},
    [SCALAR_CEIL] = {.real = OP_MATH_CEIL},
    [SCALAR_FLOOR] = {.real = OP_MATH_FLOOR},
    [SCALAR_NEGF] = {.real = OP_ARITH_NEGF},
    [SCALAR_RECIPROCAL] = {.real = OP_ARITH_DIVF},
    [SCALAR_ROUND] = {.real = OP_MATH_ROUND},
    [SCALAR_SQRT] = {.real = OP_MATH_SQRT},
    [SCALAR_RSQRT] = {.real = OP_MATH_RSQRT},
    [SCALAR_SQUARE] = {.real = OP_ARITH_MULF},
    [SCALAR_TANH] = {.real = OP_MATH_TANH},
    [SCALAR_ERF] = {.real = OP_MATH_ERF},
    [SCALAR_ADD] = {OP_ARITH_ADDF, OP_ARITH_ADDI, OP_ARITH_ORI, OP_COMPLEX_ADD},
    [SCALAR_SUB] = {OP_ARITH_SUBF, OP_ARITH_SUBI, OP_NONE, OP_COMPLEX_SUB},
    [SCALAR_MUL] = {OP_ARITH_MULF, OP_ARITH_MULI, OP_ARITH_ANDI, OP_COMPLEX_MUL},
    [SCALAR_DIV] = {OP_ARITH_DIVF, OP_ARITH_DIVSI, OP_NONE, OP_COMPLEX_DIV},
    [SCALAR_DIV_UNSIGNED] = {.integer = OP_ARITH_DIVUI},
    [SCALAR_MAX] = {OP_ARITH_MAXIMUMF, OP_ARITH_MAXSI, OP_ARITH_MAXSI, OP_NONE},
    [SCALAR_MIN] = {OP_ARITH_MINIMUMF, OP_ARITH_MINSI, OP_ARITH_MINSI, OP_NONE},
    [SCALAR_MAX_UNSIGNED] = {OP_ARITH_MAXIMUMF, OP_ARITH_MAXUI, OP_ARITH_MAXUI, OP_NONE},
    [SCALAR_MIN_UNSIGNED] = {OP_ARITH_MINIMUMF, OP_ARITH_MINUI, OP_ARITH_MINUI, OP_NONE},
    [SCALAR_POWF] = {.real = OP_MATH_POWF},
    [SCALAR_SELECT] = {OP_ARITH_SELECT, OP_ARITH_SELECT, OP_ARITH_SELECT, OP_ARITH_SELECT},
};

// One that floats would be printed outside the op, whose custom form hides the body.
static Value *local_constant(Builder *b, Value *floating) {
  return op_result(BUILD(b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", constant_of(floating)})));
}

// Nothing is folded: the operands' types have not been verified yet.
static Value *apply(Builder *b, ScalarFunction function, Values args) {
  const Type *type = LAST(args)->type, *element = element_of(type);
  OpCode code = is_float(element)      ? scalar_ops[function].real
                : is_bool(element)     ? scalar_ops[function].boolean
                : is_integral(element) ? scalar_ops[function].integer
                : is_complex(element)  ? scalar_ops[function].complex
                                       : OP_NONE;
  if (!code)
    error_at(b->ctx, b->loc, "'%s' does not apply to %s",
             find_enum("elementwise_kind")->cases[function].name, type_text(type));
  Values operands = function == SCALAR_RECIPROCAL
                        ? VALUES(local_constant(b, number_of(type, 1)), args.at[0])
                    : function == SCALAR_SQUARE ? VALUES(args.at[0], args.at[0])
                                                : args;
  return op_result(BUILD(b, code, operands, .types = TYPES(type)));
}

static Value *converted(Builder *b, Value *x, const Type *type, Signedness signedness) {
  if (x->type == type)
    return x;
  if (is_complex(type)) {
    Value *real = is_complex(x->type) ? unary(b, OP_COMPLEX_RE, x) : x;
    Value *imaginary = is_complex(x->type) ? unary(b, OP_COMPLEX_IM, x) : zero_of(type->element);
    real = converted(b, real, type->element, signedness);
    imaginary = converted(b, imaginary, type->element, signedness);
    return BUILD_VALUE(b, OP_COMPLEX_CREATE, VALUES(real, imaginary), .types = TYPES(type));
  }
  Value *result = is_shaped(x->type) || is_shaped(type) ? NULL : convert(b, x, type, signedness);
  if (!result)
    error_at(b->ctx, b->loc, "cannot convert %s to %s", type_text(x->type), type_text(type));
  return result;
}

// Two steps of a linear congruential generator, one for each index, scaled to the range.
static Value *random_number(Builder *b, Value *low, Value *high, Value *seed) {
  enum { MULTIPLIER = 1103515245, INCREMENT = 12345 };
  const Type *i32 = integer_type(b->ctx, 32), *f64 = float_type(b->ctx, FLOAT_F64);
  if (low->type != f64 || high->type != f64 || seed->type != i32)
    error_at(b->ctx, b->loc, "expected inputs of the types (f64, f64, i32)");
  Value *multiplier = local_constant(b, number_of(i32, MULTIPLIER));
  Value *increment = local_constant(b, number_of(i32, INCREMENT));
  Value *half = local_constant(b, number_of(f64, INT32_MAX));
  Value *unit = local_constant(b, constant(float_attr(f64, 2.3283064e-10)));
  for (int loop = 0; loop < 2; loop++) {
    seed = add(b, convert(b, loop_index(b, loop), i32, AS_SIGNED), seed);
    seed = add(b, mul(b, seed, multiplier), increment);
  }
  Value *unscaled = add(b, half, convert(b, seed, f64, AS_SIGNED));
  Value *scale = mul(b, sub(b, high, low), unit);
  return add(b, mul(b, unscaled, scale), low);
}

static int inputs_of(NamedBody body, ScalarFunction function) {
  switch (body) {
  case BODY_COPY: return 1;
  case BODY_FUNCTION: return 1 + (function >= SCALAR_ADD) + (function == SCALAR_SELECT);
  case BODY_RANDOM: return 3;
  case BODY_QUANTIZED: return 4;
  default: return 2;
  }
}

static Value *compute(Builder *b, NamedBody body, ScalarFunction function, Signedness signedness) {
  Value *output = LAST(b->block->args);
  Values in = COPY(b->ctx, SLICE(b->block->args, 0, b->block->args.count - 1));
  if (body == BODY_FUNCTION)
    return apply(b, function, in);
  if (body == BODY_RANDOM)
    return converted(b, random_number(b, in.at[0], in.at[1], in.at[2]), output->type, signedness);
  for (int i = 0; i < (body == BODY_POOL ? 1 : in.count); i++)
    in.at[i] = converted(b, in.at[i], output->type, signedness);
  if (body == BODY_COPY)
    return in.at[0];
  if (body == BODY_POOL)
    return apply(b, function, VALUES(output, in.at[0]));
  for (int i = 0; body == BODY_QUANTIZED && i < 2; i++)
    in.at[i] = apply(b, SCALAR_SUB, VALUES(in.at[i], in.at[i + 2]));
  return apply(b, SCALAR_ADD, VALUES(output, apply(b, SCALAR_MUL, SLICE(in, 0, 2))));
}

Block *give_scalar_block(Parser *p, OpParse *op) {
  Block *block = region_add_block(give_region(p, op), block_create(p->ctx, NO_TYPES));
  for (int slot = 0; slot < 2; slot++)
    FOR_EACH (type, op->types[slot])
      block_add_arg(block, scalar_of(type));
  return block;
}

static ScalarFunction function_of(Parser *p, const OpParse *op) {
  const Attr *kind = find_attr(op->attrs, "kind");
  if (op->schema->info->code != OP_LINALG_ELEMENTWISE)
    return op->schema->info->linalg->scalar;
  if (!kind || kind->enumeration != find_enum("elementwise_kind"))
    error_at(p->ctx, op->loc, "expected 'kind = #linalg.elementwise_kind<...>'");
  return (ScalarFunction)kind->integer;
}

void give_named_body(Parser *p, OpParse *op) {
  NamedBody body = op->schema->info->linalg->body;
  ScalarFunction function = function_of(p, op);
  int inputs = inputs_of(body, function);
  if (op->types[0].count != inputs || op->types[1].count != 1)
    error_at(p->ctx, op->loc, "expected %d input%s and one output", inputs, plural(inputs));
  const Attr *cast_kind = find_attr_slot(op->schema, "cast") ? find_attr(op->attrs, "cast") : NULL;
  bool is_unsigned = (cast_kind && cast_kind->integer == AS_UNSIGNED) ||
                     function == SCALAR_MAX_UNSIGNED || function == SCALAR_MIN_UNSIGNED;
  Builder b = builder_at_end(give_scalar_block(p, op), op->loc);
  Value *result = compute(&b, body, function, is_unsigned ? AS_UNSIGNED : AS_SIGNED);
  BUILD(&b, OP_LINALG_YIELD, VALUES(result));
}
