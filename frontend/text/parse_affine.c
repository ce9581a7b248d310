#include "frontend/text/parser.h"

static void require_room(const Parser *p, int count) {
  if (count == MAX_AFFINE_NAMES)
    PARSE_ERROR(p, "a map can have at most %d dimensions, and as many symbols", MAX_AFFINE_NAMES);
}

static int position_of_value(Parser *p, Operands *known) {
  Operand operand = parse_operand(p);
  for (int i = 0; i < known->count; i++)
    if (known->at[i].value == operand.value)
      return i;
  require_room(p, known->count);
  PUSH(p->ctx, *known, operand);
  return known->count - 1;
}

static const AffineExpr *parse_variable(Parser *p, AffineNames *names) {
  if (names->over_values && consume(p, "symbol")) {
    expect(p, "(");
    int position = position_of_value(p, &names->symbol_values);
    expect(p, ")");
    return affine_symbol(p->ctx, position);
  }
  if (names->over_values)
    return affine_dim(p->ctx, position_of_value(p, &names->dim_values));
  if (!at_kind(p, TOKEN_WORD))
    expected(p, "an affine expression");
  int dim = find_name(names->dims, token_text(p));
  int symbol = find_name(names->symbols, token_text(p));
  if (dim < 0 && symbol < 0)
    PARSE_ERROR(p, "'%s' is not a dimension or symbol of this map", token_text(p));
  advance(p);
  return dim >= 0 ? affine_dim(p->ctx, dim) : affine_symbol(p->ctx, symbol);
}

// factor := integer | '-' factor | '(' expr ')' | variable
static const AffineExpr *parse_factor(Parser *p, AffineNames *names) {
  const AffineExpr *expr;
  enter_nesting(p);
  if (at_kind(p, TOKEN_INTEGER) || (at_token(p, "-") && peek(p).kind == TOKEN_INTEGER)) {
    expr = affine_constant(p->ctx, parse_integer(p));
  } else if (consume(p, "-")) {
    expr = affine_scale(parse_factor(p, names), -1);
  } else if (consume(p, "(")) {
    expr = parse_affine_expr(p, names);
    expect(p, ")");
  } else {
    expr = parse_variable(p, names);
  }
  leave_nesting(p);
  return expr;
}

static const AffineExpr *combine(Parser *p, Loc loc, AffineKind kind, const AffineExpr *lhs,
                                 const AffineExpr *rhs) {
  if (kind != AFFINE_ADD && rhs->dims && (kind != AFFINE_MUL || lhs->dims))
    error_at(p->ctx, loc, "this is not affine: a dimension cannot %s",
             kind == AFFINE_MUL ? "multiply another" : "be a divisor");
  const AffineExpr *expr = affine_binary(kind, lhs, rhs);
  if (expr->depth > MAX_NESTING)
    error_at(p->ctx, loc, "this is nested more than %d deep, which is mlirc's limit", MAX_NESTING);
  return expr;
}

// term := factor (('*' | 'mod' | 'floordiv' | 'ceildiv') factor)*
static const AffineExpr *parse_term(Parser *p, AffineNames *names) {
  for (const AffineExpr *term = parse_factor(p, names);;) {
    Loc loc = here(p);
    AffineKind kind = consume(p, "*")          ? AFFINE_MUL
                      : consume(p, "mod")      ? AFFINE_MOD
                      : consume(p, "floordiv") ? AFFINE_FLOORDIV
                      : consume(p, "ceildiv")  ? AFFINE_CEILDIV
                                               : AFFINE_ADD;
    if (kind == AFFINE_ADD)
      return term;
    term = combine(p, loc, kind, term, parse_factor(p, names));
  }
}

// expr := term (('+' | '-') term)*
const AffineExpr *parse_affine_expr(Parser *p, AffineNames *names) {
  for (const AffineExpr *sum = parse_term(p, names);;) {
    Loc loc = here(p);
    int sign = consume(p, "+") ? 1 : consume(p, "-") ? -1 : 0;
    if (!sign)
      return sum;
    sum = combine(p, loc, AFFINE_ADD, sum, affine_scale(parse_term(p, names), sign));
  }
}

static void declare_name(Parser *p, const AffineNames *names, Names *list) {
  if (find_name(names->dims, token_text(p)) >= 0 || find_name(names->symbols, token_text(p)) >= 0)
    PARSE_ERROR(p, "'%s' is already a name in this map", token_text(p));
  require_room(p, list->count);
  PUSH(p->ctx, *list, parse_word(p));
}

// '(' dims ')' ['[' symbols ']']
static AffineNames parse_names(Parser *p) {
  AffineNames names = {0};
  FOR_EACH_ITEM (p, "(", ")")
    declare_name(p, &names, &names.dims);
  if (at_token(p, "["))
    FOR_EACH_ITEM (p, "[", "]")
      declare_name(p, &names, &names.symbols);
  return names;
}

// names '->' '(' expr, ... ')'
const Attr *parse_affine_map(Parser *p) {
  AffineNames names = parse_names(p);
  AffineExprs results = {0};
  expect(p, "->");
  FOR_EACH_ITEM (p, "(", ")")
    PUSH(p->ctx, results, parse_affine_expr(p, &names));
  return affine_map(p->ctx, names.dims.count, names.symbols.count, results);
}

// names ':' '(' (expr ('>=' | '<=' | '==') expr), ... ')'
const Attr *parse_integer_set(Parser *p) {
  AffineNames names = parse_names(p);
  Attr set = {
      .kind = ATTR_INTEGER_SET, .dim_count = names.dims.count, .symbol_count = names.symbols.count};
  expect(p, ":");
  FOR_EACH_ITEM (p, "(", ")") {
    const AffineExpr *lhs = parse_affine_expr(p, &names);
    bool at_most = consume(p, "<"), equal = !at_most && consume(p, "=");
    if ((!at_most && !equal && !consume(p, ">")) || !consume(p, "="))
      expected(p, "'>=', '<=' or '=='");
    const AffineExpr *rhs = parse_affine_expr(p, &names);
    PUSH(p->ctx, set.exprs, affine_add(at_most ? rhs : lhs, affine_scale(at_most ? lhs : rhs, -1)));
    PUSH(p->ctx, set.ints, equal);
  }
  return make_attr(p->ctx, set);
}
