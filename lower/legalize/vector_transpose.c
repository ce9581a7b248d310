// Transposing square tiles of n rows in n log n shuffles, where picking the lanes of each new row
// would take n squared. The shuffles are those that vector units have: rows are zipped within
// 16-byte groups, and then whole groups are exchanged.
#include "lower/legalize/vector.h"

enum { GROUP_BYTES = 16, SMALLEST_TILE = 4, LARGEST_TILE = 16 };

// Within each group of lanes, alternates runs from one half of `a` and the same half of `b`.
static Value *zip(Builder *b, Value *first, Value *second, int64_t group, int64_t run, int half) {
  int64_t length = row_length(first->type);
  Ints mask = {0};
  for (int64_t lane = 0; lane < length; lane++) {
    int64_t within = lane % group, side = within / run % 2;
    PUSH(b->ctx, mask,
         side * length + lane - within + half * group / 2 + within / (2 * run) * run + lane % run);
  }
  return shuffle_vectors(b, first, second, mask);
}

// Zipping row i with row i + n / 2, log n times over, transposes n by n lanes.
static Values zip_rows(Builder *b, Values rows, int64_t group) {
  Values zipped = {0};
  for (int64_t i = 0; i < rows.count; i++) {
    int64_t first = i - i % group + i % group / 2;
    PUSH(b->ctx, zipped,
         zip(b, rows.at[first], rows.at[first + group / 2], group, 1, (int)(i % 2)));
  }
  return zipped;
}

// Exchanges the blocks of this size that lie off the diagonal of each block twice the size.
static Values exchange_blocks(Builder *b, Values rows, int64_t size) {
  Values exchanged = {0};
  for (int64_t i = 0; i < rows.count; i++)
    PUSH(b->ctx, exchanged,
         zip(b, rows.at[i & ~size], rows.at[i | size], 2 * size, size, (i & size) != 0));
  return exchanged;
}

// Transposes each tile of a matrix in its place.
static Value *transpose_tiles(Builder *b, Value *matrix, int64_t tile) {
  int64_t group = MIN(tile, MAX(1, GROUP_BYTES / storage_size(matrix->type->element)));
  Values rows = {0};
  while (rows.count < matrix->type->shape.at[0])
    PUSH(b->ctx, rows, vector_extract(b, matrix, INTS(rows.count)));
  for (int64_t done = 1; done < tile; done *= 2)
    rows = done < group ? zip_rows(b, rows, group) : exchange_blocks(b, rows, done);
  Value *result = zero_of(matrix->type);
  for (int i = 0; i < rows.count; i++)
    result = vector_insert(b, rows.at[i], result, INTS(i));
  return result;
}

// The dimension that becomes the last is brought next to the last, which moves only whole rows.
// Once the tiles of those two are transposed, whole rows of tiles remain to be moved.
void expand_transpose(Builder *b, Op *op) {
  Ints order = op_ints(op, "permutation");
  int rank = order.count;
  if (rank < 2 || LAST(order) == rank - 1)
    return;
  int64_t height = row_length(result_type(op)), width = row_length(operand_type(op, 0));
  int64_t tile = MIN(LARGEST_TILE, (height | width) & -(height | width));
  if (tile < SMALLEST_TILE)
    return;
  Ints dims = other_dims(b->ctx, INTS(LAST(order), rank - 1), rank);
  APPEND(b->ctx, dims, INTS(LAST(order), rank - 1));
  Value *value = transpose_vector(b, fixed(b, op->operands.at[0]), dims);
  int64_t count = element_count(value->type);
  value = transpose_tiles(b, reshape_vector(b, value, INTS(count / width, width)), tile);
  value = reshape_vector(b, value,
                         INTS(count / width / height, height / tile, tile, width / tile, tile));
  value = transpose_vector(b, value, INTS(0, 3, 2, 1, 4));
  dims.at[rank - 2] = rank - 1;
  dims.at[rank - 1] = LAST(order);
  value = reshape_vector(b, value, pick_dims(operand_type(op, 0), dims)->shape);
  Ints places = {0};
  FOR_EACH (dim, dims)
    PUSH(b->ctx, places, find_int(order, dim));
  replace_with_fixed(b, op, VALUES(spread_vector(b, value, places, result_type(op)->shape)));
}
