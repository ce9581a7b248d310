#include "frontend/dialect/memref.h"

#include "frontend/dialect/loop_syntax.h"
#include "frontend/dialect/shaped.h"
#include "frontend/dialect/table.h"

static void verify_copy(const Op *op) {
  const Type *from = operand_type(op, 0), *to = operand_type(op, 1);
  require_same_element(op, from, to);
  REQUIRE(op, shapes_compatible(from, to), "expects %s and %s to have one shape", type_text(from),
          type_text(to));
}

static void verify_alignment(const Op *op) {
  int64_t alignment = op_attr(op, "alignment") ? op_int(op, "alignment") : 1;
  REQUIRE(op, alignment > 0 && !(alignment & (alignment - 1)),
          "expects the alignment to be a power of 2");
}

static void verify_allocation(const Op *op) {
  const Attr *layout = result_type(op)->layout;
  int symbols = layout ? layout->symbol_count : 0;
  if (layout && layout->kind == ATTR_STRIDED) {
    symbols = layout->integer == DYNAMIC;
    FOR_EACH (stride, layout->ints)
      symbols += stride == DYNAMIC;
  }
  verify_dynamic_sizes(op);
  require_count(op, "symbols for its layout", op_group(op, "symbols").count, symbols);
  verify_alignment(op);
}

static void verify_realloc(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  REQUIRE(op, !from->layout && !to->layout, "expects memrefs with the default layout");
  REQUIRE(op, from->memory_space == to->memory_space, "cannot change the memory space");
  require_same_element(op, from, to);
  verify_dynamic_sizes(op);
  verify_alignment(op);
}

static void verify_alloca_scope(const Op *op) { require_body(op, 0, NO_TYPES); }

static void verify_access(const Op *op) {
  verify_indices(op);
  verify_alignment(op);
}

static void verify_memref_cast(const Op *op) {
  verify_cast(op);
  REQUIRE(op, !is_unranked(operand_type(op, 0)) || !is_unranked(result_type(op)),
          "expects its source or its result to have a rank");
}

static Value *fold_rank(const Op *op) {
  const Value *source = op->operands.at[0];
  if (is_unranked(source->type) && defined_by(source, OP_MEMREF_CAST))
    source = source->op->operands.at[0];
  return is_unranked(source->type) ? NULL : index_constant(op->ctx, rank_of(source->type));
}

OpCode atomic_combiner(AtomicKind kind) {
  static const OpCode combiners[] = {
      [ATOMIC_ADDF] = OP_ARITH_ADDF,       [ATOMIC_ADDI] = OP_ARITH_ADDI,
      [ATOMIC_ANDI] = OP_ARITH_ANDI,       [ATOMIC_MAXIMUMF] = OP_ARITH_MAXIMUMF,
      [ATOMIC_MAXNUMF] = OP_ARITH_MAXNUMF, [ATOMIC_MAXS] = OP_ARITH_MAXSI,
      [ATOMIC_MAXU] = OP_ARITH_MAXUI,      [ATOMIC_MINIMUMF] = OP_ARITH_MINIMUMF,
      [ATOMIC_MINNUMF] = OP_ARITH_MINNUMF, [ATOMIC_MINS] = OP_ARITH_MINSI,
      [ATOMIC_MINU] = OP_ARITH_MINUI,      [ATOMIC_MULF] = OP_ARITH_MULF,
      [ATOMIC_MULI] = OP_ARITH_MULI,       [ATOMIC_ORI] = OP_ARITH_ORI,
      [ATOMIC_XORI] = OP_ARITH_XORI};
  return combiners[kind];
}

void verify_atomic_kind(const Op *op, AtomicKind kind, const Type *element) {
  if (kind == ATOMIC_ASSIGN)
    return;
  const char *name = op_info(atomic_combiner(kind))->name;
  bool on_floats = name[strlen(name) - 1] == 'f';
  REQUIRE(op, on_floats ? is_float(element) : is_signless(element) || is_index(element),
          "cannot combine values of type %s with %s", type_text(element), name);
}

static void verify_atomic_rmw(const Op *op) {
  verify_indices(op);
  verify_atomic_kind(op, (AtomicKind)op_int(op, "kind"), result_type(op));
}

static void verify_generic_atomic_rmw(const Op *op) {
  verify_indices(op);
  FOR_EACH_OP (inner, require_body(op, 0, types_of(op->results)))
    REQUIRE(inner, has_only_effects(inner, 0), "has effects, so it cannot be in an atomic update");
}

static void parse_choice(Parser *p, OpParse *op, const char *attr, const char *yes,
                         const char *no) {
  bool value = consume(p, yes);
  if (!value && !consume(p, no))
    expected(p, format(p->ctx, "'%s' or '%s'", yes, no));
  give_attr(p, op, attr, bool_attr(p->ctx, value));
}

