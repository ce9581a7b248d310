#include "frontend/dialect/sparse_tensor.h"

#include "frontend/dialect/table.h"
#include "frontend/text/encoding.h"

// ---- Whole tensors

static Value *fold_same_type(const Op *op) {
  return operand_type(op, 0) == result_type(op) ? op->operands.at[0] : NULL;
}

static void verify_convert(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_count(op, "result dimensions", rank_of(to), rank_of(from));
  REQUIRE(op, !is_sparse(to) || !sparse_encoding(to)->slices.count, "cannot convert to a slice");
  for (int i = 0; i < rank_of(to); i++)
    REQUIRE(op, to->shape.at[i] == DYNAMIC || to->shape.at[i] == from->shape.at[i],
            "cannot change the size of dimension %d", i);
}

static void require_same_buffers(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_same_element(op, from, to);
  REQUIRE(op,
          position_type(from) == position_type(to) && coordinate_type(from) == coordinate_type(to),
          "cannot change posWidth or crdWidth");
}

static void verify_reinterpret_map(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  Ints before = level_shape(from), after = level_shape(to);
  REQUIRE(op, SAME_LIST(sparse_encoding(from)->levels, sparse_encoding(to)->levels),
          "cannot change the types of the levels");
  require_same_buffers(op);
  REQUIRE(op, SAME_LIST(before, after), "cannot change the sizes of the levels");
}

static void verify_reorder_coo(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  FOR_EACH (type, TYPES(from, to))
    for (int level = 0; level < level_count(type); level++)
      REQUIRE(op,
              level ? level_of(type, level).format == LEVEL_SINGLETON
                    : has_positions(level_of(type, level)),
              "expects COO tensors");
  REQUIRE(op, sparse_encoding(from)->dim_to_level == sparse_encoding(to)->dim_to_level,
          "cannot change the map from dimensions to levels");
  require_same_buffers(op);
}

static void verify_concatenate(const Op *op) {
  const Type *to = result_type(op);
  int64_t joined = op_int(op, "dimension"), total = 0;
  REQUIRE(op, op->operands.count > 1, "needs two or more tensors");
  REQUIRE(op, joined >= 0 && joined < rank_of(to), "names no dimension of %s", type_text(to));
  FOR_EACH (input, op->operands) {
    Ints shape = input->type->shape;
    REQUIRE(op, has_static_shape(input->type), "needs inputs with static shapes");
    require_count(op, "dimensions in each input", shape.count, rank_of(to));
    total = size_add(total, shape.at[joined]);
    for (int dim = 0; dim < shape.count; dim++)
      REQUIRE(op,
              dim == joined || (sizes_compatible(shape.at[dim], to->shape.at[dim]) &&
                                shape.at[dim] == operand_type(op, 0)->shape.at[dim]),
              "needs equal sizes in dimension %d", dim);
  }
  REQUIRE(op, sizes_compatible(total, to->shape.at[joined]),
          "needs a result whose size is the sum of the inputs'");
}

static void require_buffers(const Op *op, const Type *sparse, Values buffers) {
  Types elements = {0};
  FOR_EACH (buffer, buffers)
    PUSH(op->ctx, elements, buffer->type->element);
  require_types(op, "the elements of its buffers", elements, buffer_elements(sparse));
  int interleaved = level_count(sparse) - interleaved_start(sparse);
  if (interleaved) {
    Ints shape = buffers.at[buffers.count - 2]->type->shape;
    REQUIRE(op, shape.count && LAST(shape) == interleaved,
            "needs %d coordinates for each entry of the COO region", interleaved);
  }
}

static void verify_assemble(const Op *op) {
  REQUIRE(op, has_static_shape(result_type(op)), "needs a result with a static shape");
  require_buffers(op, result_type(op), op->operands);
}

static void verify_disassemble(const Op *op) {
  Values buffers = DROP(op->operands, 1);
  require_buffers(op, operand_type(op, 0), buffers);
  require_count(op, "results", op->results.count, 2L * buffers.count);
  require_types(op, "the returned buffers", types_of(SLICE(op->results, 0, buffers.count)),
                types_of(buffers));
  FOR_EACH (length, DROP(op->results, buffers.count))
    REQUIRE(op,
            is_integral(is_tensor(length->type) && !rank_of(length->type) ? length->type->element
                                                                          : length->type),
            "returns each length as an integer, or a tensor of one");
}

// @buffers_and_lengths: `(types), type, (types), type`
static void parse_buffers_and_lengths(Parser *p, OpParse *op, Names args) {
  (void)args;
  Types types = {0};
  for (int half = 0; half < 2; half++) {
    if (half)
      expect(p, ",");
    FOR_EACH_ITEM (p, "(", ")")
      PUSH(p->ctx, types, parse_type(p));
    expect(p, ",");
    PUSH(p->ctx, types, parse_type(p));
  }
  give_types(p, op, "results", types);
}

