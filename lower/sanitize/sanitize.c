#include "lower/sanitize/sanitize.h"

#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "lower/emit/text.h"

typedef struct {
  Builder builder;
  const Op *op;
} Checker;

enum { MESSAGE_NUMBERS = 4 };

// `message` follows the op's name, and has a `%ld` for each of the numbers.
static void fail_if(Checker *c, Value *is_wrong, const char *message, Values numbers) {
  Builder *b = &c->builder;
  if (!known_int(is_wrong))
    return;
  Branch wrong = if_begin(b, is_wrong);
  Values args = {0};
  PUSH(b->ctx, args, text_address(b, loc_text(b->ctx, c->op->loc)));
  PUSH(b->ctx, args, text_address(b, format(b->ctx, "'%s' %s", op_name(c->op), message)));
  for (int i = 0; i < MESSAGE_NUMBERS; i++)
    PUSH(b->ctx, args, i < numbers.count ? numbers.at[i] : idx(b, 0));
  call_runtime(b, "mlirc_fail_with", args, NO_TYPES);
  if_end(b, &wrong, NO_VALUES);
}

static void require_equal(Checker *c, Value *found, Value *expected, const char *what) {
  fail_if(c, compare(&c->builder, CMP_NE, found, expected),
          format(c->op->ctx, "expects %s to be %%ld, but it is %%ld", what),
          VALUES(expected, found));
}

static const char *size_name(const Checker *c, int dim) {
  return format(c->op->ctx, "the size of dimension %d", dim);
}

// ---- Indices

static void require_index(Checker *c, Value *index, Value *size, int dim) {
  fail_if(c, compare(&c->builder, CMP_UGE, index, size),
          format(c->op->ctx, "index %%ld is out of bounds [0, %%ld) in dimension %d", dim),
          VALUES(index, size));
}

// `count` elements from `first` on.
static void require_span(Checker *c, Value *first, int64_t count, Value *size, int dim) {
  require_index(c, first, size, dim);
  if (count > 1)
    require_index(c, add(&c->builder, first, idx(&c->builder, count - 1)), size, dim);
}

static Values indices_of(Checker *c) {
  Values operands = op_group(c->op, "indices");
  const Attr *map = starts_with(op_name(c->op), "affine.") ? op_attr(c->op, "map") : NULL;
  return map ? apply_affine_map(&c->builder, map, operands) : operands;
}

// What is loaded or stored.
static const Type *moved_type(const Op *op) {
  return op->results.count && !is_tensor(result_type(op)) ? result_type(op) : operand_type(op, 0);
}

// A vector that is no element covers the last dimensions.
static void check_access(Checker *c) {
  Value *shaped = accessed_value(c->op);
  const Type *moved = moved_type(c->op);
  Ints extents = is_vector(moved) && moved != shaped->type->element ? moved->shape : (Ints){0};
  Values indices = indices_of(c);
  for (int dim = 0; dim < indices.count; dim++) {
    int vector_dim = dim + extents.count - indices.count;
    require_span(c, indices.at[dim], vector_dim < 0 ? 1 : extents.at[vector_dim],
                 dim_of(&c->builder, shaped, dim), dim);
  }
}

// Only the dimensions that the vector runs along, and that are not promised to be in bounds, may
// stick out. A mask may keep any access from happening.
static void check_transfer(Checker *c) {
  Value *shaped = accessed_value(c->op);
  if (op_value(c->op, "mask"))
    return;
  Values indices = indices_of(c);
  Ints extents = ZEROED(c->op->ctx, Ints, indices.count);
  AffineExprs along = op_attr(c->op, "permutation_map")->exprs;
  for (int i = 0; i < along.count; i++)
    if (along.at[i]->kind == AFFINE_DIM)
      extents.at[along.at[i]->value] = op_attr(c->op, "in_bounds")->elements.at[i]->integer
                                           ? moved_type(c->op)->shape.at[i]
                                           : -1;
  for (int dim = 0; dim < indices.count; dim++)
    if (extents.at[dim] >= 0)
      require_span(c, indices.at[dim], extents.at[dim], dim_of(&c->builder, shaped, dim), dim);
}

