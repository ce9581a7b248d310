// The llvm dialect's functions, globals and aliases.
#include "frontend/dialect/function.h"
#include "frontend/dialect/llvm_hooks.h"
#include "frontend/ir/constraint.h"

#define FUNC_KEYWORDS NAMES("linkage", "visibility_", "unnamed_addr", "CConv")

// 'vscale_range' '(' least ',' most ')'
static const Attr *parse_vscale_range(Parser *p) {
  expect(p, "(");
  long long least = parse_integer(p);
  expect(p, ",");
  long long most = parse_integer(p);
  expect(p, ")");
  return opaque_attr(p->ctx,
                     format(p->ctx,
                            "#llvm.vscale_range<minRange = %lld : i32, maxRange = %lld : i32>",
                            least, most),
                     NULL);
}

void parse_llvm_func(Parser *p, OpParse *op) {
  parse_llvm_word(p, op, FUNC_KEYWORDS);
  Signature signature = parse_function_header(p, op);
  bool is_void = signature.results.count == 1 && signature.results.at[0]->kind == TYPE_LLVM_VOID;
  Type type = {.kind = TYPE_LLVM_FUNC,
               .flags = signature.variadic ? TYPE_VARIADIC : 0,
               .inputs = signature.inputs,
               .results = is_void ? NO_TYPES : signature.results};
  give_attr(p, op, "function_type", type_attr(make_type(p->ctx, type)));
  if (consume(p, "vscale_range"))
    give_attr(p, op, "vscale_range", parse_vscale_range(p));
  if (consume(p, "comdat")) {
    expect(p, "(");
    give_attr(p, op, "comdat", parse_attr(p));
    expect(p, ")");
  }
  parse_function_body(p, op, signature);
}

void print_llvm_func(Printer *p, const Op *op) {
  FOR_EACH (keyword, FUNC_KEYWORDS) {
    PRINT(p, op_int(op, keyword) ? " " : "");
    print_llvm_word(p, op, NAMES(keyword));
  }
  print_function_header(p, op);
  print_function_body(p, op, FUNC_KEYWORDS);
}

static void verify_comdat_reference(const Op *op) {
  const Attr *reference = op_attr(op, "comdat");
  const Op *comdat = reference ? find_symbol(op, reference->bytes.at) : NULL;
  REQUIRE(op,
          !reference || (comdat && comdat->code == OP_LLVM_COMDAT && comdat->regions.count &&
                         reference->elements.count == 1 &&
                         find_symbol(comdat, reference->elements.at[0]->bytes.at)),
          "expects 'comdat' to name a selector in an 'llvm.comdat'");
}

static bool is_any_pointer(const Type *type) { return is_pointer(type); }
static bool is_any_integer(const Type *type) { return is_integer(element_of(type)); }

const ParameterAttr *find_parameter_attr(const char *name) {
  static const ParameterAttr known[] = {
      {"align", ATTR_INTEGER, is_any_pointer, true},
      {"alignstack", ATTR_INTEGER, NULL, false},
      {"allocalign", ATTR_UNIT, is_any_integer, false},
      {"allocptr", ATTR_UNIT, is_any_pointer, false},
      {"byref", ATTR_TYPE, is_any_pointer, false},
      {"byval", ATTR_TYPE, is_any_pointer, false},
      {"dereferenceable", ATTR_INTEGER, is_any_pointer, true},
      {"dereferenceable_or_null", ATTR_INTEGER, is_any_pointer, true},
      {"elementtype", ATTR_TYPE, is_any_pointer, false},
      {"inalloca", ATTR_TYPE, is_any_pointer, false},
      {"inreg", ATTR_UNIT, NULL, true},
      {"nest", ATTR_UNIT, is_any_pointer, false},
      {"noalias", ATTR_UNIT, is_any_pointer, true},
      {"nocapture", ATTR_UNIT, is_any_pointer, false},
      {"nofree", ATTR_UNIT, is_any_pointer, false},
      {"nonnull", ATTR_UNIT, is_any_pointer, true},
      {"noundef", ATTR_UNIT, NULL, true},
      {"preallocated", ATTR_TYPE, is_any_pointer, false},
      {"readnone", ATTR_UNIT, is_any_pointer, false},
      {"readonly", ATTR_UNIT, is_any_pointer, false},
      {"returned", ATTR_UNIT, NULL, false},
      {"signext", ATTR_UNIT, is_any_integer, true},
      {"sret", ATTR_TYPE, is_any_pointer, false},
      {"writeonly", ATTR_UNIT, is_any_pointer, false},
      {"zeroext", ATTR_UNIT, is_any_integer, true},
  };
  for (int i = 0; starts_with(name, "llvm.") && i < COUNT_OF(known); i++)
    if (same_text(known[i].name, name + strlen("llvm.")))
      return &known[i];
  return NULL;
}

