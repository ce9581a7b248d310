// Matches rules against the tokens ahead, and writes out their replacements.
#include "frontend/text/older/rule.h"

#include <ctype.h>

static const RuleSet *const rule_sets[] = {&older_shared, &older_core,   &older_linalg,
                                           &older_vector, &older_sparse, &older_llvm};

Rules rules_for(Context *ctx, const char *name) {
  Rules rules = {0};
  for (int i = 0; i < COUNT_OF(rule_sets); i++)
    for (const Rule *rule = rule_sets[i]->rules; rule->name; rule++)
      if (same_text(rule->name, name))
        LIST_PUSH(&ctx->arena, rules, rule);
  return rules;
}

// ---- Matching

static Bytes next_word(const char **pattern) {
  Bytes word = {*pattern, strcspn(*pattern, " ")};
  *pattern += word.size + (word.at[word.size] == ' ');
  return word;
}

static bool at_word(const Parser *p, Bytes word) {
  return p->token.size == word.size && !memcmp(p->token.at, word.at, word.size);
}

static bool at_closer(const Parser *p) {
  return at_kind(p, TOKEN_END) || at_token(p, ")") || at_token(p, "]") || at_token(p, "}");
}

// The length of the hole's name that starts here, or 0.
static size_t hole_name_size(const char *at) {
  if (!*at || !strchr("%!#$\"{?*", *at))
    return 0;
  size_t size = 1;
  while (islower(at[size]))
    size++;
  if (size == 1 || at[size] == '.' || at[size] == '_' || (*at == '{' && at[size] != '}'))
    return 0;
  return size + (*at == '{');
}

// Outside brackets, a ':' ends the search, which could otherwise run through the ops that follow.
static bool skip_up_to(Parser *p, const char *rest) {
  Bytes stop = next_word(&rest);
  bool before_dict = *stop.at == '{' && stop.size > 1;
  if (before_dict)
    stop = next_word(&rest);
  for (; !at_word(p, stop) && !(before_dict && at_token(p, "{")); skip_term(p))
    if (at_closer(p) || (at_token(p, ":") && !strchr(")]", *stop.at)))
      return false;
  return true;
}

static bool skip_hole(Parser *p, char sigil, const char *rest) {
  switch (sigil) {
  case '%':
    if (!at_kind(p, TOKEN_VALUE))
      return false;
    advance(p);
    if (at_kind(p, TOKEN_HASH) && p->token.at == p->previous_end)
      advance(p);
    return true;
  case '{':
    if (at_token(p, "{"))
      skip_term(p);
    return true;
  case '$': return skip_up_to(p, rest);
  case '?':
    if (at_kind(p, TOKEN_WORD))
      advance(p);
    return true;
  case '*':
    while (skip_hole(p, '!', rest))
      if (!consume(p, ","))
        return true;
    return false;
  default:
    if (at_closer(p) || at_kind(p, TOKEN_VALUE) || (sigil == '"' && !at_kind(p, TOKEN_STRING)))
      return false;
    skip_term(p);
    if (sigil == '!' && at_token(p, "<"))
      skip_term(p);
    return true;
  }
}

static bool match(Rewrite *r, Parser *p, const char *pattern) {
  r->hole_count = 0;
  while (*pattern) {
    Bytes word = next_word(&pattern);
    if (*word.at == '~') {
      if (at_word(p, (Bytes){word.at + 1, word.size - 1}))
        return false;
    } else if (word.size > 1 && hole_name_size(word.at)) {
      Hole *hole = &r->holes[r->hole_count++];
      hole->name = word;
      hole->start = *p;
      if (!skip_hole(p, *word.at, pattern))
        return false;
      hole->end = p->token.at;
    } else if (at_word(p, word)) {
      advance(p);
    } else {
      return false;
    }
  }
  return true;
}

// ---- Holes

static const Hole *find_hole(const Rewrite *r, const char *name, size_t size) {
  for (int i = 0; i < r->hole_count; i++)
    if (r->holes[i].name.size == size && !memcmp(r->holes[i].name.at, name, size))
      return &r->holes[i];
  return NULL;
}

const Hole *hole_named(const Rewrite *r, const char *name) {
  return find_hole(r, name, strlen(name));
}

const char *hole_text(const Hole *hole) {
  Parser p = hole->start;
  if (hole->name.size && *hole->name.at == '"')
    return format(p.ctx, "%.*s", (int)p.token.size - 2, p.token.at + 1);
  Text text = scratch_text(p.ctx);
  for (; p.token.at != hole->end; advance(&p)) {
    if (text.size && p.token.at != p.previous_end)
      text_append(&text, " ", 1);
    text_append(&text, p.token.at, p.token.size);
  }
  return text_string(&text);
}

