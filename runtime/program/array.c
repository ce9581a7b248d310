#include "runtime/program/array.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/half.h"

static bool describe_element(Element *e) {
  static const Element known[] = {{"i1", KIND_BOOL, 1, 1},
                                  {"index", KIND_SIGNLESS, 64, 8},
                                  {"f16", KIND_FLOAT, 0, 2},
                                  {"f64", KIND_FLOAT, 0, 8},
                                  {"complex<f32>", KIND_COMPLEX, 0, 8},
                                  {"complex<f64>", KIND_COMPLEX, 0, 16}};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (!strcmp(e->name, known[i].name)) {
      *e = known[i];
      return true;
    }
  }
  char first = *e->name;
  size_t letters = strcspn(e->name, "0123456789");
  if (!letters || letters > 2 || !e->name[letters])
    return false;
  e->kind = first == 'i'   ? KIND_SIGNLESS
            : first == 's' ? KIND_SIGNED
            : first == 'u' ? KIND_UNSIGNED
                           : KIND_FLOAT;
  e->bits = (int)strtol(e->name + letters, NULL, 10);
  e->size = e->kind == KIND_FLOAT ? 4
            : e->bits <= 8        ? 1
            : e->bits <= 16       ? 2
            : e->bits <= 32       ? 4
                                  : 8;
  return true;
}

const char *mlirc_parse_type(const char *text, ArrayType *type) {
  for (type->rank = 0; isdigit((unsigned char)*text) || *text == '?'; type->rank++) {
    char *end = (char *)text + 1;
    if (type->rank == MOST_DIMS)
      return NULL;
    type->sizes[type->rank] = *text == '?' ? ANY_SIZE : strtoll(text, &end, 10);
    if (*end != 'x')
      return NULL;
    text = end + 1;
  }
  size_t length = strcspn(text, "= ");
  snprintf(type->element.name, sizeof type->element.name, "%.*s", (int)length, text);
  return describe_element(&type->element) ? text + length : NULL;
}

TypeText mlirc_type_text(const ArrayType *type) {
  TypeText result;
  char *at = result.text;
  for (int dim = 0; dim < type->rank; dim++)
    at += type->sizes[dim] == ANY_SIZE ? sprintf(at, "?x")
                                       : sprintf(at, "%" PRId64 "x", type->sizes[dim]);
  sprintf(at, "%s", type->element.name);
  return result;
}

int64_t mlirc_element_count(const ArrayType *type) {
  int64_t size = type->element.size;
  for (int dim = 0; dim < type->rank; dim++)
    if (__builtin_mul_overflow(size, type->sizes[dim], &size))
      mlirc_failf("mlirc", "%s is too large for memory", mlirc_type_text(type).text);
  return size / type->element.size;
}

static int64_t part_size(const Element *element) {
  return element->size / (element->kind == KIND_COMPLEX ? 2 : 1);
}

typedef union {
  uint16_t f16;
  float f32;
  double f64;
} Part;

Number mlirc_load_number(const Element *element, const void *from) {
  Number number = {0};
  int64_t size = part_size(element);
  if (holds_integers(element)) {
    int unused = 64 - 8 * (int)size;
    memcpy(&number.integer, from, (size_t)size);
    if (element->kind == KIND_BOOL)
      number.integer &= 1;
    else if (element->kind != KIND_UNSIGNED)
      number.integer = (int64_t)((uint64_t)number.integer << unused) >> unused;
    return number;
  }
  for (int64_t i = 0; i < element->size / size; i++) {
    Part part;
    memcpy(&part, (const char *)from + i * size, (size_t)size);
    number.parts[i] = size == 2 ? f16_value(part.f16) : size == 4 ? part.f32 : part.f64;
  }
  return number;
}

static Part part_of(double value, int64_t size) {
  Part part = {.f64 = 0};
  if (size == 2)
    part.f16 = f16_bits(value);
  else if (size == 4)
    part.f32 = (float)value;
  else
    part.f64 = value;
  return part;
}

