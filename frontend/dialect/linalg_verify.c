// What makes a linalg op valid: first what all structured ops share, then each family's own rules.
#include "frontend/dialect/linalg_hooks.h"
#include "frontend/ir/verify.h"

static void verify_one_semantics(const Op *op) {
  bool tensors = false, memrefs = false;
  FOR_EACH (operand, op->operands) {
    tensors |= is_tensor(operand->type);
    memrefs |= is_memref(operand->type);
    REQUIRE(op, !is_unranked(operand->type), "expects ranked operands");
  }
  REQUIRE(op, !tensors || !memrefs, "cannot mix tensor and memref operands");
  require_types(op, "its results", types_of(op->results),
                tensors ? types_of(op_group(op, "outputs")) : NO_TYPES);
}

static void verify_maps(const Op *op) {
  Attrs maps = indexing_maps(op);
  require_count(op, "indexing maps", maps.count, op->operands.count);
  int loops = op->code == OP_LINALG_GENERIC ? op_ints(op, "iterator_types").count : loop_count(op);
  REQUIRE(op, loops <= MAX_RANK, "has more than %d loops, which is the limit", MAX_RANK);
  uint64_t bounded = 0;
  for (int i = 0; i < maps.count; i++) {
    const Type *type = operand_type(op, i);
    REQUIRE(op, !maps.at[i]->symbol_count, "cannot have symbols in an indexing map");
    require_count(op, "dimensions in each map", maps.at[i]->dim_count, loops);
    require_count(op, format(op->ctx, "results in map %d", i), maps.at[i]->exprs.count,
                  is_vector(type) ? 0 : rank_of(type));
    FOR_EACH (expr, maps.at[i]->exprs)
      bounded |= expr->kind == AFFINE_DIM ? expr->dims : 0;
  }
  REQUIRE(op, __builtin_popcountll(bounded) == loops,
          "expects each loop to run along some dimension of an operand");
}

// The first and last iterations show whether a subscript stays inside its dimension.
static void verify_static_sizes(const Op *op) {
  Context *ctx = op->ctx;
  Ints sizes = static_loop_sizes(op);
  AffineExprs firsts = {0}, lasts = {0};
  FOR_EACH (size, sizes) {
    PUSH(ctx, firsts, affine_constant(ctx, 0));
    PUSH(ctx, lasts, size > 0 ? affine_constant(ctx, size - 1) : affine_symbol(ctx, 0));
  }
  Attrs maps = indexing_maps(op);
  for (int i = 0; i < maps.count; i++) {
    AffineExprs subscripts = maps.at[i]->exprs;
    for (int dim = 0; dim < subscripts.count; dim++) {
      const AffineExpr *expr = subscripts.at[dim];
      int64_t size = operand_type(op, i)->shape.at[dim];
      const AffineExpr *first = affine_substitute(expr, firsts, (AffineExprs){0});
      const AffineExpr *last = affine_substitute(expr, lasts, (AffineExprs){0});
      bool exact = expr->kind == AFFINE_DIM;
      if (exact)
        REQUIRE(op, sizes_compatible(size, sizes.at[expr->value]),
                "expects dimension %d of operand %d to have size %lld, but it has %lld", dim, i,
                (long long)sizes.at[expr->value], (long long)size);
      if (exact || size == DYNAMIC || find_int(sizes, 0) >= 0 || last->kind != AFFINE_CONSTANT)
        continue;
      int64_t largest = MAX(first->value, last->value);
      REQUIRE(op, MIN(first->value, last->value) >= 0, "has a negative subscript in operand %d", i);
      REQUIRE(op, size > largest,
              "expects dimension %d of operand %d to have size at least %llu, but it has %lld", dim,
              i, (unsigned long long)largest + 1, (long long)size);
    }
  }
}

void verify_structured(const Op *op) {
  REQUIRE(op, op->operands.count, "needs an operand");
  REQUIRE(op, op->code == OP_LINALG_GENERIC || op_group(op, "outputs").count, "needs an output");
  verify_one_semantics(op);
  verify_maps(op);
  verify_static_sizes(op);
}

void verify_linalg_yielded(const Op *op) {
  Types scalars = {0};
  FOR_EACH (operand, op->operands)
    PUSH(op->ctx, scalars, scalar_of(operand->type));
  // A generic's wrong types are reported at its yield, and a named op's at the op.
  const Block *body = op->code == OP_LINALG_GENERIC ? op_body(op, 0) : require_body(op, 0, scalars);
  if (body)
    require_types(body->last, "its operands", types_of(body->last->operands),
                  DROP(scalars, input_count(op)));
  require_body(op, 0, scalars);
}

void verify_in_structured(const Op *op) {
  REQUIRE(op, op_parent(op) && is_structured(op_parent(op)), "must be directly in a linalg op");
}

void verify_linalg_index(const Op *op) {
  verify_in_structured(op);
  int64_t dim = op_int(op, "dim");
  REQUIRE(op, dim >= 0 && dim < loop_count(op_parent(op)), "names no loop of its linalg op");
}

