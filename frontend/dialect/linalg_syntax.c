// The custom forms of the structured ops.
#include "frontend/dialect/linalg_hooks.h"

static void parse_operand_clause(Parser *p, OpParse *op, const char *keyword, const char *slot) {
  if (!consume(p, keyword))
    return;
  expect(p, "(");
  parse_typed_operands(p, op, slot);
  expect(p, ")");
}

static void parse_ins_and_outs(Parser *p, OpParse *op) {
  parse_operand_clause(p, op, "ins", "inputs");
  parse_operand_clause(p, op, "outs", "outputs");
}

static void print_ins_and_outs(Printer *p, const Op *op) {
  for (int slot = 0; slot < 2; slot++) {
    if (!op_slot(op, slot).count)
      continue;
    PRINT(p, slot ? " outs(" : " ins(");
    print_typed_values(p, op_slot(op, slot));
    PRINT(p, ")");
  }
}

static void parse_arrow_results(Parser *p, OpParse *op) {
  if (consume(p, "->"))
    give_types(p, op, "results", parse_result_types(p));
}

static void print_arrow_results(Printer *p, const Op *op) {
  if (!op->results.count)
    return;
  PRINT(p, " -> ");
  print_result_types(p, types_of(op->results));
}

// The custom form has strings where the generic form has enumerations.
static const Attr *respell_iterators(const Attr *list) {
  const EnumInfo *info = find_enum("iterator_type");
  Attrs respelt = {0};
  FOR_EACH (item, list->elements) {
    const EnumCase *known = item->kind == ATTR_STRING ? find_enum_case(info, item->bytes.at) : NULL;
    PUSH(list->ctx, respelt, known ? enum_attr(list->ctx, info, known->value) : item);
  }
  return list->kind == ATTR_ARRAY ? array_attr(list->ctx, respelt) : list;
}

// dictionary [ins(...)] [outs(...)] [attrs = dictionary] region [-> types]
void parse_linalg_generic(Parser *p, OpParse *op) {
  const Attr *traits = parse_attr(p);
  if (traits->kind != ATTR_DICT)
    error_at(p->ctx, op->loc, "expected a dictionary with indexing_maps and iterator_types");
  FOR_EACH (entry, traits->entries)
    give_attr(p, op, entry.name,
              same_text(entry.name, "iterator_types") ? respell_iterators(entry.value)
                                                      : entry.value);
  parse_ins_and_outs(p, op);
  if (consume(p, "attrs")) {
    expect(p, "=");
    parse_attr_dict(p, op);
  }
  parse_region(p, op, (Arguments){0});
  parse_arrow_results(p, op);
}

void print_linalg_generic(Printer *p, const Op *op) {
  Attrs iterators = {0};
  FOR_EACH (kind, op_ints(op, "iterator_types"))
    PUSH(p->ctx, iterators, string_attr(p->ctx, find_enum("iterator_type")->cases[kind].name));
  NamedAttrs own = {0}, others = {0};
  FOR_EACH (attr, op->attrs) {
    if (same_text(attr.name, "iterator_types"))
      attr.value = array_attr(p->ctx, iterators);
    if (find_attr_slot(op->schema, attr.name))
      PUSH(p->ctx, own, attr);
    else
      PUSH(p->ctx, others, attr);
  }
  PRINT(p, " ", dict_attr(p->ctx, own));
  print_ins_and_outs(p, op);
  if (others.count)
    PRINT(p, " attrs = ", dict_attr(p->ctx, others));
  PRINT(p, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_SHOWN);
  print_arrow_results(p, op);
}

// The attributes that a named op writes as `name = value`, before its dictionary.
#define LEADING_ATTRS "kind", "indexing_maps"

// [kind = ...] [indexing_maps = [...]] [<{...}>] [{...}] ins(...) outs(...) [{...}] [-> types]
void parse_linalg_named(Parser *p, OpParse *op) {
  FOR_EACH (name, NAMES(LEADING_ATTRS)) {
    if (find_attr_slot(op->schema, name) && consume(p, name)) {
      expect(p, "=");
      give_attr(p, op, name, parse_attr(p));
    }
  }
  if (consume(p, "<")) {
    parse_attr_dict(p, op);
    expect(p, ">");
  }
  parse_attr_dict(p, op);
  parse_ins_and_outs(p, op);
  parse_attr_dict(p, op);
  parse_arrow_results(p, op);
  give_named_body(p, op);
}