void mlirc_store_number(const Element *element, Number number, void *to) {
  int64_t size = part_size(element);
  for (int64_t i = 0; i < element->size / size; i++) {
    Part part = part_of(number.parts[i], size);
    memcpy((char *)to + i * size, holds_integers(element) ? (void *)&number.integer : &part,
           (size_t)size);
  }
}

bool mlirc_integer_fits(const Element *element, int64_t value) {
  if (!element->bits || element->bits >= 64)
    return element->bits || !value;
  bool as_signed = (value >> (element->bits - 1)) == -(value < 0),
       as_unsigned = !(value >> element->bits);
  return element->kind == KIND_SIGNLESS ? as_signed || as_unsigned
         : element->kind == KIND_SIGNED ? as_signed
                                        : as_unsigned;
}

static void write_float(FILE *out, double value, int64_t size) {
  char text[32];
  Part wanted = part_of(value, size), read;
  int digits = size == 2 ? 5 : size == 4 ? 6 : 15;
  do {
    snprintf(text, sizeof text, "%.*g", digits++, isnan(value) ? NAN : value);
    read = part_of(strtod(text, NULL), size);
  } while (!isnan(value) && memcmp(&read.f16, &wanted.f16, (size_t)size) != 0);
  fputs(text, out);
}

void mlirc_write_number(FILE *out, const Element *element, const void *from, const char *between) {
  Number number = mlirc_load_number(element, from);
  if (holds_integers(element)) {
    fprintf(out, element->kind == KIND_UNSIGNED ? "%" PRIu64 : "%" PRId64, number.integer);
    return;
  }
  write_float(out, number.parts[0], part_size(element));
  if (element->kind != KIND_COMPLEX)
    return;
  fputs(between ? between : signbit(number.parts[1]) && !isnan(number.parts[1]) ? "" : "+", out);
  write_float(out, number.parts[1], part_size(element));
  fputs(between ? "" : "j", out);
}

static void *resized(void *memory, int64_t size) {
  void *moved = realloc(memory, (size_t)size + 1);
  if (!moved)
    mlirc_failf("mlirc", "cannot allocate %" PRId64 " bytes", size);
  return moved;
}

void mlirc_add_entry(Array *array, const int64_t *coordinates, const void *value) {
  int64_t rank = array->type.rank, size = array->type.element.size;
  if (array->count == array->capacity) {
    array->capacity = 2 * array->capacity + 64;
    array->coordinates =
        resized(array->coordinates, array->capacity * rank * (int64_t)sizeof(int64_t));
    array->values = resized(array->values, array->capacity * size);
  }
  memcpy(array->coordinates + array->count * rank, coordinates, (size_t)rank * sizeof(int64_t));
  memcpy(array->values + array->count++ * size, value, (size_t)size);
}

Array mlirc_entries_of(const Array *dense) {
  const Element *element = &dense->type.element;
  Array sparse = {.type = dense->type, .is_sparse = true};
  int64_t coordinates[MOST_DIMS] = {0}, count = mlirc_element_count(&dense->type);
  for (int64_t i = 0; i < count; i++, next_coordinates(&dense->type, coordinates)) {
    Number number = mlirc_load_number(element, dense->values + i * element->size);
    if (number.integer || number.parts[0] != 0 || number.parts[1] != 0)
      mlirc_add_entry(&sparse, coordinates, dense->values + i * element->size);
  }
  return sparse;
}

void mlirc_spread_entries(const Array *sparse, char *to) {
  const ArrayType *type = &sparse->type;
  int64_t size = type->element.size;
  memset(to, 0, (size_t)(mlirc_element_count(type) * size));
  for (int64_t i = 0; i < sparse->count; i++) {
    int64_t position = 0;
    for (int dim = 0; dim < type->rank; dim++)
      position = position * type->sizes[dim] + sparse->coordinates[i * type->rank + dim];
    memcpy(to + position * size, sparse->values + i * size, (size_t)size);
  }
}

void *mlirc_allocate_elements(const ArrayType *type) {
  return resized(NULL, mlirc_element_count(type) * type->element.size);
}

void mlirc_free_array(const Array *array) {
  free(array->values);
  free(array->coordinates);
}
