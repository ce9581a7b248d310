#include "lower/sparsify/record.h"

#include "runtime/sparse.h"

_Static_assert(sizeof(SparseBuffer) == DESCRIPTOR, "a buffer is a 1-D memref");

static Types elements_of(const Type *tensor) {
  return is_sparse(tensor) ? buffer_elements(tensor) : COPY(tensor->ctx, TYPES(tensor->element));
}

static int64_t buffer_offset(int buffer) {
  return (int64_t)sizeof(SparseTensor) + (int64_t)buffer * DESCRIPTOR;
}

static int64_t size_offset(const Type *tensor, int dim) {
  return buffer_offset(elements_of(tensor).count) + (int64_t)dim * WORD;
}

int64_t record_size(const Type *tensor) { return size_offset(tensor, rank_of(tensor)); }

Record stack_record(Builder *b, const Type *tensor, int64_t size) {
  Value *bytes = stack_slot(b, memref_type(INTS(size), integer_type(b->ctx, 8)));
  op_set_attr(bytes->op, "alignment", i64_attr(b->ctx, 2L * WORD));
  return (Record){tensor, bytes, idx(b, 0)};
}

Value *record_address(Builder *b, Record record) {
  return add(b, address_of(b, record.bytes), record.offset);
}

Value *record_field(Builder *b, Record record, int64_t offset, const Type *type) {
  Value *shift = add(b, record.offset, idx(b, offset));
  return BUILD_VALUE(b, OP_MEMREF_VIEW, VALUES(record.bytes, shift),
                     .types = TYPES(memref_type((Ints){0}, type)));
}

Value *buffer_field(Builder *b, Record record, int buffer) {
  return record_field(b, record, buffer_offset(buffer),
                      array_type(elements_of(record.type).at[buffer]));
}

static LevelLayout level_layout(const Type *tensor, int index) {
  static const LayoutKind kinds[] = {
      [LEVEL_DENSE] = LAYOUT_DENSE,           [LEVEL_BATCH] = LAYOUT_DENSE,
      [LEVEL_COMPRESSED] = LAYOUT_COMPRESSED, [LEVEL_LOOSE_COMPRESSED] = LAYOUT_LOOSE,
      [LEVEL_SINGLETON] = LAYOUT_FIXED,       [LEVEL_STRUCTURED] = LAYOUT_FIXED};
  Level level = {.format = LEVEL_DENSE};
  LevelSource source = {index, PART_WHOLE, 1};
  LevelBuffers own = {NO_BUFFER, NO_BUFFER, 0, 1};
  if (is_sparse(tensor)) {
    level = level_of(tensor, index);
    source = level_source(sparse_encoding(tensor)->dim_to_level, index);
    own = level_buffers(tensor, index);
  }
  return (LevelLayout){.kind = kinds[level.format],
                       .n = MAX(level.n, 1),
                       .is_unique = is_unique(level),
                       .is_ordered = !(level.properties & LEVEL_NONORDERED),
                       .dim = source.dim,
                       .divisor = source.part == PART_BLOCK ? source.block : 1,
                       .modulus = source.part == PART_WITHIN_BLOCK ? source.block : 0,
                       .positions = own.positions,
                       .coordinates = own.coordinates,
                       .offset = own.offset,
                       .stride = own.stride};
}

static ValueKind value_kind(const Type *element) {
  if (!is_integral(element))
    return is_complex(element) ? VALUE_COMPLEX : VALUE_REAL;
  return is_index(element) || is_bool(element) || element->flags & TYPE_UNSIGNED ? VALUE_UNSIGNED
                                                                                 : VALUE_SIGNED;
}

static Value *address_of_constant(Builder *b, Text bytes, int word_size) {
  const Type *type =
      tensor_type(INTS((int64_t)bytes.size / word_size), integer_type(b->ctx, 8 * word_size));
  return address_of(b, constant_buffer(b, dense_attr(type, (Bytes){bytes.at, bytes.size})));
}

