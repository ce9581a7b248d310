// The llvm dialect's calls, branches and exceptions.
#include <stdlib.h>

#include "frontend/dialect/cf.h"
#include "frontend/dialect/function.h"
#include "frontend/dialect/llvm_hooks.h"

static bool is_indirect(const OpSchema *schema, NamedAttrs attrs) {
  return find_attr_slot(schema, "callee") && !find_attr(attrs, "callee");
}

Values call_arguments(const Op *call) {
  return DROP(op_group(call, "args"), is_indirect(call->schema, call->attrs));
}

const Type *called_type(const Op *call) {
  if (op_attr(call, "var_callee_type"))
    return op_attr(call, "var_callee_type")->type;
  return make_type(call->ctx, (Type){.kind = TYPE_LLVM_FUNC,
                                     .inputs = types_of(call_arguments(call)),
                                     .results = types_of(call->results)});
}

// (symbol | operand) '(' operands ')'
void parse_callee(Parser *p, OpParse *op, Names args) {
  if (at_kind(p, TOKEN_VALUE))
    give_operands(p, op, "args", OPERANDS(parse_operand(p)));
  else
    give_attr(p, op, args.at[0], symbol_attr(p->ctx, parse_symbol_name(p)));
  expect(p, "(");
  give_operands(p, op, "args", parse_operands(p));
  expect(p, ")");
}

void print_callee(Printer *p, const Op *op, Names args) {
  if (op_attr(op, args.at[0]))
    PRINT(p, op_attr(op, args.at[0]));
  else
    PRINT(p, op->operands.at[0]);
  PRINT(p, "(", call_arguments(op), ")");
}

// '(' [operands ':' types] ')', which adds to a slot. Gives the number of operands.
static int parse_operand_group(Parser *p, OpParse *op, const char *slot) {
  const Operands *operands = &op->operands[find_slot(op->schema, slot)];
  int before = operands->count;
  expect(p, "(");
  parse_typed_operands(p, op, slot);
  expect(p, ")");
  return operands->count - before;
}

static void print_operand_group(Printer *p, Values operands) {
  PRINT(p, "(");
  print_typed_values(p, operands);
  PRINT(p, ")");
}

// ['[' string group, ... ']']
void parse_bundles(Parser *p, OpParse *op, Names args) {
  Ints sizes = {0};
  Attrs tags = {0};
  if (at_token(p, "[")) {
    FOR_EACH_ITEM (p, "[", "]") {
      PUSH(p->ctx, tags, make_attr(p->ctx, (Attr){.kind = ATTR_STRING, .bytes = parse_string(p)}));
      PUSH(p->ctx, sizes, parse_operand_group(p, op, "bundled"));
    }
  }
  give_attr(p, op, args.at[0], i32_array_attr(p->ctx, sizes));
  if (tags.count)
    give_attr(p, op, args.at[1], array_attr(p->ctx, tags));
}

void print_bundles(Printer *p, const Op *op, Names args) {
  Attrs tags = op_attr(op, args.at[1]) ? op_attr(op, args.at[1])->elements : (Attrs){0};
  Values rest = op_group(op, "bundled");
  for (int i = 0; i < tags.count; i++) {
    int size = (int)op_ints(op, args.at[0]).at[i];
    PRINT(p, i ? ", " : "[", tags.at[i]);
    print_operand_group(p, SLICE(rest, 0, size));
    PRINT(p, i + 1 == tags.count ? "]" : "");
    rest = DROP(rest, size);
  }
}

// [pointer-type ','] '(' type [dict], ... ')' '->' results
void parse_call_type(Parser *p, OpParse *op, Names args) {
  if (is_indirect(op->schema, op->attrs)) {
    if (at_token(p, "("))
      expected(p, "the type of the function pointer");
    give_types(p, op, "args", TYPES(parse_type(p)));
    expect(p, ",");
  }
  give_types(p, op, "args", parse_attributed_types(p, op, args.at[0]));
  expect(p, "->");
  give_types(p, op, "result",
             at_token(p, "(") ? parse_attributed_types(p, op, args.at[1]) : TYPES(parse_type(p)));
}

