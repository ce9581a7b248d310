// The names of values and blocks. Either may be used before it is defined, so a use can get a
// placeholder, which the definition replaces or adopts.
#include "frontend/text/parser_internal.h"

#include <stdlib.h>

typedef struct Forward {
  Value placeholder; // first, so that one can be cast to the other
  Value *definition;
  int64_t number;
  Loc loc;
  struct Forward *next;
} Forward;

typedef struct Binding {
  union {
    Value **values;    // if it has a count
    Forward *forwards; // until then
  };
  struct Binding *next_defined; // in its scope
  int count, name_size;
  char name[];
} Binding;

typedef struct {
  const char *name;
  Block *block;
  Loc first_use;
  bool defined;
} Label;

// One for each region. Values are looked up in the nearest isolated one. Their names are too many
// and too short-lived to intern, so that has a hash table of its own.
struct Scope {
  Scope *outer, *isolated;
  ArenaMark mark;
  Binding **table;
  size_t count, capacity;
  Binding *defined;
  LIST(Binding *) awaited;
  Map labels;
  LIST(Label *) all_labels;
};

void open_scope(Parser *p, bool isolated) {
  Arena *arena = &p->file->scopes;
  ArenaMark mark = isolated ? arena_mark(arena) : (ArenaMark){0};
  // No one needs the scope once its op has been read.
  Scope *scope = NEW(&p->ctx->scratch, Scope);
  *scope =
      (Scope){p->scope, isolated ? scope : p->scope->isolated, mark, .labels = {.arena = arena}};
  p->scope = scope;
}

void close_scope(Parser *p) {
  const Scope *scope = p->scope;
  FOR_EACH (label, scope->all_labels)
    if (!label->defined)
      error_at(p->ctx, label->first_use, "the block '%s' is not defined in this region",
               label->name);
  FOR_EACH (binding, scope->awaited)
    for (const Forward *forward = binding->count ? NULL : binding->forwards; forward;
         forward = forward->next)
      if (!forward->next)
        error_at(p->ctx, forward->loc, "the value '%.*s' is not defined here", binding->name_size,
                 binding->name);
  if (scope->isolated == scope)
    arena_release(&p->file->scopes, scope->mark);
  else
    for (Binding *binding = scope->defined; binding; binding = binding->next_defined)
      binding->count = 0, binding->forwards = NULL;
  p->scope = scope->outer;
}

// Names are short, so this beats a call of memcmp.
static bool is_named(const Binding *binding, const char *name, size_t size) {
  if ((size_t)binding->name_size != size)
    return false;
  while (size && binding->name[size - 1] == name[size - 1])
    size--;
  return !size;
}

// Names that differ in the last digit are used together, so their places are neighbours. Longer
// steps after a collision keep such runs from joining up.
static Binding **place_in_table(const Scope *scope, const char *name, size_t size) {
  size_t hash = hash_bytes(name, size - 1);
  for (size_t i = hash + (size_t)name[size - 1];; i += hash >> 32 | 1) {
    Binding **place = &scope->table[i & (scope->capacity - 1)];
    if (!*place || is_named(*place, name, size))
      return place;
  }
}

static void grow_table(Arena *arena, Scope *scope) {
  enum { FIRST_CAPACITY = 64 };
  Binding **old = scope->table;
  size_t old_capacity = scope->capacity;
  scope->capacity = old ? 4 * old_capacity : FIRST_CAPACITY;
  scope->table = NEW_ARRAY(arena, Binding *, scope->capacity);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i])
      *place_in_table(scope, old[i]->name, (size_t)old[i]->name_size) = old[i];
  discard_pages(old, old_capacity * sizeof(Binding *));
}

static Binding *binding_of(Parser *p, Bytes name) {
  Arena *arena = &p->file->scopes;
  Scope *scope = p->scope->isolated;
  if (2 * scope->count >= scope->capacity)
    grow_table(arena, scope);
  Binding **place = place_in_table(scope, name.at, name.size);
  if (!*place) {
    scope->count++;
    *place = arena_alloc(arena, sizeof(Binding) + name.size);
    memcpy((*place)->name, name.at, name.size);
    (*place)->name_size = (int)name.size;
  }
  return *place;
}

static Value *numbered_value(Parser *p, const Binding *binding, int64_t number, Loc loc) {
  if (number >= binding->count)
    error_at(p->ctx, loc, "'%.*s' has only %d result%s", binding->name_size, binding->name,
             binding->count, plural(binding->count));
  return binding->values[number];
}

void define_values(Parser *p, Bytes name, Loc loc, Values values) {
  Binding *binding = binding_of(p, name);
  if (binding->count)
    error_at(p->ctx, loc, "the value '%.*s' is already defined", (int)name.size, name.at);
  Forward *forwards = binding->forwards;
  binding->values = values.at;
  binding->count = values.count;
  binding->next_defined = p->scope->defined;
  p->scope->defined = binding;
  for (Forward *forward = forwards; forward; forward = forward->next) {
    Value *value = numbered_value(p, binding, forward->number, forward->loc);
    const Type *used = forward->placeholder.type;
    if (used && used != value->type)
      error_at(p->ctx, loc, "'%.*s' is defined as %s, but was used as %s", (int)name.size, name.at,
               type_text(value->type), type_text(used));
    replace_uses(&forward->placeholder, value);
    // An op that is still being read may hold the placeholder; see resolve_operands.
    forward->definition = value;
  }
}

static Value *placeholder_for(Parser *p, Binding *binding, int64_t number, Loc loc) {
  enum { MOST_SEARCHED = 16 }; // a second placeholder does no harm
  Forward *forward = binding->forwards;
  for (int i = 0; forward && i < MOST_SEARCHED; i++, forward = forward->next)
    if (forward->number == number)
      return &forward->placeholder;
  forward = NEW(&p->file->scopes, Forward);
  *forward = (Forward){.number = number, .loc = loc, .next = binding->forwards};
  if (!binding->forwards)
    LIST_PUSH(&p->file->scopes, p->scope->isolated->awaited, binding);
  binding->forwards = forward;
  return &forward->placeholder;
}

// operand := '%' name ['#' number]
Operand parse_operand(Parser *p) {
  if (!at_kind(p, TOKEN_VALUE))
    expected(p, "a value such as %name");
  Loc loc = here(p);
  Binding *binding = binding_of(p, (Bytes){p->token.at, p->token.size});
  int64_t number = 0;
  advance(p);
  if (at_kind(p, TOKEN_HASH) && p->token.at[1] >= '0' && p->token.at[1] <= '9') {
    number = strtoll(p->token.at + 1, NULL, 10);
    advance(p);
  }
  Value *value = binding->count ? numbered_value(p, binding, number, loc)
                                : placeholder_for(p, binding, number, loc);
  return (Operand){value, loc};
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
    if (!value->op && !value->block && ((Forward *)value)->definition)
      value = ((Forward *)value)->definition;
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
    label = NEW(&p->file->scopes, Label);
    *label = (Label){name, block_create(p->ctx, NO_TYPES), here(p), false};
    map_put(&p->scope->labels, name, label);
    LIST_PUSH(&p->file->scopes, p->scope->all_labels, label);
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
