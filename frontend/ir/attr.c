#include "frontend/ir/attr.h"

#include <stdlib.h>

const Attr *make_attr(Context *ctx, Attr attr) {
  attr.ctx = ctx;
  attr.bytes.at = intern_bytes(&ctx->interner, attr.bytes.at, attr.bytes.size);
  attr.ints = INTERN_LIST(ctx, attr.ints);
  attr.elements = INTERN_LIST(ctx, attr.elements);
  attr.entries = INTERN_LIST(ctx, attr.entries);
  attr.exprs = INTERN_LIST(ctx, attr.exprs);
  return intern_bytes(&ctx->interner, &attr, sizeof attr);
}

const Attr *unit_attr(Context *ctx) { return make_attr(ctx, (Attr){.kind = ATTR_UNIT}); }
const Attr *bool_attr(Context *ctx, bool value) { return integer_attr(bool_type(ctx), value); }

const Attr *i32_attr(Context *ctx, int64_t value) {
  return integer_attr(integer_type(ctx, 32), value);
}

const Attr *i64_attr(Context *ctx, int64_t value) {
  return integer_attr(integer_type(ctx, 64), value);
}

const Attr *string_attr(Context *ctx, const char *text) {
  return make_attr(ctx, (Attr){.kind = ATTR_STRING, .bytes = {text, strlen(text)}});
}

const Attr *symbol_attr(Context *ctx, const char *name) {
  return make_attr(ctx, (Attr){.kind = ATTR_SYMBOL, .bytes = {name, strlen(name)}});
}

const Attr *type_attr(const Type *type) {
  return make_attr(type->ctx, (Attr){.kind = ATTR_TYPE, .type = type});
}

const Attr *array_attr(Context *ctx, Attrs elements) {
  return make_attr(ctx, (Attr){.kind = ATTR_ARRAY, .elements = elements});
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const NamedAttr *)a)->name, ((const NamedAttr *)b)->name);
}

void sort_attrs(NamedAttrs attrs) {
  if (attrs.count > 1)
    qsort(attrs.at, (size_t)attrs.count, sizeof *attrs.at, compare_names);
}

const Attr *find_attr(NamedAttrs attrs, const char *name) {
  FOR_EACH (entry, attrs)
    if (same_text(entry.name, name))
      return entry.value;
  return NULL;
}

const Attr *dict_attr(Context *ctx, NamedAttrs entries) {
  NamedAttrs sorted = {0};
  FOR_EACH (entry, entries)
    PUSH(ctx, sorted, (NamedAttr){intern(ctx, entry.name), entry.value});
  sort_attrs(sorted);
  return make_attr(ctx, (Attr){.kind = ATTR_DICT, .entries = sorted});
}

const Attr *i32_array_attr(Context *ctx, Ints values) {
  return make_attr(ctx,
                   (Attr){.kind = ATTR_DENSE_ARRAY, .type = integer_type(ctx, 32), .ints = values});
}

const Attr *i64_array_attr(Context *ctx, Ints values) {
  return make_attr(ctx,
                   (Attr){.kind = ATTR_DENSE_ARRAY, .type = integer_type(ctx, 64), .ints = values});
}

const Attr *enum_attr(Context *ctx, const EnumInfo *enumeration, int64_t value) {
  if (!enumeration->mnemonic)
    return integer_attr(integer_type(ctx, enumeration->width), value);
  return make_attr(ctx, (Attr){.kind = ATTR_ENUM, .enumeration = enumeration, .integer = value});
}

const Attr *opaque_attr(Context *ctx, const char *text, const Type *type) {
  return make_attr(ctx, (Attr){.kind = ATTR_OPAQUE, .type = type, .bytes = {text, strlen(text)}});
}

const Attr *int_list_attr(Context *ctx, Ints values) {
  Attrs elements = {0};
  FOR_EACH (value, values)
    PUSH(ctx, elements, i64_attr(ctx, value));
  return array_attr(ctx, elements);
}

static void require_spreadable(const Attr *attr, size_t element_size) {
  if ((uint64_t)element_count(attr->type) > MAX_SPREAD_BYTES / element_size)
    error_at(
        attr->ctx, (Loc){.at = map_get(&attr->ctx->derived, attr->elements.at)},
        "a constant with %lld elements needs over %d MiB when written out, which is mlirc's limit",
        (long long)element_count(attr->type), MAX_SPREAD_BYTES >> 20);
}

Ints attr_ints(const Attr *attr) {
  Ints values = attr->ints;
  if (is_splat(attr))
    require_spreadable(attr, 4 * sizeof *values.at); // a list takes room to grow
  FOR_EACH (element, attr->elements)
    PUSH(attr->ctx, values, element->integer);
  for (int64_t i = 0; attr->kind == ATTR_DENSE && i < element_count(attr->type); i++)
    PUSH(attr->ctx, values, peek_element(attr, i).integer);
  return values;
}

size_t attr_element_size(const Type *element) {
  return is_complex(element) ? 2 * attr_element_size(element->element)
                             : (size_t)MAX(1, (element->width + 7) / 8);
}

static FloatBits low_bits(Bytes bytes) {
  FloatBits bits = 0;
  memcpy(&bits, bytes.at, MIN(bytes.size, sizeof bits));
  return bits;
}

FloatBits float_bits(const Attr *attr) { return low_bits(attr->bytes); }
uint64_t unsigned_value(const Attr *integer) { return (uint64_t)low_bits(integer->bytes); }

