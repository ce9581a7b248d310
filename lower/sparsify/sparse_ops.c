// What each op on sparse tensors does to their fields. Most are one call of the runtime. Kernels
// are in kernel.c, and sparsify.c has rewritten the ops that are missing here.
#include "frontend/dialect/shaped.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/emit/tensor.h"
#include "lower/sparsify/kernel.h"
#include "lower/sparsify/record.h"
#include "lower/sparsify/sparsify.h"
#include "runtime/sparse.h"

// The same memory in the shape of `type`, from `offset`.
static Value *reinterpret(Builder *b, Value *memref, const Type *type, Value *offset, Values sizes,
                          Value *step) {
  Values strides = ZEROED(b->ctx, Values, sizes.count);
  for (int dim = sizes.count - 1; dim >= 0; dim--) {
    strides.at[dim] = step;
    step = mul(b, step, sizes.at[dim]);
  }
  Strides layout = {.strides = known_ints(strides), .offset = known_int(offset)};
  const Type *exact = with_strides(memref_type(known_ints(sizes), type->element), layout);
  Value *view = BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST,
                            .groups = GROUPS(VALUES(memref), VALUES(offset), sizes, strides),
                            .types = TYPES(exact));
  return cast(b, OP_MEMREF_CAST, view, type);
}

static Value *flatten(Builder *b, Value *memref) {
  Value *count = product_of(b, dims_of(b, memref));
  return reinterpret(b, memref, array_type(memref->type->element), idx(b, 0), VALUES(count),
                     idx(b, 1));
}

// An operand, and the buffers made for it that are to be freed after the op.
typedef struct {
  Builder *b;
  Values temporaries;
} Scope;

static Value *flat_buffer(Scope *s, Value *memref) {
  if (memref->type->layout) {
    const Type *type = memref_type(memref->type->shape, memref->type->element);
    PUSH(s->b->ctx, s->temporaries, allocate(s->b, type, dims_of(s->b, memref)));
    copy_buffer(s->b, memref, LAST(s->temporaries));
    memref = LAST(s->temporaries);
  }
  return flatten(s->b, memref);
}

static void close_scope(Scope *s) {
  FOR_EACH (buffer, s->temporaries)
    deallocate(s->b, buffer);
}

static Storage source_of(const Lowering *l) {
  return (Storage){operand_type(l->op, 0), l->fields.at[0]};
}

// A dense tensor gets the fields of a sparse one too: its sizes, and its elements.
static Storage operand_storage(Scope *s, const Lowering *l, int operand) {
  Storage storage = {operand_type(l->op, operand), l->fields.at[operand]};
  if (!is_sparse(storage.type)) {
    storage.fields = COPY(s->b->ctx, dims_of(s->b, buffer_of(l, operand)));
    PUSH(s->b->ctx, storage.fields, flat_buffer(s, buffer_of(l, operand)));
  }
  return storage;
}

static Values result_fields(Builder *b, Storage result) {
  if (is_sparse(result.type))
    return result.fields;
  return one_value(reinterpret(b, LAST(result.fields), buffer_type(result.type), idx(b, 0),
                               dim_sizes(result), idx(b, 1)));
}

static Value *convert_number(Builder *b, Value *number, const Type *type) {
  const Type *from = number->type;
  if (is_complex(from) != is_complex(type))
    error_at(b->ctx, b->loc, "cannot convert %s to %s", type_text(from), type_text(type));
  if (!is_complex(type))
    return convert(b, number, type,
                   is_bool(from) || (from->flags | type->flags) & TYPE_UNSIGNED ? AS_UNSIGNED
                                                                                : AS_SIGNED);
  Value *real = convert_number(b, unary(b, OP_COMPLEX_RE, number), type->element);
  Value *imaginary = convert_number(b, unary(b, OP_COMPLEX_IM, number), type->element);
  return BUILD_VALUE(b, OP_COMPLEX_CREATE, VALUES(real, imaginary), .types = TYPES(type));
}