void verify_linalg_elementwise(const Op *op) {
  verify_structured(op);
  REQUIRE(op, !reduction_loops(op), "expects its output to run along every loop");
}

void verify_linalg_fill(const Op *op) {
  verify_structured(op);
  REQUIRE(op, scalar_of(operand_type(op, 0)) == operand_type(op, 0), "expects a scalar input");
}

void verify_linalg_windowed(const Op *op) {
  int windows = 0;
  FOR_EACH (subscript, default_maps(op).at[0]->exprs)
    windows += subscript->kind == AFFINE_ADD;
  FOR_EACH (name, NAMES("strides", "dilations")) {
    const Attr *attr = op_attr(op, name);
    REQUIRE(op,
            !attr || (attr->kind == ATTR_DENSE && SAME_LIST(attr->type->shape, INTS(windows)) &&
                      attr->type->element == integer_type(op->ctx, 64)),
            "expects '%s' to be a dense constant of %d i64 value%s", name, windows,
            plural(windows));
  }
  verify_structured(op);
}

// The maps may transpose an input, or leave out any of its loops but the contracted one.
void verify_linalg_matmul(const Op *op) {
  verify_structured(op);
  Attrs maps = indexing_maps(op), usual = default_maps(op);
  require_count(op, "operands", maps.count, usual.count);
  int loops = usual.at[0]->dim_count;
  require_count(op, "loops", loop_count(op), loops);
  bool batched = op->code != OP_LINALG_MATMUL;
  for (int i = 0; i < 2; i++) {
    uint64_t dims = map_dims(maps.at[i]);
    REQUIRE(op, is_projected_permutation(maps.at[i]) && !(dims & ~map_dims(usual.at[i])),
            "expects map %d to list only loops that occur in %s", i, attr_text(usual.at[i]));
    REQUIRE(op, dims & dim_bit(loops - 1), "expects map %d to have the contracted loop", i);
    REQUIRE(op, !batched || result_of_dim(maps.at[i], 0) <= 0,
            "expects the batch loop to come first in map %d", i);
  }
  REQUIRE(op, batched ? LAST(maps) == LAST(usual) : map_dims(LAST(maps)) == map_dims(LAST(usual)),
          "expects the output's map to be %s", attr_text(LAST(usual)));
}

void verify_linalg_contract(const Op *op) {
  verify_structured(op);
  Attrs maps = indexing_maps(op);
  require_count(op, "operands", maps.count, 3);
  FOR_EACH (map, maps)
    REQUIRE(op, is_projected_permutation(map), "expects each map to list distinct loops");
  uint64_t left = map_dims(maps.at[0]), right = map_dims(maps.at[1]), out = map_dims(maps.at[2]);
  REQUIRE(op, !((left ^ right) & ~out), "expects each contracted loop in both inputs");
  REQUIRE(op, left & right & ~out, "needs a loop to contract");
}

void verify_linalg_map(const Op *op) {
  FOR_EACH (input, op->operands)
    REQUIRE(op, SAME_LIST(input->type->shape, LAST(op->operands)->type->shape),
            "expects all operands to have one shape");
  verify_structured(op);
}

// Returns a bit for each of the dimensions.
static uint64_t require_distinct_dims(const Op *op, const char *name, int rank) {
  uint64_t seen = 0;
  FOR_EACH (dim, op_ints(op, name)) {
    REQUIRE(op, dim >= 0 && dim < rank && !(seen & dim_bit(dim)),
            "expects '%s' to list distinct dimensions below %d", name, rank);
    seen |= dim_bit(dim);
  }
  return seen;
}

void verify_linalg_reduce(const Op *op) {
  REQUIRE(op, op->operands.count, "needs an operand");
  Ints dims = op_ints(op, "dimensions");
  require_distinct_dims(op, "dimensions", rank_of(operand_type(op, 0)));
  for (int i = 1; i < dims.count; i++)
    REQUIRE(op, dims.at[i - 1] < dims.at[i], "expects 'dimensions' to increase");
  verify_structured(op);
}

void verify_linalg_transpose(const Op *op) {
  int rank = rank_of(operand_type(op, 1));
  require_count(op, "entries in 'permutation'", op_ints(op, "permutation").count, rank);
  require_distinct_dims(op, "permutation", rank);
  require_same_element(op, operand_type(op, 0), operand_type(op, 1));
  verify_structured(op);
}

void verify_linalg_broadcast(const Op *op) {
  require_distinct_dims(op, "dimensions", rank_of(operand_type(op, 1)));
  require_same_element(op, operand_type(op, 0), operand_type(op, 1));
  verify_structured(op);
}

static void require_shape(const Op *op, const Type *type, Ints shape) {
  REQUIRE(op, shapes_compatible(type, with_shape(type, shape)), "expects %s, but finds %s",
          type_text(with_shape(type, shape)), type_text(type));
}

