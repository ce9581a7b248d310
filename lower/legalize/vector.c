// Vector ops in terms of 1-D ones. Codegen holds an n-D vector as its rows.
#include "frontend/ir/layout.h"
#include "lower/emit/print.h"
#include "lower/legalize/expansions.h"

static void expand_print(Builder *b, Op *op) {
  Value *value = op_value(op, "source");
  if (!value || (!is_vector(value->type) && !is_complex(value->type)))
    return;
  emit_print(b, NULL, PUNCTUATION_OPEN);
  if (is_complex(value->type)) {
    emit_print(b, unary(b, OP_COMPLEX_RE, value), PUNCTUATION_COMMA);
    emit_print(b, unary(b, OP_COMPLEX_IM, value), PUNCTUATION_CLOSE);
  } else if (!rank_of(value->type)) {
    emit_print(b, vector_extract(b, value, (Ints){0}), PUNCTUATION_CLOSE);
  }
  for (int64_t i = 0; rank_of(value->type) && i < value->type->shape.at[0]; i++)
    emit_print(b, vector_extract(b, value, INTS(i)),
               i + 1 < value->type->shape.at[0] ? PUNCTUATION_COMMA : PUNCTUATION_CLOSE);
  emit_print(b, NULL, (Punctuation)op_int(op, "punctuation"));
  op_erase(op);
}

static void expand_broadcast(Builder *b, Op *op) {
  Value *source = op->operands.at[0];
  const Type *type = result_type(op);
  if (!is_vector(source->type))
    return;
  Value *result = zero_of(type);
  if (element_count(source->type) == 1) {
    Value *only = vector_extract(b, source, ZEROED(b->ctx, Ints, rank_of(source->type)));
    result = broadcast(b, only, type);
  } else if (source->type == type) {
    result = source;
  } else {
    for (int64_t i = 0; i < type->shape.at[0]; i++) {
      Value *part = rank_of(source->type) < rank_of(type)
                        ? source
                        : vector_extract(b, source, INTS(i % source->type->shape.at[0]));
      part = broadcast(b, part, with_shape(type, DROP(type->shape, 1)));
      result = vector_insert(b, part, result, INTS(i));
    }
  }
  op_replace(op, VALUES(result));
}

// Reads the part of the vector of type `type` that starts at `indices`, an element at a time.
static Value *read_part(Builder *b, const Op *op, const Type *type, Values indices) {
  Value *source = op_value(op, "source");
  if (!rank_of(type))
    return load(b, source, indices);
  int depth = rank_of(result_type(op)) - rank_of(type);
  int dim = (int)op_attr(op, "permutation_map")->exprs.at[depth]->value;
  const Type *inner = with_shape(type, DROP(type->shape, 1));
  Value *result = broadcast(b, op_value(op, "padding"), type);
  for (int64_t i = 0; i < type->shape.at[0]; i++) {
    Values at = COPY(b->ctx, indices);
    at.at[dim] = add(b, at.at[dim], idx(b, i));
    Branch inside = if_begin(b, compare(b, CMP_ULT, at.at[dim], dim_of(b, source, dim)));
    Value *filled = vector_insert(b, read_part(b, op, inner, at), result, INTS(i));
    if_else(b, &inside, VALUES(filled));
    result = if_end(b, &inside, VALUES(result)).at[0];
  }
  return result;
}

static void expand_transfer_read(Builder *b, Op *op) {
  Value *read = read_part(b, op, result_type(op), op_group(op, "indices"));
  op_replace(op, VALUES(broadcast(b, read, result_type(op))));
}

Expansion *const vector_expansions[OP_COUNT] = {
    [OP_VECTOR_BROADCAST] = expand_broadcast,
    [OP_VECTOR_PRINT] = expand_print,
    [OP_VECTOR_TRANSFER_READ] = expand_transfer_read,
};