// The same tensor with a new buffer of values, unless they have this type already.
static Storage with_values_as(Builder *b, Storage storage, const Type *element) {
  if (storage.type->element == element)
    return storage;
  Storage result = {with_element(storage.type, element), COPY(b->ctx, storage.fields)};
  Value **values = &result.fields.at[rank_of(storage.type) +
                                     (is_sparse(storage.type) ? buffers_of(storage).count - 1 : 0)];
  Value *old = *values, *count = dim_of(b, old, 0);
  *values = allocate_array(b, element, count);
  Loop each = count_begin(b, count);
  Value *number = convert_number(b, load(b, old, VALUES(each.index)), element);
  store(b, number, *values, VALUES(each.index));
  loop_end(b, &each);
  return result;
}

static Values retyped_result(Builder *b, Storage made, const Type *element) {
  Storage result = with_values_as(b, made, element);
  if (result.type != made.type)
    deallocate(b, LAST(made.fields));
  return result_fields(b, result);
}

// ---- Making and freeing

static Values copy_storage(Builder *b, Storage source, const Type *type, Values sizes) {
  Record result = result_record(b, type, sizes);
  call_with(b, "mlirc_sparse_copy", RECORDS(result, source_record(b, source)), NO_VALUES);
  Values fields = stored_in(b, result, sizes).fields;
  APPEND(b->ctx, fields, DROP(source.fields, rank_of(source.type) + buffers_of(source).count));
  return fields;
}

static bool only_receives_a_kernel(const Value *tensor) {
  const Use *use = has_one_use(tensor) ? tensor->uses : NULL;
  return use && use->user->code == OP_LINALG_GENERIC && use_index(use) >= use->user->group_sizes[0];
}

// A slice that is not cut from anything starts at 0, with strides of 1.
static Values with_whole_window(Builder *b, Storage storage) {
  int first = storage.fields.count, total = storage_types(storage.type).count;
  while (storage.fields.count < total)
    PUSH(b->ctx, storage.fields, idx(b, storage.fields.count - first >= rank_of(storage.type)));
  return storage.fields;
}

static Values lower_empty(Builder *b, const Lowering *l) {
  const Type *type = result_type(l->op);
  if (l->op->code == OP_BUFFERIZATION_ALLOC_TENSOR && op_value(l->op, "copy"))
    return copy_storage(b, source_of(l), type, dim_sizes(source_of(l)));
  Values sizes = all_sizes(type, op_group(l->op, "sizes"));
  if (only_receives_a_kernel(op_result(l->op))) { // which makes the buffers itself
    APPEND(b->ctx, sizes, ZEROED(b->ctx, Values, storage_types(type).count - rank_of(type)));
    return sizes;
  }
  Record result = result_record(b, type, sizes);
  call_with(b, "mlirc_sparse_empty", RECORDS(result), NO_VALUES);
  return with_whole_window(b, stored_in(b, result, sizes));
}

static Values lower_dealloc(Builder *b, const Lowering *l) {
  free_storage(b, source_of(l));
  return NO_VALUES;
}

static Values lower_cast(Builder *b, const Lowering *l) {
  (void)b;
  return l->fields.at[0];
}

static Values lower_convert(Builder *b, const Lowering *l) {
  Scope scope = {.b = b};
  Storage source = operand_storage(&scope, l, 0);
  const Type *type = with_element(result_type(l->op), source.type->element);
  Record result = result_record(b, type, dim_sizes(source));
  call_with(b,
            type->encoding == source.type->encoding ? "mlirc_sparse_copy" : "mlirc_sparse_convert",
            RECORDS(result, source_record(b, source)), NO_VALUES);
  close_scope(&scope);
  return retyped_result(b, stored_in(b, result, dim_sizes(source)), result_type(l->op)->element);
}