void print_linalg_named(Printer *p, const Op *op) {
  Names shown = NAMES("linalg.memoized_indexing_maps");
  FOR_EACH (name, NAMES(LEADING_ATTRS)) {
    if (find_attr_slot(op->schema, name) && op_attr(op, name)) {
      PRINT(p, " ", name, " = ", op_attr(op, name));
      PUSH(p->ctx, shown, name);
    }
  }
  print_attr_dict(p, op, shown);
  print_ins_and_outs(p, op);
  print_arrow_results(p, op);
}

// `{ arith.addf {...} }`: a body of one op.
typedef struct {
  const OpInfo *info;
  NamedAttrs attrs;
} Payload;

static Payload parse_payload(Parser *p) {
  Loc loc = here(p);
  const char *name = parse_word_or_string(p);
  Payload payload = {.info = find_op(p->ctx, name)};
  if (!payload.info)
    error_at(p->ctx, loc, "unknown op '%s'", name);
  if (at_token(p, "{"))
    payload.attrs = parse_dict(p);
  expect(p, "}");
  return payload;
}

// A reduction's op gets the accumulator first; a map's gets only the inputs.
static void give_payload_body(Parser *p, OpParse *op, Payload payload) {
  if (op->types[1].count != 1)
    error_at(p->ctx, op->loc, "expected one output for a body of one op");
  Builder b = builder_at_end(give_scalar_block(p, op), op->loc);
  Value *output = LAST(b.block->args);
  Values operands = op->schema->info->code == OP_LINALG_REDUCE ? VALUES(output) : NO_VALUES;
  APPEND(p->ctx, operands, SLICE(b.block->args, 0, op->types[0].count));
  Op *only =
      BUILD(&b, payload.info->code, operands, .types = TYPES(output->type), .attrs = payload.attrs);
  BUILD(&b, OP_LINALG_YIELD, only->results);
}

// Older releases gave the body of linalg.map no argument for its output.
static void parse_written_body(Parser *p, OpParse *op) {
  Arguments args = {0};
  FOR_EACH_ITEM (p, "(", ")")
    PUSH(p->ctx, args, parse_argument(p));
  Blocks blocks = parse_region(p, op, args)->blocks;
  if (op->schema->info->code == OP_LINALG_MAP && blocks.count && op->types[1].count &&
      blocks.at[0]->args.count == op->types[0].count)
    block_add_arg(blocks.at[0], scalar_of(op->types[1].at[0]));
}

// [payload] ins(...) outs(...) [name = [1, 2]] [{...}] [(arguments) region]
// The results are the tensors among the outputs.
void parse_linalg_inferred(Parser *p, OpParse *op) {
  bool written = op->schema->info->linalg->body == BODY_WRITTEN;
  Payload payload = written && consume(p, "{") ? parse_payload(p) : (Payload){0};
  parse_attr_dict(p, op);
  parse_ins_and_outs(p, op);
  FOR_EACH (type, op->types[1])
    if (is_tensor(type))
      give_types(p, op, "results", TYPES(type));
  FOR_EACH (slot, op->schema->attrs) {
    expect(p, slot.name);
    expect(p, "=");
    give_attr(p, op, slot.name, i64_array_attr(p->ctx, parse_integer_list(p)));
  }
  parse_attr_dict(p, op);
  if (payload.info)
    give_payload_body(p, op, payload);
  else if (written)
    parse_written_body(p, op);
  else
    give_named_body(p, op);
}

void print_linalg_inferred(Printer *p, const Op *op) {
  Names shown = {0};
  print_ins_and_outs(p, op);
  FOR_EACH (slot, op->schema->attrs) {
    PRINT(p, " ", slot.name, " = [", op_ints(op, slot.name), "]");
    PUSH(p->ctx, shown, slot.name);
  }
  print_attr_dict(p, op, shown);
  if (info_of(op)->linalg->body != BODY_WRITTEN)
    return;
  PRINT(p, " (");
  print_arguments(p, op_body(op, 0)->args);
  PRINT(p, ") ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
}
