// Reads an op's custom form by following its row's syntax.
#include "frontend/ir/constraint.h"
#include "frontend/text/parser_internal.h"
#include "frontend/text/syntax.h"

static const Slot *slot_of(const OpParse *op, const Element *element) {
  return &op->schema->slots.at[element->slot];
}

static bool in_angles(const EnumInfo *enumeration) {
  return enumeration->mnemonic && !enumeration->is_bare;
}

static bool starts_attr(const Parser *p, const AttrSlot *slot) {
  if (!slot->class && in_angles(slot->enumeration))
    return at_token(p, "<") || at_kind(p, TOKEN_HASH);
  if (!slot->class)
    return at_kind(p, TOKEN_WORD) && find_enum_case(slot->enumeration, token_text(p));
  switch (slot->class->matches ? ATTR_OPAQUE : slot->class->kind) {
  case ATTR_INTEGER: return at_kind(p, TOKEN_INTEGER) || at_token(p, "-");
  case ATTR_STRING: return at_kind(p, TOKEN_STRING);
  case ATTR_SYMBOL: return at_kind(p, TOKEN_SYMBOL);
  case ATTR_TYPE: return at_type(p);
  default: return at_token(p, "[") || at_kind(p, TOKEN_HASH);
  }
}

static bool starts(const Parser *p, const OpParse *op, const Element *element) {
  switch (element->kind) {
  case ELEMENT_LITERAL: return at_token(p, element->text);
  case ELEMENT_OPERANDS:
    return slot_of(op, element)->static_attr ? at_token(p, "[") : at_kind(p, TOKEN_VALUE);
  case ELEMENT_ATTR: return starts_attr(p, find_attr_slot(op->schema, element->names.at[0]));
  case ELEMENT_REGION: return at_token(p, "{");
  case ELEMENT_SUCCESSOR: return at_kind(p, TOKEN_BLOCK);
  case ELEMENT_DIRECTIVE: return element->directive->starts(p);
  default: BUG("the syntax of %s has a group that nothing leads", op->schema->info->name);
  }
}

static const Attr *parse_enum_attr(Parser *p, const EnumInfo *enumeration) {
  if (at_kind(p, TOKEN_HASH))
    return parse_attr(p);
  if (in_angles(enumeration))
    expect(p, "<");
  int64_t value = parse_enum_value(p, enumeration);
  if (in_angles(enumeration))
    expect(p, ">");
  return enum_attr(p->ctx, enumeration, value);
}

// The slot says what the attribute is, so the text leaves that out.
static const Attr *parse_slot_attr(Parser *p, const AttrSlot *slot) {
  const AttrClass *class = slot->class;
  if (!class)
    return parse_enum_attr(p, slot->enumeration);
  if (class->matches)
    return parse_attr(p);
  if (class->kind == ATTR_UNIT)
    return unit_attr(p->ctx);
  const Type *type = find_type_class(class->type ? class->type : "i8")->only(p->ctx);
  if (class->kind != ATTR_DENSE_ARRAY)
    return parse_attr_of_type(p, class->type || class->kind == ATTR_STRING ? type : NULL);
  Attr array = {.kind = ATTR_DENSE_ARRAY, .type = type};
  FOR_EACH_ITEM (p, "[", "]")
    PUSH(p->ctx, array.ints, parse_attr_of_type(p, type)->integer);
  return make_attr(p->ctx, array);
}

static void parse_operand_slot(Parser *p, OpParse *op, const Slot *slot) {
  Operands *given = &op->operands[slot - op->schema->slots.at];
  if (slot->static_attr)
    parse_mixed_list(p, op, slot->name, "[", "]");
  else if (slot->arity == ARITY_MANY)
    APPEND(p->ctx, *given, parse_operands(p));
  else if (slot->arity == ARITY_ONE || at_kind(p, TOKEN_VALUE))
    PUSH(p->ctx, *given, parse_operand(p));
}

// successor := '^' name ['(' operands ':' types ')']
static void parse_successor_slot(Parser *p, OpParse *op, const char *name) {
  PUSH(p->ctx, op->successors, parse_successor(p));
  if (consume(p, "(")) {
    PartSlots slots = op->schema->successors;
    parse_typed_operands(p, op, slots.at[find_part(slots, name)].operands);
    expect(p, ")");
  }
}

static void parse_region_slot(Parser *p, OpParse *op, const char *name) {
  bool many = op->schema->regions.at[find_part(op->schema->regions, name)].many;
  for (bool more = !many || at_token(p, "{"); more; more = many && consume(p, ","))
    parse_region(p, op, (Arguments){0});
}

static void parse_sequence(Parser *p, OpParse *op, Elements elements);

static void parse_optional(Parser *p, OpParse *op, const Element *group) {
  if (starts(p, op, group->body.at)) {
    parse_sequence(p, op, group->body);
    return;
  }
  FOR_EACH (skipped, group->body)
    if (skipped.kind == ELEMENT_REGION)
      give_region(p, op);
  parse_sequence(p, op, group->otherwise);
}

static void parse_clauses(Parser *p, OpParse *op, Elements clauses) {
  uint64_t seen = 0;
  for (int i = 0; i < clauses.count; i++) {
    if (!starts(p, op, clauses.at[i].body.at))
      continue;
    if (seen & dim_bit(i))
      PARSE_ERROR(p, "this clause is given twice");
    seen |= dim_bit(i);
    parse_sequence(p, op, clauses.at[i].body);
    i = -1;
  }
}

static void parse_element(Parser *p, OpParse *op, const Element *element) {
  const char *name = element->names.count ? element->names.at[0] : NULL;
  switch (element->kind) {
  case ELEMENT_LITERAL: expect(p, element->text); break;
  case ELEMENT_OPERANDS: parse_operand_slot(p, op, slot_of(op, element)); break;
  case ELEMENT_ATTR:
    give_attr(p, op, name, parse_slot_attr(p, find_attr_slot(op->schema, name)));
    break;
  case ELEMENT_REGION: parse_region_slot(p, op, name); break;
  case ELEMENT_SUCCESSOR: parse_successor_slot(p, op, name); break;
  case ELEMENT_ATTR_DICT: parse_attr_dict(p, op); break;
  case ELEMENT_KEYWORD_ATTR_DICT: parse_keyword_attr_dict(p, op); break;
  case ELEMENT_DIRECTIVE: element->directive->parse(p, op, element->names); break;
  case ELEMENT_OPTIONAL: parse_optional(p, op, element); break;
  case ELEMENT_CLAUSES: parse_clauses(p, op, element->body); break;
  }
}

static void parse_sequence(Parser *p, OpParse *op, Elements elements) {
  for (int i = 0; i < elements.count; i++)
    parse_element(p, op, &elements.at[i]);
}

void parse_by_syntax(Parser *p, OpParse *op) {
  parse_sequence(p, op, op_syntax(p->ctx, op->schema)->elements);
}