static Values lower_reinterpret_map(Builder *b, const Lowering *l) {
  const Type *type = result_type(l->op);
  Values sizes = ZEROED(b->ctx, Values, rank_of(type));
  for (int level = 0; level < level_count(type); level++) {
    LevelSource source = level_source(sparse_encoding(type)->dim_to_level, level);
    if (source.part != PART_WITHIN_BLOCK)
      sizes.at[source.dim] = mul(b, level_size(b, source_of(l), level), idx(b, source.block));
  }
  return copy_storage(b, source_of(l), type, dim_sizes((Storage){type, sizes}));
}

static Values lower_assemble(Builder *b, const Lowering *l) {
  Scope scope = {.b = b};
  const Type *type = result_type(l->op);
  Values sizes = all_sizes(type, NO_VALUES);
  Storage given = {type, COPY(b->ctx, sizes)};
  for (int i = 0; i < l->fields.count; i++)
    PUSH(b->ctx, given.fields, flat_buffer(&scope, buffer_of(l, i)));
  Record result = result_record(b, type, sizes);
  call_with(b, "mlirc_sparse_assemble", RECORDS(result, source_record(b, given)),
            VALUES(idx(b, op_attr(l->op, BORROWS) && !scope.temporaries.count)));
  close_scope(&scope);
  return with_whole_window(b, stored_in(b, result, sizes));
}

static Value *length_as(Builder *b, Value *length, const Type *type) {
  length = convert(b, length, element_of(type), AS_UNSIGNED);
  if (!is_tensor(type))
    return length;
  Value *cell = allocate(b, buffer_type(type), NO_VALUES);
  set(b, cell, length);
  return cell;
}

// The results are copies of the given buffers, with their beginnings written over.
static Values lower_disassemble(Builder *b, const Lowering *l) {
  Storage source = source_of(l), given = {source.type, dim_sizes(source)};
  Values results = {0};
  for (int i = 1; i < l->fields.count; i++) {
    Value *old = buffer_of(l, i);
    PUSH(b->ctx, results, allocate(b, buffer_type(operand_type(l->op, i)), dims_of(b, old)));
    copy_buffer(b, old, LAST(results));
    PUSH(b->ctx, given.fields, flatten(b, LAST(results)));
  }
  Record record = source_record(b, given);
  call_with(b, "mlirc_sparse_disassemble", RECORDS(record, source_record(b, source)), NO_VALUES);
  FOR_EACH (buffer, buffers_of(stored_in(b, record, dim_sizes(source))))
    PUSH(b->ctx, results,
         length_as(b, dim_of(b, buffer, 0), l->op->results.at[results.count]->type));
  return results;
}

// ---- Moving entries

typedef struct {
  Scope scope;
  Record result;
  Values sizes;
  Value *entries;
} Collection;

static Collection collect_begin(Builder *b, const Lowering *l, Values sizes) {
  Record result = result_record(b, result_type(l->op), sizes);
  return (Collection){{.b = b},
                      result,
                      sizes,
                      call_for_index(b, "mlirc_entries_begin", RECORDS(result), NO_VALUES)};
}

static void collect(Collection *c, const Lowering *l, int operand, Gathering gathering,
                    Window window, uint64_t dropped) {
  Builder *b = c->scope.b;
  require_same_element(l->op, operand_type(l->op, operand), result_type(l->op));
  Values words = {0};
  for (int dim = 0; dim < window.sizes.count; dim++)
    APPEND(b->ctx, words,
           VALUES(window.offsets.at[dim], window.sizes.at[dim], window.steps.at[dim],
                  idx(b, dropped >> dim & 1)));
  Value *source = record_address(b, source_record(b, operand_storage(&c->scope, l, operand)));
  call_runtime(b, "mlirc_entries_gather",
               VALUES(c->entries, source, idx(b, gathering), address_of_copy(b, words)), NO_TYPES);
}

static Values collect_end(Collection *c) {
  Builder *b = c->scope.b;
  call_runtime(b, "mlirc_entries_end", VALUES(c->entries), NO_TYPES);
  close_scope(&c->scope);
  return result_fields(b, stored_in(b, c->result, c->sizes));
}

