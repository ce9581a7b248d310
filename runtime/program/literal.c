// Arrays as text: `2x2xf32=1,2,3,4`. Brackets and blanks separate values, so what is printed can be
// read back. Without a type, nested brackets give the sizes.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/program/formats.h"

static const char separators[] = ", \t\r\n[]()\u00A0";

static bool parse_integer(const Element *element, const char *text, char **end, int64_t *value) {
  bool is_true = !strncasecmp(text, "true", 4), is_negative = *text == '-';
  if (element->kind == KIND_BOOL && (is_true || !strncasecmp(text, "false", 5))) {
    *value = is_true;
    *end = (char *)text + (is_true ? 4 : 5);
    return true;
  }
  int base = strncasecmp(text + is_negative, "0x", 2) ? 10 : 16;
  errno = 0;
  *value = is_negative ? strtoll(text, end, base) : (int64_t)strtoull(text, end, base);
  bool has_wrapped = !is_negative && *value < 0;
  if (errno || (has_wrapped && (element->bits < 64 || element->kind == KIND_SIGNED)))
    return false;
  return mlirc_integer_fits(element, *value) &&
         !(is_negative && *value && element->kind == KIND_UNSIGNED);
}

// A complex number is written as in Python: `1`, `2j` or `1+2j`.
static bool parse_number(const Element *element, const char *text, char **end, Number *number) {
  if (holds_integers(element))
    return parse_integer(element, text, end, &number->integer);
  number->parts[0] = strtod(text, end);
  if (element->kind != KIND_COMPLEX || *end == text)
    return true;
  if (**end == 'j')
    *number = (Number){.parts = {0, number->parts[0]}};
  else if (**end == '+' || **end == '-')
    number->parts[1] = strtod(*end, end);
  else
    return true;
  return *(*end)++ == 'j';
}

// As a list of entries with no coordinates.
static Array parse_values(const Request *request, const char *text) {
  Array list = {.type.element = request->type.element};
  const Element *element = &list.type.element;
  while (*(text += strspn(text, separators))) {
    char *end, value[2 * sizeof(double)];
    size_t length = strcspn(text, separators);
    Number number = {0};
    if (!parse_number(element, text, &end, &number) || end != text + length)
      mlirc_failf("--input", "%s expects %s, but found '%.*s', which is no %s%s", request->role,
                  mlirc_type_text(&request->type).text, (int)length, text, element->name,
                  text == request->source ? " and no .npy, .mtx or .tns file" : "");
    mlirc_store_number(element, number, value);
    mlirc_add_entry(&list, &(int64_t){0}, value);
    text = end;
  }
  return list;
}

// Values alone can decide one size.
static ArrayType type_of_values(const Request *request, int64_t count) {
  ArrayType type = request->type, known = request->type;
  int open_dim = -1;
  for (int dim = 0; dim < type.rank; dim++) {
    if (type.sizes[dim] != ANY_SIZE)
      continue;
    if (open_dim >= 0)
      mlirc_failf(
          "--input",
          "%s expects %s, so its literal needs sizes, as in [[1, 2], [3, 4]] or 2x2x%s=1,2,3,4",
          request->role, mlirc_type_text(&request->type).text, type.element.name);
    known.sizes[open_dim = dim] = 1;
  }
  int64_t each = mlirc_element_count(&known);
  if (open_dim >= 0)
    type.sizes[open_dim] = each ? (count + each - 1) / each : 0;
  return type;
}

// Whether the text opens with a bracket for each of several dimensions.
static bool is_nested(const Request *request) {
  int depth = 0;
  for (const char *at = request->source; *at && strchr(separators, *at) && *at != ']'; at++)
    depth += *at == '[';
  return depth > 1 && depth == request->type.rank;
}

