#include "frontend/dialect/function.h"

#include "frontend/dialect/llvm.h"
#include "frontend/ir/verify.h"

static void parse_item_attrs(Parser *p, Attrs *dicts) {
  PUSH(p->ctx, *dicts, dict_attr(p->ctx, at_token(p, "{") ? parse_dict(p) : (NamedAttrs){0}));
}

static void give_item_attrs(Parser *p, OpParse *op, const char *name, Attrs dicts) {
  FOR_EACH (dict, dicts) {
    if (dict->entries.count) {
      give_attr(p, op, name, array_attr(p->ctx, dicts));
      return;
    }
  }
}

Types parse_attributed_types(Parser *p, OpParse *op, const char *name) {
  Types types = {0};
  Attrs dicts = {0};
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, types, parse_type(p));
    parse_item_attrs(p, &dicts);
  }
  give_item_attrs(p, op, name, dicts);
  return types;
}

static void parse_parameter(Parser *p, Signature *signature, Attrs *dicts) {
  bool named = at_kind(p, TOKEN_VALUE);
  if (signature->variadic)
    PARSE_ERROR(p, "'...' must be the last parameter");
  signature->variadic = consume(p, "...");
  if (signature->variadic)
    return;
  if (signature->inputs.count && named != (signature->args.count > 0))
    PARSE_ERROR(p, "expected all parameters to have names, or none");
  if (named)
    PUSH(p->ctx, signature->args, parse_argument(p));
  PUSH(p->ctx, signature->inputs, named ? LAST(signature->args).type : parse_type(p));
  parse_item_attrs(p, dicts);
  skip_location(p);
}

Signature parse_function_header(Parser *p, OpParse *op) {
  Signature signature = {0};
  Attrs arg_dicts = {0};
  give_attr(p, op, "sym_name", string_attr(p->ctx, parse_symbol_name(p)));
  FOR_EACH_ITEM (p, "(", ")")
    parse_parameter(p, &signature, &arg_dicts);
  bool has_results = consume(p, "->");
  if (has_results && at_token(p, "("))
    signature.results = parse_attributed_types(p, op, "res_attrs");
  else if (has_results)
    PUSH(p->ctx, signature.results, parse_type(p));
  give_item_attrs(p, op, "arg_attrs", arg_dicts);
  return signature;
}

void parse_function_body(Parser *p, OpParse *op, Signature signature) {
  parse_keyword_attr_dict(p, op);
  Loc loc = here(p);
  if (!at_token(p, "{"))
    give_region(p, op);
  else if (!parse_region(p, op, signature.args)->blocks.count)
    error_at(p->ctx, loc, "a function's body cannot be empty");
}

static void print_item(Printer *p, const Type *type, const Attr *dicts, int index) {
  PRINT(p, type);
  if (dicts && dicts->elements.at[index]->entries.count)
    PRINT(p, " ", dicts->elements.at[index]);
}

void print_attributed_types(Printer *p, Types types, const Attr *dicts) {
  PRINT(p, "(");
  for (int i = 0; i < types.count; i++) {
    PRINT(p, i ? ", " : "");
    print_item(p, types.at[i], dicts, i);
  }
  PRINT(p, ")");
}

void print_function_header(Printer *p, const Op *op) {
  const Type *type = signature_of(op);
  const Attr *result_dicts = op_attr(op, "res_attrs");
  PRINT(p, " ");
  print_symbol_name(p, symbol_name(op));
  PRINT(p, "(");
  for (int i = 0; i < type->inputs.count; i++) {
    PRINT(p, i ? ", " : "");
    if (op_body(op, 0))
      PRINT(p, op_body(op, 0)->args.at[i], ": ");
    print_item(p, type->inputs.at[i], op_attr(op, "arg_attrs"), i);
  }
  if (type->flags & TYPE_VARIADIC)
    PRINT(p, type->inputs.count ? ", ..." : "...");
  PRINT(p, type->results.count ? ") -> " : ")");
  if (result_dicts && type->results.count)
    print_attributed_types(p, type->results, result_dicts);
  else if (type->results.count)
    print_result_types(p, type->results);
}

void print_function_body(Printer *p, const Op *op, Names shown) {
  APPEND(p->ctx, shown, NAMES("sym_name", "function_type", "arg_attrs", "res_attrs"));
  print_keyword_attr_dict(p, op, shown);
  if (op_body(op, 0)) {
    PRINT(p, " ");
    print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  }
}

void verify_item_attrs(const Op *op, const char *name, Types items) {
  const Attr *dicts = op_attr(op, name);
  if (!dicts)
    return;
  require_count(op, format(op->ctx, "entries in '%s'", name), dicts->elements.count, items.count);
  FOR_EACH (dict, dicts->elements)
    FOR_EACH (entry, dict->entries)
      REQUIRE(op, strchr(entry.name, '.'),
              "expects the attribute '%s' to start with a dialect's name", entry.name);
}

void verify_function(const Op *op) {
  const Type *type = signature_of(op);
  verify_item_attrs(op, "arg_attrs", type->inputs);
  verify_item_attrs(op, "res_attrs", type->results);
  verify_parameter_attrs(op);
  if (op_body(op, 0))
    require_body(op, 0, type->inputs);
}

void verify_return(const Op *op) {
  require_types(op, "its operands", types_of(op->operands), signature_of(op_parent(op))->results);
}

void verify_call_types(const Op *op, Values args, const Type *signature) {
  if (signature->flags & TYPE_VARIADIC)
    args.count = MIN(args.count, signature->inputs.count);
  require_types(op, "its arguments", types_of(args), signature->inputs);
  require_types(op, "its results", types_of(op->results), signature->results);
}

bool is_writable_argument(const Op *function, int index) {
  const Attr *dicts = op_attr(function, "arg_attrs");
  const Attr *writable =
      dicts ? find_attr(dicts->elements.at[index]->entries, "bufferization.writable") : NULL;
  return writable && writable->integer;
}