static Values operand_sizes(Builder *b, const Lowering *l, int operand) {
  Storage storage = {operand_type(l->op, operand), l->fields.at[operand]};
  return is_sparse(storage.type) ? dim_sizes(storage) : dims_of(b, buffer_of(l, operand));
}

static Values lower_concatenate(Builder *b, const Lowering *l) {
  int64_t joined = op_int(l->op, "dimension");
  Values sizes = operand_sizes(b, l, 0);
  for (int i = 1; i < l->fields.count; i++)
    sizes.at[joined] = add(b, sizes.at[joined], operand_sizes(b, l, i).at[joined]);
  Collection c = collect_begin(b, l, sizes);
  Value *offset = idx(b, 0);
  for (int i = 0; i < l->fields.count; i++) {
    Window window = leading_window(b->ctx, operand_sizes(b, l, i));
    window.offsets.at[joined] = offset;
    collect(&c, l, i, GATHER_NONZEROS, window, 0);
    offset = add(b, offset, window.sizes.at[joined]);
  }
  return collect_end(&c);
}

static Values reshaped_sizes(Builder *b, const Lowering *l) {
  if (l->op->code == OP_TENSOR_EXPAND_SHAPE)
    return op_mixed(l->op, "output_shape");
  Values sizes = {0}, old = operand_sizes(b, l, 0);
  for (int dim = 0; dim < rank_of(result_type(l->op)); dim++) {
    if (l->op->code == OP_TENSOR_RESHAPE) {
      Value *size = load(b, buffer_of(l, 1), VALUES(idx(b, dim)));
      PUSH(b->ctx, sizes, convert(b, size, index_type(b->ctx), AS_SIGNED));
    } else {
      Ints group = attr_ints(op_attr(l->op, "reassociation")->elements.at[dim]);
      PUSH(b->ctx, sizes, product_of(b, SLICE(old, group.at[0], group.count)));
    }
  }
  return dim_sizes((Storage){result_type(l->op), sizes});
}

static Values lower_reshape(Builder *b, const Lowering *l) {
  REQUIRE(l->op, !is_unranked(result_type(l->op)) && !is_unranked(operand_type(l->op, 0)),
          "cannot reshape between a sparse tensor and an unranked one");
  Collection c = collect_begin(b, l, reshaped_sizes(b, l));
  collect(&c, l, 0, GATHER_RESHAPED, (Window){0}, 0);
  return collect_end(&c);
}

static Values lower_extract_slice(Builder *b, const Lowering *l) {
  Window window = window_of(l->op);
  uint64_t dropped = dropped_dims(l->op);
  Collection c = collect_begin(b, l, slice_sizes(l->op));
  collect(&c, l, 0, GATHER_INSIDE, window, dropped);
  Values fields = collect_end(&c);
  if (is_sparse(result_type(l->op)) && sparse_encoding(result_type(l->op))->slices.count)
    FOR_EACH (numbers, GROUPS(window.offsets, window.steps))
      for (int dim = 0; dim < numbers.count; dim++)
        if (!(dropped & dim_bit(dim)))
          PUSH(b->ctx, fields, numbers.at[dim]);
  return fields;
}

static Values lower_insert_slice(Builder *b, const Lowering *l) {
  Storage dest = {result_type(l->op), l->fields.at[1]};
  Collection c = collect_begin(b, l, dim_sizes(dest));
  collect(&c, l, 1, GATHER_OUTSIDE, window_of(l->op), 0);
  collect(&c, l, 0, GATHER_PLACED, window_of(l->op), dropped_dims(l->op));
  free_storage(b, dest);
  return with_whole_window(b, (Storage){dest.type, collect_end(&c)});
}