static void verify_item(const Op *op, NamedAttr attr, const Type *type, bool is_result) {
  const ParameterAttr *known = find_parameter_attr(attr.name);
  if (!known)
    return;
  REQUIRE(op, !is_result || known->for_results, "cannot have '%s' on a result", attr.name);
  REQUIRE(op, attr.value->kind == known->kind, "expects '%s' to have %s", attr.name,
          known->kind == ATTR_UNIT   ? "no value"
          : known->kind == ATTR_TYPE ? "a type as its value"
                                     : "an integer as its value");
  REQUIRE(op, !known->applies_to || !is_llvm_type(type) || known->applies_to(type),
          "cannot have '%s' on %s", attr.name, type_text(type));
}

void verify_parameter_attrs(const Op *function) {
  for (int is_result = 0; is_result < 2; is_result++) {
    const Attr *dicts = op_attr(function, is_result ? "res_attrs" : "arg_attrs");
    Types types = is_result ? signature_of(function)->results : signature_of(function)->inputs;
    for (int i = 0; dicts && i < types.count; i++)
      FOR_EACH (attr, dicts->elements.at[i]->entries)
        verify_item(function, attr, types.at[i], is_result);
  }
}

void verify_llvm_func(const Op *op) {
  const Type *type = signature_of(op);
  Linkage linkage = (Linkage)op_int(op, "linkage");
  REQUIRE(op, type->kind == TYPE_LLVM_FUNC && type->results.count <= 1,
          "expects an LLVM function type, with at most one result");
  for (int i = 0; i < 2; i++)
    FOR_EACH (item, i ? type->results : type->inputs)
      REQUIRE(op, is_llvm_type(item), "expects types that LLVM has, but finds %s", type_text(item));
  REQUIRE(op, linkage != LINKAGE_COMMON && linkage != LINKAGE_APPENDING,
          "cannot have a linkage that is only for globals");
  REQUIRE(op, op_body(op, 0) || linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK,
          "has no body, so its linkage must be external or extern_weak");
  REQUIRE(op, !op_attr(op, "no_inline") || !op_attr(op, "always_inline"),
          "cannot be both no_inline and always_inline");
  REQUIRE(op, op_attr(op, "no_inline") || !op_attr(op, "optimize_none"),
          "is optimize_none, so it must be no_inline");
  require_llvm_alignment(op);
  verify_comdat_reference(op);
  verify_function(op);
}

void verify_llvm_func_body(const Op *op) {
  const Type *exception = NULL;
  Map tags = scratch_map(op->ctx);
  FOR_EACH (block, op->regions.at[0]->blocks) {
    FOR_EACH_OP (inner, block) {
      const Type *type = inner->code == OP_LLVM_LANDINGPAD ? result_type(inner)
                         : inner->code == OP_LLVM_RESUME   ? operand_type(inner, 0)
                                                           : exception;
      REQUIRE(op, !exception || type == exception,
              "expects one type for all its exceptions, but finds %s and %s", type_text(exception),
              type_text(type));
      exception = type;
      if (inner->code == OP_LLVM_BLOCKTAG)
        REQUIRE(inner, map_add(&tags, i64_attr(op->ctx, block_tag_id(inner))),
                "repeats a tag of its function");
    }
  }
}

void parse_global_value(Parser *p, OpParse *op, Names args) {
  if (!at_token(p, ")"))
    give_attr(p, op, args.at[0], parse_attr(p));
}

void print_global_value(Printer *p, const Op *op, Names args) {
  if (op_attr(op, args.at[0]))
    PRINT(p, op_attr(op, args.at[0]));
}

// ':' type, which a string may leave out
void parse_global_type(Parser *p, OpParse *op, Names args) {
  const Attr *value = find_attr(op->attrs, "value");
  if (value && value->kind == ATTR_STRING && !at_token(p, ":")) {
    Type bytes = {.kind = TYPE_LLVM_ARRAY,
                  .shape = INTS((int64_t)value->bytes.size),
                  .element = integer_type(p->ctx, 8)};
    give_attr(p, op, args.at[0], type_attr(make_type(p->ctx, bytes)));
    return;
  }
  expect(p, ":");
  give_attr(p, op, args.at[0], type_attr(parse_type(p)));
}