static Value *lane_of(Builder *b, Value *vector, Value *lane) {
  const Type *flat = vector_type(INTS(element_count(vector->type)), vector->type->element);
  Value *row = flat == vector->type ? vector : cast(b, OP_VECTOR_SHAPE_CAST, vector, flat);
  return BUILD_VALUE(b, OP_VECTOR_EXTRACT, .groups = GROUPS(VALUES(row), VALUES(lane)),
                     .types = TYPES(flat->element));
}

// The offsets of a gather may lead on into later rows, so they are held against the whole buffer.
static void check_offset(Checker *c, Value *shaped, Values indices, Value *offset) {
  Builder *b = &c->builder;
  Value *position = idx(b, 0), *size = idx(b, 1);
  for (int dim = 0; dim < indices.count; dim++) {
    Value *extent = dim_of(b, shaped, dim);
    position = add(b, mul(b, position, extent), indices.at[dim]);
    size = mul(b, size, extent);
  }
  position = add(b, position, convert(b, offset, index_type(b->ctx), AS_SIGNED));
  fail_if(c, compare(b, CMP_UGE, position, size), "index %ld is out of bounds [0, %ld)",
          VALUES(position, size));
}

// Each lane that the mask lets through.
static void check_lanes(Checker *c) {
  Builder *b = &c->builder;
  OpCode code = c->op->code;
  Value *shaped = accessed_value(c->op), *mask = op_value(c->op, "mask");
  Values indices = indices_of(c);
  bool has_offsets = code == OP_VECTOR_GATHER || code == OP_VECTOR_SCATTER;
  bool is_packed = code == OP_VECTOR_EXPANDLOAD || code == OP_VECTOR_COMPRESSSTORE;
  if (has_offsets ? is_memref(shaped->type) && indices.count > 1 && !is_contiguous(shaped->type)
                  : rank_of(mask->type) != 1)
    return;
  Loop lane =
      for_begin(b, idx(b, 0), idx(b, element_count(mask->type)), idx(b, 1), VALUES(idx(b, 0)));
  Value *is_on = lane_of(b, mask, lane.index), *step = lane.carried.at[0];
  Branch on = if_begin(b, is_on);
  if (has_offsets)
    check_offset(c, shaped, indices, lane_of(b, op_value(c->op, "offsets"), lane.index));
  for (int dim = 0; !has_offsets && dim < indices.count; dim++) {
    Value *index = dim + 1 < indices.count ? indices.at[dim] : add(b, indices.at[dim], step);
    require_index(c, index, dim_of(b, shaped, dim), dim);
  }
  if_end(b, &on, NO_VALUES);
  for_end(b, &lane,
          VALUES(add(b, step, is_packed ? choose(b, is_on, idx(b, 1), idx(b, 0)) : idx(b, 1))));
}

static void check_position(Checker *c) {
  const Type *vector = op_value(c->op, c->op->code == OP_VECTOR_INSERT ? "dest" : "source")->type;
  Values position = op_mixed(c->op, "position");
  for (int dim = 0; dim < position.count; dim++)
    if (known_int(position.at[dim]) != -1) // which asks for poison
      require_index(c, position.at[dim], idx(&c->builder, vector->shape.at[dim]), dim);
}

static void check_dim(Checker *c) {
  Value *dim = op_value(c->op, "index"), *rank = rank_value(&c->builder, op_value(c->op, "source"));
  fail_if(c, compare(&c->builder, CMP_UGE, dim, rank), "dimension %ld is out of bounds [0, %ld)",
          VALUES(dim, rank));
}

// ---- Slices and casts

