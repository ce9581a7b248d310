// Replaces each tensor by its fields, op by op. Ops that only pass values on are all handled alike.
#include "frontend/dialect/scalar.h"
#include "frontend/ir/cfg.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/ownership.h"
#include "lower/sparsify/storage.h"

typedef struct {
  Context *ctx;
  Map fields; // from a tensor to its Values
  const LowerOptions *options;
} Converter;

const Type *buffer_type(const Type *tensor) {
  Type memref = *tensor;
  memref.kind = TYPE_MEMREF;
  memref.encoding = NULL;
  return make_type(tensor->ctx, memref);
}

static Types field_types(Context *ctx, Types types) {
  Types fields = {0};
  FOR_EACH (type, types) {
    if (is_sparse(type))
      APPEND(ctx, fields, storage_types(type));
    else
      PUSH(ctx, fields, is_tensor(type) ? buffer_type(type) : type);
  }
  return fields;
}

static Values fields_of(const Converter *c, Value *value) {
  return is_tensor(value->type) ? *(Values *)map_get(&c->fields, value) : one_value(value);
}

static void bind_fields(Converter *c, Values values, Values fields) {
  FOR_EACH (value, values) {
    Values own = SLICE(fields, 0, field_types(c->ctx, TYPES(value->type)).count);
    fields = DROP(fields, own.count);
    if (is_tensor(value->type))
      map_put(&c->fields, value, arena_copy(&c->ctx->scratch, &own, sizeof own));
    else
      replace_uses(value, own.at[0]);
  }
}

static void convert_arguments(Converter *c, Block *block) {
  Values old = block->args;
  Types types = field_types(c->ctx, types_of(old));
  if (SAME_LIST(types, types_of(old)))
    return;
  block_set_args(block, NO_VALUES);
  FOR_EACH (type, types)
    block_add_arg(block, type);
  bind_fields(c, old, block->args);
}

static Values forwarded_fields(const Converter *c, Builder *b, Values values) {
  Values fields = {0};
  FOR_EACH (value, values) {
    if (is_tensor(value->type) && !is_sparse(value->type))
      PUSH(c->ctx, fields,
           cast(b, OP_MEMREF_CAST, fields_of(c, value).at[0], buffer_type(value->type)));
    else
      APPEND(c->ctx, fields, fields_of(c, value));
  }
  return fields;
}

static Values convert_forwarding(const Converter *c, Builder *b, const Op *op) {
  OpParts parts = op_parts(op);
  for (int i = 0; i < parts.groups.count; i++)
    parts.groups.at[i] = forwarded_fields(c, b, parts.groups.at[i]);
  parts.types = field_types(c->ctx, parts.types);
  return build(b, op->code, parts)->results;
}

// Keeps each argument's or result's attributes with its first field.
static void convert_item_attrs(Op *function, const char *name, Types types) {
  const Attr *dicts = op_attr(function, name), *none = dict_attr(function->ctx, (NamedAttrs){0});
  Attrs converted = {0};
  for (int i = 0; dicts && i < types.count; i++)
    for (int field = 0; field < field_types(function->ctx, SLICE(types, i, 1)).count; field++)
      PUSH(function->ctx, converted, field ? none : dicts->elements.at[i]);
  if (dicts)
    op_set_attr(function, name, array_attr(function->ctx, converted));
}

static void convert_signature(Op *function) {
  Context *ctx = function->ctx;
  const Type *type = signature_of(function);
  convert_item_attrs(function, "arg_attrs", type->inputs);
  convert_item_attrs(function, "res_attrs", type->results);
  type = function_type(ctx, field_types(ctx, type->inputs), field_types(ctx, type->results));
  op_set_attr(function, "function_type", type_attr(type));
}

static bool touches(const Op *op, bool (*is_wanted)(const Type *)) {
  FOR_EACH (values, GROUPS(op->operands, op->results))
    FOR_EACH (value, values)
      if (is_wanted(value->type))
        return true;
  return false;
}

static Values lower_op(const Converter *c, Builder *b, Op *op) {
  if (has_trait(op, FORWARDS))
    return convert_forwarding(c, b, op);
  bool sparse = touches(op, is_sparse);
  LowerOp *lower = (sparse ? sparse_lowerings : dense_lowerings)[op->code];
  REQUIRE(op, lower, "is not supported on %s tensors", sparse ? "sparse" : "dense");
  FOR_EACH (values, GROUPS(op->operands, op->results))
    FOR_EACH (value, values)
      if (is_sparse(value->type))
        require_storable(value->type, op->loc);
  Lowering lowering = {op, .options = c->options};
  FOR_EACH (operand, op->operands)
    PUSH(c->ctx, lowering.fields, fields_of(c, operand));
  return lower(b, &lowering);
}

// Regions go first, so that an op that copies its body copies ops on buffers.
static void convert_op(Converter *c, Op *op) {
  FOR_EACH (region, op->regions) {
    FOR_EACH (block, region->blocks)
      convert_arguments(c, block);
    FOR_EACH (block, reverse_postorder(region))
      FOR_EACH_OP (inner, block)
        convert_op(c, inner);
  }
  if (op->code == OP_FUNC_FUNC)
    convert_signature(op);
  if (!touches(op, is_tensor))
    return;
  Builder b = builder_before(op);
  bind_fields(c, op->results, lower_op(c, &b, op));
  op_erase(op);
}

void convert_to_buffers(Op *module, const LowerOptions *options) {
  Converter c = {module->ctx, scratch_map(module->ctx), options};
  convert_op(&c, module);
}
