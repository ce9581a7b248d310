// The rows of another matrix that a segment's entries pick lie anywhere, so they are fetched early.
#include "lower/sparsify/nest.h"

enum { LINE = 64 };

static void prefetch_dense_row(Builder *b, const Nest *n, const Cursor *at, int operand,
                               Value *row) {
  enum { MOST_LINES = 4, SMALL = 1 << 20 };
  Value *matrix = n->fields.at[operand].at[0];
  const AffineExpr *column = n->plan.subscripts[operand].at[1];
  bool is_known = at->open & column->dims;
  int64_t size = storage_size(matrix->type->element);
  int64_t length = at->lanes ? at->lanes : matrix->type->shape.at[1];
  if (column->kind != AFFINE_DIM || (is_known && !at->lanes) ||
      (uint64_t)size_multiply(element_count(matrix->type), size) <= SMALL)
    return;
  Value *first = is_known ? at->indices.at[column->value] : idx(b, 0);
  for (int64_t line = 0; line < MOST_LINES && (length == DYNAMIC || line * LINE < length * size);
       line++)
    prefetch_element(b, matrix, VALUES(row, add(b, first, idx(b, line * LINE / size))));
}

static void prefetch_sparse_row(Builder *b, Storage matrix, Value *row) {
  if (!is_full(level_of(matrix.type, 0)) || !has_positions(level_of(matrix.type, 1)))
    return;
  // Entries in the gaps of a loose level may hold anything.
  row = binary(b, OP_ARITH_MINUI, row, sub(b, level_size(b, matrix, 0), idx(b, 1)));
  Value *begin = segment_under(b, matrix, 1, (Range){row, NULL}, truth(b, true)).span.begin;
  prefetch_element(b, buffers_of(matrix).at[1], VALUES(begin));
  prefetch_element(b, values_of(matrix), VALUES(begin));
  prefetch_element(b, values_of(matrix),
                   VALUES(add(b, begin, idx(b, LINE / storage_size(matrix.type->element)))));
}

void prefetch_rows(Builder *b, const Nest *n, const Cursor *at, int driver, Segment segment,
                   Value *position) {
  enum { DENSE_ROWS_AHEAD = 16, SPARSE_ROWS_AHEAD = 8 };
  const AffineExpr *loop = affine_dim(b->ctx, (int)n->plan.order.at[at->depth]);
  if (!n->is_hot || segment.level + 1 != level_count(segment.storage.type) ||
      level_of(segment.storage.type, segment.level).format != LEVEL_COMPRESSED ||
      LAST(n->plan.subscripts[driver]) != loop)
    return;
  for (int operand = 0; operand < n->plan.output; operand++) {
    if (n->plan.subscripts[operand].count != 2 || n->plan.subscripts[operand].at[0] != loop)
      continue;
    Value *last = sub(b, dim_of(b, values_of(segment.storage), 0), idx(b, 1));
    bool has_sparse_rows = is_sparse(storage_of(n, operand).type);
    Value *ahead = idx(b, has_sparse_rows ? SPARSE_ROWS_AHEAD : DENSE_ROWS_AHEAD);
    Value *row = coordinate_at(b, segment, min_index(b, add(b, position, ahead), last));
    if (has_sparse_rows)
      prefetch_sparse_row(b, storage_of(n, operand), row);
    else
      prefetch_dense_row(b, n, at, operand, row);
  }
}
