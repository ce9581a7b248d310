// The sparse_tensor dialect's types, and its ops on iteration spaces.
#include "frontend/dialect/loop_syntax.h"
#include "frontend/dialect/sparse_tensor.h"
#include "frontend/ir/verify.h"

static const char *range_text(Context *ctx, Ints levels) {
  int first = (int)levels.at[0], end = (int)levels.at[1];
  return end == first + 1 ? format(ctx, "lvls = %d", first)
                          : format(ctx, "lvls = %d to %d", first, end);
}

static const Type *opaque_type(const char *mnemonic, const Attr *encoding, Ints levels) {
  Context *ctx = encoding->ctx;
  const char *name = format(ctx, "!sparse_tensor.%s<%s%s%s>", mnemonic, attr_text(encoding),
                            levels.count ? ", " : "", levels.count ? range_text(ctx, levels) : "");
  return make_type(ctx, (Type){.kind = TYPE_OPAQUE,
                               .encoding = encoding,
                               .shape = levels,
                               .name = intern(ctx, name)});
}

static bool is_named(const Type *type, const char *mnemonic) {
  return type->kind == TYPE_OPAQUE && type->encoding &&
         type == opaque_type(mnemonic, type->encoding, type->shape);
}

static const Type *iterator_of(const Type *space) {
  return opaque_type("iterator", space->encoding, space->shape);
}

// range := 'lvls' '=' first ['to' end]
static Ints parse_range(Parser *p) {
  Loc loc = here(p);
  expect(p, "lvls");
  expect(p, "=");
  int64_t first = parse_integer(p), end = size_add(first, 1);
  if (consume(p, "to"))
    end = parse_integer(p);
  if (first < 0 || end <= first || end > MAX_RANK)
    error_at(p->ctx, loc, "expected a range of one or more levels");
  return COPY(p->ctx, INTS(first, end));
}

// type := mnemonic '<' encoding [',' range] '>'
const Type *parse_sparse_type(Parser *p, const char *mnemonic) {
  int kind = find_name(NAMES("storage_specifier", "iter_space", "iterator"), mnemonic);
  if (kind < 0)
    return NULL;
  expect(p, "<");
  Loc loc = here(p);
  const Attr *encoding = parse_attr(p);
  if (!encoding->sparse)
    error_at(p->ctx, loc, "expected a sparse encoding");
  Ints levels = {0};
  if (kind) {
    expect(p, ",");
    levels = parse_range(p);
  }
  expect(p, ">");
  return opaque_type(mnemonic, encoding, levels);
}

void parse_level_range(Parser *p, OpParse *op, Names args) {
  Ints levels = parse_range(p);
  for (int i = 0; i < args.count; i++)
    give_attr(p, op, args.at[i], integer_attr(index_type(p->ctx), levels.at[i]));
}

void print_level_range(Printer *p, const Op *op, Names args) {
  PRINT(p, range_text(p->ctx, INTS(op_int(op, args.at[0]), op_int(op, args.at[1]))));
}

void verify_extract_space(const Op *op) {
  const Type *tensor = operand_type(op, 0);
  const Value *parent = op_value(op, "parent");
  int64_t first = op_int(op, "loLvl"), end = op_int(op, "hiLvl");
  REQUIRE(op, first >= 0 && first < end && end <= level_count(tensor),
          "needs a range of the tensor's levels");
  REQUIRE(op, !parent == !first, "needs a parent iterator unless it starts at level 0");
  REQUIRE(op,
          !parent ||
              (is_named(parent->type, "iterator") && parent->type->encoding == tensor->encoding &&
               end_level(parent->type) == first),
          "needs an iterator of the same encoding that ends at the level before");
  require_types(op, "its result", types_of(op->results),
                TYPES(opaque_type("iter_space", tensor->encoding, INTS(first, end))));
}

void verify_extract_value(const Op *op) {
  const Type *tensor = operand_type(op, 0), *iterator = operand_type(op, 1);
  REQUIRE(op,
          is_named(iterator, "iterator") && iterator->encoding == tensor->encoding &&
              end_level(iterator) == level_count(tensor),
          "needs an iterator over the tensor's last level");
}

