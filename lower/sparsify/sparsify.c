#include "lower/sparsify/sparsify.h"

#include "frontend/dialect/sparse_tensor.h"
#include "frontend/ir/verify.h"
#include "lower/bufferize/chains.h"
#include "lower/emit/tensor.h"
#include "lower/simplify/rewrites.h"
#include "lower/sparsify/kernel.h"
#include "lower/sparsify/storage.h"

bool touches_sparse(const Op *op) { return touches(op, is_sparse); }

static Value *tensor_constant(Builder *b, const Attr *value) {
  return op_result(BUILD(b, OP_ARITH_CONSTANT, .attrs = NAMED({"value", value})));
}

static const Attr *reshaped(const Attr *dense, Ints shape) {
  Attr copy = *dense;
  copy.type = tensor_type(shape, dense->type->element);
  return make_attr(dense->ctx, copy);
}

// The entries that a `sparse<...>` constant lists, as unordered COO.
static Value *listed_entries(Builder *b, const Attr *listed) {
  Context *ctx = b->ctx;
  const Attr *coordinates = listed->elements.at[0], *values = listed->elements.at[1];
  int rank = rank_of(listed->type);
  int64_t count = element_count(coordinates->type) / rank;
  SparseEncoding list = {.dim_to_level = identity_map(ctx, rank), .coordinate_width = 64};
  for (int level = 0; level < rank; level++)
    PUSH(ctx, list.levels,
         (Level){.format = level ? LEVEL_SINGLETON : LEVEL_COMPRESSED,
                 .properties = LEVEL_NONORDERED | LEVEL_NONUNIQUE});
  Bytes bounds = {(const char *)(int64_t[]){0, count}, 2 * sizeof count};
  Values buffers = {0};
  FOR_EACH (buffer, ATTRS(dense_attr(tensor_type(INTS(2), index_type(ctx)), bounds),
                          reshaped(coordinates, INTS(count, rank)), reshaped(values, INTS(count))))
    PUSH(ctx, buffers, tensor_constant(b, buffer));
  return BUILD_VALUE(b, OP_SPARSE_ASSEMBLE, buffers,
                     .types = TYPES(with_encoding(listed->type, encoding_attr(ctx, list))));
}

// The tensor, or its listed entries if it is a `sparse<...>` constant.
static Value *entries_of(Builder *b, Value *tensor) {
  const Value *source = tensor;
  while (defined_by(source, OP_TENSOR_CAST))
    source = source->op->operands.at[0];
  const Attr *value = constant_of(source);
  return value && value->kind == ATTR_SPARSE && rank_of(value->type) ? listed_entries(b, value)
                                                                     : tensor;
}

static bool is_slice(const Type *type) {
  return is_sparse(type) && sparse_encoding(type)->slices.count;
}

Value *convert_tensor(Builder *b, Value *tensor, const Type *type) {
  if (tensor->type == type)
    return tensor;
  if (is_slice(type)) {
    Window all = leading_window(b->ctx, dims_of(b, tensor));
    return BUILD_VALUE(b, OP_TENSOR_EXTRACT_SLICE, .types = TYPES(type),
                       .groups = GROUPS(VALUES(tensor), all.offsets, all.sizes, all.steps));
  }
  // Only a cast can make a size static.
  const Type *converted = with_shape(type, tensor->type->shape);
  return cast(b, OP_TENSOR_CAST, cast(b, OP_SPARSE_CONVERT, tensor, converted), type);
}

static Value *as_dense(Builder *b, Value *value) {
  return is_sparse(value->type) ? convert_tensor(b, value, with_encoding(value->type, NULL))
                                : value;
}

void run_densely(Op *op) {
  Builder b = builder_before(op);
  for (int i = 0; i < op->operands.count; i++)
    op_set_operand(op, i, as_dense(&b, op->operands.at[i]));
  OpParts parts = op_parts(op);
  for (int i = 0; i < parts.types.count; i++)
    if (is_sparse(parts.types.at[i]))
      parts.types.at[i] = with_encoding(parts.types.at[i], NULL);
  Op *dense = build(&b, op->code, parts);
  Values results = {0};
  FOR_EACH (result, dense->results)
    PUSH(op->ctx, results, convert_tensor(&b, result, op->results.at[result->index]->type));
  op_replace(op, results);
}