const Type *hole_type(const Hole *hole) {
  Parser p = hole->start;
  return parse_type(&p);
}

const Value *hole_value(const Hole *hole) {
  Parser p = hole->start;
  const Value *value = parse_operand(&p).value;
  return value->op || value->block ? value : NULL;
}

int64_t hole_constant(const Hole *hole) {
  const Value *value = at_kind(&hole->start, TOKEN_VALUE) ? hole_value(hole) : NULL;
  const Attr *attr = value && value->op ? op_attr(value->op, "value") : NULL;
  bool is_constant =
      attr && (has_trait(value->op, CONSTANT) || value->op->code == OP_LLVM_CONSTANT);
  return is_constant && attr->kind == ATTR_INTEGER ? attr->integer : DYNAMIC;
}

const Attr *hole_attr(const Hole *dict, const char *name) {
  Parser p = dict->start;
  return p.token.at == dict->end ? NULL : find_attr(parse_attr(&p)->entries, name);
}

Holes hole_items(const Hole *hole) {
  Holes items = {0};
  for (Parser p = hole->start; p.token.at != hole->end;) {
    Hole item = {.start = p};
    while (p.token.at != hole->end && !at_token(&p, ","))
      skip_term(&p);
    item.end = p.token.at;
    PUSH(p.ctx, items, item);
    if (p.token.at != hole->end)
      advance(&p);
  }
  return items;
}

// ---- Replacing

const char *fresh_value(Rewrite *r) {
  return format(r->ctx, "%%-upgraded-%d", r->p->file->fresh_names++);
}

const char *define(Rewrite *r, const char *pattern, ...) {
  const char *name = fresh_value(r);
  text_format(&r->before, "%s = ", name);
  va_list arguments;
  va_start(arguments, pattern);
  text_vformat(&r->before, pattern, arguments);
  va_end(arguments);
  text_append(&r->before, "\n", 1);
  return name;
}

const char *joined(Context *ctx, Names items) {
  Text text = scratch_text(ctx);
  FOR_EACH (item, items)
    text_format(&text, "%s%s", text.size ? ", " : "", item);
  return text_string(&text);
}

// call := '@' name '(' [hole] ')'
static const char *call_function(Rewrite *r, const char **call) {
  const char *name = *call + 1, *argument = strchr(name, '(') + 1;
  size_t length = (size_t)(argument - 1 - name), size = hole_name_size(argument);
  *call = argument + size + 1;
  for (int i = 0; i < COUNT_OF(rule_sets); i++)
    for (const RuleFunction *function = rule_sets[i]->functions; function->name; function++)
      if (!strncmp(function->name, name, length) && !function->name[length])
        return function->apply(r, find_hole(r, argument, size));
  BUG("a rule calls the unknown function @%s", name);
}

static bool write_replacement(Rewrite *r, const char *at, Text *out) {
  while (*at) {
    size_t size = hole_name_size(at);
    const Hole *hole = size ? find_hole(r, at, size) : NULL;
    if (!hole && *at != '@') {
      text_append(out, at++, 1);
      continue;
    }
    const char *text = hole ? hole_text(hole) : call_function(r, &at);
    if (!text)
      return false;
    text_append(out, text, strlen(text));
    at += size;
  }
  return true;
}

static Bytes whole_text(Rewrite *r, ResultNames results, Text op) {
  Text text = r->before;
  for (int i = 0; i < results.count; i++)
    text_format(&text, "%.*s:%lld%s", (int)results.at[i].text.size, results.at[i].text.at,
                (long long)results.at[i].count, i + 1 < results.count ? ", " : " = ");
  text_format(&text, "%s\n%s", text_string(&op), text_string(&r->after));
  return text_bytes(&text);
}

bool rewrite_older_op(Parser *p, Rules rules, ResultNames results) {
  Rewrite r;
  r.ctx = p->ctx;
  r.p = p;
  FOR_EACH (rule, rules) {
    if (rule->after_typed_pointer && !p->file->has_typed_pointers)
      continue;
    Parser past = *p;
    advance(&past);
    if (!match(&r, &past, rule->pattern))
      continue;
    if (rule->advice)
      PARSE_ERROR(p, "'%s'%s was removed from MLIR; %s", rule->name,
                  *rule->pattern ? " in this form" : "", rule->advice);
    Text op = r.before = r.after = scratch_text(p->ctx);
    if (!write_replacement(&r, rule->replacement, &op))
      continue;
    splice(&past, whole_text(&r, results, op), here(p));
    *p = past;
    return true;
  }
  return false;
}
