// Replaces each tensor by its fields, op by op. Ops that only pass values on are all handled alike.
#include "frontend/dialect/scalar.h"
#include "frontend/ir/cfg.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/lowering.h"
#include "lower/bufferize/steps.h"
#include "lower/sparsify/storage.h"

typedef struct {
  Context *ctx;
  const Ownership *o;
  Map fields; // from a value whose type mentions tensors to its Values
} Converter;

bool mentions_tensors(const Type *type) {
  FOR_EACH (part, type->inputs)
    if (mentions_tensors(part))
      return true;
  FOR_EACH (part, type->results)
    if (mentions_tensors(part))
      return true;
  return is_tensor(type);
}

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
    else if (type->kind == TYPE_FUNCTION)
      PUSH(ctx, fields,
           function_type(ctx, field_types(ctx, type->inputs), field_types(ctx, type->results)));
    else
      PUSH(ctx, fields, is_tensor(type) ? buffer_type(type) : type);
  }
  return fields;
}

static Values fields_of(const Converter *c, Value *value) {
  return mentions_tensors(value->type) ? *(Values *)map_get(&c->fields, value) : one_value(value);
}

// What keeps a buffer from outside has no fields of its own.
static Types own_field_types(const Converter *c, Values values) {
  Types types = {0};
  FOR_EACH (value, values)
    if (!map_get(&c->o->chains.kept, value))
      PUSH(c->ctx, types, value->type);
  return field_types(c->ctx, types);
}

static Values kept_buffer(const Converter *c, Builder *b, const Value *tensor) {
  Value *buffer = fields_of(c, map_get(&c->o->chains.kept, tensor)).at[0];
  return one_value(cast(b, OP_MEMREF_CAST, buffer, with_shape(buffer->type, tensor->type->shape)));
}

static void bind_fields(Converter *c, Builder *b, Values values, Values fields) {
  FOR_EACH (value, values) {
    Values own = SLICE(fields, 0, own_field_types(c, VALUES(value)).count);
    fields = DROP(fields, own.count);
    if (map_get(&c->o->chains.kept, value))
      own = kept_buffer(c, b, value);
    if (mentions_tensors(value->type))
      map_put(&c->fields, value, arena_copy(&c->ctx->scratch, &own, sizeof own));
    else
      replace_uses(value, own.at[0]);
  }
}

static void convert_arguments(Converter *c, Block *block) {
  Values old = block->args;
  Types types = own_field_types(c, old);
  if (SAME_LIST(types, types_of(old)))
    return;
  block_set_args(block, NO_VALUES);
  FOR_EACH (type, types)
    block_add_arg(block, type);
  Builder b = builder_at_start(block, block_owner(block)->loc);
  bind_fields(c, &b, old, block->args);
}

static Values forwarded_fields(const Converter *c, Builder *b, const Use *use) {
  Value *value = used_value(use);
  if (map_get(&c->o->chains.kept_uses, use))
    return NO_VALUES;
  Values fields = fields_of(c, value);
  return is_dense(value->type)
             ? one_value(cast(b, OP_MEMREF_CAST, fields.at[0], buffer_type(value->type)))
             : fields;
}

static Values convert_forwarding(const Converter *c, Builder *b, const Op *op) {
  OpParts parts = op_parts(op);
  const Use *use = op->uses;
  for (int i = 0; i < parts.groups.count; i++) {
    parts.groups.at[i] = NO_VALUES;
    for (int left = op->group_sizes[i]; left; left--)
      APPEND(c->ctx, parts.groups.at[i], forwarded_fields(c, b, use++));
  }
  parts.types = own_field_types(c, op->results);
  Op *converted = build(b, op->code, parts);
  if (op->code == OP_FUNC_CALL || op->code == OP_FUNC_CALL_INDIRECT)
    FOR_EACH (name, NAMES("arg_attrs", "res_attrs"))
      op_set_attr(converted, name, NULL);
  return converted->results;
}

static const Attr *without_tensor_attrs(const Attr *dict) {
  NamedAttrs kept = {0};
  FOR_EACH (entry, dict->entries)
    if (!starts_with(entry.name, "bufferization."))
      PUSH(dict->ctx, kept, entry);
  return dict_attr(dict->ctx, kept);
}

// Keeps each argument's or result's attributes with its first field.
static void convert_item_attrs(Op *function, const char *name, Types types) {
  const Attr *dicts = op_attr(function, name), *none = dict_attr(function->ctx, (NamedAttrs){0});
  Attrs converted = {0};
  for (int i = 0; dicts && i < types.count; i++)
    for (int field = 0; field < field_types(function->ctx, SLICE(types, i, 1)).count; field++)
      PUSH(function->ctx, converted, field ? none : without_tensor_attrs(dicts->elements.at[i]));
  if (dicts)
    op_set_attr(function, name, array_attr(function->ctx, converted));
}

static void convert_signature(Op *function) {
  const Type *type = signature_of(function);
  convert_item_attrs(function, "arg_attrs", type->inputs);
  convert_item_attrs(function, "res_attrs", type->results);
  op_set_attr(function, "function_type", type_attr(field_types(function->ctx, TYPES(type)).at[0]));
}

static Values lower_op(const Converter *c, Builder *b, Op *op) {
  if (has_trait(op, FORWARDS) || !touches(op, is_tensor))
    return convert_forwarding(c, b, op);
  bool sparse = touches(op, is_sparse);
  LowerOp *lower = (sparse ? sparse_lowerings : dense_lowerings)[op->code];
  REQUIRE(op, lower, "is not supported on %s tensors", sparse ? "sparse" : "dense");
  Lowering lowering = {op, .options = c->o->options};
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
  if (!touches(op, mentions_tensors))
    return;
  Builder b = builder_before(op);
  bind_fields(c, &b, op->results, lower_op(c, &b, op));
  op_erase(op);
}

void convert_to_buffers(const Ownership *o, Op *module) {
  Converter c = {o->ctx, o, scratch_map(o->ctx)};
  convert_op(&c, module);
}