void print_call_type(Printer *p, const Op *op, Names args) {
  if (is_indirect(op->schema, op->attrs))
    PRINT(p, operand_type(op, 0), ", ");
  print_attributed_types(p, types_of(call_arguments(op)), op_attr(op, args.at[0]));
  PRINT(p, " -> ");
  if (op_attr(op, args.at[1]))
    print_attributed_types(p, types_of(op->results), op_attr(op, args.at[1]));
  else
    print_result_types(p, types_of(op->results));
}

void verify_llvm_bundles(const Op *op) {
  const Attr *tags = op_attr(op, "op_bundle_tags"), *sizes = op_attr(op, "op_bundle_sizes");
  int64_t total = 0;
  FOR_EACH (size, sizes ? sizes->ints : (Ints){0})
    total += size < 0 ? INT32_MAX : size;
  require_count(op, "bundle operands", op_group(op, "bundled").count, total);
  require_count(op, "bundle tags", tags ? tags->elements.count : 0, sizes ? sizes->ints.count : 0);
  FOR_EACH (tag, tags ? tags->elements : (Attrs){0})
    REQUIRE(op, tag->kind == ATTR_STRING, "expects its bundle tags to be strings");
}

static void verify_call_parts(const Op *op) {
  verify_llvm_bundles(op);
  FOR_EACH (result, op->results)
    REQUIRE(op, result->type->kind != TYPE_LLVM_VOID, "cannot have a result of type !llvm.void");
  verify_item_attrs(op, "arg_attrs", types_of(call_arguments(op)));
  verify_item_attrs(op, "res_attrs", types_of(op->results));
}

static void verify_callee(const Op *op) {
  const Attr *variadic = op_attr(op, "var_callee_type");
  if (op_attr(op, "callee"))
    require_symbol(op, "callee", OP_LLVM_FUNC);
  else
    REQUIRE(op, op_group(op, "args").count && is_pointer(operand_type(op, 0)),
            "expects a function's name, or a pointer as its first operand");
  verify_call_parts(op);
  if (!variadic)
    return;
  REQUIRE(op, variadic->type->kind == TYPE_LLVM_FUNC && variadic->type->flags & TYPE_VARIADIC,
          "expects a variadic function type after 'vararg'");
  verify_call_types(op, call_arguments(op), variadic->type);
}

void verify_llvm_call(const Op *op) {
  verify_callee(op);
  if (!op_attr(op, "callee"))
    return;
  const Type *signature = signature_of(referenced_symbol(op, "callee"));
  REQUIRE(op, !(signature->flags & TYPE_VARIADIC) || op_attr(op, "var_callee_type"),
          "calls a variadic function, so it needs 'vararg(%s)'", type_text(signature));
  verify_call_types(op, call_arguments(op), signature);
}

void verify_llvm_invoke(const Op *op) {
  const Op *first = op->successors.at[1]->first;
  verify_callee(op);
  REQUIRE(op, first && first->code == OP_LLVM_LANDINGPAD,
          "expects to unwind to a block that starts with 'llvm.landingpad'");
}

void verify_llvm_call_intrinsic(const Op *op) {
  REQUIRE(op, starts_with(op_text(op, "intrin"), "llvm."),
          "expects a name that starts with 'llvm.'");
  verify_call_parts(op);
}

void verify_llvm_inline_asm(const Op *op) {
  const Attr *dicts = op_attr(op, "operand_attrs");
  REQUIRE(op,
          op_int(op, "tail_call_kind") != find_enum_case(find_enum("tail_call"), "musttail")->value,
          "cannot be a musttail call");
  REQUIRE(op, !dicts || dicts->elements.count <= op->operands.count,
          "has more operand attributes than operands");
}

void verify_llvm_return(const Op *op) {
  if (op_parent(op)->code == OP_LLVM_FUNC)
    verify_return(op);
}

