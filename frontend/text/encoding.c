#include "frontend/text/encoding.h"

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

// map := '(' dim, ... ')' '->' '(' (expr ':' level), ... ')'
static void parse_level_map(Parser *p, SparseEncoding *encoding) {
  AffineNames names = {0};
  AffineExprs exprs = {0};
  Loc loc = here(p);
  FOR_EACH_ITEM (p, "(", ")")
    PUSH(p->ctx, names.dims, parse_word(p));
  expect(p, "->");
  FOR_EACH_ITEM (p, "(", ")") {
    PUSH(p->ctx, exprs, parse_affine_expr(p, &names));
    expect(p, ":");
    PUSH(p->ctx, encoding->levels, parse_level(p));
  }
  encoding->dim_to_level = affine_map(p->ctx, names.dims.count, 0, exprs);
  if (!exprs.count || exprs.count > MAX_RANK ||
      __builtin_popcountll(map_dims(encoding->dim_to_level)) != names.dims.count)
    error_at(p->ctx, loc, "expected between 1 and %d levels that use every dimension", MAX_RANK);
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

const Attr *parse_encoding(Parser *p) {
  SparseEncoding encoding = {0};
  Loc loc = here(p);
  expect(p, "<");
  for (expect(p, "{"); !consume(p, "}"); consume(p, ",")) {
    if (!encoding.dim_to_level && consume_key(p, "map"))
      parse_level_map(p, &encoding);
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
  if (!encoding.dim_to_level)
    error_at(p->ctx, loc, "a sparse encoding needs a 'map'");
  return encoding_attr(p->ctx, encoding);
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

void print_encoding(Printer *p, const SparseEncoding *encoding) {
  PRINT(p, "#sparse_tensor.encoding<{ map = (");
  for (int i = 0; i < encoding->dim_to_level->dim_count; i++)
    PRINT(p, i ? ", d" : "d", i);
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