// ---- Loops

uint64_t case_spaces(const Op *loop, int region) {
  return loop->code == OP_SPARSE_ITERATE ? 1 : (uint64_t)op_ints(loop, "cases").at[region];
}

// names := ('%name' | '_'), ...   Returns a bit for each that is there.
static uint64_t parse_optional_names(Parser *p, Arguments *args, int *count) {
  uint64_t given = 0;
  *count = 0;
  do {
    if (!consume(p, "_")) {
      PUSH(p->ctx, *args, parse_argument_name(p));
      LAST(*args).type = index_type(p->ctx);
      given |= dim_bit(*count);
    }
    ++*count;
  } while (consume(p, ","));
  return given;
}

static Values print_optional_names(Printer *p, Values args, uint64_t given, int count) {
  for (int i = 0; i < count; i++) {
    PRINT(p, i ? ", " : "");
    if (given & dim_bit(i)) {
      PRINT(p, args.at[0]);
      args = DROP(args, 1);
    } else {
      PRINT(p, "_");
    }
  }
  return args;
}

// header := ['at' '(' names ')'] ['iter_args' assignments] ':' spaces ['->' types]
// Returns the arguments that come before the iterators.
static Arguments parse_header(Parser *p, OpParse *op, Types *spaces) {
  Arguments coordinates = {0};
  int count;
  uint64_t used = 0;
  if (consume(p, "at")) {
    expect(p, "(");
    used = parse_optional_names(p, &coordinates, &count);
    expect(p, ")");
  }
  give_attr(p, op, "crdUsedLvls", i64_attr(p->ctx, (int64_t)used));
  Arguments args = consume(p, "iter_args") ? parse_assignments(p, op, "inits") : (Arguments){0};
  expect(p, ":");
  *spaces = parse_result_types(p);
  FOR_EACH (space, *spaces)
    if (!is_named(space, "iter_space"))
      error_at(p->ctx, op->loc, "expected an iteration space, but found %s", type_text(space));
  give_types(p, op, "spaces", *spaces);
  Types results = consume(p, "->") ? parse_result_types(p) : NO_TYPES;
  type_arguments(p, op, args, results);
  give_types(p, op, "inits", results);
  give_types(p, op, "results", results);
  APPEND(p->ctx, args, coordinates);
  return args;
}

// %iterator in %space header region
void parse_iterate(Parser *p, OpParse *op) {
  Argument iterator = parse_argument_name(p);
  expect(p, "in");
  give_operands(p, op, "spaces", OPERANDS(parse_operand(p)));
  Types spaces;
  Arguments args = parse_header(p, op, &spaces);
  if (spaces.count != 1)
    error_at(p->ctx, op->loc, "expected one iteration space");
  iterator.type = iterator_of(spaces.at[0]);
  PUSH(p->ctx, args, iterator);
  parse_region(p, op, args);
  parse_attr_dict(p, op);
}

// '(' %space, ... ')' header ('case' names region)...
void parse_coiterate(Parser *p, OpParse *op) {
  expect(p, "(");
  give_operands(p, op, "spaces", parse_operands(p));
  expect(p, ")");
  Types spaces;
  Arguments common = parse_header(p, op, &spaces);
  Ints cases = {0};
  while (consume(p, "case")) {
    Arguments args = COPY(p->ctx, common);
    int count, next = common.count;
    uint64_t given = parse_optional_names(p, &args, &count);
    if (count != spaces.count || count >= MAX_RANK)
      PARSE_ERROR(p, "expected an iterator or '_' for each of the %d spaces", spaces.count);
    for (int i = 0; i < count; i++)
      if (given & dim_bit(i))
        args.at[next++].type = iterator_of(spaces.at[i]);
    PUSH(p->ctx, cases, (int64_t)given);
    parse_region(p, op, args);
  }
  give_attr(p, op, "cases", int_list_attr(p->ctx, cases));
  parse_attr_dict(p, op);
}

