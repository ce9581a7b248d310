// Regions, blocks and ops.
#include "frontend/text/older/older.h"

static int slot_named(const OpParse *op, const char *name) {
  int slot = find_slot(op->schema, name);
  if (slot < 0)
    BUG("%s has no group named %s", op->schema->info->name, name);
  return slot;
}

void give_operands(Parser *p, OpParse *op, const char *slot, Operands operands) {
  Operands *given = &op->operands[slot_named(op, slot)];
  APPEND(p->ctx, *given, operands);
}

void give_types(Parser *p, OpParse *op, const char *slot, Types types) {
  Types *given = &op->types[slot_named(op, slot)];
  APPEND(p->ctx, *given, types);
}

_Noreturn static void given_twice(const Parser *p, const OpParse *op, const char *name) {
  error_at(p->ctx, op->loc, "the attribute '%s' is given twice", name);
}

void give_attr(Parser *p, OpParse *op, const char *name, const Attr *value) {
  if (find_attr(op->attrs, name))
    given_twice(p, op, name);
  PUSH(p->ctx, op->attrs, (NamedAttr){name, value});
}

Region *give_region(Parser *p, OpParse *op) {
  PUSH(p->ctx, op->regions, region_create(p->ctx));
  return LAST(op->regions);
}

void parse_attr_dict(Parser *p, OpParse *op) {
  if (!at_token(p, "{"))
    return;
  Map given = scratch_map(p->ctx);
  FOR_EACH (attr, op->attrs)
    map_add(&given, intern(p->ctx, attr.name));
  FOR_EACH (attr, parse_dict(p)) {
    if (map_get(&given, attr.name))
      given_twice(p, op, attr.name);
    PUSH(p->ctx, op->attrs, attr);
  }
}

void parse_keyword_attr_dict(Parser *p, OpParse *op) {
  if (!consume(p, "attributes"))
    return;
  if (!at_token(p, "{"))
    expected(p, "'{'");
  parse_attr_dict(p, op);
}

void parse_typed_operands(Parser *p, OpParse *op, const char *slot) {
  Operands operands = parse_operands(p);
  if (!operands.count)
    return;
  expect(p, ":");
  Types types = parse_types(p);
  if (types.count != operands.count)
    error_at(p->ctx, operands.at[0].loc, "expected %d type%s for these operands, but found %d",
             operands.count, plural(operands.count), types.count);
  give_operands(p, op, slot, operands);
  give_types(p, op, slot, types);
}

void parse_mixed_list(Parser *p, OpParse *op, const char *slot, const char *open,
                      const char *close) {
  Ints constants = {0};
  FOR_EACH_ITEM (p, open, close) {
    bool dynamic = at_kind(p, TOKEN_VALUE);
    if (dynamic)
      give_operands(p, op, slot, OPERANDS(parse_operand(p)));
    PUSH(p->ctx, constants, dynamic ? DYNAMIC : parse_integer(p));
  }
  give_attr(p, op, op->schema->slots.at[slot_named(op, slot)].static_attr,
            i64_array_attr(p->ctx, constants));
}

Arguments parse_assignments(Parser *p, OpParse *op, const char *slot) {
  Arguments args = {0};
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, args, parse_argument_name(p));
    expect(p, "=");
    give_operands(p, op, slot, OPERANDS(parse_operand(p)));
  }
  return args;
}

static void define_argument(Parser *p, Block *block, Argument arg) {
  block_add_arg(block, arg.type);
  define_values(p, (Bytes){arg.name, strlen(arg.name)}, arg.loc,
                DROP(block->args, block->args.count - 1));
}

// label := '^' name ['(' argument, ... ')'] ':'
static Block *parse_block_label(Parser *p) {
  Block *block = define_block(p);
  if (at_token(p, "("))
    FOR_EACH_ITEM (p, "(", ")")
      define_argument(p, block, parse_argument(p));
  expect(p, ":");
  return block;
}