void print_global_type(Printer *p, const Op *op, Names args) {
  PRINT(p, ": ", op_attr(op, args.at[0]));
}

void verify_llvm_global(const Op *op) {
  const Type *type = op_attr(op, "global_type")->type;
  const Attr *value = op_attr(op, "value");
  Linkage linkage = (Linkage)op_int(op, "linkage");
  REQUIRE(op, is_sized(type) || starts_with(type_text(type), "!llvm.struct"), "cannot hold %s",
          type_text(type));
  REQUIRE(op, !value || !op_body(op, 0), "cannot have both a value and an initializer");
  if (value && value->kind == ATTR_STRING)
    require_llvm_constant(op, value, type);
  REQUIRE(op,
          linkage != LINKAGE_COMMON || !value || is_zero_attr(value) ||
              is_opaque_attr(value, "#llvm.zero"),
          "has common linkage, so its value must be zero");
  REQUIRE(op, linkage != LINKAGE_APPENDING || type->kind == TYPE_LLVM_ARRAY,
          "has appending linkage, so it must be an array");
  require_llvm_alignment(op);
  verify_comdat_reference(op);
}

void verify_llvm_alias(const Op *op) {
  const Type *type = op_attr(op, "alias_type")->type;
  Linkage linkage = (Linkage)op_int(op, "linkage");
  REQUIRE(op, is_sized(type) || type->kind == TYPE_LLVM_FUNC, "cannot stand for %s",
          type_text(type));
  REQUIRE(op, linkage != LINKAGE_APPENDING && linkage < LINKAGE_EXTERN_WEAK,
          "cannot have appending, extern_weak or common linkage");
  require_body(op, 0, NO_TYPES);
}

void verify_llvm_initializer(const Op *op) {
  const Block *body = op_body(op, 0);
  if (!body)
    return;
  REQUIRE(op,
          op->regions.at[0]->blocks.count == 1 && !body->args.count &&
              body->last->code == OP_LLVM_RETURN && body->last->operands.count,
          "expects its initializer to be one block that returns a value");
  const Type *type = operand_type(body->last, 0);
  if (op->code == OP_LLVM_ALIAS)
    REQUIRE(op, is_pointer(type), "expects its initializer to return a pointer");
  else
    require_types(op, "its initializer", TYPES(type), TYPES(op_attr(op, "global_type")->type));
  FOR_EACH_OP (inner, body)
    REQUIRE(inner, has_trait(inner, PURE), "has effects, so it cannot be in an initializer");
}

void verify_llvm_structors(const Op *op) {
  Attrs functions = op_attr(op, op->schema->attrs.at[0].name)->elements;
  require_count(op, "priorities", op_attr(op, "priorities")->elements.count, functions.count);
  require_count(op, "data", op_attr(op, "data")->elements.count, functions.count);
  FOR_EACH (name, functions) {
    const Op *function = name->kind == ATTR_SYMBOL ? find_symbol(op, name->bytes.at) : NULL;
    REQUIRE(op,
            function && function->code == OP_LLVM_FUNC && function->regions.count &&
                op_body(function, 0),
            "expects %s to be an 'llvm.func' with a body", attr_text(name));
  }
  FOR_EACH (datum, op_attr(op, "data")->elements)
    REQUIRE(op, datum->kind == ATTR_SYMBOL || is_opaque_attr(datum, "#llvm.zero"),
            "expects its data to be symbols or #llvm.zero");
}

void verify_llvm_comdat(const Op *op) {
  FOR_EACH_OP (inner, require_body(op, 0, NO_TYPES))
    REQUIRE(inner, inner->code == OP_LLVM_COMDAT_SELECTOR, "cannot be in an 'llvm.comdat'");
}

static int64_t address_space_of(const Op *symbol) {
  const Block *body =
      symbol->code == OP_LLVM_ALIAS && symbol->regions.count ? op_body(symbol, 0) : NULL;
  if (body && body->last && body->last->operands.count)
    return operand_type(body->last, 0)->address_space;
  return op_int(symbol, "addr_space");
}

void verify_llvm_address(const Op *op) {
  const Op *symbol = require_symbol(op, op->schema->attrs.at[0].name, OP_NONE);
  REQUIRE(op,
          symbol->code == OP_LLVM_FUNC || symbol->code == OP_LLVM_GLOBAL ||
              symbol->code == OP_LLVM_ALIAS,
          "expects a function, global or alias of the llvm dialect, but finds a '%s'",
          op_name(symbol));
  REQUIRE(op, result_type(op)->address_space == address_space_of(symbol),
          "expects a pointer into the address space of '%s'", symbol_name(symbol));
}
