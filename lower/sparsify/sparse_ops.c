// What each op on sparse tensors does to their fields. Kernels are in kernel.c.
#include "frontend/dialect/shaped.h"
#include "frontend/dialect/vector.h"
#include "frontend/ir/verify.h"
#include "lower/emit/print.h"
#include "lower/sparsify/assembler.h"
#include "lower/sparsify/entry_list.h"
#include "lower/sparsify/kernel.h"

static Storage source_of(const Lowering *l) {
  return (Storage){operand_type(l->op, 0), l->fields.at[0]};
}

static Values dim_sizes(Builder *b, Storage storage) {
  return is_sparse(storage.type) ? to_dims(b, storage.type, level_sizes(b, storage))
                                 : dims_of(b, storage.fields.at[0]);
}

static Value *used_part(Builder *b, Buffer buffer) {
  return prefix_of(b, buffer.data, buffer.length);
}

static void add_copy(Builder *b, Values *fields, Value *source, Value *length) {
  Value *copy = allocate_array(b, source->type->element, length);
  Value *from = prefix_of(b, source, length);
  copy_buffer(b, from, copy);
  APPEND(b->ctx, *fields, VALUES(copy, length));
}

static Values copy_storage(Builder *b, Storage source) {
  Values fields = level_sizes(b, source);
  for (int i = 0; i <= values_index(source.type); i++)
    add_copy(b, &fields, storage_buffer(source, i).data, storage_buffer(source, i).length);
  return fields;
}

static Values lower_empty(Builder *b, const Lowering *l) {
  const Type *type = result_type(l->op);
  if (l->op->code == OP_BUFFERIZATION_ALLOC_TENSOR && op_value(l->op, "copy"))
    return copy_storage(b, source_of(l));
  Values sizes = all_sizes(type, op_group(l->op, "sizes"));
  return entry_list_pack(b, entry_list_create(b, type, sizes)).fields;
}

static Values lower_new(Builder *b, const Lowering *l) {
  return entry_list_pack(b, entry_list_read(b, result_type(l->op), l->op->operands.at[0])).fields;
}

static Values lower_dealloc(Builder *b, const Lowering *l) {
  free_storage(b, source_of(l));
  return NO_VALUES;
}

static Values lower_cast(Builder *b, const Lowering *l) {
  (void)b;
  REQUIRE(l->op, operand_type(l->op, 0)->encoding == result_type(l->op)->encoding,
          "cannot change an encoding; use sparse_tensor.convert");
  return l->fields.at[0];
}

static Values lower_dim(Builder *b, const Lowering *l) {
  Values sizes = dim_sizes(b, source_of(l));
  Value *size = sizes.at[0];
  for (int dim = 1; dim < sizes.count; dim++)
    size = choose(b, compare(b, CMP_EQ, l->op->operands.at[1], idx(b, dim)), sizes.at[dim], size);
  return one_value(size);
}

static Values convert_to_dense(Builder *b, Storage source, const Type *type) {
  Value *dense = allocate(b, buffer_type(type), dim_sizes(b, source));
  fill(b, zero_of(type->element), dense);
  EntryLoop entry = entries_begin(b, source);
  store(b, convert(b, entry.value, type->element, AS_SIGNED), dense, entry.coordinates);
  entries_end(b, &entry);
  return one_value(dense);
}

static EntryLoop elements_begin(Builder *b, Value *dense) {
  EntryLoop nest = {0};
  FOR_EACH (size, dims_of(b, dense)) {
    PUSH(b->ctx, nest.loops, count_begin(b, size));
    PUSH(b->ctx, nest.coordinates, LAST(nest.loops).index);
  }
  nest.value = load(b, dense, nest.coordinates);
  return nest;
}

// The zeros of a dense tensor are dropped; those that a sparse one stores are kept.
static Values lower_convert(Builder *b, const Lowering *l) {
  Storage source = source_of(l);
  const Type *type = result_type(l->op);
  if (!is_sparse(type))
    return convert_to_dense(b, source, type);
  EntryList list = entry_list_create(b, type, dim_sizes(b, source));
  bool sparse = is_sparse(source.type);
  EntryLoop entry = sparse ? entries_begin(b, source) : elements_begin(b, source.fields.at[0]);
  Branch kept = if_begin(b, sparse ? number_of(bool_type(b->ctx), 1) : is_nonzero(b, entry.value));
  entry_list_add(b, list, entry.coordinates, convert(b, entry.value, type->element, AS_SIGNED));
  if_end(b, &kept, NO_VALUES);
  entries_end(b, &entry);
  return entry_list_pack(b, list).fields;
}

