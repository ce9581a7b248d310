// Reductions and scans. Floats are combined in row-major order, from the accumulator on.
#include "frontend/ir/constraint.h"
#include "frontend/ir/verify.h"
#include "lower/legalize/vector.h"

static CombiningKind kind_of(const Op *op) { return (CombiningKind)op_int(op, "kind"); }

Value *combine(Builder *b, CombiningKind kind, Value *x, Value *y) {
  OpCode code = combining_op(kind, element_of(x->type));
  if (!code)
    error_at(b->ctx, b->loc, "cannot combine values of type %s with '%s'",
             type_text(element_of(x->type)), find_enum("combining_kind")->cases[kind].name);
  return binary(b, code, x, y);
}

static Value *without_masked_lanes(Builder *b, CombiningKind kind, Value *source, Value *mask) {
  return mask ? choose(b, mask, source, combining_identity(b, kind, source->type)) : source;
}

static Value *combine_parts(Builder *b, CombiningKind kind, Value *source, Value *acc) {
  if (is_large_vector(source->type)) {
    Value *buffer = readable_buffer(b, source);
    Loop loop = for_begin(b, idx(b, 0), idx(b, source->type->shape.at[0]), idx(b, 1), VALUES(acc));
    Value *row = load_vector(b, acc->type, buffer, VALUES(loop.index, idx(b, 0)), NULL);
    return for_end(b, &loop, VALUES(combine(b, kind, loop.carried.at[0], row))).at[0];
  }
  for (int64_t i = 0; i < source->type->shape.at[0]; i++) {
    Value *part = vector_extract(b, source, INTS(i));
    acc = acc ? combine(b, kind, acc, part) : part;
  }
  return acc;
}

static Value *reduce_pieces(Builder *b, CombiningKind kind, Value *source, Value *acc,
                            FastMath flags) {
  int64_t count = element_count(source->type), rest = count % PIECE_LANES;
  Value *buffer = readable_buffer(b, source);
  acc = acc ? acc : combining_identity(b, kind, source->type->element);
  Loop loop = for_begin(b, idx(b, 0), idx(b, count - rest), idx(b, PIECE_LANES), VALUES(acc));
  Value *piece = load_piece(b, buffer, loop.index, PIECE_LANES);
  acc = for_end(b, &loop, VALUES(reduce_vector(b, kind, piece, loop.carried.at[0], flags))).at[0];
  return rest
             ? reduce_vector(b, kind, load_piece(b, buffer, idx(b, count - rest), rest), acc, flags)
             : acc;
}

// LLVM's reduction takes an accumulator for just the ordered kinds, and has only its own floats.
Value *lower_reduction(Builder *b, const Op *op, Value *mask) {
  CombiningKind kind = kind_of(op);
  const Type *element = result_type(op);
  Value *acc = op_value(op, "acc");
  bool is_ordered = is_float(element) && (kind == COMBINE_ADD || kind == COMBINE_MUL);
  bool is_native = !is_float(element) || is_llvm_type(element);
  bool is_large = is_large_vector(operand_type(op, 0));
  if (!mask && is_native && !is_large && is_ordered == (acc != NULL))
    return NULL;
  Value *source = without_masked_lanes(b, kind, fixed(b, op_value(op, "source")), mask);
  FastMath flags = (FastMath)op_int(op, "fastmath");
  if (is_large)
    return reduce_pieces(b, kind, source, acc, flags);
  if (!is_native)
    return combine_parts(b, kind, reshape_vector(b, source, INTS(row_length(source->type))), acc);

  if (is_ordered)
    return reduce_vector(b, kind, source, acc ? acc : combining_identity(b, kind, element), flags);
  Value *result = reduce_vector(b, kind, source, NULL, flags);
  return acc ? combine(b, kind, acc, result) : result;
}

static Value *as_matrix(Builder *b, Value *source, Ints row_dims, Ints column_dims) {
  int64_t rows = element_count(pick_dims(source->type, row_dims));
  Ints order = COPY(b->ctx, row_dims);
  APPEND(b->ctx, order, column_dims);
  return reshape_vector(b, transpose_vector(b, source, order),
                        INTS(rows, element_count(source->type) / rows));
}