void parse_prefetch_hints(Parser *p, OpParse *op, Names args) {
  parse_choice(p, op, args.at[0], "write", "read");
  FOR_EACH (token, NAMES(",", "locality", "<"))
    expect(p, token);
  give_attr(p, op, args.at[1], parse_attr_of_type(p, integer_type(p->ctx, 32)));
  FOR_EACH (token, NAMES(">", ","))
    expect(p, token);
  parse_choice(p, op, args.at[2], "data", "instr");
}

void print_prefetch_hints(Printer *p, const Op *op, Names args) {
  PRINT(p, op_int(op, args.at[0]) ? "write" : "read", ", locality<", op_int(op, args.at[1]), ">, ",
        op_int(op, args.at[2]) ? "data" : "instr");
}

void verify_locality(const Op *op) {
  REQUIRE(op, (uint64_t)op_int(op, "localityHint") <= 3, "expects a locality from 0 to 3");
}

static void verify_prefetch(const Op *op) {
  verify_indices(op);
  verify_locality(op);
}

void parse_dma_types(Parser *p, OpParse *op, Ints memrefs) {
  expect(p, ":");
  Loc loc = here(p);
  Types types = parse_types(p);
  if (types.count != memrefs.count)
    error_at(p->ctx, loc, "expected %d memref type%s", memrefs.count, plural(memrefs.count));
  for (int i = 0; i < op->operands[0].count; i++) {
    int which = find_int(memrefs, i);
    give_types(p, op, "operands", TYPES(which < 0 ? index_type(p->ctx) : types.at[which]));
  }
}

// %source[...], %dest[...], %count, %tag[...] [, %stride, %per_stride] : types
static void parse_dma_start(Parser *p, OpParse *op) {
  Ints memrefs = {0};
  do {
    give_operands(p, op, "operands", OPERANDS(parse_operand(p)));
    if (at_token(p, "[")) {
      PUSH(p->ctx, memrefs, op->operands[0].count - 1);
      FOR_EACH_ITEM (p, "[", "]")
        give_operands(p, op, "operands", OPERANDS(parse_operand(p)));
    }
  } while (consume(p, ","));
  parse_attr_dict(p, op);
  parse_dma_types(p, op, memrefs);
}

static Values take_indices(const Op *op, Values *rest, int count, const char *what) {
  REQUIRE(op, rest->count >= count, "expects more operands, for its %s", what);
  Values taken = SLICE(*rest, 0, count);
  FOR_EACH (index, taken)
    REQUIRE(op, is_index(index->type), "expects an index for its %s, but finds %s", what,
            type_text(index->type));
  *rest = DROP(*rest, count);
  return taken;
}

static DmaPlace take_place(const Op *op, Values *rest, const char *what) {
  REQUIRE(op, rest->count && is_memref(rest->at[0]->type) && !is_unranked(rest->at[0]->type),
          "expects a ranked memref as its %s", what);
  Value *memref = rest->at[0];
  *rest = DROP(*rest, 1);
  return (DmaPlace){memref, take_indices(op, rest, rank_of(memref->type), what)};
}

DmaTransfer dma_transfer(const Op *op) {
  Values rest = op->operands;
  DmaTransfer transfer = {.source = take_place(op, &rest, "source")};
  transfer.dest = take_place(op, &rest, "destination");
  transfer.count = take_indices(op, &rest, 1, "element count").at[0];
  transfer.tag = take_place(op, &rest, "tag");
  REQUIRE(op, !rest.count || rest.count == 2, "expects both stride operands or none");
  transfer.stride = take_indices(op, &rest, rest.count, "stride");
  return transfer;
}

static void verify_dma_start(const Op *op) { dma_transfer(op); }

static void print_dma_start(Printer *p, const Op *op) {
  DmaTransfer t = dma_transfer(op);
  PRINT(p, " ", t.source.memref, "[", t.source.indices, "], ", t.dest.memref, "[", t.dest.indices);
  PRINT(p, "], ", t.count, ", ", t.tag.memref, "[", t.tag.indices, t.stride.count ? "], " : "]",
        t.stride);
  print_attr_dict(p, op, (Names){0});
  PRINT(p, " : ", t.source.memref->type, ", ", t.dest.memref->type, ", ", t.tag.memref->type);
}

static void parse_distinct_objects(Parser *p, OpParse *op) {
  give_operands(p, op, "sources", parse_operands(p));
  parse_attr_dict(p, op);
  expect(p, ":");
  Types types = parse_types(p);
  give_types(p, op, "sources", types);
  give_types(p, op, "results", types);
}

static void print_distinct_objects(Printer *p, const Op *op) {
  PRINT(p, " ", op->operands);
  print_attr_dict(p, op, (Names){0});
  PRINT(p, " : ", types_of(op->operands));
}