static Value *format_of(Builder *b, const Type *tensor) {
  bool sparse = is_sparse(tensor);
  const Type *number = is_complex(tensor->element) ? tensor->element->element : tensor->element;
  bool has_negative_zero = is_float(number) && number->format->specials != SPECIALS_NAN_SIGN;
  SparseFormat header = {.rank = rank_of(tensor),
                         .level_count = sparse ? level_count(tensor) : rank_of(tensor),
                         .batch_count = sparse ? batch_count(tensor) : 0,
                         .buffer_count = elements_of(tensor).count,
                         .is_plain = !sparse,
                         .value_kind = value_kind(tensor->element),
                         .value_bits = number->width - has_negative_zero,
                         .value_size = storage_size(tensor->element),
                         .position_size = sparse ? storage_size(position_type(tensor)) : WORD,
                         .coordinate_size = sparse ? storage_size(coordinate_type(tensor)) : WORD};
  Text words = scratch_text(b->ctx);
  text_append(&words, (const char *)&header, sizeof header);
  for (int level = 0; level < header.level_count; level++) {
    LevelLayout layout = level_layout(tensor, level);
    text_append(&words, (const char *)&layout, sizeof layout);
  }
  return address_of_constant(b, words, WORD);
}

static void set_word(Builder *b, Record record, int64_t offset, Value *word) {
  set(b, record_field(b, record, offset, word->type), word);
}

void describe(Builder *b, Record record, Values sizes) {
  const char *place = loc_text(b->ctx, b->loc);
  Text where = scratch_text(b->ctx);
  text_append(&where, place, strlen(place) + 1);
  set_word(b, record, offsetof(SparseTensor, format), format_of(b, record.type));
  set_word(b, record, offsetof(SparseTensor, where), address_of_constant(b, where, 1));
  for (int dim = 0; dim < sizes.count; dim++)
    set_word(b, record, size_offset(record.type, dim), sizes.at[dim]);
}

Record result_record(Builder *b, const Type *tensor, Values sizes) {
  Record record = stack_record(b, tensor, record_size(tensor));
  describe(b, record, sizes);
  return record;
}

Record source_record(Builder *b, Storage storage) {
  Record record = result_record(b, storage.type, dim_sizes(storage));
  for (int i = 0; i < elements_of(storage.type).count; i++)
    set(b, buffer_field(b, record, i), storage.fields.at[rank_of(storage.type) + i]);
  return record;
}

Storage stored_in(Builder *b, Record record, Values sizes) {
  Storage storage = {record.type, COPY(b->ctx, sizes)};
  for (int dim = sizes.count; dim < rank_of(record.type); dim++)
    PUSH(b->ctx, storage.fields,
         get(b, record_field(b, record, size_offset(record.type, dim), index_type(b->ctx))));
  for (int i = 0; i < elements_of(record.type).count; i++)
    PUSH(b->ctx, storage.fields, get(b, buffer_field(b, record, i)));
  return storage;
}

static Values call(Builder *b, const char *name, Records records, Values others, Types results) {
  Values args = {0};
  FOR_EACH (record, records)
    PUSH(b->ctx, args, record_address(b, record));
  APPEND(b->ctx, args, others);
  return call_runtime(b, name, args, results);
}

void call_with(Builder *b, const char *name, Records records, Values others) {
  call(b, name, records, others, NO_TYPES);
}

Value *call_for_index(Builder *b, const char *name, Records records, Values others) {
  return call(b, name, records, others, TYPES(index_type(b->ctx))).at[0];
}

Value *address_of_copy(Builder *b, Values values) {
  if (!values.count)
    return idx(b, 0);
  Value *slot = stack_slot(b, memref_type(INTS(values.count), values.at[0]->type));
  for (int i = 0; i < values.count; i++)
    store(b, values.at[i], slot, VALUES(idx(b, i)));
  return address_of(b, slot);
}