static Values update(Builder *b, const char *function, Storage storage, Values others) {
  Record record = source_record(b, storage);
  call_with(b, function, RECORDS(record), others);
  Values fields = stored_in(b, record, dim_sizes(storage)).fields;
  APPEND(b->ctx, fields, DROP(storage.fields, fields.count));
  return fields;
}

static Values lower_insert(Builder *b, const Lowering *l) {
  Value *coordinates = address_of_copy(b, op_group(l->op, "indices"));
  Value *value = address_of_copy(b, l->fields.at[0]);
  return update(b, "mlirc_sparse_insert", (Storage){result_type(l->op), l->fields.at[1]},
                VALUES(coordinates, value));
}

static Values lower_load(Builder *b, const Lowering *l) {
  return update(b, "mlirc_sparse_load", source_of(l), NO_VALUES);
}

// ---- Reading

static Values lower_extract(Builder *b, const Lowering *l) {
  Record source = source_record(b, source_of(l));
  Value *at = call_for_index(b, "mlirc_sparse_find", RECORDS(source),
                             VALUES(address_of_copy(b, op_group(l->op, "indices"))));
  return one_value(
      load_or_zero(b, compare(b, CMP_SGE, at, idx(b, 0)), values_of(source_of(l)), at));
}

static Values lower_size(Builder *b, const Lowering *l) {
  bool of_level = l->op->code == OP_SPARSE_LVL;
  Storage source = source_of(l);
  Value *size = idx(b, 0);
  for (int i = 0; i < (of_level ? level_count(source.type) : rank_of(source.type)); i++) {
    Value *own = of_level ? level_size(b, source, i) : dim_sizes(source).at[i];
    size = choose(b, compare(b, CMP_EQ, l->op->operands.at[1], idx(b, i)), own, size);
  }
  return one_value(size);
}

static Values lower_slice_query(Builder *b, const Lowering *l) {
  (void)b;
  Values fields = l->fields.at[0];
  int64_t back =
      (l->op->code == OP_SPARSE_SLICE_OFFSET ? 2L : 1L) * rank_of(operand_type(l->op, 0));
  return one_value(fields.at[fields.count - back + op_int(l->op, "dim")]);
}

static Values lower_buffer_access(Builder *b, const Lowering *l) {
  const Op *op = l->op;
  Storage source = source_of(l);
  bool whole = op->code == OP_SPARSE_COORDINATES_BUFFER;
  LevelBuffers own =
      level_buffers(source.type, whole ? interleaved_start(source.type) : (int)op_int(op, "level"));
  int index = op->code == OP_SPARSE_VALUES      ? buffers_of(source).count - 1
              : op->code == OP_SPARSE_POSITIONS ? own.positions
                                                : own.coordinates;
  REQUIRE(op, index >= 0, "names a level that has no such buffer");
  REQUIRE(op, rank_of(result_type(op)) == 1,
          "gives only 1-D buffers; sparse_tensor.disassemble gives a row for each batch");
  Value *buffer = buffers_of(source).at[index];
  if (op->code != OP_SPARSE_COORDINATES || own.stride == 1)
    return one_value(cast(b, OP_MEMREF_CAST, buffer, result_type(op)));
  REQUIRE(op, result_type(op)->layout, "needs a strided result for interleaved coordinates");
  Value *count = binary(b, OP_ARITH_DIVUI, dim_of(b, buffer, 0), idx(b, own.stride));
  return one_value(reinterpret(b, buffer, result_type(op), idx(b, own.offset), VALUES(count),
                               idx(b, own.stride)));
}

static Values lower_number_of_entries(Builder *b, const Lowering *l) {
  return one_value(dim_of(b, values_of(source_of(l)), 0));
}

// ---- Text

// The type that the runtime reads and writes such numbers as.
static const Type *textual_type(const Type *element) {
  Context *ctx = element->ctx;
  if (is_complex(element))
    return complex_type(textual_type(element->element));
  if (is_integral(element))
    return element->width <= 64 ? element : integer_type(ctx, 64);
  return float_type(ctx, element->width <= 32 ? FLOAT_F32 : FLOAT_F64);
}