// region := '{' op* (label op*)* '}'
static void parse_blocks(Parser *p, const OpInfo *owner, Region *region, Arguments args) {
  expect(p, "{");
  enter_nesting(p);
  open_scope(p, owner->traits & ISOLATED);
  if (args.count && at_kind(p, TOKEN_BLOCK))
    PARSE_ERROR(p, "the first block has named arguments already, so it cannot have a label");
  if (args.count || !(at_kind(p, TOKEN_BLOCK) || at_token(p, "}")))
    region_add_block(region, block_create(p->ctx, NO_TYPES));
  FOR_EACH (arg, args)
    define_argument(p, region->blocks.at[0], arg);
  while (!at_token(p, "}")) {
    if (at_kind(p, TOKEN_BLOCK))
      region_add_block(region, parse_block_label(p));
    else
      parse_op(p, LAST(region->blocks));
  }
  close_scope(p);
  leave_nesting(p);
  advance(p);
}

static void add_implicit_terminator(Parser *p, const OpParse *op, Block *block) {
  if (block->last && has_trait(block->last, TERMINATOR))
    return;
  Op *terminator = op_create(p->ctx, op->schema->info->terminator, (OpParts){.loc = op->loc});
  FOR_EACH (region, terminator->regions)
    region_add_block(region, block_create(p->ctx, NO_TYPES));
  op_insert(terminator, block, NULL);
}

Region *parse_region(Parser *p, OpParse *op, Arguments args) {
  const OpInfo *info = op->schema->info;
  Region *region = give_region(p, op);
  parse_blocks(p, info, region, args);
  if (!region->blocks.count && info->traits & (IMPLICIT_TERMINATOR | NO_TERMINATOR))
    region_add_block(region, block_create(p->ctx, NO_TYPES));
  if (info->traits & IMPLICIT_TERMINATOR)
    add_implicit_terminator(p, op, LAST(region->blocks));
  return region;
}

_Noreturn static void unknown_op(const Parser *p, Loc loc, const char *name) {
  size_t prefix = strcspn(name, ".");
  const Dialect *own = find_dialect(name, prefix);
  Names known = {0};
  FOR_EACH (dialect, all_dialects())
    for (int i = 0; i < dialect->op_count; i++)
      PUSH(p->ctx, known, dialect->ops[i].name);
  const char *hint = suggestion(p->ctx, name, known);
  if (!own && name[prefix])
    error_at(p->ctx, loc, "'%s' is from the dialect '%.*s', which mlirc does not support%s", name,
             (int)prefix, name, hint);
  error_at(p->ctx, loc, "unknown op '%s'%s", name, hint);
}

// What an op's name, as it is written, may stand for.
typedef struct {
  const char *name;
  const OpSchema *schema; // NULL if only older releases have it
  Rules rules;
} Spelling;

// A name with no dialect is one of builtin or func.
static const Spelling *op_spelling(const Parser *p) {
  Context *ctx = p->ctx;
  if (!at_kind(p, TOKEN_WORD) && !at_kind(p, TOKEN_STRING))
    expected(p, "an op");
  const char *written = token_text(p);
  Spelling *spelling = map_get(&p->file->spellings, written);
  if (spelling)
    return spelling;
  Parser at_name = *p;
  const char *name = intern(ctx, renamed_op(parse_word_or_string(&at_name)));
  const OpInfo *info = find_op(ctx, name);
  FOR_EACH (dialect, NAMES("builtin", "func"))
    if (!info)
      info = find_op(ctx, intern(ctx, format(ctx, "%s.%s", dialect, name)));
  p->file->is_before_16 |= ends_with_15(written);
  spelling = NEW(&p->file->arena, Spelling);
  *spelling = (Spelling){name, info ? op_schema(ctx, info->code) : NULL,
                         rules_for(ctx, at_kind(p, TOKEN_STRING) ? written : name)};
  if (!info && !spelling->rules.count && !rules_for(ctx, name).count)
    unknown_op(p, here(p), name);
  map_put(&p->file->spellings, written, spelling);
  return spelling;
}

