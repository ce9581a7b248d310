// The sparse_tensor ops that work on plain buffers.
#include "frontend/dialect/sparse_tensor.h"
#include "frontend/ir/verify.h"
#include "lower/emit/tensor.h"
#include "lower/sparsify/record.h"
#include "lower/sparsify/sparsify.h"

// The buffers last until the end of the block.
void rewrite_expand(Op *op) {
  Builder b = builder_before(op), end = builder_before(op->block->last);
  Storage shape = {operand_type(op, 0), dims_of(&b, op->operands.at[0])};
  Value *size = level_size(&b, shape, level_count(shape.type) - 1);
  REQUIRE(op, op->block->region->blocks.count == 1, "is supported only in a region of one block");
  Values results = {0};
  FOR_EACH (result, SLICE(op->results, 0, 3)) {
    Value *buffer = allocate_array(&b, result->type->element, size);
    fill(&b, zero_of(result->type->element), buffer);
    deallocate(&end, buffer);
    PUSH(op->ctx, results, cast(&b, OP_MEMREF_CAST, buffer, result->type));
  }
  PUSH(op->ctx, results, idx(&b, 0));
  op_replace(op, results);
}

void rewrite_compress(Op *op) {
  Builder b = builder_before(op);
  Value *values = op_value(op, "values");
  Loop each = for_begin(&b, idx(&b, 0), op_value(op, "count"), idx(&b, 1), op_group(op, "dest"));
  Value *column = load(&b, op_value(op, "added"), VALUES(each.index));
  Values levels = COPY(op->ctx, op_group(op, "indices"));
  PUSH(op->ctx, levels, column);
  Values dims =
      apply_affine_map(&b, level_to_dim(sparse_encoding(result_type(op))->dim_to_level), levels);
  Value *tensor = insert_element(&b, load(&b, values, VALUES(column)), each.carried.at[0], dims);
  store(&b, zero_of(values->type->element), values, VALUES(column));
  store(&b, truth(&b, false), op_value(op, "filled"), VALUES(column));
  op_replace(op, for_end(&b, &each, VALUES(tensor)));
}

// The capacity doubles until it is enough.
static Value *grown(Builder *b, Value *buffer, Value *size) {
  Value *capacity = dim_of(b, buffer, 0);
  Branch full = if_begin(b, compare(b, CMP_UGT, size, capacity));
  Loop doubling = while_begin(b, VALUES(binary(b, OP_ARITH_MAXUI, capacity, idx(b, 1))));
  while_do(b, &doubling, compare(b, CMP_UGT, size, doubling.carried.at[0]));
  capacity = while_end(b, &doubling, VALUES(mul(b, doubling.carried.at[0], idx(b, 2)))).at[0];
  if_else(b, &full,
          VALUES(BUILD_VALUE(b, OP_MEMREF_REALLOC, VALUES(buffer, capacity),
                             .types = TYPES(buffer->type))));
  return if_end(b, &full, VALUES(buffer)).at[0];
}

void rewrite_push_back(Op *op) {
  Builder b = builder_before(op);
  Value *buffer = op_value(op, "buffer"), *size = op_value(op, "size");
  Value *end = add(&b, size, op_value(op, "n") ? op_value(op, "n") : idx(&b, 1));
  if (!op_attr(op, "inbounds")) {
    REQUIRE(op, buffer->type == array_type(buffer->type->element),
            "can grow only a plain memref<?xT>");
    buffer = grown(&b, buffer, end);
  }
  Loop each = for_begin(&b, size, end, idx(&b, 1), NO_VALUES);
  store(&b, op_value(op, "value"), buffer, VALUES(each.index));
  loop_end(&b, &each);
  op_replace(op, VALUES(buffer, end));
}

void rewrite_sort(Op *op) {
  Builder b = builder_before(op);
  const Attr *order = op_attr(op, "perm_map");
  REQUIRE(op, storage_size(operand_type(op, 1)->element) <= WORD,
          "can sort keys of at most 64 bits");
  Values arrays = {0}, keys = {0}, buffers = DROP(op->operands, 1);
  FOR_EACH (buffer, buffers) {
    Value *stride =
        op_value(BUILD(&b, OP_MEMREF_EXTRACT_STRIDED_METADATA, VALUES(buffer)), "strides");
    int64_t width = arrays.count ? 1 : order->dim_count + op_int(op, "ny");
    APPEND(op->ctx, arrays,
           VALUES(address_of(&b, buffer), idx(&b, storage_size(buffer->type->element)), stride,
                  idx(&b, width)));
  }
  FOR_EACH (key, order->exprs)
    PUSH(op->ctx, keys, idx(&b, key->value));
  Value *described = address_of_copy(&b, arrays);
  call_runtime(&b, "mlirc_sparse_sort",
               VALUES(op_value(op, "n"), described, idx(&b, buffers.count),
                      address_of_copy(&b, keys), idx(&b, keys.count),
                      idx(&b, op_int(op, "algorithm") == STABLE_SORT)),
               NO_TYPES);
  op_erase(op);
}
