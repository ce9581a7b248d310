#include "frontend/text/encoding.h"

#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "frontend/text/printer.h"

static const EnumInfo level_formats = {
    .cases =
        ENUM_CASES({"dense", LEVEL_DENSE}, {"batch", LEVEL_BATCH}, {"compressed", LEVEL_COMPRESSED},
                   {"loose_compressed", LEVEL_LOOSE_COMPRESSED}, {"singleton", LEVEL_SINGLETON},
                   {"structured", LEVEL_STRUCTURED})};

static const EnumInfo level_properties = {.is_flags = true,
                                          .cases = ENUM_CASES({"nonunique", LEVEL_NONUNIQUE},
                                                              {"nonordered", LEVEL_NONORDERED},
                                                              {"soa", LEVEL_SOA})};

// level := format ['[' n ',' m ']'] ['(' property, ... ')']
static Level parse_level(Parser *p) {
  Loc loc = here(p);
  Level level = {.format = (LevelFormat)parse_enum_value(p, &level_formats)};
  if (level.format == LEVEL_STRUCTURED) {
    Ints sizes = parse_integer_list(p);
    if (sizes.count != 2 || sizes.at[0] < 1 || sizes.at[0] > sizes.at[1] || sizes.at[1] > UINT8_MAX)
      error_at(p->ctx, loc, "expected structured[n, m] with 0 < n <= m < 256");
    level.n = (int)sizes.at[0];
    level.m = (int)sizes.at[1];
  }
  if (consume(p, "(")) {
    level.properties = (LevelProperties)parse_enum_value(p, &level_properties);
    expect(p, ")");
  }
  return level;
}

// slice := '(' offset ',' size ',' stride ')', each a number or '?'
static void parse_slice(Parser *p, SparseEncoding *encoding) {
  Loc loc = here(p);
  Ints slice = {0};
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, slice, consume(p, "?") ? DYNAMIC : parse_integer(p));
    if (LAST(slice) != DYNAMIC && LAST(slice) < (slice.count > 1))
      error_at(p->ctx, loc, "a slice needs an offset of 0 or more, and a positive size and stride");
  }
  if (slice.count != 3)
    error_at(p->ctx, loc, "expected a slice's offset, size and stride");
  APPEND(p->ctx, encoding->slices, slice);
}

static Names parse_names(Parser *p, const char *open, const char *close) {
  Names names = {0};
  if (at_token(p, open))
    FOR_EACH_ITEM (p, open, close)
      PUSH(p->ctx, names, parse_word(p));
  return names;
}

// dim := name ['=' expr] [':' '#sparse_tensor<slice' slice '>']
static void parse_dim(Parser *p, SparseEncoding *encoding, AffineNames *names, AffineNames *levels,
                      AffineExprs *inverse) {
  PUSH(p->ctx, names->dims, parse_word(p));
  if (consume(p, "="))
    PUSH(p->ctx, *inverse, parse_affine_expr(p, levels));
  if (consume(p, ":")) {
    FOR_EACH (token, NAMES("#sparse_tensor", "<", "slice"))
      expect(p, token);
    parse_slice(p, encoding);
    expect(p, ">");
  }
}

static bool same_linear_forms(AffineExprs a, AffineExprs b) {
  for (int i = 0; a.count == b.count && i < a.count; i++) {
    LinearForm left, right;
    if (!affine_linear_form(a.at[i], &left) || !affine_linear_form(b.at[i], &right) ||
        memcmp(&left, &right, sizeof left) != 0)
      return false;
  }
  return a.count == b.count;
}

