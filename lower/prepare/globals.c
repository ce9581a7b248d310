#include "lower/prepare/globals.h"

#include "frontend/ir/verify.h"

// NULL if it has none, or gets it from outside.
static const Attr *initial_value(const Op *global) {
  const Attr *value = op_attr(global, "value");
  return value && value->kind != ATTR_OPAQUE ? value : NULL;
}

// Its loads become constants, which can fold.
static bool is_constant(const Op *global) {
  return initial_value(global) && !op_attr(global, "is_mutable");
}

static const Type *buffer_type(const Op *global) {
  const Type *type = op_attr(global, "type")->type;
  bool fits =
      is_tensor(type) ? has_static_shape(type) && !type->encoding : is_number_or_complex(type);
  REQUIRE(global, fits,
          "can be compiled only as a number or a dense tensor of static shape, but it is %s",
          type_text(type));
  return memref_type(type->shape, element_of(type));
}

static Value *load_constant(Builder *b, const Op *global, const Type *type) {
  const Attr *value = initial_value(global);
  bool castable = value->type && is_tensor(type) && is_tensor(value->type) &&
                  type->element == value->type->element && shapes_compatible(type, value->type);
  REQUIRE(global, value->kind != ATTR_TYPE && (castable || value->type == type),
          "expects a value of type %s", type_text(type));
  Value *loaded = BUILD_VALUE(b, OP_ARITH_CONSTANT, .types = TYPES(value->type),
                              .attrs = NAMED({"value", value}));
  return type == value->type ? loaded
                             : BUILD_VALUE(b, OP_TENSOR_CAST, VALUES(loaded), .types = TYPES(type));
}

// A later store must not change the loaded tensor, so that is a copy.
static Value *load_buffer(Builder *b, Value *buffer, const Type *type) {
  if (!is_tensor(type))
    return get(b, buffer);
  Value *view = BUILD_VALUE(b, OP_BUFFERIZATION_TO_TENSOR, VALUES(buffer), .types = TYPES(type));
  return BUILD_VALUE(b, OP_BUFFERIZATION_ALLOC_TENSOR,
                     .groups = GROUPS(NO_VALUES, VALUES(view), NO_VALUES), .types = TYPES(type));
}

static void store_buffer(Builder *b, Value *buffer, Value *value) {
  if (is_tensor(value->type))
    BUILD(b, OP_BUFFERIZATION_MATERIALIZE, VALUES(value, buffer),
          .attrs = NAMED({"writable", unit_attr(b->ctx)}));
  else
    set(b, buffer, value);
}

void lower_global_access(Builder *b, Op *access) {
  const Op *global = referenced_symbol(access, "global");
  if (is_constant(global)) {
    op_replace(access, VALUES(load_constant(b, global, result_type(access))));
    return;
  }
  Value *buffer = BUILD_VALUE(b, OP_MEMREF_GET_GLOBAL, .types = TYPES(buffer_type(global)),
                              .attrs = NAMED({"name", op_attr(access, "global")}));
  if (access->results.count)
    replace_uses(op_result(access), load_buffer(b, buffer, result_type(access)));
  else
    store_buffer(b, buffer, access->operands.at[0]);
  op_erase(access);
}

// One with no value starts as zeros. An external one has no initializer.
static const Attr *initializer(const Op *global, const Type *buffer) {
  const Type *contents = tensor_type(buffer->shape, buffer->element);
  const Attr *value = initial_value(global);
  if (!value)
    return op_attr(global, "value") ? NULL : zero_attr(contents);
  if (value->type == contents->element && value->kind != ATTR_TYPE && !rank_of(contents))
    return splat_attr(contents, value);
  REQUIRE(global, value->kind != ATTR_TYPE && value->type == contents, "expects a value of type %s",
          type_text(op_attr(global, "type")->type));
  return densify(value);
}

void lower_global(Builder *b, Op *global) {
  if (!is_constant(global)) {
    const Type *buffer = buffer_type(global);
    BUILD(b, OP_MEMREF_GLOBAL,
          .attrs =
              NAMED({"sym_name", op_attr(global, "sym_name")},
                    {"sym_visibility", op_attr(global, "sym_visibility")},
                    {"type", type_attr(buffer)}, {"initial_value", initializer(global, buffer)}));
  }
  op_erase(global);
}