static void verify_distinct_objects(const Op *op) {
  REQUIRE(op, op->operands.count, "needs at least one operand");
  require_types(op, "its results", types_of(op->results), types_of(op->operands));
}

// @bare_map(attr): `(i, j) -> (j, i)`
static void parse_bare_map(Parser *p, OpParse *op, Names args) {
  give_attr(p, op, args.at[0], parse_affine_map(p));
}

static void print_bare_map(Printer *p, const Op *op, Names args) {
  const Attr *map = op_attr(op, args.at[0]);
  FOR_EACH (side, ATTRS(identity_map(p->ctx, map->dim_count), NULL)) {
    AffineExprs exprs = side ? side->exprs : map->exprs;
    PRINT(p, side ? "(" : " -> (");
    for (int i = 0; i < exprs.count; i++)
      PRINT(p, i ? ", d" : "d", exprs.at[i]->value);
    PRINT(p, ")");
  }
}

static Types metadata_types(const Type *source) {
  Type base = {
      .kind = TYPE_MEMREF, .element = source->element, .memory_space = source->memory_space};
  Types types = {0};
  PUSH(source->ctx, types, make_type(source->ctx, base));
  for (int i = 0; i <= 2 * rank_of(source); i++)
    PUSH(source->ctx, types, index_type(source->ctx));
  return types;
}

static Types infer_metadata(const OpParts *parts) {
  return metadata_types(parts->operands.at[0]->type);
}

static void verify_metadata(const Op *op) {
  require_types(op, "its results", types_of(op->results), metadata_types(operand_type(op, 0)));
}

static void print_extract_strided_metadata(Printer *p, const Op *op) {
  PRINT(p, " ", op->operands, " : ", operand_type(op, 0), " -> ", types_of(op->results));
  print_attr_dict(p, op, (Names){0});
}

static const Type *contents_type(const Type *memref) {
  return tensor_type(memref->shape, element_of(memref));
}

static void parse_initializer(Parser *p, OpParse *op, Names args) {
  const Type *type = find_attr(op->attrs, "type")->type;
  if (!is_memref(type) || !has_static_shape(type))
    error_at(p->ctx, op->loc, "expected a memref with a static shape, but found %s",
             type_text(type));
  give_attr(p, op, args.at[0],
            consume(p, "uninitialized") ? unit_attr(p->ctx)
                                        : parse_attr_of_type(p, contents_type(type)));
}

static void print_initializer(Printer *p, const Op *op, Names args) {
  const Attr *value = op_attr(op, args.at[0]);
  if (value->kind == ATTR_UNIT)
    PRINT(p, "uninitialized");
  else
    print_attr_without_type(p, value);
}

static void verify_global(const Op *op) {
  const Type *type = op_attr(op, "type")->type;
  const Attr *value = op_attr(op, "initial_value");
  REQUIRE(op, is_memref(type) && has_static_shape(type), "expects a memref with a static shape");
  REQUIRE(op,
          !value || value->kind == ATTR_UNIT ||
              (value->type && is_shaped(value->type) &&
               contents_type(value->type) == contents_type(type)),
          "expects its initial value to be a %s", type_text(contents_type(type)));
  verify_alignment(op);
}

static void verify_get_global(const Op *op) {
  const Op *global = require_symbol(op, "name", OP_MEMREF_GLOBAL);
  require_types(op, "its result", types_of(op->results), TYPES(op_attr(global, "type")->type));
}

static const Directive directives[] = {
    {"initializer", parse_initializer, print_initializer, NULL},
    {"arrow", parse_arrow, print_arrow, NULL},
    {"hints", parse_prefetch_hints, print_prefetch_hints, NULL},
    {"bare_map", parse_bare_map, print_bare_map, NULL},
    {0},
};

static const EnumInfo enums[] = {
    {"atomic_kind", .width = 64,
     .cases = ENUM_CASES({"addf", ATOMIC_ADDF}, {"addi", ATOMIC_ADDI}, {"andi", ATOMIC_ANDI},
                         {"assign", ATOMIC_ASSIGN}, {"maximumf", ATOMIC_MAXIMUMF},
                         {"maxnumf", ATOMIC_MAXNUMF}, {"maxs", ATOMIC_MAXS}, {"maxu", ATOMIC_MAXU},
                         {"minimumf", ATOMIC_MINIMUMF}, {"minnumf", ATOMIC_MINNUMF},
                         {"mins", ATOMIC_MINS}, {"minu", ATOMIC_MINU}, {"mulf", ATOMIC_MULF},
                         {"muli", ATOMIC_MULI}, {"ori", ATOMIC_ORI}, {"xori", ATOMIC_XORI})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/memref.def"
};

DIALECT(memref, .enums = enums, .directives = directives);