void verify_linalg_softmax(const Op *op) {
  const Type *source = operand_type(op, 0), *dest = operand_type(op, 1);
  int64_t dim = op_int(op, "dimension");
  require_shape(op, dest, source->shape);
  REQUIRE(op, dim >= 0 && dim < rank_of(source), "names no dimension of %s", type_text(source));
  REQUIRE(op, source->kind == dest->kind, "cannot mix tensor and memref operands");
  require_types(op, "its results", types_of(op->results), is_tensor(dest) ? TYPES(dest) : NO_TYPES);
}

static int64_t tile_count(int64_t size, int64_t tile) {
  return size == DYNAMIC || tile == DYNAMIC ? DYNAMIC : (size / tile) + (size % tile != 0);
}

// The shape of `plain` in tiles.
static Ints packed_shape(const Op *op, const Type *plain, const Type *packed) {
  Ints tiles = op_static(op, "inner_tiles"), tiled = op_ints(op, "inner_dims_pos");
  Ints outer = COPY(op->ctx, plain->shape), order = op_ints(op, "outer_dims_perm"), shape = {0};
  bool must_divide = op->code == OP_LINALG_PACK && !op_value(op, "padding");
  for (int i = 0; i < tiles.count; i++) {
    int64_t size = outer.at[tiled.at[i]], tile = tiles.at[i];
    REQUIRE(op, tile > 0 || tile == DYNAMIC, "expects tile sizes above zero");
    int64_t count = packed->shape.at[order.count ? find_int(order, tiled.at[i]) : tiled.at[i]];
    int64_t factor = tile == DYNAMIC ? count : tile;
    REQUIRE(op, !must_divide || size == DYNAMIC || factor <= 0 || !(size % factor),
            "needs a padding value, since the tiles do not divide %lld", (long long)size);
    REQUIRE(op, tile == packed->shape.at[outer.count + i],
            "expects the last sizes of %s to be those of the tiles", type_text(packed));
    outer.at[tiled.at[i]] = tile_count(size, tile);
  }
  for (int i = 0; i < outer.count; i++)
    PUSH(op->ctx, shape, outer.at[order.count ? order.at[i] : i]);
  APPEND(op->ctx, shape, tiles);
  return shape;
}

void verify_linalg_relayout(const Op *op) {
  bool packs = op->code == OP_LINALG_PACK;
  const Type *plain = operand_type(op, !packs), *packed = operand_type(op, packs);
  int rank = rank_of(plain), tiles = op_static(op, "inner_tiles").count;
  require_same_element(op, plain, packed);
  require_count(op, "tiled dimensions", op_ints(op, "inner_dims_pos").count, tiles);
  require_count(op, "packed dimensions", rank_of(packed), rank + tiles);
  require_distinct_dims(op, "inner_dims_pos", rank);
  if (require_distinct_dims(op, "outer_dims_perm", rank))
    require_count(op, "entries in 'outer_dims_perm'", op_ints(op, "outer_dims_perm").count, rank);
  if (packs && op_value(op, "padding"))
    require_types(op, "the padding", TYPES(op_value(op, "padding")->type), TYPES(plain->element));
  require_shape(op, packed, packed_shape(op, plain, packed));
}

// A height or width of 1 is not transformed.
void verify_linalg_winograd(const Op *op) {
  const Type *source = operand_type(op, 0), *dest = operand_type(op, 1);
  WinogradTile tile = winograd_tile(op);
  int64_t span = tile.outputs + tile.taps - 1, spans[2], counts[2];
  require_count(op, "source dimensions", rank_of(source),
                op->code == OP_LINALG_WINOGRAD_OUTPUT ? 6 : 4);
  const int64_t *in = source->shape.at;
  if (op->code == OP_LINALG_WINOGRAD_OUTPUT) {
    for (int i = 0; i < 2; i++) {
      REQUIRE(op, in[i] == DYNAMIC || in[i] == 1 || in[i] == span, "expects tiles of size 1 or %d",
              (int)span);
      counts[i] =
          in[i] == DYNAMIC ? DYNAMIC : size_multiply(in[2 + i], in[i] == 1 ? 1 : tile.outputs);
    }
    require_shape(op, dest, INTS(in[4], counts[0], counts[1], in[5]));
    return;
  }
  for (int i = 0; i < 2; i++) {
    int64_t size = in[1 + i];
    spans[i] = size == 1 ? 1 : span;
    counts[i] = size == 1 || size == DYNAMIC ? size : MAX(size - tile.taps + 1, 0) / tile.outputs;
    REQUIRE(op,
            op->code == OP_LINALG_WINOGRAD_INPUT ||
                ((size == 1 || size == tile.taps) && (in[1] != 1 || in[2] != 1)),
            "expects a filter of %d by %d, or of 1 along one side", tile.taps, tile.taps);
  }
  require_shape(op, dest,
                op->code == OP_LINALG_WINOGRAD_FILTER
                    ? INTS(spans[0], spans[1], in[3], in[0])
                    : INTS(spans[0], spans[1], counts[0], counts[1], in[0], in[3]));
}