static void print_buffers_and_lengths(Printer *p, const Op *op, Names args) {
  (void)args;
  Types types = types_of(op->results);
  int levels = types.count / 2 - 1;
  PRINT(p, "(", SLICE(types, 0, levels), "), ", types.at[levels], ", (",
        SLICE(types, levels + 1, levels), "), ", LAST(types));
}

// ---- Sizes and buffers

static void require_level(const Op *op, int64_t level) {
  const Attr *encoding = operand_type(op, 0)->encoding;
  REQUIRE(op, level >= 0 && level < encoding->sparse->levels.count, "names no level of %s",
          type_text(operand_type(op, 0)));
}

static void verify_level_buffer(const Op *op) {
  const Type *type = operand_type(op, 0);
  require_level(op, op_int(op, "level"));
  require_same_element(op, result_type(op),
                       op->code == OP_SPARSE_POSITIONS ? position_type(type)
                                                       : coordinate_type(type));
}

static void verify_coordinates_buffer(const Op *op) {
  const Type *type = operand_type(op, 0);
  REQUIRE(op, interleaved_start(type) < level_count(type), "needs a COO region that is not soa");
  require_same_element(op, result_type(op), coordinate_type(type));
}

static void verify_values(const Op *op) {
  require_same_element(op, result_type(op), operand_type(op, 0));
}

static void verify_lvl(const Op *op) {
  if (known_int(op->operands.at[1]) != DYNAMIC)
    require_level(op, known_int(op->operands.at[1]));
}

static void verify_slice_query(const Op *op) {
  REQUIRE(op, sparse_encoding(operand_type(op, 0))->slices.count, "needs a slice");
  require_level(op, op_int(op, "dim"));
}

static void verify_crd_translate(const Op *op) {
  const SparseEncoding *encoding = op_attr(op, "encoder")->sparse;
  REQUIRE(op, encoding, "needs a sparse encoding");
  int counts[] = {encoding->dim_to_level->dim_count, encoding->levels.count};
  bool to_dims = op_int(op, "direction") == LEVELS_TO_DIMS;
  require_count(op, "coordinates", op->operands.count, counts[to_dims]);
  require_count(op, "results", op->results.count, counts[!to_dims]);
}

// @encoding(attr): with no `#sparse_tensor.encoding`, after which upstream would take the op's
// types for the attribute's.
static void parse_bare_encoding(Parser *p, OpParse *op, Names args) {
  give_attr(p, op, args.at[0], at_token(p, "<") ? parse_encoding(p) : parse_attr(p));
}

static void print_bare_encoding(Printer *p, const Op *op, Names args) {
  PRINT(p, strchr(attr_text(op_attr(op, args.at[0])), '<'));
}

enum { LEVEL_SIZE, POSITION_COUNT, COORDINATE_COUNT, VALUE_COUNT, SLICE_OFFSET, SLICE_STRIDE };

static void verify_specifier(const Op *op) {
  const Type *type = operand_type(op, 0);
  int64_t kind = op_int(op, "specifierKind"), level = op_int(op, "level");
  REQUIRE(op, type->kind == TYPE_OPAQUE && type->encoding && !type->shape.count,
          "needs a storage specifier");
  REQUIRE(op, !op_attr(op, "level") == (kind == VALUE_COUNT),
          "needs a level for every kind but val_mem_sz");
  require_level(op, level);
  const SparseEncoding *encoding = type->encoding->sparse;
  REQUIRE(op, kind < SLICE_OFFSET || encoding->slices.count, "needs a slice for this kind");
  REQUIRE(op, kind != POSITION_COUNT || encoding->levels.at[level].format != LEVEL_SINGLETON,
          "names a singleton level, which has no positions");
}

// ---- Building a tensor

static void verify_compress(const Op *op) {
  require_count(op, "coordinates", op_group(op, "indices").count, level_count(result_type(op)) - 1);
  require_same_element(op, operand_type(op, 0), result_type(op));
}

static void verify_push_back(const Op *op) {
  int64_t n = op_value(op, "n") ? known_int(op_value(op, "n")) : 1;
  REQUIRE(op, n == DYNAMIC || n >= 1, "needs a count of 1 or more");
}

static void verify_sort(const Op *op) {
  const Attr *order = op_attr(op, "perm_map");
  REQUIRE(op, order->dim_count && is_permutation(order) && op_int(op, "ny") >= 0,
          "needs a permutation of one or more keys, and no negative 'ny'");
  int64_t n = known_int(op->operands.at[0]), width = size_add(order->dim_count, op_int(op, "ny"));
  FOR_EACH (buffer, DROP(op->operands, 1)) {
    int64_t size = buffer->type->shape.at[0];
    REQUIRE(op, size == DYNAMIC || size >= size_multiply(n, width),
            "has a buffer that is too short");
    width = 1;
  }
}

// ---- Semirings and foreach