// Divides the operands as `operandSegmentSizes` says, and drops that attribute.
static void apply_segment_sizes(Parser *p, const OpParse *op, OpParts *parts) {
  const Attr *attr = NULL;
  parts->attrs = (NamedAttrs){0};
  FOR_EACH (entry, op->attrs) {
    if (same_text(entry.name, "operandSegmentSizes") ||
        same_text(entry.name, "operand_segment_sizes"))
      attr = entry.value;
    else
      PUSH(p->ctx, parts->attrs, entry);
  }
  if (!op->schema->segmented || parts->groups.count || (!attr && !parts->operands.count))
    return;
  Values rest = parts->operands;
  bool listed = attr && (attr->kind != ATTR_DENSE || element_count(attr->type) <= MAX_RANK);
  Ints sizes = listed ? attr_ints(attr) : (Ints){0};
  FOR_EACH (size, sizes) {
    if (size < 0 || size > rest.count)
      break;
    PUSH(p->ctx, parts->groups, SLICE(rest, 0, size));
    rest = DROP(rest, (int)size);
  }
  if (rest.count || parts->groups.count != op->schema->operand_slot_count)
    error_at(p->ctx, op->loc,
             "'%s' needs 'operandSegmentSizes' with %d sizes that add up to its %d operands",
             op->schema->info->name, op->schema->operand_slot_count, parts->operands.count);
  parts->operands = NO_VALUES;
}

// generic := '(' operands ')' ['[' successors ']'] ['<' dict '>'] ['(' regions ')'] [dict] ':' type
static OpParts parse_generic_form(Parser *p, OpParse *op) {
  expect(p, "(");
  Operands operands = parse_operands(p);
  expect(p, ")");
  if (at_token(p, "["))
    FOR_EACH_ITEM (p, "[", "]")
      PUSH(p->ctx, op->successors, parse_successor(p));
  if (consume(p, "<")) {
    parse_attr_dict(p, op);
    expect(p, ">");
  }
  if (at_token(p, "("))
    FOR_EACH_ITEM (p, "(", ")")
      parse_blocks(p, op->schema->info, give_region(p, op), (Arguments){0});
  parse_attr_dict(p, op);
  upgrade_generic_attrs(p, op);
  expect(p, ":");
  Loc type_loc = here(p);
  const Type *type = parse_function_type(p);
  if (type->inputs.count != operands.count)
    error_at(p->ctx, type_loc, "expected %d operand type%s, but found %d", operands.count,
             plural(operands.count), type->inputs.count);
  return (OpParts){.operands = resolve_operands(p, operands, type->inputs), .types = type->results};
}

static Values resolve_slot(Parser *p, const OpParse *op, int slot, const Type *inferred) {
  Operands operands = op->operands[slot];
  Types types = op->types[slot];
  for (bool written = types.count; !written && inferred && types.count < operands.count;)
    PUSH(p->ctx, types, inferred);
  if (types.count != operands.count)
    error_at(p->ctx, operands.count ? operands.at[0].loc : op->loc,
             "'%s' has %d operand%s for '%s', but %d fitting type%s", op->schema->info->name,
             operands.count, plural(operands.count), op->schema->slots.at[slot].name, types.count,
             plural(types.count));
  return resolve_operands(p, operands, types);
}

static OpParts parse_custom_form(Parser *p, OpParse *op) {
  const OpSchema *schema = op->schema;
  void (*parse)(Parser *, OpParse *) = schema->info->parse;
  op->operands = NEW_ARRAY(&p->ctx->scratch, Operands, schema->slots.count);
  op->types = NEW_ARRAY(&p->ctx->scratch, Types, schema->slots.count);
  if (!parse && !schema->info->syntax)
    error_at(p->ctx, op->loc, "'%s' has only the generic form", schema->info->name);
  (parse ? parse : parse_by_syntax)(p, op);

  Types inferred = ZEROED(p->ctx, Types, schema->slots.count);
  for (int i = 0; i < inferred.count; i++)
    inferred.at[i] = op->types[i].count ? op->types[i].at[0] : NULL;
  infer_slot_types(p->ctx, schema, op->attrs, inferred);
  OpParts parts = {0};
  for (int i = 0; i < inferred.count; i++) {
    if (i < schema->operand_slot_count)
      PUSH(p->ctx, parts.groups, resolve_slot(p, op, i, inferred.at[i]));
    else if (op->types[i].count)
      APPEND(p->ctx, parts.types, op->types[i]);
    else if (inferred.at[i] && schema->slots.at[i].arity == ARITY_ONE)
      PUSH(p->ctx, parts.types, inferred.at[i]);
  }
  return parts;
}

