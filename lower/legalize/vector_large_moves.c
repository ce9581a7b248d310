// The ops that only move the elements of large vectors, as copies between buffers.
#include "lower/legalize/vector.h"
#include "lower/legalize/vector_large.h"

// A chain of insertions goes on in one buffer, as long as nothing else has looked at it.
static Value *writable_buffer(Builder *b, Value *vector) {
  Value *buffer = holding_buffer(vector);
  bool is_ours = buffer && defined_by(buffer, OP_MEMREF_ALLOCA) && has_one_use(vector) &&
                 vector->op->block == b->block && buffer->uses->user == vector->op &&
                 op_attr(buffer->op, "mlirc.inserted");
  buffer = is_ours ? buffer : stored_in_buffer(b, vector);
  op_set_attr(buffer->op, "mlirc.inserted", unit_attr(b->ctx));
  return buffer;
}

void insert_in_buffer(Builder *b, Op *op, Values indices) {
  Value *part = op->operands.at[0], *buffer = writable_buffer(b, fixed(b, op->operands.at[1]));
  if (is_vector(part->type))
    store_vector(b, fixed(b, part), buffer, indices, NULL);
  else
    store(b, part, buffer, indices);
  replace_with_fixed(b, op, VALUES(load_buffer(b, buffer)));
}

static void insert_slice_in_buffer(Builder *b, Op *op) {
  Values indices = {0};
  FOR_EACH (offset, op_ints(op, "offsets"))
    PUSH(b->ctx, indices, idx(b, offset));
  insert_in_buffer(b, op, indices);
}

// Element i of the result is number `table[i]` of the op's operands, laid end to end.
static Value *pick_elements(Builder *b, const Op *op, Ints table) {
  int64_t total = 0;
  FOR_EACH (operand, op->operands)
    total += element_count(operand->type);
  const Type *type = fixed_type(result_type(op));
  Value *all = buffer_for(b, vector_type(INTS(total), type->element));
  total = 0;
  FOR_EACH (operand, op->operands) {
    int64_t count = element_count(operand->type);
    store_piece(b, reshape_vector(b, fixed(b, operand), INTS(count)), all, idx(b, total));
    total += count;
  }
  Value *sources = index_table(b, table);
  Value *result = buffer_for(b, type), *flat = reshape_buffer(b, result, INTS(table.count));
  Loop loop = for_begin(b, idx(b, 0), idx(b, table.count), idx(b, 1), NO_VALUES);
  Value *source = load(b, sources, VALUES(loop.index));
  store(b, load(b, all, VALUES(source)), flat, VALUES(loop.index));
  loop_end(b, &loop);
  return load_buffer(b, result);
}

static void shuffle_in_buffer(Builder *b, Op *op) {
  Ints table = {0}, rows = op_ints(op, "mask");
  int64_t length = element_count(result_type(op)) / rows.count;
  FOR_EACH (row, rows)
    for (int64_t i = 0; i < length; i++)
      PUSH(b->ctx, table, MAX(row, 0) * length + i);
  replace_with_fixed(b, op, VALUES(pick_elements(b, op, table)));
}

static void interleave_in_buffer(Builder *b, Op *op) {
  int64_t count = element_count(result_type(op));
  Values results = {0};
  FOR_EACH (result, op->results) {
    Ints table = {0};
    for (int64_t i = 0; i < count; i++)
      PUSH(b->ctx, table,
           op->code == OP_VECTOR_INTERLEAVE ? i % 2 * count / 2 + i / 2 : 2 * i + result->index);
    PUSH(b->ctx, results, pick_elements(b, op, table));
  }
  replace_with_fixed(b, op, results);
}

// A step of `from` elements has the bits of `to` new ones.
static void bitcast_in_buffer(Builder *b, Op *op) {
  const Type *type = fixed_type(result_type(op));
  int64_t count = element_count(operand_type(op, 0)), new_count = element_count(type);
  int64_t steps = common_divisor(count, new_count), from = count / steps, to = new_count / steps;
  if (operand_type(op, 0)->element == type->element || MAX(from, to) > MOST_LANES_IN_REGISTERS)
    return;
  Value *source = readable_buffer(b, fixed(b, op->operands.at[0])), *result = buffer_for(b, type);
  Loop loop = for_begin(b, idx(b, 0), idx(b, steps), idx(b, 1), NO_VALUES);
  Value *piece = load_piece(b, source, mul(b, loop.index, idx(b, from)), from);
  piece = cast(b, OP_VECTOR_BITCAST, piece, vector_type(INTS(to), type->element));
  store_piece(b, piece, result, mul(b, loop.index, idx(b, to)));
  loop_end(b, &loop);
  replace_with_fixed(b, op, VALUES(load_buffer(b, result)));
}

Expansion *const large_vector_moves[OP_COUNT] = {
    [OP_VECTOR_BITCAST] = bitcast_in_buffer,
    [OP_VECTOR_DEINTERLEAVE] = interleave_in_buffer,
    [OP_VECTOR_INSERT_STRIDED_SLICE] = insert_slice_in_buffer,
    [OP_VECTOR_INTERLEAVE] = interleave_in_buffer,
    [OP_VECTOR_SHUFFLE] = shuffle_in_buffer,
};