// map := ['[' symbol, ... ']'] ['{' name, ... '}'] '(' dim, ... ')'
//        '->' '(' ([name '='] expr ':' level), ... ')'
// Returns the dimensions in terms of the named levels, if they are written.
static AffineExprs parse_level_map(Parser *p, SparseEncoding *encoding) {
  AffineNames names = {.symbols = parse_names(p, "[", "]")};
  AffineNames levels = {.dims = parse_names(p, "{", "}"), .symbols = names.symbols};
  AffineExprs exprs = {0}, inverse = {0};
  FOR_EACH_ITEM (p, "(", ")")
    parse_dim(p, encoding, &names, &levels, &inverse);
  expect(p, "->");
  Loc loc = here(p);
  FOR_EACH_ITEM (p, "(", ")") {
    if (exprs.count < levels.dims.count) {
      expect(p, levels.dims.at[exprs.count]);
      expect(p, "=");
    }
    PUSH(p->ctx, exprs, parse_affine_expr(p, &names));
    expect(p, ":");
    PUSH(p->ctx, encoding->levels, parse_level(p));
  }
  if (levels.dims.count && levels.dims.count != exprs.count)
    error_at(p->ctx, loc, "expected the %d levels that were named", levels.dims.count);
  encoding->dim_to_level = affine_map(p->ctx, names.dims.count, names.symbols.count, exprs);
  return inverse;
}

static int parse_width(Parser *p) {
  Loc loc = here(p);
  int64_t width = parse_integer(p);
  if (find_int(INTS(0, 8, 16, 32, 64), width) < 0)
    error_at(p->ctx, loc, "expected a width of 0, 8, 16, 32 or 64");
  return (int)width;
}

static bool consume_key(Parser *p, const char *key) {
  if (!consume(p, key))
    return false;
  expect(p, "=");
  return true;
}

static const char *structured_fault(const SparseEncoding *encoding, int level) {
  if (level + 1 != encoding->levels.count)
    return "a structured level must be the last";
  FOR_EACH (before, SLICE(encoding->levels, 0, level))
    if (before.format != LEVEL_DENSE)
      return "the levels before a structured one must be dense";
  for (int other = 0; other <= level; other++) {
    LevelSource source = level_source(encoding->dim_to_level, other);
    if (source.part == PART_WITHIN_BLOCK &&
        (other != level || source.block != LAST(encoding->levels).m))
      return "structured[n, m] needs one blocked dimension, with blocks of m";
  }
  return NULL;
}

static const char *level_fault(const SparseEncoding *encoding, int index) {
  Level level = encoding->levels.at[index];
  Level before = index ? encoding->levels.at[index - 1] : (Level){.format = LEVEL_BATCH};
  if (level.format == LEVEL_BATCH && before.format != LEVEL_BATCH)
    return "batch levels must come first";
  if (level.properties & LEVEL_SOA && level.format != LEVEL_SINGLETON)
    return "only a singleton level can be soa";
  if (level.properties && is_full(level))
    return "a dense or batch level has no properties";
  if (level.format == LEVEL_SINGLETON && before.format != LEVEL_SINGLETON && !has_positions(before))
    return "a singleton level must follow a compressed or singleton one";
  if (before.format == LEVEL_SINGLETON && level.format == LEVEL_SINGLETON &&
      (level.properties ^ before.properties) & LEVEL_SOA)
    return "all or none of the singleton levels must be soa";
  return level.format == LEVEL_STRUCTURED ? structured_fault(encoding, index) : NULL;
}

static bool is_real(const Attr *value) {
  return value->kind == ATTR_INTEGER || value->kind == ATTR_FLOAT;
}

static const char *encoding_fault(const SparseEncoding *encoding, AffineExprs inverse) {
  const Attr *map = encoding->dim_to_level;
  if (!map || !map->dim_count || map->dim_count > MAX_RANK || map->exprs.count > MAX_RANK ||
      map->exprs.count != encoding->levels.count)
    return "a sparse encoding needs a 'map' with 1 to 64 dimensions and levels";
  if (!map->symbol_count && !is_invertible(map))
    return "each dimension needs one level, or two as 'd floordiv n' and 'd mod n'";
  if (!map->symbol_count && inverse.count && !same_linear_forms(inverse, level_to_dim(map)->exprs))
    return "the expressions of the dimensions are not the inverse of those of the levels";
  if (encoding->slices.count &&
      (encoding->slices.count != 3 * map->dim_count || map->dim_count != map->exprs.count))
    return "a slice needs one level and one slice(...) for each dimension";
  FOR_EACH (value, ATTRS(encoding->explicit_value, encoding->implicit_value))
    if (value && !is_real(value) && !starts_with(attr_text(value), "#complex.number"))
      return "explicitVal and implicitVal must be numbers";
  for (int level = 0; level < encoding->levels.count; level++)
    if (level_fault(encoding, level))
      return level_fault(encoding, level);
  return NULL;
}

