#include "frontend/dialect/table.h"

#include "frontend/dialect/shaped.h"

static void verify_copy(const Op *op) {
  const Type *from = operand_type(op, 0), *to = operand_type(op, 1);
  require_same_element(op, from, to);
  REQUIRE(op, shapes_compatible(from, to), "expects %s and %s to have one shape", type_text(from),
          type_text(to));
}

static void verify_reinterpret_cast(const Op *op) {
  require_same_element(op, operand_type(op, 0), result_type(op));
  require_count(op, "offsets", op_static(op, "offsets").count, 1);
  FOR_EACH (list, NAMES("sizes", "strides"))
    require_count(op, list, op_static(op, list).count, rank_of(result_type(op)));
}

static Types metadata_types(const Type *source) {
  Type base = {
      .kind = TYPE_MEMREF, .element = source->element, .memory_space = source->memory_space};
  Types types = {0};
  PUSH(source->ctx, types, make_type(source->ctx, base));
  for (int i = 0; i <= 2 * rank_of(source); i++)
    PUSH(source->ctx, types, index_type(source->ctx));
  return types;
}

static Types infer_metadata(const OpParts *parts) {
  return metadata_types(parts->operands.at[0]->type);
}

static void verify_metadata(const Op *op) {
  require_types(op, "its results", types_of(op->results), metadata_types(operand_type(op, 0)));
}

static void print_extract_strided_metadata(Printer *p, const Op *op) {
  PRINT(p, " ", op->operands, " : ", operand_type(op, 0), " -> ", types_of(op->results));
  print_attr_dict(p, op, (Names){0});
}

static const Type *contents_type(const Type *memref) {
  return tensor_type(memref->shape, element_of(memref));
}

static void parse_initializer(Parser *p, OpParse *op, Names args) {
  const Type *type = find_attr(op->attrs, "type")->type;
  give_attr(p, op, args.at[0],
            consume(p, "uninitialized") ? unit_attr(p->ctx)
                                        : parse_attr_of_type(p, contents_type(type)));
}

static void print_initializer(Printer *p, const Op *op, Names args) {
  const Attr *value = op_attr(op, args.at[0]);
  if (value->kind == ATTR_UNIT)
    PRINT(p, "uninitialized");
  else
    print_attr_without_type(p, value);
}

static void verify_global(const Op *op) {
  const Type *type = op_attr(op, "type")->type;
  const Attr *value = op_attr(op, "initial_value");
  REQUIRE(op, is_memref(type) && has_static_shape(type), "expects a memref with a static shape");
  REQUIRE(op, !value || value->kind == ATTR_UNIT || value->type == contents_type(type),
          "expects its initial value to be a %s", type_text(contents_type(type)));
}

static void verify_get_global(const Op *op) {
  const Op *global = require_symbol(op, "name", OP_MEMREF_GLOBAL);
  require_types(op, "its result", types_of(op->results), TYPES(op_attr(global, "type")->type));
}

static const Directive directives[] = {
    {"initializer", parse_initializer, print_initializer, NULL},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/memref.def"
};

DIALECT(memref, .directives = directives);