static void check_slice(Checker *c) {
  Builder *b = &c->builder;
  bool inserts = c->op->code != OP_MEMREF_SUBVIEW && c->op->code != OP_TENSOR_EXTRACT_SLICE;
  Value *whole = op_value(c->op, inserts ? "dest" : "source");
  Values offsets = op_mixed(c->op, "offsets"), sizes = op_mixed(c->op, "sizes"),
         steps = op_mixed(c->op, "strides");
  for (int dim = 0, kept = 0; dim < offsets.count; dim++) {
    Value *first = offsets.at[dim], *size = sizes.at[dim], *bound = dim_of(b, whole, dim);
    Value *last = add(b, first, mul(b, sub(b, size, idx(b, 1)), steps.at[dim]));
    Value *is_wrong = compare(b, CMP_UGE, binary(b, OP_ARITH_MAXUI, first, last), bound);
    is_wrong = add(b, is_wrong, compare(b, CMP_SLT, size, idx(b, 0)));
    is_wrong = mul(b, is_wrong, compare(b, CMP_NE, size, idx(b, 0)));
    fail_if(c, is_wrong,
            format(b->ctx,
                   "slice with offset %%ld, size %%ld and stride %%ld is out of bounds [0, %%ld) "
                   "in dimension %d",
                   dim),
            VALUES(first, size, steps.at[dim], bound));
    if (inserts && !(dropped_dims(c->op) >> dim & 1)) {
      require_equal(c, dim_of(b, op_value(c->op, "source"), kept), size, size_name(c, kept));
      kept++;
    }
  }
}

static void check_strides(Checker *c, Value *source, Strides wanted) {
  Builder *b = &c->builder;
  Values parts = BUILD(b, OP_MEMREF_EXTRACT_STRIDED_METADATA, .operands = VALUES(source))->results;
  int rank = wanted.strides.count;
  if (wanted.offset != DYNAMIC)
    require_equal(c, parts.at[1], idx(b, wanted.offset), "the offset");
  for (int dim = 0; dim < rank; dim++)
    if (wanted.strides.at[dim] != DYNAMIC)
      require_equal(c, parts.at[2 + rank + dim], idx(b, wanted.strides.at[dim]),
                    format(b->ctx, "the stride of dimension %d", dim));
}

static void check_cast(Checker *c) {
  Builder *b = &c->builder;
  Value *source = op_value(c->op, "source");
  const Type *to = result_type(c->op);
  if (is_unranked(to))
    return;
  if (is_unranked(source->type)) {
    require_equal(c, rank_value(b, source), idx(b, rank_of(to)), "the rank");
    Ints shape = {0};
    while (shape.count < rank_of(to))
      PUSH(b->ctx, shape, DYNAMIC);
    const Type *ranked = with_shape(to, shape);
    source = cast(b, c->op->code, source, is_memref(to) ? with_dynamic_strides(ranked) : ranked);
  }
  for (int dim = 0; dim < rank_of(to); dim++)
    if (to->shape.at[dim] != DYNAMIC)
      require_equal(c, dim_of(b, source, dim), idx(b, to->shape.at[dim]), size_name(c, dim));
  Strides wanted, given;
  if (is_memref(to) && find_strides(to, &wanted) && find_strides(source->type, &given))
    check_strides(c, source, wanted);
}

static void check_copy(Checker *c) {
  Value *source = op_value(c->op, "source"), *dest = op_value(c->op, "dest");
  for (int dim = 0; dim < MIN(rank_of(source->type), rank_of(dest->type)); dim++) {
    Value *size = dim_of(&c->builder, source, dim);
    require_equal(c, dim_of(&c->builder, dest, dim), size, size_name(c, dim));
  }
}

static void check_expansion(Checker *c) {
  Values sizes = op_mixed(c->op, "output_shape");
  int dim = 0;
  FOR_EACH (group, op_attr(c->op, "reassociation")->elements) {
    Value *product = product_of(
        &c->builder, SLICE(sizes, group->elements.at[0]->integer, group->elements.count));
    require_equal(c, dim_of(&c->builder, op_value(c->op, "source"), dim), product,
                  size_name(c, dim));
    dim++;
  }
}