static void require_formula(const Op *op, int region, Types args, const Type *result) {
  const Op *yield = require_body(op, region, args)->last;
  require_count(op, "blocks in each region", op->regions.at[region]->blocks.count, 1);
  REQUIRE(op, yield && yield->code == OP_SPARSE_YIELD,
          "expects its regions to end with sparse_tensor.yield");
  require_types(op, "the yielded value", types_of(yield->operands), TYPES(result));
}

static void verify_unary(const Op *op) {
  if (op_body(op, 0))
    require_formula(op, 0, types_of(op->operands), result_type(op));
  if (!op_body(op, 1))
    return;
  require_formula(op, 1, NO_TYPES, result_type(op));
  const Value *absent = op_body(op, 1)->last->operands.at[0];
  REQUIRE(op,
          constant_of(absent) ||
              (defining_block(absent) != op->block && defining_block(absent) != op_body(op, 1)),
          "must yield a constant, or a value from outside the kernel, for absent entries");
}

static void verify_binary(const Op *op) {
  if (op_body(op, 0))
    require_formula(op, 0, types_of(op->operands), result_type(op));
  for (int side = 0; side < 2; side++) {
    if (op_body(op, side + 1))
      require_formula(op, side + 1, TYPES(operand_type(op, side)), result_type(op));
    else if (op_attr(op, side ? "right_identity" : "left_identity"))
      REQUIRE(op, operand_type(op, side) == result_type(op),
              "can use 'identity' only for an operand of the result's type");
  }
}

// @side(attr): `identity`, or a region
static void parse_side(Parser *p, OpParse *op, Names args) {
  if (!consume(p, "identity")) {
    parse_region(p, op, (Arguments){0});
    return;
  }
  give_attr(p, op, args.at[0], unit_attr(p->ctx));
  give_region(p, op);
}

static void print_side(Printer *p, const Op *op, Names args) {
  if (op_attr(op, args.at[0]))
    PRINT(p, "identity");
  else
    print_region(p, op->regions.at[starts_with(args.at[0], "left") ? 1 : 2], ENTRY_ARGS_SHOWN);
}

static void verify_reduce(const Op *op) {
  require_formula(op, 0, TYPES(result_type(op), result_type(op)), result_type(op));
}

static void verify_select(const Op *op) {
  require_formula(op, 0, TYPES(result_type(op)), bool_type(op->ctx));
}

static void verify_foreach(const Op *op) {
  const Type *source = operand_type(op, 0);
  const Attr *order = op_attr(op, "order");
  Types args = {0}, carried = types_of(op_group(op, "inits"));
  for (int dim = 0; dim < rank_of(source); dim++)
    PUSH(op->ctx, args, index_type(op->ctx));
  PUSH(op->ctx, args, source->element);
  APPEND(op->ctx, args, carried);
  const Op *yield = require_body(op, 0, args)->last;
  REQUIRE(op, yield, "needs a terminator in its body");
  require_types(op, "its results", types_of(op->results), carried);
  require_types(op, "the yielded values", types_of(yield->operands), carried);
  REQUIRE(op,
          !order ||
              (!is_sparse(source) && order->dim_count == rank_of(source) && is_permutation(order)),
          "takes an order only for a dense tensor, as a permutation of its dimensions");
}

static const Attr *parse_sparse_attr(Parser *p, const char *mnemonic) {
  return same_text(mnemonic, "encoding") ? parse_encoding(p) : NULL;
}

static const EnumInfo enums[] = {
    {"sort_algorithm", "sparse_tensor.SparseTensorSortAlgorithm", .is_bare = true,
     .cases = ENUM_CASES({"hybrid_quick_sort", 0}, {"insertion_sort_stable", STABLE_SORT},
                         {"quick_sort", 2}, {"heap_sort", 3})},
    {"translation", "sparse_tensor.CrdTransDirection", .is_bare = true,
     .cases = ENUM_CASES({"dim_to_lvl", DIMS_TO_LEVELS}, {"lvl_to_dim", LEVELS_TO_DIMS})},
    {"specifier_kind", "sparse_tensor.kind", .is_bare = true,
     .cases = ENUM_CASES({"lvl_sz", LEVEL_SIZE}, {"pos_mem_sz", POSITION_COUNT},
                         {"crd_mem_sz", COORDINATE_COUNT}, {"val_mem_sz", VALUE_COUNT},
                         {"dim_offset", SLICE_OFFSET}, {"dim_stride", SLICE_STRIDE})},
    {0},
};

static const Directive directives[] = {
    {"buffers_and_lengths", parse_buffers_and_lengths, print_buffers_and_lengths, NULL},
    {"encoding", parse_bare_encoding, print_bare_encoding, NULL},
    {"level_range", parse_level_range, print_level_range, NULL},
    {"side", parse_side, print_side, NULL},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/sparse_tensor.def"
};

DIALECT(sparse_tensor, .enums = enums, .directives = directives, .parse_attr = parse_sparse_attr,
        .parse_type = parse_sparse_type);