static int space_rank(const Op *op) {
  return end_level(operand_type(op, 0)) - first_level(operand_type(op, 0));
}

// Returns how many arguments it has named.
static int print_header(Printer *p, const Op *op) {
  Values inits = op_group(op, "inits"), args = op_body(op, 0)->args;
  uint64_t used = (uint64_t)op_int(op, "crdUsedLvls");
  if (used) {
    PRINT(p, " at(");
    print_optional_names(p, DROP(args, inits.count), used, space_rank(op));
    PRINT(p, ")");
  }
  if (inits.count) {
    PRINT(p, " iter_args");
    print_assignments(p, SLICE(args, 0, inits.count), inits);
  }
  bool many = op->code == OP_SPARSE_COITERATE;
  PRINT(p, many ? " : (" : " : ", types_of(op_group(op, "spaces")), many ? ")" : "");
  if (inits.count) {
    PRINT(p, " -> ");
    print_result_types(p, types_of(inits));
  }
  return inits.count + __builtin_popcountll(used);
}

void print_iterate(Printer *p, const Op *op) {
  PRINT(p, " ", LAST(op_body(op, 0)->args), " in ", op->operands.at[0]);
  print_header(p, op);
  PRINT(p, " ");
  print_region(p, op->regions.at[0], ENTRY_ARGS_HIDDEN);
  print_attr_dict(p, op, NAMES("crdUsedLvls"));
}

void print_coiterate(Printer *p, const Op *op) {
  PRINT(p, " (", op_group(op, "spaces"), ")");
  int common = print_header(p, op);
  for (int i = 0; i < op->regions.count; i++) {
    Values args = op_body(op, i)->args;
    for (int shared = 0; shared < common; shared++) // all cases use the header's names
      map_put(&p->numbers, args.at[shared], map_get(&p->numbers, op_body(op, 0)->args.at[shared]));
    print_newline(p);
    PRINT(p, "case ");
    print_optional_names(p, DROP(args, common), case_spaces(op, i), op->group_sizes[0]);
    PRINT(p, " ");
    print_region(p, op->regions.at[i], ENTRY_ARGS_HIDDEN);
  }
  print_attr_dict(p, op, NAMES("crdUsedLvls", "cases"));
}

static void verify_case(const Op *op, int region) {
  Values spaces = op_group(op, "spaces");
  Types args = COPY(op->ctx, types_of(op->results));
  for (int i = __builtin_popcountll((uint64_t)op_int(op, "crdUsedLvls")); i > 0; i--)
    PUSH(op->ctx, args, index_type(op->ctx));
  for (int i = 0; i < spaces.count; i++)
    if (case_spaces(op, region) & dim_bit(i))
      PUSH(op->ctx, args, iterator_of(spaces.at[i]->type));
  const Op *yield = require_body(op, region, args)->last;
  REQUIRE(op, yield, "needs a terminator in each body");
  require_types(op, "the yielded values", types_of(yield->operands), types_of(op->results));
  for (int earlier = 0; earlier < region; earlier++)
    REQUIRE(op, case_spaces(op, earlier) != case_spaces(op, region), "has the same case twice");
}

void verify_iteration(const Op *op) {
  REQUIRE(op, op->group_sizes[0] && op->regions.count, "needs a space and a body");
  FOR_EACH (space, op_group(op, "spaces"))
    REQUIRE(op, is_named(space->type, "iter_space"), "needs iteration spaces");
  REQUIRE(op, (uint64_t)op_int(op, "crdUsedLvls") >> (space_rank(op) - 1) <= 1,
          "names more coordinates than its space has levels");
  require_types(op, "its results", types_of(op->results), types_of(op_group(op, "inits")));
  if (op->code == OP_SPARSE_COITERATE)
    require_count(op, "cases", op_ints(op, "cases").count, op->regions.count);
  for (int region = 0; region < op->regions.count; region++)
    verify_case(op, region);
}