static ArrayType type_of_brackets(const Request *request) {
  ArrayType type = request->type;
  int64_t counts[MOST_DIMS + 1] = {0}; // of the items in each open list, and first of the whole
  for (int dim = 0; dim < type.rank; dim++)
    type.sizes[dim] = ANY_SIZE;
  int depth = 0;
  bool is_regular = true;
  for (const char *at = request->source; *at && is_regular; at++) {
    if (*at == '[' && (is_regular = depth < type.rank)) {
      counts[depth++]++;
      counts[depth] = 0;
    } else if (*at == ']' && (is_regular = depth > 0)) {
      int64_t count = counts[depth--], *size = &type.sizes[depth];
      is_regular = *size == ANY_SIZE || *size == count;
      *size = count;
    } else if (!strchr(separators, *at)) {
      is_regular = depth == type.rank;
      counts[depth]++;
      at += strcspn(at, separators) - 1;
    }
  }
  if (!is_regular || depth || counts[0] != 1)
    mlirc_failf("--input", "%s has rows of different lengths, or brackets that do not match",
                request->role);
  mlirc_require_type(request, &type, true);
  return type;
}

Array mlirc_read_literal(const Request *request) {
  const char *equals = strchr(request->source, '=');
  Array array = {0};
  if (equals) {
    const char *end = mlirc_parse_type(request->source, &array.type);
    if (!end || end[strspn(end, " ")] != '=' ||
        memchr(request->source, '?', (size_t)(equals - request->source)))
      mlirc_failf("--input", "%s expects a type such as 2x3xf32 before '=', but found '%.*s'",
                  request->role, (int)(equals - request->source), request->source);
    mlirc_require_type(request, &array.type,
                       !strcmp(array.type.element.name, request->type.element.name));
  }
  Array list = parse_values(request, equals ? equals + 1 : request->source);
  if (!equals)
    array.type =
        is_nested(request) ? type_of_brackets(request) : type_of_values(request, list.count);
  int64_t count = mlirc_element_count(&array.type), size = array.type.element.size;
  if (list.count != count && list.count != 1)
    mlirc_failf("--input", "%s expects %" PRId64 " value%s for %s, but found %" PRId64,
                request->role, count, count == 1 ? "" : "s", mlirc_type_text(&array.type).text,
                list.count);
  array.values = mlirc_allocate_elements(&array.type);
  for (int64_t i = 0; i < count; i++)
    memcpy(array.values + i * size, list.values + (list.count == 1 ? 0 : i * size), (size_t)size);
  mlirc_free_array(&list);
  return array;
}

// Gives the element after the last that it wrote.
static const char *write_nested(FILE *out, const ArrayType *type, int dim, const char *at) {
  if (dim == type->rank) {
    mlirc_write_number(out, &type->element, at, NULL);
    return at + type->element.size;
  }
  fputc('[', out);
  for (int64_t i = 0; i < type->sizes[dim]; i++) {
    if (i)
      fprintf(out, dim + 1 < type->rank ? ",\n%*s" : ", ", dim + 1, "");
    at = write_nested(out, type, dim + 1, at);
  }
  fputc(']', out);
  return at;
}

static void write_entries(FILE *out, const Array *array) {
  const ArrayType *type = &array->type;
  fprintf(out, "%s with %" PRId64 " stored", mlirc_type_text(type).text, array->count);
  for (int64_t i = 0; i < array->count; i++) {
    for (int dim = 0; dim < type->rank; dim++)
      fprintf(out, dim ? ", %" PRId64 : "\n(%" PRId64, array->coordinates[i * type->rank + dim]);
    fputs(") = ", out);
    mlirc_write_number(out, &type->element, array->values + i * type->element.size, NULL);
  }
}

void mlirc_write_literal(FILE *out, const void *contents) {
  const Array *array = contents;
  const ArrayType *type = &array->type;
  if (array->is_sparse) {
    write_entries(out, array);
  } else {
    if (type->rank)
      fprintf(out, type->rank > 1 ? "%s=\n" : "%s=", mlirc_type_text(type).text);
    write_nested(out, type, 0, array->values);
  }
  fputc('\n', out);
}