const Attr *parse_encoding(Parser *p) {
  SparseEncoding encoding = {0};
  AffineExprs inverse = {0};
  Loc loc = here(p);
  expect(p, "<");
  for (expect(p, "{"); !consume(p, "}"); consume(p, ",")) {
    if (!encoding.levels.count && consume_key(p, "map"))
      inverse = parse_level_map(p, &encoding);
    else if (consume_key(p, "posWidth"))
      encoding.position_width = parse_width(p);
    else if (consume_key(p, "crdWidth"))
      encoding.coordinate_width = parse_width(p);
    else if (consume_key(p, "explicitVal"))
      encoding.explicit_value = parse_attr(p);
    else if (consume_key(p, "implicitVal"))
      encoding.implicit_value = parse_attr(p);
    else
      expected(p, "map, posWidth, crdWidth, explicitVal or implicitVal");
  }
  expect(p, ">");
  const char *fault = encoding_fault(&encoding, inverse);
  if (fault)
    error_at(p->ctx, loc, "%s", fault);
  return encoding_attr(p->ctx, encoding);
}

void check_encoding(Context *ctx, const Type *tensor, Loc loc) {
  const SparseEncoding *encoding = tensor->encoding->sparse;
  if (!encoding)
    return;
  if (encoding->dim_to_level->dim_count != rank_of(tensor))
    error_at(ctx, loc, "this encoding is for rank %d, but the tensor has rank %d",
             encoding->dim_to_level->dim_count, rank_of(tensor));
  FOR_EACH (value, ATTRS(encoding->explicit_value, encoding->implicit_value))
    if (value && value->type && value->type != tensor->element)
      error_at(ctx, loc, "this encoding's value %s is not of the tensor's element type, %s",
               attr_text(value), type_text(tensor->element));
  const Attr *implicit = encoding->implicit_value;
  if (implicit && is_real(implicit) && (implicit->real != 0 || implicit->integer))
    error_at(ctx, loc, "this encoding's implicitVal must be zero");
}

static void print_level(Printer *p, Level level) {
  print_enum_value(p, &level_formats, level.format);
  if (level.format == LEVEL_STRUCTURED)
    PRINT(p, "[", level.n, ", ", level.m, "]");
  if (level.properties) {
    PRINT(p, "(");
    print_enum_value(p, &level_properties, level.properties);
    PRINT(p, ")");
  }
}

static void print_slice(Printer *p, Ints slice) {
  for (int i = 0; i < slice.count; i++) {
    PRINT(p, i ? ", " : " : #sparse_tensor<slice(");
    if (slice.at[i] == DYNAMIC)
      PRINT(p, "?");
    else
      PRINT(p, slice.at[i]);
  }
  PRINT(p, ")>");
}

void print_encoding(Printer *p, const SparseEncoding *encoding) {
  const Attr *map = encoding->dim_to_level;
  PRINT(p, "#sparse_tensor.encoding<{ map = ");
  for (int i = 0; i < map->symbol_count; i++)
    PRINT(p, i ? ", s" : "[s", i, i + 1 == map->symbol_count ? "]" : "");
  for (int i = 0; i < map->dim_count; i++) {
    PRINT(p, i ? ", d" : "(d", i);
    if (encoding->slices.count)
      print_slice(p, SLICE(encoding->slices, 3L * i, 3));
  }
  for (int i = 0; i < encoding->levels.count; i++) {
    PRINT(p, i ? ", " : ") -> (");
    print_affine_expr(p, encoding->dim_to_level->exprs.at[i], NO_VALUES, NO_VALUES);
    PRINT(p, " : ");
    print_level(p, encoding->levels.at[i]);
  }
  PRINT(p, ")");
  if (encoding->position_width)
    PRINT(p, ", posWidth = ", encoding->position_width);
  if (encoding->coordinate_width)
    PRINT(p, ", crdWidth = ", encoding->coordinate_width);
  if (encoding->explicit_value)
    PRINT(p, ", explicitVal = ", encoding->explicit_value);
  if (encoding->implicit_value)
    PRINT(p, ", implicitVal = ", encoding->implicit_value);
  PRINT(p, " }>");
}