static Value *reduce_each_row(Builder *b, CombiningKind kind, Value *matrix, Value *acc) {
  Values results = {0};
  for (int64_t i = 0; i < matrix->type->shape.at[0]; i++) {
    Value *row = vector_extract(b, matrix, INTS(i));
    PUSH(b->ctx, results, reduce_vector(b, kind, row, vector_extract(b, acc, INTS(i)), 0));
  }
  return BUILD_VALUE(b, OP_VECTOR_FROM_ELEMENTS, results, .types = TYPES(acc->type));
}

// Few results are each a reduction of one row. Many are combined side by side, lane by lane.
Value *reduce_dims(Builder *b, CombiningKind kind, Value *source, Value *acc, Ints dims,
                   Value *mask) {
  enum { FEWEST_SIDE_BY_SIDE = 4 };
  int rank = rank_of(source->type);
  Ints kept = other_dims(b->ctx, dims, rank), reduced = other_dims(b->ctx, kept, rank);
  if (!combining_op(kind, source->type->element))
    return combine(b, kind, acc, acc); // reports it
  source = without_masked_lanes(b, kind, source, mask);
  if (!kept.count)
    return reduce_vector(b, kind, reshape_vector(b, source, INTS(element_count(source->type))), acc,
                         0);
  Value *flat = reshape_vector(b, acc, INTS(element_count(acc->type)));
  if (LAST(kept) < rank - 1 && element_count(acc->type) < FEWEST_SIDE_BY_SIDE)
    flat = reduce_each_row(b, kind, as_matrix(b, source, kept, reduced), flat);
  else
    flat = combine_parts(b, kind, as_matrix(b, source, reduced, kept), flat);
  return reshape_vector(b, flat, acc->type->shape);
}

Value *lower_multi_reduction(Builder *b, const Op *op, Value *mask) {
  Value *source = fixed(b, op_value(op, "source")), *acc = fixed(b, op_value(op, "acc"));
  return reduce_dims(b, kind_of(op), source, acc, op_ints(op, "reduction_dims"), mask);
}

// Scans the rows of a matrix. `running` starts as the first row of the result, and ends as its
// last. Row i of the source is combined in row i + lag.
static Value *scan_rows(Builder *b, CombiningKind kind, Value *matrix, int64_t lag,
                        Value **running) {
  Value *result = vector_insert(b, *running, zero_of(matrix->type), INTS(0));
  for (int64_t i = 1; i < matrix->type->shape.at[0]; i++) {
    *running = combine(b, kind, *running, vector_extract(b, matrix, INTS(i - lag)));
    result = vector_insert(b, *running, result, INTS(i));
  }
  return result;
}

static Value *scan_rows_in_buffer(Builder *b, CombiningKind kind, Value *matrix, int64_t lag,
                                  Value **running) {
  Value *source = readable_buffer(b, matrix), *result = buffer_for(b, matrix->type),
        *zero = idx(b, 0);
  store_vector(b, *running, result, VALUES(zero, zero), NULL);
  Loop loop =
      for_begin(b, idx(b, 1), idx(b, matrix->type->shape.at[0]), idx(b, 1), VALUES(*running));
  Values at = VALUES(sub(b, loop.index, idx(b, lag)), zero);
  Value *row =
      combine(b, kind, loop.carried.at[0], load_vector(b, (*running)->type, source, at, NULL));
  store_vector(b, row, result, VALUES(loop.index, zero), NULL);
  *running = for_end(b, &loop, VALUES(row)).at[0];
  return load_buffer(b, result);
}

// As upstream has it, only an exclusive scan starts from the initial value, and the second result
// is the last slice of the first.
void expand_scan(Builder *b, Op *op) {
  Value *source = fixed(b, op_value(op, "source")), *initial = fixed(b, op_value(op, "initial"));
  Ints order = INTS(op_int(op, "reduction_dim"));
  Ints others = other_dims(b->ctx, order, rank_of(source->type));
  Value *matrix = as_matrix(b, source, order, others);
  int64_t lag = !op_int(op, "inclusive");
  Value *running = lag ? reshape_vector(b, initial, INTS(row_length(matrix->type)))
                       : vector_extract(b, matrix, INTS(0));
  matrix = (is_large_vector(source->type) ? scan_rows_in_buffer : scan_rows)(b, kind_of(op), matrix,
                                                                             lag, &running);
  APPEND(b->ctx, order, others);
  Value *slices = reshape_vector(b, matrix, pick_dims(source->type, order)->shape);
  Value *result = spread_vector(b, slices, order, source->type->shape);
  replace_with_fixed(b, op, VALUES(result, reshape_vector(b, running, initial->type->shape)));
}