static void check_view(Checker *c) {
  Builder *b = &c->builder;
  const Type *type = result_type(c->op);
  Value *count = product_of(b, all_sizes(type, op_group(c->op, "sizes")));
  Value *first = op_value(c->op, "byte_shift"), *bound = dim_of(b, op_value(c->op, "source"), 0);
  Value *end = add(b, first, mul(b, count, idx(b, storage_size(type->element))));
  fail_if(c, compare(b, CMP_UGT, binary(b, OP_ARITH_MAXUI, first, end), bound),
          "range [%ld, %ld) of bytes is out of bounds [0, %ld)", VALUES(first, end, bound));
}

// Only of a buffer that is seen being made is it known how far it reaches.
static void check_reinterpretation(Checker *c) {
  Builder *b = &c->builder;
  Value *source = op_value(c->op, "source");
  OpCode maker = source->op ? source->op->code : OP_NONE;
  if (source->type->layout ||
      (maker != OP_MEMREF_ALLOC && maker != OP_MEMREF_ALLOCA && maker != OP_MEMREF_GET_GLOBAL))
    return;
  Values sizes = op_mixed(c->op, "sizes"), strides = op_mixed(c->op, "strides");
  Value *first = op_mixed(c->op, "offsets").at[0], *last = first;
  for (int dim = 0; dim < sizes.count; dim++) {
    Value *reach = mul(b, sub(b, sizes.at[dim], idx(b, 1)), strides.at[dim]);
    first = add(b, first, binary(b, OP_ARITH_MINSI, reach, idx(b, 0)));
    last = add(b, last, binary(b, OP_ARITH_MAXSI, reach, idx(b, 0)));
  }
  Value *bound = product_of(b, dims_of(b, source));
  Value *is_outside = compare(b, CMP_UGE, binary(b, OP_ARITH_MAXUI, first, last), bound);
  fail_if(c, mul(b, is_outside, is_nonzero(b, product_of(b, sizes))),
          "range [%ld, %ld] is out of bounds [0, %ld)", VALUES(first, last, bound));
}

static void check_reshape(Checker *c) {
  Builder *b = &c->builder;
  Value *source = op_value(c->op, "source"), *shape = op_value(c->op, "shape");
  if (is_unranked(source->type))
    return;
  Loop dim = for_begin(b, idx(b, 0), dim_of(b, shape, 0), idx(b, 1), VALUES(idx(b, 1)));
  Value *size =
      is_memref(shape->type)
          ? load(b, shape, VALUES(dim.index))
          : BUILD_VALUE(b, OP_TENSOR_EXTRACT, .groups = GROUPS(VALUES(shape), VALUES(dim.index)));
  Value *count = mul(b, dim.carried.at[0], convert(b, size, index_type(b->ctx), AS_SIGNED));
  count = for_end(b, &dim, VALUES(count)).at[0];
  require_equal(c, count, product_of(b, dims_of(b, source)), "the new number of elements");
}