static void rewrite_constant(Builder *b, Op *op) {
  Attr plain = *op_attr(op, "value");
  plain.type = with_encoding(plain.type, NULL);
  Value *source = entries_of(b, tensor_constant(b, make_attr(b->ctx, plain)));
  op_replace(op, VALUES(convert_tensor(b, source, result_type(op))));
}

// Between dense tensors only the elements can change, or which sizes are static.
static void rewrite_dense_convert(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Type *type = result_type(op);
  if (source->type->element != type->element) {
    const Attr *same = identity_map(b->ctx, rank_of(type));
    Value *dest = empty_tensor(b, type, dims_of(b, source));
    Generic each = generic_begin(b, VALUES(source), dest, ATTRS(same, same));
    Value *element = convert(&each.body, each.args.at[0], type->element, AS_SIGNED);
    REQUIRE(op, element, "cannot convert between these elements");
    source = generic_end(&each, element);
  }
  op_replace(op, VALUES(cast(b, OP_TENSOR_CAST, source, type)));
}

static void rewrite_dense_concatenate(Builder *b, Op *op) {
  int64_t joined = op_int(op, "dimension"), offset = 0;
  Values sizes = dims_of(b, op->operands.at[0]);
  FOR_EACH (input, DROP(op->operands, 1))
    sizes.at[joined] = add(b, sizes.at[joined], dim_of(b, input, (int)joined));
  Value *whole = empty_tensor(b, result_type(op), sizes);
  FOR_EACH (input, op->operands) {
    require_same_element(op, input->type, whole->type);
    Window window = leading_window(b->ctx, dims_of(b, input));
    window.offsets.at[joined] = idx(b, offset);
    whole = insert_slice(b, input, whole, window);
    offset += input->type->shape.at[joined];
  }
  op_replace(op, VALUES(whole));
}

static void rewrite_cast(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Type *type = result_type(op);
  if (is_unranked(type))
    op_set_operand(op, 0, as_dense(b, source));
  else if (is_unranked(source->type))
    op_replace(op, VALUES(convert_tensor(
                       b, cast(b, OP_TENSOR_CAST, source, with_encoding(type, NULL)), type)));
  else if (source->type->encoding != type->encoding)
    op_replace(op, VALUES(convert_tensor(b, source, type)));
}

static void rewrite_translation(Builder *b, Op *op) {
  const Attr *map = op_attr(op, "encoder")->sparse->dim_to_level;
  REQUIRE(op, !map->symbol_count, "cannot apply a map with symbols");
  map = op_int(op, "direction") == LEVELS_TO_DIMS ? level_to_dim(map) : map;
  op_replace(op, apply_affine_map(b, map, op->operands));
}

// ---- Insertions that were not followed by a load

static bool inserts_into(const Op *op, const Type *type) {
  return (op->code == OP_TENSOR_INSERT || op->code == OP_SPARSE_COMPRESS) &&
         result_type(op)->encoding == type->encoding;
}

// Inserted entries are not seen until a load. `passes_on` uses may be followed by more insertions.
static bool passes_on(const Use *use) {
  const Op *op = use->user;
  return has_trait(op, FORWARDS) || op->code == OP_SPARSE_YIELD || op->code == OP_SPARSE_LOAD ||
         op->code == OP_TENSOR_INSERT || op->code == OP_SPARSE_COMPRESS ||
         op->code == OP_SPARSE_EXPAND || op->code == OP_TENSOR_DIM || op->code == OP_TENSOR_CAST ||
         op->code == OP_BUFFERIZATION_DEALLOC_TENSOR ||
         (op->code == OP_SPARSE_FOREACH && use_index(use));
}

static bool leaves_the_module(const Use *use) {
  const Op *op = use->user;
  return op->code == OP_FUNC_RETURN
             ? is_public(op_parent(op))
             : op->code == OP_FUNC_CALL && !op_body(referenced_symbol(op, "callee"), 0);
}