// results := ('%' name [':' count]), ... '='
static ResultNames parse_result_names(Parser *p) {
  ResultNames names = {0};
  if (!at_kind(p, TOKEN_VALUE))
    return names;
  do {
    if (!at_kind(p, TOKEN_VALUE))
      expected(p, "a value such as %name");
    ResultName name = {{p->token.at, p->token.size}, here(p), 1};
    advance(p);
    if (consume(p, ":"))
      name.count = parse_integer(p);
    if (name.count < 1 || name.count > INT32_MAX)
      error_at(p->ctx, name.loc, "a name must stand for at least one result");
    PUSH(p->ctx, names, name);
  } while (consume(p, ","));
  expect(p, "=");
  return names;
}

static void bind_results(Parser *p, const char *op_name, Values results, ResultNames names) {
  int64_t named = 0;
  FOR_EACH (name, names)
    named += name.count;
  if (named && named != results.count)
    error_at(p->ctx, names.at[0].loc, "'%s' has %d result%s, but %lld named", op_name,
             results.count, plural(results.count), (long long)named);
  FOR_EACH (name, names) {
    define_values(p, name.text, name.loc, SLICE(results, 0, name.count));
    results = DROP(results, (int)name.count);
  }
}

// `%a, %b = %x, %y`, with which an upgrade puts results in their older order.
static void bind_reordered(Parser *p, const Op *op, ResultNames names) {
  Values values = {0};
  FOR_EACH (operand, parse_operands(p))
    LIST_PUSH(&p->file->arena, values, operand.value);
  skip_location(p);
  bind_results(p, op_name(op), values, names);
}

static Op *parse_op_after_name(Parser *p, const OpSchema *schema) {
  bool generic = at_kind(p, TOKEN_STRING);
  OpParse state = {schema, .loc = here(p)};
  advance(p);
  OpParts parts = (generic ? parse_generic_form : parse_custom_form)(p, &state);
  apply_segment_sizes(p, &state, &parts);
  parts.loc = state.loc;
  parts.regions = state.regions;
  parts.successors = state.successors;
  skip_location(p);
  return op_create(p->ctx, schema->info->code, parts);
}

// An older op is only rewritten, and the next call reads the new text.
static void parse_or_rewrite_op(Parser *p, Block *block) {
  ResultNames names = parse_result_names(p);
  if (p->splice && at_kind(p, TOKEN_VALUE) && block->last) {
    bind_reordered(p, block->last, names);
    return;
  }
  if (skip_transform_op(p))
    return;
  const Spelling *spelling = op_spelling(p);
  if (spelling->rules.count && rewrite_older_op(p, spelling->rules, names))
    return;
  if (!spelling->schema)
    PARSE_ERROR(p, "'%s' is from an older release, and mlirc does not know this form of it",
                spelling->name);
  Op *op = parse_op_after_name(p, spelling->schema);
  op_insert(op, block, NULL);
  bind_results(p, op_name(op), op->results, names);
  if (op->regions.count)
    upgrade_structure(p, op);
}

void parse_op(Parser *p, Block *block) {
  ArenaMark mark = arena_mark(&p->ctx->scratch);
  parse_or_rewrite_op(p, block);
  // The text of an upgrade is in the scratch arena.
  if (!p->splice)
    arena_release(&p->ctx->scratch, mark);
  forget_text_so_far(p);
}