static void (*const checks[OP_COUNT])(Checker *c) = {
    [OP_AFFINE_LOAD] = check_access,
    [OP_AFFINE_STORE] = check_access,
    [OP_AFFINE_VECTOR_LOAD] = check_access,
    [OP_AFFINE_VECTOR_STORE] = check_access,
    [OP_MEMREF_ATOMIC_RMW] = check_access,
    [OP_MEMREF_CAST] = check_cast,
    [OP_MEMREF_COPY] = check_copy,
    [OP_MEMREF_DIM] = check_dim,
    [OP_MEMREF_EXPAND_SHAPE] = check_expansion,
    [OP_MEMREF_GENERIC_ATOMIC_RMW] = check_access,
    [OP_MEMREF_LOAD] = check_access,
    [OP_MEMREF_REINTERPRET_CAST] = check_reinterpretation,
    [OP_MEMREF_RESHAPE] = check_reshape,
    [OP_MEMREF_STORE] = check_access,
    [OP_MEMREF_SUBVIEW] = check_slice,
    [OP_MEMREF_VIEW] = check_view,
    [OP_TENSOR_CAST] = check_cast,
    [OP_TENSOR_DIM] = check_dim,
    [OP_TENSOR_EXPAND_SHAPE] = check_expansion,
    [OP_TENSOR_EXTRACT] = check_access,
    [OP_TENSOR_EXTRACT_SLICE] = check_slice,
    [OP_TENSOR_INSERT] = check_access,
    [OP_TENSOR_INSERT_SLICE] = check_slice,
    [OP_TENSOR_PARALLEL_INSERT_SLICE] = check_slice,
    [OP_TENSOR_RESHAPE] = check_reshape,
    [OP_VECTOR_COMPRESSSTORE] = check_lanes,
    [OP_VECTOR_EXPANDLOAD] = check_lanes,
    [OP_VECTOR_EXTRACT] = check_position,
    [OP_VECTOR_GATHER] = check_lanes,
    [OP_VECTOR_INSERT] = check_position,
    [OP_VECTOR_LOAD] = check_access,
    [OP_VECTOR_MASKEDLOAD] = check_lanes,
    [OP_VECTOR_MASKEDSTORE] = check_lanes,
    [OP_VECTOR_SCATTER] = check_lanes,
    [OP_VECTOR_STORE] = check_access,
    [OP_VECTOR_TRANSFER_READ] = check_transfer,
    [OP_VECTOR_TRANSFER_WRITE] = check_transfer,
};

// ---- Freed buffers

static bool frees(const Op *op) {
  return op->code == OP_MEMREF_DEALLOC || op->code == OP_MEMREF_REALLOC;
}

// Passing a freed buffer on, or asking for its sizes, does no harm.
static bool touches_buffers(const Op *op) {
  if (op->code == OP_FUNC_CALL)
    return !op_body(referenced_symbol(op, "callee"), 0);
  return op->code == OP_BUFFERIZATION_TO_TENSOR ||
         (!has_trait(op, PURE | VIEW | FORWARDS | TERMINATOR) &&
          op->code != OP_FUNC_CALL_INDIRECT && op->code != OP_BUFFERIZATION_DEALLOC);
}

static void check_not_freed(Checker *c, Value *memref) {
  Builder *b = &c->builder;
  Value *where = text_address(b, loc_text(b->ctx, c->op->loc));
  Value *message =
      text_address(b, format(b->ctx,
                             frees(c->op) ? "double free: '%s' of a buffer that was freed"
                                          : "use after free: '%s' on a buffer that was freed",
                             op_name(c->op)));
  Value *address = unary(b, OP_MEMREF_EXTRACT_POINTER, memref);
  call_runtime(b, "mlirc_check_not_freed", VALUES(where, message, address), NO_TYPES);
}

void sanitize(Op *module, const LowerOptions *options) {
  (void)options;
  bool frees_any = false;
  WALK (op, module)
    frees_any |= frees(op);
  WALK (op, module) {
    // These two have room for nothing else in their regions.
    Op *parent = op_parent(op);
    bool is_wrapped = parent->code == OP_VECTOR_MASK || op->code == OP_TENSOR_PARALLEL_INSERT_SLICE;
    Checker c = {builder_before(is_wrapped ? parent : op), op};
    c.builder.loc = op->loc;
    FOR_EACH (operand, frees_any && touches_buffers(op) ? op->operands : NO_VALUES)
      if (is_memref(operand->type))
        check_not_freed(&c, operand);
    if (checks[op->code] && parent->code != OP_VECTOR_MASK)
      checks[op->code](&c);
    if (frees(op))
      op_set_attr(op, "mlirc.quarantine", unit_attr(op->ctx));
  }
}