static Value *file_name(const Op *op, const char *slot) {
  REQUIRE(op, is_pointer(op_value(op, slot)->type), "expects a !llvm.ptr to a file's name");
  return op_value(op, slot);
}

static Values lower_new(Builder *b, const Lowering *l) {
  const Type *type = result_type(l->op);
  Values sizes = {0};
  FOR_EACH (size, type->shape)
    PUSH(b->ctx, sizes, idx(b, size == DYNAMIC ? UNKNOWN_SIZE : size));
  Record result = result_record(b, with_element(type, textual_type(type->element)), sizes);
  call_with(b, "mlirc_sparse_read", RECORDS(result),
            VALUES(file_name(l->op, "source"), idx(b, op_attr(l->op, "expand_symmetry") != NULL)));
  Values fields = retyped_result(b, stored_in(b, result, NO_VALUES), type->element);
  return with_whole_window(b, (Storage){type, fields});
}

static Values lower_output(Builder *b, const Lowering *l) {
  Storage source = source_of(l);
  Storage shown = with_values_as(b, source, textual_type(source.type->element));
  Record record = source_record(b, shown);
  if (l->op->code == OP_SPARSE_PRINT)
    call_with(b, "mlirc_sparse_print", RECORDS(record), NO_VALUES);
  else
    call_with(b, "mlirc_sparse_write", RECORDS(record), VALUES(file_name(l->op, "dest")));
  if (shown.type != source.type)
    deallocate(b, values_of(shown));
  return NO_VALUES;
}

LowerOp *const sparse_lowerings[OP_COUNT] = {
    [OP_BUFFERIZATION_ALLOC_TENSOR] = lower_empty,
    [OP_BUFFERIZATION_DEALLOC_TENSOR] = lower_dealloc,
    [OP_LINALG_GENERIC] = lower_sparse_kernel,
    [OP_SPARSE_ASSEMBLE] = lower_assemble,
    [OP_SPARSE_CONCATENATE] = lower_concatenate,
    [OP_SPARSE_CONVERT] = lower_convert,
    [OP_SPARSE_COORDINATES] = lower_buffer_access,
    [OP_SPARSE_COORDINATES_BUFFER] = lower_buffer_access,
    [OP_SPARSE_DISASSEMBLE] = lower_disassemble,
    [OP_SPARSE_LOAD] = lower_load,
    [OP_SPARSE_LVL] = lower_size,
    [OP_SPARSE_NEW] = lower_new,
    [OP_SPARSE_NUMBER_OF_ENTRIES] = lower_number_of_entries,
    [OP_SPARSE_OUT] = lower_output,
    [OP_SPARSE_POSITIONS] = lower_buffer_access,
    [OP_SPARSE_PRINT] = lower_output,
    [OP_SPARSE_REINTERPRET_MAP] = lower_reinterpret_map,
    [OP_SPARSE_REORDER_COO] = lower_convert,
    [OP_SPARSE_SLICE_OFFSET] = lower_slice_query,
    [OP_SPARSE_SLICE_STRIDE] = lower_slice_query,
    [OP_SPARSE_VALUES] = lower_buffer_access,
    [OP_TENSOR_CAST] = lower_cast,
    [OP_TENSOR_COLLAPSE_SHAPE] = lower_reshape,
    [OP_TENSOR_DIM] = lower_size,
    [OP_TENSOR_EMPTY] = lower_empty,
    [OP_TENSOR_EXPAND_SHAPE] = lower_reshape,
    [OP_TENSOR_EXTRACT] = lower_extract,
    [OP_TENSOR_EXTRACT_SLICE] = lower_extract_slice,
    [OP_TENSOR_INSERT] = lower_insert,
    [OP_TENSOR_INSERT_SLICE] = lower_insert_slice,
    [OP_TENSOR_RESHAPE] = lower_reshape,
};
