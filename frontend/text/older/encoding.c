// The sparse encodings of releases 14 to 17, which list level types apart from their map.
#include "frontend/text/older/older.h"
#include "frontend/text/printer.h"

typedef struct {
  Names levels, slices;
  const Attr *ordering, *higher_ordering;
  int64_t position_width, coordinate_width;
} OlderEncoding;

static bool lists_level_types(Parser p) {
  if (!consume(&p, "<") || !consume(&p, "{"))
    return false;
  for (; !at_token(&p, "}") && !at_token(&p, "map") && !at_kind(&p, TOKEN_END); skip_term(&p))
    if (at_token(&p, "dimLevelType") || at_token(&p, "lvlTypes"))
      return true;
  return false;
}

static bool take_suffix(const char **rest, const char *suffix) {
  if (!**rest || !strchr("-_", **rest) || !starts_with(*rest + 1, suffix))
    return false;
  *rest += 1 + strlen(suffix);
  return true;
}

// level := '"' format ['-hi'] ['-nu'] ['-no'] '"'
static const char *parse_level_type(Parser *p) {
  Loc loc = here(p);
  const char *text = parse_word_or_string(p), *rest = text, *name = NULL;
  if (same_text(text, "compressed24"))
    return "structured[2, 4]";
  FOR_EACH (known, NAMES("dense", "compressed", "singleton"))
    if (starts_with(text, known))
      rest += strlen(name = known);
  if (name && *name == 'c' && take_suffix(&rest, "hi"))
    name = "loose_compressed";
  bool nonunique = take_suffix(&rest, "nu"), nonordered = take_suffix(&rest, "no");
  if (!name || *rest)
    error_at(p->ctx, loc, "expected dense, compressed or singleton, but found '%s'", text);
  const char *properties = nonunique && nonordered ? "(nonunique, nonordered)"
                           : nonunique             ? "(nonunique)"
                           : nonordered            ? "(nonordered)"
                                                   : "";
  return format(p->ctx, "%s%s", name, properties);
}

static const char *parse_slice(Parser *p) {
  Text text = scratch_text(p->ctx);
  FOR_EACH_ITEM (p, "(", ")") {
    text_format(&text, "%s", text.size ? ", " : "");
    if (consume(p, "?"))
      text_format(&text, "?");
    else
      text_format(&text, "%lld", (long long)parse_integer(p));
  }
  return text_string(&text);
}

static const Attr *parse_ordering(Parser *p) {
  Loc loc = here(p);
  const Attr *map = parse_attr(p);
  if (map->kind != ATTR_AFFINE_MAP || map->symbol_count)
    error_at(p->ctx, loc, "expected an affine map with no symbols");
  return map;
}

static bool consume_key(Parser *p, const char *key, const char *later_key) {
  if (!consume(p, key) && !consume(p, later_key))
    return false;
  expect(p, "=");
  return true;
}

static void parse_entry(Parser *p, OlderEncoding *e) {
  p->file->is_before_17 |= at_token(p, "dimLevelType");
  if (consume_key(p, "dimLevelType", "lvlTypes")) {
    FOR_EACH_ITEM (p, "[", "]")
      PUSH(p->ctx, e->levels, parse_level_type(p));
  } else if (consume_key(p, "slice", "dimSlices")) {
    FOR_EACH_ITEM (p, "[", "]")
      PUSH(p->ctx, e->slices, parse_slice(p));
  } else if (consume_key(p, "higherOrdering", "dimToLvl")) {
    e->higher_ordering = parse_ordering(p);
  } else if (consume_key(p, "dimOrdering", "dimOrdering")) {
    e->ordering = parse_ordering(p);
  } else if (consume_key(p, "pointerBitWidth", "posWidth")) {
    e->position_width = parse_integer(p);
  } else if (consume_key(p, "indexBitWidth", "crdWidth")) {
    e->coordinate_width = parse_integer(p);
  } else {
    expected(p, "a key of a sparse encoding, such as dimOrdering or posWidth");
  }
}

static const Attr *level_map(Parser *p, const OlderEncoding *e, Loc loc) {
  const Attr *map = e->higher_ordering ? e->higher_ordering : identity_map(p->ctx, e->levels.count);
  if (e->ordering && e->ordering->dim_count == map->exprs.count)
    map = compose_maps(e->ordering, map);
  if (map->exprs.count != e->levels.count ||
      (e->ordering && e->ordering->dim_count != e->levels.count) ||
      (e->slices.count && e->slices.count != map->dim_count))
    error_at(p->ctx, loc, "the parts of this encoding are for different ranks");
  return map;
}

// A singleton level can no longer follow a dense one. A compressed one holds the same entries.
static const char *level_after(Context *ctx, const char *before, const char *level) {
  if (!same_text(before, "dense") || !starts_with(level, "singleton"))
    return level;
  return format(ctx, "compressed%s", level + strlen("singleton"));
}

void upgrade_encoding(Parser *p) {
  if (!lists_level_types(*p))
    return;
  Loc loc = here(p);
  OlderEncoding e = {0};
  expect(p, "<");
  for (expect(p, "{"); !consume(p, "}"); consume(p, ","))
    parse_entry(p, &e);
  expect(p, ">");
  const Attr *map = level_map(p, &e, loc);
  Printer *out = &(Printer){p->ctx, .out = scratch_text(p->ctx)};
  PRINT(out, "<{map = (");
  for (int i = 0; i < map->dim_count; i++) {
    PRINT(out, i ? ", d" : "d", i);
    if (e.slices.count)
      PRINT(out, " : #sparse_tensor<slice(", e.slices.at[i], ")>");
  }
  PRINT(out, ") -> (");
  for (int i = 0; i < e.levels.count; i++) {
    print_affine_expr(out, map->exprs.at[i], NO_VALUES, NO_VALUES);
    PRINT(out, " : ", level_after(p->ctx, i ? e.levels.at[i - 1] : "dense", e.levels.at[i]),
          i + 1 < e.levels.count ? ", " : "");
  }
  PRINT(out, "), posWidth = ", e.position_width, ", crdWidth = ", e.coordinate_width, "}>");
  splice(p, text_bytes(&out->out), loc);
}
