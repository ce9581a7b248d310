// What all structured ops have, however they are written.
#include "frontend/dialect/linalg_hooks.h"

static Parser parser_over(Context *ctx, const char *text) {
  Parser p = {.ctx = ctx, .end = text + strlen(text)};
  resume_at(&p, text);
  return p;
}

static const Attr *decode_maps(Context *ctx, const NamedLinalg *named) {
  AffineNames names = {0};
  Attrs maps = {0};
  for (Parser p = parser_over(ctx, named->loops); !at_kind(&p, TOKEN_END);)
    PUSH(ctx, names.dims, parse_word(&p));
  for (Parser p = parser_over(ctx, named->maps); !at_kind(&p, TOKEN_END);) {
    AffineExprs results = {0};
    FOR_EACH_ITEM (&p, "(", ")")
      PUSH(ctx, results, parse_affine_expr(&p, &names));
    PUSH(ctx, maps, affine_map(ctx, names.dims.count, 0, results));
  }
  return array_attr(ctx, maps);
}

Attrs default_maps(const Op *op) {
  const NamedLinalg *named = info_of(op)->linalg;
  const Attr *maps = map_get(&op->ctx->derived, named);
  if (!maps) {
    maps = decode_maps(op->ctx, named);
    map_put(&op->ctx->derived, named, (void *)maps);
  }
  return maps->elements;
}

// y + i  ->  y * stride + i * dilation
static Attrs with_strides_and_dilations(const Op *op, Attrs usual) {
  const Attr *strides = op_attr(op, "strides"), *dilations = op_attr(op, "dilations");
  AffineExprs subscripts = {0};
  int window = 0;
  FOR_EACH (expr, usual.at[0]->exprs) {
    if (expr->kind == AFFINE_ADD) {
      int64_t stride = strides ? dense_element(strides, window)->integer : 1;
      int64_t dilation = dilations ? dense_element(dilations, window)->integer : 1;
      expr = affine_add(affine_scale(expr->lhs, stride), affine_scale(expr->rhs, dilation));
      window++;
    }
    PUSH(op->ctx, subscripts, expr);
  }
  Attrs maps = COPY(op->ctx, usual);
  maps.at[0] = affine_map(op->ctx, usual.at[0]->dim_count, 0, subscripts);
  return maps;
}

const Attr *map_without_dims(Context *ctx, int rank, Ints left_out) {
  Ints dims = {0};
  for (int dim = 0; dim < rank; dim++)
    if (find_int(left_out, dim) < 0)
      PUSH(ctx, dims, dim);
  return projection_map(ctx, rank, dims);
}

// The loops are the dimensions of the widest operand.
static const Attr *inferred_map(const Op *op, int operand) {
  Context *ctx = op->ctx;
  const Type *type = operand_type(op, operand);
  bool is_input = operand < input_count(op), reduces = op->code == OP_LINALG_REDUCE;
  int rank = rank_of(operand_type(op, reduces ? 0 : op->operands.count - 1));
  if (reduces ? !is_input : op->code == OP_LINALG_BROADCAST && is_input)
    return map_without_dims(ctx, rank, op_ints(op, "dimensions"));
  if (op->code == OP_LINALG_TRANSPOSE && is_input)
    return inverse_permutation(projection_map(ctx, rank, op_ints(op, "permutation")));
  return scalar_of(type) != type && rank_of(type) ? identity_map(ctx, rank)
                                                  : projection_map(ctx, rank, (Ints){0});
}

Attrs indexing_maps(const Op *op) {
  const Attr *written = op_attr(op, "indexing_maps");
  if (written && find_attr_slot(op->schema, "indexing_maps"))
    return written->elements;
  if (info_of(op)->linalg->maps)
    return find_attr_slot(op->schema, "strides") ? with_strides_and_dilations(op, default_maps(op))
                                                 : default_maps(op);
  Attrs maps = {0};
  for (int i = 0; i < op->operands.count; i++)
    PUSH(op->ctx, maps, inferred_map(op, i));
  return maps;
}

uint64_t reduction_loops(const Op *op) {
  const Attr *output = LAST(indexing_maps(op));
  Ints iterators = op->code == OP_LINALG_GENERIC ? op_ints(op, "iterator_types") : (Ints){0};
  uint64_t loops = 0;
  for (int i = 0; i < output->dim_count; i++)
    if (iterators.count ? iterators.at[i] == ITERATOR_REDUCTION : !(map_dims(output) & dim_bit(i)))
      loops |= dim_bit(i);
  return loops;
}

Ints static_loop_sizes(const Op *op) {
  Attrs maps = indexing_maps(op);
  Ints sizes = {0};
  for (int loop = 0; loop < maps.at[0]->dim_count; loop++) {
    PUSH(op->ctx, sizes, DYNAMIC);
    for (int i = 0; i < maps.count && LAST(sizes) == DYNAMIC; i++)
      if (result_of_dim(maps.at[i], loop) >= 0)
        LAST(sizes) = operand_type(op, i)->shape.at[result_of_dim(maps.at[i], loop)];
  }
  return sizes;
}

bool overwrites_operand(const Op *op, int operand) {
  return operand >= input_count(op) && !op_body(op, 0)->args.at[operand]->uses &&
         is_permutation(indexing_maps(op).at[operand]);
}

Op *build_generic(Builder *b, Values inputs, Values outputs, Attrs maps, uint64_t reductions,
                  Region *body) {
  Context *ctx = b->ctx;
  Attrs iterators = {0};
  Types results = {0};
  for (int i = 0; i < maps.at[0]->dim_count; i++)
    PUSH(ctx, iterators, enum_attr(ctx, find_enum("iterator_type"), reductions >> i & 1));
  FOR_EACH (output, outputs)
    if (is_tensor(output->type))
      PUSH(ctx, results, output->type);
  Op *op = BUILD(b, OP_LINALG_GENERIC, .groups = GROUPS(inputs, outputs), .types = results,
                 .attrs = NAMED({"indexing_maps", array_attr(ctx, maps)},
                                {"iterator_types", array_attr(ctx, iterators)}),
                 .regions = REGIONS(body ? body : region_create(ctx)));
  if (!body) {
    Block *block = region_add_block(op->regions.at[0], block_create(ctx, NO_TYPES));
    FOR_EACH (operand, op->operands)
      block_add_arg(block, scalar_of(operand->type));
  }
  return op;
}
