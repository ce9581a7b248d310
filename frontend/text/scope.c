// The names of values and blocks. Either may be used before it is defined, so a use can get a
// placeholder, which the definition replaces or adopts.
#include "frontend/text/parser_internal.h"

#include <stdlib.h>

typedef struct {
  Value *placeholder;
  int64_t number;
  Loc loc;
} Forward;

typedef struct {
  const char *name;
  Values values;
  LIST(Forward) forwards;
} Binding;

typedef struct {
  const char *name;
  Block *block;
  Loc first_use;
  bool defined;
} Label;

// One for each region. Values are looked up in the nearest isolated one.
struct Scope {
  Scope *outer, *isolated;
  Map bindings, labels;
  LIST(Binding *) defined, awaited;
  LIST(Label *) all_labels;
};

void open_scope(Parser *p, bool isolated) {
  Scope *scope = NEW(&p->ctx->scratch, Scope);
  scope->outer = p->scope;
  scope->isolated = isolated ? scope : p->scope->isolated;
  scope->bindings = scope->labels = scratch_map(p->ctx);
  p->scope = scope;
}

void close_scope(Parser *p) {
  const Scope *scope = p->scope;
  FOR_EACH (label, scope->all_labels)
    if (!label->defined)
      error_at(p->ctx, label->first_use, "the block '%s' is not defined in this region",
               label->name);
  FOR_EACH (binding, scope->awaited)
    FOR_EACH (forward, binding->forwards)
      error_at(p->ctx, forward.loc, "the value '%s' is not defined here", binding->name);
  FOR_EACH (binding, scope->defined)
    binding->values = NO_VALUES;
  p->scope = scope->outer;
}

static Binding *binding_of(Parser *p, const char *name) {
  Map *bindings = &p->scope->isolated->bindings;
  Binding *binding = map_get(bindings, name);
  if (!binding) {
    binding = NEW(&p->ctx->scratch, Binding);
    binding->name = name;
    map_put(bindings, name, binding);
  }
  return binding;
}

static Value *numbered_value(Parser *p, const Binding *binding, int64_t number, Loc loc) {
  if (number >= binding->values.count)
    error_at(p->ctx, loc, "'%s' has only %d result%s", binding->name, binding->values.count,
             plural(binding->values.count));
  return binding->values.at[number];
}

void define_values(Parser *p, const char *name, Loc loc, Values values) {
  Binding *binding = binding_of(p, name);
  if (binding->values.count)
    error_at(p->ctx, loc, "the value '%s' is already defined", name);
  binding->values = values;
  PUSH(p->ctx, p->scope->defined, binding);
  FOR_EACH (forward, binding->forwards) {
    Value *value = numbered_value(p, binding, forward.number, forward.loc);
    const Type *used = forward.placeholder->type;
    if (used && used != value->type)
      error_at(p->ctx, loc, "'%s' is defined as %s, but was used as %s", name,
               type_text(value->type), type_text(used));
    replace_uses(forward.placeholder, value);
    // An op that is still being read may hold the placeholder; see resolve_operands.
    map_put(&p->file->notes, forward.placeholder, value);
  }
  binding->forwards.count = 0;
}

static Value *placeholder_for(Parser *p, Binding *binding, int64_t number, Loc loc) {
  FOR_EACH (forward, binding->forwards)
    if (forward.number == number)
      return forward.placeholder;
  Value *placeholder = NEW(&p->ctx->scratch, Value);
  PUSH(p->ctx, binding->forwards, (Forward){placeholder, number, loc});
  PUSH(p->ctx, p->scope->isolated->awaited, binding);
  return placeholder;
}

// operand := '%' name ['#' number]
Operand parse_operand(Parser *p) {
  Argument name = parse_argument_name(p);
  Binding *binding = binding_of(p, name.name);
  int64_t number = 0;
  if (at_kind(p, TOKEN_HASH) && p->token.at[1] >= '0' && p->token.at[1] <= '9') {
    number = strtoll(p->token.at + 1, NULL, 10);
    advance(p);
  }
  Value *value = binding->values.count ? numbered_value(p, binding, number, name.loc)
                                       : placeholder_for(p, binding, number, name.loc);
  return (Operand){value, name.loc};
}

Operands parse_operands(Parser *p) {
  Operands operands = {0};
  if (!at_kind(p, TOKEN_VALUE))
    return operands;
  do
    PUSH(p->ctx, operands, parse_operand(p));
  while (consume(p, ","));
  return operands;
}

Values resolve_operands(Parser *p, Operands operands, Types types) {
  Values values = ZEROED(p->ctx, Values, operands.count);
  for (int i = 0; i < operands.count; i++) {
    Value *value = operands.at[i].value;
    if (!value->op && !value->block && map_get(&p->file->notes, value))
      value = map_get(&p->file->notes, value);
    if (value->type && value->type != types.at[i])
      error_at(p->ctx, operands.at[i].loc, "this value is used as %s, but its type is %s",
               type_text(types.at[i]), type_text(value->type));
    value->type = types.at[i];
    values.at[i] = value;
  }
  return values;
}

Argument parse_argument_name(Parser *p) {
  if (!at_kind(p, TOKEN_VALUE))
    expected(p, "a value such as %name");
  Argument argument = {token_text(p), here(p), NULL};
  advance(p);
  return argument;
}

Argument parse_argument(Parser *p) {
  Argument argument = parse_argument_name(p);
  expect(p, ":");
  argument.type = parse_type(p);
  skip_location(p);
  return argument;
}

static Label *parse_label(Parser *p) {
  if (!at_kind(p, TOKEN_BLOCK))
    expected(p, "a block such as ^name");
  const char *name = token_text(p);
  Label *label = map_get(&p->scope->labels, name);
  if (!label) {
    label = NEW(&p->ctx->scratch, Label);
    *label = (Label){name, block_create(p->ctx, NO_TYPES), here(p), false};
    map_put(&p->scope->labels, name, label);
    PUSH(p->ctx, p->scope->all_labels, label);
  }
  advance(p);
  return label;
}

Block *parse_successor(Parser *p) { return parse_label(p)->block; }

Block *define_block(Parser *p) {
  Loc loc = here(p);
  Label *label = parse_label(p);
  if (label->defined)
    error_at(p->ctx, loc, "the block '%s' is already defined", label->name);
  label->defined = true;
  return label->block;
}