// Any tensor that is passed on may be one that was inserted into, if it has the same encoding.
static void load_before_reading(const Op *module) {
  Map inserted = scratch_map(module->ctx);
  WALK (op, module)
    if (op->results.count && is_sparse(result_type(op)) && inserts_into(op, result_type(op)))
      map_add(&inserted, result_type(op)->encoding);
  WALK (op, module) {
    for (int i = 0; i < op->operands.count; i++) {
      Value *tensor = op->operands.at[i];
      if (!is_sparse(tensor->type) || !map_get(&inserted, tensor->type->encoding) ||
          (passes_on(&op->uses[i]) && !leaves_the_module(&op->uses[i])))
        continue;
      const Op *maker = tensor->op;
      while (maker && maker->code == OP_TENSOR_CAST)
        maker = maker->operands.at[0]->op;
      if (!maker || inserts_into(maker, tensor->type) || has_trait(maker, FORWARDS | LOOP)) {
        Builder b = builder_before(op);
        op_set_operand(op, i,
                       BUILD_VALUE(&b, OP_SPARSE_LOAD, VALUES(tensor),
                                   .attrs = NAMED({"hasInserts", unit_attr(op->ctx)})));
      }
    }
  }
}

static void rewrite_other(Op *op) {
  if (!touches_sparse(op) || sparse_lowerings[op->code] || has_trait(op, FORWARDS) ||
      op->code == OP_ARITH_SELECT || op->code == OP_SPARSE_YIELD ||
      op->code == OP_SPARSE_EXTRACT_SPACE)
    return;
  run_densely(op);
}

static void rewrite(Op *op, Map *iterators, const LowerOptions *options) {
  Builder b = builder_before(op);
  switch (op->code) {
  case OP_LINALG_GENERIC:
    stage_kernel(options->optimize && !options->strict_fp ? fuse_sampled_product(op) : op, options);
    break;
  case OP_ARITH_CONSTANT:
    if (is_sparse(result_type(op)))
      rewrite_constant(&b, op);
    break;
  case OP_SPARSE_CONVERT:
    if (is_sparse(result_type(op)))
      op_set_operand(op, 0, entries_of(&b, op->operands.at[0]));
    else if (!touches_sparse(op))
      rewrite_dense_convert(&b, op);
    break;
  case OP_SPARSE_CONCATENATE:
    if (!touches_sparse(op))
      rewrite_dense_concatenate(&b, op);
    break;
  case OP_TENSOR_CAST:
    if (touches_sparse(op))
      rewrite_cast(&b, op);
    break;
  case OP_TENSOR_INSERT_SLICE:
    if (!is_sparse(result_type(op)))
      op_set_operand(op, 0, as_dense(&b, op->operands.at[0]));
    break;
  case OP_BUFFERIZATION_MATERIALIZE:
    if (op->results.count && is_sparse(result_type(op)))
      op_replace(op, VALUES(convert_tensor(&b, op->operands.at[0], result_type(op))));
    else
      rewrite_other(op);
    break;
  case OP_SPARSE_FOREACH:
    if (!op_attr(op, "order"))
      op_set_operand(op, 0, entries_of(&b, op->operands.at[0]));
    rewrite_iteration(op, iterators);
    break;
  case OP_SPARSE_ITERATE:
  case OP_SPARSE_COITERATE:
  case OP_SPARSE_EXTRACT_VALUE: rewrite_iteration(op, iterators); break;
  case OP_SPARSE_CRD_TRANSLATE: rewrite_translation(&b, op); break;
  case OP_SPARSE_HAS_RUNTIME_LIBRARY: op_replace(op, VALUES(truth(&b, true))); break;
  case OP_SPARSE_EXPAND: rewrite_expand(op); break;
  case OP_SPARSE_COMPRESS: rewrite_compress(op); break;
  case OP_SPARSE_PUSH_BACK: rewrite_push_back(op); break;
  case OP_SPARSE_SORT: rewrite_sort(op); break;
  default: rewrite_other(op);
  }
}

void sparsify(Op *module, const LowerOptions *options) {
  bool is_needed = false;
  WALK (op, module) {
    is_needed |= touches_sparse(op) || dialect_of(op->code) == dialect_of(OP_SPARSE_NEW);
    FOR_EACH (values, GROUPS(op->operands, op->results))
      FOR_EACH (value, values)
        if (is_sparse(value->type))
          require_storable(value->type, op->loc);
  }
  if (!is_needed)
    return;
  load_before_reading(module);
  Map iterators = scratch_map(module->ctx);
  WALK (op, module)
    rewrite(op, &iterators, options);
  remove_dead_ops(module);
  WALK (op, module)
    if (op->code == OP_SPARSE_ASSEMBLE)
      borrow_buffers(op);
}