void parse_llvm_cases(Parser *p, OpParse *op, Names args) {
  (void)args;
  parse_switch_cases(p, op, false);
}

void print_llvm_cases(Printer *p, const Op *op, Names args) {
  (void)args;
  print_switch_cases(p, op, false);
}

void verify_llvm_switch(const Op *op) {
  verify_switch(op);
  verify_branch_weights(op);
}

// '[' successor [group], ... ']'
void parse_branch_targets(Parser *p, OpParse *op, Names args) {
  Ints sizes = {0};
  FOR_EACH_ITEM (p, "[", "]") {
    PUSH(p->ctx, op->successors, parse_successor(p));
    PUSH(p->ctx, sizes, at_token(p, "(") ? parse_operand_group(p, op, "target_args") : 0);
  }
  give_attr(p, op, args.at[0], i32_array_attr(p->ctx, sizes));
}

void print_branch_targets(Printer *p, const Op *op, Names args) {
  (void)args;
  PRINT(p, "[");
  for (int i = 0; i < op->successors.count; i++) {
    PRINT(p, i ? ", " : "", op->successors.at[i]);
    if (successor_operands(op, i).count)
      print_operand_group(p, successor_operands(op, i));
  }
  PRINT(p, "]");
}

// The attribute is kept as text, which ends with `<id = NUMBER>`. -1 if it does not.
int64_t block_tag_id(const Op *op) {
  const Attr *attr = op_attr(op, op->schema->attrs.at[0].name);
  const char *equals = attr && attr->kind == ATTR_OPAQUE ? strrchr(attr->bytes.at, '=') : NULL;
  char *end = NULL;
  int64_t id = equals ? strtoll(equals + 1, &end, 0) : -1;
  return equals && end > equals + 1 && id <= UINT32_MAX ? id : -1;
}

void verify_llvm_blocktag(const Op *op) {
  REQUIRE(op, block_tag_id(op) >= 0, "expects a tag of the form <id = NUMBER>");
}

void verify_llvm_blockaddress(const Op *op) {
  verify_llvm_blocktag(op);
  const char *name = strchr(op_attr(op, "block_addr")->bytes.at, '@');
  bool quoted = name && name[1] == '"';
  name = name ? name + 1 + quoted : "";
  const Op *function =
      find_symbol(op, format(op->ctx, "%.*s", (int)strcspn(name, quoted ? "\"" : ", "), name));
  FOR_EACH (inner, function ? nested_ops(function) : (Ops){0})
    if (inner->code == OP_LLVM_BLOCKTAG && block_tag_id(inner) == block_tag_id(op))
      return;
  op_error(op, "expects its function to have an 'llvm.blocktag' with this tag");
}

// ('(' ('catch' | 'filter') operand ':' type ')')*
void parse_landing_clauses(Parser *p, OpParse *op, Names args) {
  (void)args;
  while (consume(p, "(")) {
    if (!consume(p, "filter"))
      expect(p, "catch");
    parse_typed_operands(p, op, "clauses");
    expect(p, ")");
  }
}

void print_landing_clauses(Printer *p, const Op *op, Names args) {
  (void)args;
  FOR_EACH (clause, op->operands)
    PRINT(p, clause->type->kind == TYPE_LLVM_ARRAY ? " (filter " : " (catch ", clause, " : ",
          clause->type, ")");
}

void verify_llvm_landingpad(const Op *op) {
  const Op *function = enclosing(op, FUNCTION);
  REQUIRE(op, function && op_attr(function, "personality"),
          "must be in a function with a personality");
  REQUIRE(op, op->operands.count || op_attr(op, "cleanup"), "expects 'cleanup' or a clause");
  FOR_EACH (clause, op->operands)
    REQUIRE(op,
            clause->type->kind == TYPE_LLVM_ARRAY || defined_by(clause, OP_LLVM_ZERO) ||
                defined_by(clause, OP_LLVM_ADDRESSOF),
            "expects to catch null or the address of a global");
}
