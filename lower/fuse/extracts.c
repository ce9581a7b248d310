// A tensor.extract at the loops' own indices is an input by another name. Exporters write
// broadcasts of dynamic sizes that way. As an input, it can be fused and vectorized.
#include "lower/fuse/fuse.h"

static bool is_same_size(const Value *a, const Value *b) {
  return a == b || (defined_by(a, OP_TENSOR_DIM) && defined_by(b, OP_TENSOR_DIM) &&
                    SAME_LIST(a->op->operands, b->op->operands));
}

// `size == 1 ? 0 : i` is just i in a loop of that size.
static const Value *without_broadcast(const Value *index, Values sizes) {
  const Op *select = defined_by(index, OP_ARITH_SELECT);
  const Op *test = select ? defined_by(select->operands.at[0], OP_ARITH_CMPI) : NULL;
  const Op *loop = select ? defined_by(select->operands.at[2], OP_LINALG_INDEX) : NULL;
  bool same = test && loop && op_int(test, "predicate") == CMP_EQ &&
              is_same_size(test->operands.at[0], sizes.at[op_int(loop, "dim")]) &&
              known_int(test->operands.at[1]) == 1 && !known_int(select->operands.at[1]);
  return same ? op_result(loop) : index;
}

// NULL unless each index is a loop as long as its dimension, or the 0 of a dimension of size 1.
static const Attr *map_of_extract(Builder *b, const Op *generic, const Op *extract) {
  Value *source = op_value(extract, "source");
  Values sizes = loop_sizes(b, generic);
  AffineExprs subscripts = {0};
  FOR_EACH (index, op_group(extract, "indices")) {
    const Op *loop = defined_by(without_broadcast(index, sizes), OP_LINALG_INDEX);
    Value *size = dim_of(b, source, subscripts.count);
    if (loop && loop->block == extract->block && is_same_size(size, sizes.at[op_int(loop, "dim")]))
      PUSH(b->ctx, subscripts, affine_dim(b->ctx, (int)op_int(loop, "dim")));
    else if (!known_int(index) && known_int(size) == 1)
      PUSH(b->ctx, subscripts, affine_constant(b->ctx, 0));
    else
      return NULL;
  }
  return affine_map(b->ctx, sizes.count, 0, subscripts);
}

Op *adopt_extracts(Op *generic) {
  FOR_EACH_OP (op, op_body(generic, 0)) {
    Value *source = op->code == OP_TENSOR_EXTRACT ? op_value(op, "source") : NULL;
    if (!source || source->type->encoding || is_defined_inside(source, generic))
      continue;
    Builder b = builder_before(generic);
    const Attr *map = map_of_extract(&b, generic, op);
    if (!map)
      continue;
    generic = add_inputs(generic, COPY(b.ctx, VALUES(source)), COPY(b.ctx, ATTRS(map)));
    op_replace(op, SLICE(op_body(generic, 0)->args, 0, 1));
  }
  return generic;
}