// The given buffers may be longer than the positions say.
static Values lower_assemble(Builder *b, const Lowering *l) {
  const Type *type = result_type(l->op);
  REQUIRE(l->op, has_static_shape(type), "needs a result with a static shape");
  Types elements = {0};
  FOR_EACH (operand, l->op->operands)
    PUSH(b->ctx, elements, rank_of(operand->type) == 1 ? operand->type->element : operand->type);
  require_types(l->op, "the elements of its 1-D buffers", elements, buffer_elements(type));

  Values fields = to_levels(b, type, all_sizes(type, NO_VALUES));
  Value *count = idx(b, 1);
  for (int level = 0; level < level_count(type); level++) {
    if (level_kind(type, level)->is_full) {
      count = mul(b, count, fields.at[level]);
      continue;
    }
    Value *positions = buffer_of(l, positions_index(type, level));
    add_copy(b, &fields, positions, add(b, count, idx(b, 1)));
    count = load_index(b, positions, count);
    add_copy(b, &fields, buffer_of(l, coordinates_index(type, level)), count);
  }
  add_copy(b, &fields, buffer_of(l, values_index(type)), count);
  return fields;
}

static Values lower_buffer_access(Builder *b, const Lowering *l) {
  Storage source = source_of(l);
  const Op *op = l->op;
  int level = (int)op_int(op, "level");
  REQUIRE(op, op->code == OP_SPARSE_VALUES || level_kind(source.type, level)->has_positions,
          "names a level that has no such buffer");
  int index = op->code == OP_SPARSE_VALUES      ? values_index(source.type)
              : op->code == OP_SPARSE_POSITIONS ? positions_index(source.type, level)
                                                : coordinates_index(source.type, level);
  Value *part = used_part(b, storage_buffer(source, index));
  return one_value(cast(b, OP_MEMREF_CAST, part, result_type(op)));
}

static Values lower_number_of_entries(Builder *b, const Lowering *l) {
  (void)b;
  return one_value(storage_buffer(source_of(l), values_index(operand_type(l->op, 0))).length);
}

static void print_sizes(Builder *b, const char *label, Values sizes) {
  for (int i = 0; i < sizes.count; i++) {
    emit_print_text(b, i ? ", " : label);
    emit_print(b, sizes.at[i], PUNCTUATION_NONE);
  }
  emit_print_text(b, " )\n");
}

static void print_buffer(Builder *b, const char *label, Buffer buffer) {
  emit_print_text(b, format(b->ctx, "%s : ( ", label));
  Loop item = count_begin(b, buffer.length);
  Branch later = if_begin(b, compare(b, CMP_NE, item.index, idx(b, 0)));
  emit_print_text(b, ", ");
  if_end(b, &later, NO_VALUES);
  emit_print(b, load(b, buffer.data, VALUES(item.index)), PUNCTUATION_NONE);
  loop_end(b, &item);
  emit_print_text(b, " )\n");
}

static Values lower_print(Builder *b, const Lowering *l) {
  Storage source = source_of(l);
  Buffer values = storage_buffer(source, values_index(source.type));
  emit_print_text(b, "---- Sparse Tensor ----\nnse = ");
  emit_print(b, values.length, PUNCTUATION_NEWLINE);
  print_sizes(b, "dim = ( ", dim_sizes(b, source));
  print_sizes(b, "lvl = ( ", level_sizes(b, source));
  for (int level = 0; level < level_count(source.type); level++) {
    if (!level_kind(source.type, level)->has_positions)
      continue;
    print_buffer(b, format(b->ctx, "pos[%d]", level),
                 storage_buffer(source, positions_index(source.type, level)));
    print_buffer(b, format(b->ctx, "crd[%d]", level),
                 storage_buffer(source, coordinates_index(source.type, level)));
  }
  print_buffer(b, "values", values);
  emit_print_text(b, "----\n");
  return NO_VALUES;
}

LowerOp *const sparse_lowerings[OP_COUNT] = {
    [OP_BUFFERIZATION_ALLOC_TENSOR] = lower_empty,
    [OP_BUFFERIZATION_DEALLOC_TENSOR] = lower_dealloc,
    [OP_LINALG_GENERIC] = lower_sparse_kernel,
    [OP_SPARSE_ASSEMBLE] = lower_assemble,
    [OP_SPARSE_CONVERT] = lower_convert,
    [OP_SPARSE_COORDINATES] = lower_buffer_access,
    [OP_SPARSE_NEW] = lower_new,
    [OP_SPARSE_NUMBER_OF_ENTRIES] = lower_number_of_entries,
    [OP_SPARSE_POSITIONS] = lower_buffer_access,
    [OP_SPARSE_PRINT] = lower_print,
    [OP_SPARSE_VALUES] = lower_buffer_access,
    [OP_TENSOR_CAST] = lower_cast,
    [OP_TENSOR_DIM] = lower_dim,
    [OP_TENSOR_EMPTY] = lower_empty,
};
