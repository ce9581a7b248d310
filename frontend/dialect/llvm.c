#include "frontend/dialect/table.h"

#include "frontend/dialect/arith.h"
#include "frontend/dialect/function.h"
#include "frontend/dialect/llvm.h"
#include "frontend/dialect/llvm_type.h"

static void parse_func(Parser *p, OpParse *op) {
  const EnumInfo *linkage = find_enum("linkage");
  if (at_kind(p, TOKEN_WORD))
    give_attr(p, op, "linkage", enum_attr(p->ctx, linkage, parse_enum_value(p, linkage)));
  Signature signature = parse_function_header(p, op);
  Type type = {.kind = TYPE_LLVM_FUNC,
               .flags = signature.variadic ? TYPE_VARIADIC : 0,
               .inputs = signature.inputs,
               .results = signature.results};
  give_attr(p, op, "function_type", type_attr(make_type(p->ctx, type)));
  parse_function_body(p, op, signature);
}

static void print_func(Printer *p, const Op *op) {
  if (op_attr(op, "linkage")) {
    PRINT(p, " ");
    print_enum_value(p, find_enum("linkage"), op_int(op, "linkage"));
  }
  print_function_header(p, op);
  print_function_body(p, op, NAMES("linkage"));
}

static void verify_func(const Op *op) {
  const Type *type = signature_of(op);
  REQUIRE(op, type->kind == TYPE_LLVM_FUNC && type->results.count <= 1,
          "expects an LLVM function type, with at most one result");
  verify_function(op);
}

static void verify_call(const Op *op) {
  verify_call_types(op, op->operands, signature_of(require_symbol(op, "callee", OP_LLVM_FUNC)));
}

static void verify_addressof(const Op *op) { require_symbol(op, "global_name", OP_NONE); }

static void verify_constant(const Op *op) {
  const Type *written = op_attr(op, "value")->type, *type = result_type(op);
  REQUIRE(op, written == type || (is_integral(written) && is_integer(type)),
          "cannot make %s from a value of %s", type_text(type), type_text(written));
}

static void parse_global_value(Parser *p, OpParse *op, Names args) {
  if (!at_token(p, ")"))
    give_attr(p, op, args.at[0], parse_attr(p));
}

static void print_global_value(Printer *p, const Op *op, Names args) {
  if (op_attr(op, args.at[0]))
    PRINT(p, op_attr(op, args.at[0]));
}

static void parse_gep_indices(Parser *p, OpParse *op, Names args) {
  Ints constants = {0};
  FOR_EACH_ITEM (p, "[", "]") {
    bool dynamic = at_kind(p, TOKEN_VALUE);
    if (dynamic)
      give_operands(p, op, "indices", OPERANDS(parse_operand(p)));
    PUSH(p->ctx, constants,
         dynamic ? GEP_DYNAMIC : parse_attr_of_type(p, integer_type(p->ctx, 32))->integer);
  }
  give_attr(p, op, args.at[0], i32_array_attr(p->ctx, constants));
}

static void print_gep_indices(Printer *p, const Op *op, Names args) {
  Value **dynamic = op_group(op, "indices").at;
  const char *separator = "";
  PRINT(p, "[");
  FOR_EACH (index, op_ints(op, args.at[0])) {
    if (index == GEP_DYNAMIC)
      PRINT(p, separator, *dynamic++);
    else
      PRINT(p, separator, index);
    separator = ", ";
  }
  PRINT(p, "]");
}

// NULL if an aggregate has no such member.
static const Type *member_type(const Type *type, int64_t index) {
  if (type->kind == TYPE_LLVM_ARRAY)
    return index >= 0 && index < type->shape.at[0] ? type->element : NULL;
  return index >= 0 && index < type->members.count ? type->members.at[index] : NULL;
}

static void verify_gep(const Op *op) {
  Ints indices = op_ints(op, "rawConstantIndices");
  const Type *type = op_attr(op, "elem_type")->type;
  int dynamic = 0;
  for (int i = 0; i < indices.count; i++) {
    dynamic += indices.at[i] == GEP_DYNAMIC;
    if (i)
      type = type->kind == TYPE_LLVM_STRUCT ? member_type(type, indices.at[i]) : type->element;
    REQUIRE(op, type, "has no member for index %d", i);
  }
  require_count(op, "dynamic indices", op_group(op, "indices").count, dynamic);
}

static const Type *type_at(Loc loc, const Type *container, Ints position) {
  const Type *type = container;
  FOR_EACH (index, position) {
    type = member_type(type, index);
    if (!type)
      error_at(container->ctx, loc, "%s has no member at this position", type_text(container));
  }
  return type;
}

static void parse_container(Parser *p, OpParse *op, Names args) {
  (void)args;
  const Type *container = parse_type(p);
  give_types(p, op, "container", TYPES(container));
  give_types(p, op, "member",
             TYPES(type_at(op->loc, container, find_attr(op->attrs, "position")->ints)));
}

static void print_container(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, op_value(op, "container")->type);
}

static void verify_member(const Op *op) {
  const Type *type = type_at(op->loc, op_value(op, "container")->type, op_ints(op, "position"));
  require_types(op, "the member", types_of(op_group(op, "member")), TYPES(type));
}

static const Directive directives[] = {
    {"global_value", parse_global_value, print_global_value, NULL},
    {"gep_indices", parse_gep_indices, print_gep_indices, NULL},
    {"container", parse_container, print_container, NULL},
    {0},
};

static const EnumInfo enums[] = {
    {"linkage", "llvm.linkage",
     .cases = ENUM_CASES(
         {"external", LINKAGE_EXTERNAL}, {"available_externally", LINKAGE_AVAILABLE_EXTERNALLY},
         {"linkonce", LINKAGE_LINKONCE}, {"linkonce_odr", LINKAGE_LINKONCE_ODR},
         {"weak", LINKAGE_WEAK}, {"weak_odr", LINKAGE_WEAK_ODR}, {"appending", LINKAGE_APPENDING},
         {"internal", LINKAGE_INTERNAL}, {"private", LINKAGE_PRIVATE},
         {"extern_weak", LINKAGE_EXTERN_WEAK}, {"common", LINKAGE_COMMON})},
    {"llvm_overflow", .width = 32, .is_flags = true, .cases = OVERFLOW_CASES},
    {"gep_flags", .width = 32, .is_flags = true, .separator = "|",
     .cases = ENUM_CASES({"none", 0}, {"inbounds", 3}, {"nusw", 2}, {"nuw", 4})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/llvm.def"
};

DIALECT(llvm, .enums = enums, .directives = directives, .parse_type = parse_llvm_type);