Attr peek_number(const Type *type, const char *bytes) {
  size_t size = attr_element_size(type);
  Attr attr = {.kind = is_float(type) ? ATTR_FLOAT : ATTR_INTEGER, .type = type};
  attr.bytes = (Bytes){bytes, size};
  if (type->width % 8 || !type->width) {
    char *masked = arena_copy(&type->ctx->scratch, bytes, size);
    masked[size - 1] = (char)(masked[size - 1] & ((1 << type->width % 8) - 1));
    attr.bytes.at = masked;
  }
  if (is_float(type)) {
    attr.real = float_decode(type->format, low_bits(attr.bytes));
  } else {
    bool extends = type->width && type->width < 64 && !(type->flags & TYPE_UNSIGNED);
    int spare = extends ? 64 - type->width : 0;
    attr.integer = (int64_t)(unsigned_value(&attr) << spare) >> spare;
  }
  return attr;
}

const Attr *scalar_attr(const Type *type, const char *bytes) {
  if (!is_complex(type))
    return make_attr(type->ctx, peek_number(type, bytes));
  const Attr *real = scalar_attr(type->element, bytes);
  const Attr *imaginary = scalar_attr(type->element, bytes + attr_element_size(type->element));
  return array_attr(type->ctx, ATTRS(real, imaginary));
}

void append_scalar(Text *bytes, const Attr *scalar) {
  FOR_EACH (part, scalar->elements)
    append_scalar(bytes, part);
  text_append(bytes, scalar->bytes.at, scalar->bytes.size);
}

static const Attr *attr_of_bytes(const Type *type, const char *bytes) {
  if (!is_shaped(type))
    return scalar_attr(type, bytes);
  return splat_attr(type, scalar_attr(type->element, bytes));
}

const Attr *integer_attr(const Type *type, int64_t value) {
  size_t size = attr_element_size(element_of(type));
  if (size <= sizeof value)
    return attr_of_bytes(type, (const char *)&value);
  char *bytes = memset(arena_alloc(&type->ctx->scratch, size), value < 0 ? 0xFF : 0, size);
  return attr_of_bytes(type, memcpy(bytes, &value, sizeof value));
}

const Attr *float_attr(const Type *type, double value) {
  FloatBits bits = float_encode(element_of(type)->format, value);
  return attr_of_bytes(type, (const char *)&bits);
}

const Attr *zero_attr(const Type *type) { return integer_attr(type, 0); }

const Attr *dense_attr(const Type *type, Bytes elements) {
  size_t size = attr_element_size(type->element);
  if (elements.size > size && !memcmp(elements.at, elements.at + size, elements.size - size))
    elements.size = size;
  return make_attr(type->ctx, (Attr){.kind = ATTR_DENSE, .type = type, .bytes = elements});
}

const Attr *splat_attr(const Type *type, const Attr *scalar) {
  Text bytes = scratch_text(type->ctx);
  append_scalar(&bytes, scalar);
  return dense_attr(type, text_bytes(&bytes));
}

bool is_splat(const Attr *attr) {
  return attr->kind == ATTR_DENSE && attr->bytes.size == attr_element_size(attr->type->element);
}

const char *element_bytes(const Attr *dense, int64_t index) {
  size_t size = attr_element_size(dense->type->element);
  return dense->bytes.at + (is_splat(dense) ? 0 : (size_t)index * size);
}

const Attr *dense_element(const Attr *dense, int64_t index) {
  return scalar_attr(dense->type->element, element_bytes(dense, index));
}

Attr peek_element(const Attr *dense, int64_t index) {
  return peek_number(dense->type->element, element_bytes(dense, index));
}

// The place is kept, by the address of the two parts, for the message if it is too large to spread.
const Attr *sparse_attr(const Type *type, const Attr *coordinates, const Attr *values, Loc loc) {
  const Attr *attr = make_attr(
      type->ctx, (Attr){.kind = ATTR_SPARSE, .type = type, .elements = ATTRS(coordinates, values)});
  map_put(&type->ctx->derived, attr->elements.at, (void *)loc.at);
  return attr;
}

const Attr *splat_value(const Attr *attr) { return is_splat(attr) ? dense_element(attr, 0) : attr; }

const Attr *densify(const Attr *attr) {
  if (attr->kind != ATTR_SPARSE)
    return attr;
  const Attr *coordinates = attr->elements.at[0], *values = attr->elements.at[1];
  size_t size = attr_element_size(attr->type->element);
  int rank = rank_of(attr->type);
  if (!element_count(values->type))
    return zero_attr(attr->type);
  require_spreadable(attr, size);
  Text bytes = scratch_text(attr->ctx);
  text_extend(&bytes, size * (size_t)element_count(attr->type));
  for (int64_t entry = 0; entry < element_count(values->type); entry++) {
    int64_t index = 0;
    for (int i = 0; i < rank; i++)
      index = index * attr->type->shape.at[i] + peek_element(coordinates, entry * rank + i).integer;
    memcpy(bytes.at + (size_t)index * size, element_bytes(values, entry), size);
  }
  return dense_attr(attr->type, text_bytes(&bytes));
}

bool is_zero_attr(const Attr *attr) {
  if (attr->kind == ATTR_ARRAY)
    return attr->elements.count == 2 && is_zero_attr(attr->elements.at[0]) &&
           is_zero_attr(attr->elements.at[1]);
  if (attr->kind != ATTR_INTEGER && attr->kind != ATTR_FLOAT && attr->kind != ATTR_DENSE)
    return false;
  for (size_t i = 0; i < attr->bytes.size; i++)
    if (attr->bytes.at[i])
      return false;
  return true;
}
