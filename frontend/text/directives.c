// The directives that any row's syntax may use.
#include "frontend/text/syntax.h"

static const Slot *slot_named(const OpSchema *schema, const char *name) {
  return &schema->slots.at[find_slot(schema, name)];
}

// @type(slot): its types
static void parse_slot_types(Parser *p, OpParse *op, Names args) {
  const Slot *slot = slot_named(op->schema, args.at[0]);
  if (slot->arity == ARITY_ONE || at_type(p))
    give_types(p, op, slot->name,
               slot->arity == ARITY_MANY ? parse_types(p) : TYPES(parse_type(p)));
}

static void print_slot_types(Printer *p, const Op *op, Names args) {
  Values values = op_group(op, args.at[0]);
  for (int i = 0; i < values.count; i++)
    PRINT(p, i ? ", " : "", values.at[i]->type);
}

// @typed(slot): `%a, %b : type, type`, or nothing
static void parse_typed(Parser *p, OpParse *op, Names args) {
  parse_typed_operands(p, op, args.at[0]);
}

static void print_typed(Printer *p, const Op *op, Names args) {
  print_typed_values(p, op_group(op, args.at[0]));
}

static bool at_value(const Parser *p) { return at_kind(p, TOKEN_VALUE); }

// @results(slot): one type, or any number in parentheses
static void parse_results(Parser *p, OpParse *op, Names args) {
  give_types(p, op, args.at[0], parse_result_types(p));
}

static void print_results(Printer *p, const Op *op, Names args) {
  print_result_types(p, types_of(op_group(op, args.at[0])));
}

// @signature: the function type of all operands and results. @signature(slot): of just that slot.
static void parse_signature(Parser *p, OpParse *op, Names args) {
  Loc loc = here(p);
  const Type *type = parse_function_type(p);
  Types rest = type->inputs;
  int wanted = 0;
  for (int i = 0; i < op->schema->operand_slot_count; i++) {
    if (args.count && find_name(args, op->schema->slots.at[i].name) < 0)
      continue;
    wanted += op->operands[i].count;
    op->types[i] = SLICE(rest, 0, MIN(op->operands[i].count, rest.count));
    rest = DROP(rest, op->types[i].count);
  }
  if (wanted != type->inputs.count)
    error_at(p->ctx, loc, "expected %d operand type%s, but found %d", wanted, plural(wanted),
             type->inputs.count);
  if (op->schema->operand_slot_count == op->schema->slots.count && type->results.count)
    error_at(p->ctx, loc, "'%s' has no results", op->schema->info->name);
  if (type->results.count)
    op->types[op->schema->operand_slot_count] = type->results;
}

static void print_signature(Printer *p, const Op *op, Names args) {
  Values inputs = args.count ? NO_VALUES : op->operands;
  FOR_EACH (name, args)
    APPEND(p->ctx, inputs, op_group(op, name));
  print_function_type(p, types_of(inputs), types_of(op->results));
}

// @keyword(attr): an enumeration with no angle brackets. @quoted(attr): the same, as a string.
static void parse_keyword(Parser *p, OpParse *op, Names args) {
  const EnumInfo *enumeration = find_attr_slot(op->schema, args.at[0])->enumeration;
  give_attr(p, op, args.at[0], enum_attr(p->ctx, enumeration, parse_enum_value(p, enumeration)));
}

static void print_keyword(Printer *p, const Op *op, Names args) {
  print_enum_value(p, find_attr_slot(op->schema, args.at[0])->enumeration, op_int(op, args.at[0]));
}

static void print_quoted(Printer *p, const Op *op, Names args) {
  PRINT(p, "\"");
  print_keyword(p, op, args);
  PRINT(p, "\"");
}

// @symbol(attr): a string attribute, written as `@name`
static void parse_symbol(Parser *p, OpParse *op, Names args) {
  give_attr(p, op, args.at[0], string_attr(p->ctx, parse_symbol_name(p)));
}

static void print_symbol(Printer *p, const Op *op, Names args) {
  print_symbol_name(p, op_text(op, args.at[0]));
}

static bool at_symbol(const Parser *p) { return at_kind(p, TOKEN_SYMBOL); }

// @list(attr): nested arrays of integers, with no types
static void parse_list(Parser *p, OpParse *op, Names args) {
  give_attr(p, op, args.at[0], parse_attr(p));
}

static void print_untyped(Printer *p, const Attr *attr) {
  if (attr->kind != ATTR_ARRAY) {
    print_attr_without_type(p, attr);
    return;
  }
  PRINT(p, "[");
  for (int i = 0; i < attr->elements.count; i++) {
    PRINT(p, i ? ", " : "");
    print_untyped(p, attr->elements.at[i]);
  }
  PRINT(p, "]");
}

static void print_list(Printer *p, const Op *op, Names args) {
  print_untyped(p, op_attr(op, args.at[0]));
}

static bool at_bracket(const Parser *p) { return at_token(p, "["); }

const Directive common_directives[] = {
    {"type", parse_slot_types, print_slot_types, at_type},
    {"typed", parse_typed, print_typed, at_value},
    {"results", parse_results, print_results, at_type},
    {"signature", parse_signature, print_signature, NULL},
    {"keyword", parse_keyword, print_keyword, NULL},
    {"quoted", parse_keyword, print_quoted, NULL},
    {"symbol", parse_symbol, print_symbol, at_symbol},
    {"list", parse_list, print_list, at_bracket},
    {0},
};
