// NumPy's .npy files, versions 1 to 3: a magic string, a Python dictionary, and the elements.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/program/formats.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LARGEST_HEADER = 1 << 16, HEADER_ALIGNMENT = 64 };

static void read_header(const char *path, FILE *file, char header[LARGEST_HEADER + 1]) {
  unsigned char start[MAGIC_SIZE + 2];
  uint32_t size = 0;
  if (!fread(start, sizeof start, 1, file) || memcmp(start, magic, MAGIC_SIZE) != 0)
    mlirc_failf(path, "expected a .npy file, but this does not start like one");
  int version = start[MAGIC_SIZE];
  if (version < 1 || version > 3)
    mlirc_failf(path, "expected a .npy file of version 1, 2 or 3, but found %d", version);
  if (!fread(&size, version == 1 ? 2 : 4, 1, file) || size > LARGEST_HEADER ||
      !fread(header, size, 1, file))
    mlirc_failf(path, "the header is cut short, or longer than %d bytes", LARGEST_HEADER);
  header[size] = 0;
}

static const char *value_of(const char *path, const char *header, const char *key) {
  const char *at = strstr(header, key);
  if (!at || !(at = strchr(at, ':')))
    mlirc_failf(path, "the header has no '%s'", key);
  return at + 1 + strspn(at + 1, " ");
}

static void parse_shape(const char *path, const char *at, ArrayType *type) {
  for (char *end; *(at += strspn(at, "(, L")) != ')'; at = end) { // Python 2 wrote `(2L, 3L)`
    int64_t size = strtoll(at, &end, 10);
    if (end == at || size < 0 || type->rank == MOST_DIMS)
      mlirc_failf(path, "expected the header's shape to have up to %d sizes", MOST_DIMS);
    type->sizes[type->rank++] = size;
  }
}

// From a description such as '<f4'.
static Element stored_element(char kind, int64_t size) {
  Element e = {.kind = (ElementKind)kind, .size = size};
  int bits = (int)(size & 255) * 8;
  if (kind == KIND_BOOL)
    strcpy(e.name, "i1");
  else if (kind == KIND_COMPLEX)
    snprintf(e.name, sizeof e.name, "complex<f%d>", bits / 2);
  else if (kind == KIND_FLOAT || kind == KIND_SIGNED || kind == KIND_UNSIGNED)
    snprintf(e.name, sizeof e.name, "%s%c%d", kind == KIND_UNSIGNED ? "u" : "",
             kind == KIND_FLOAT ? 'f' : 'i', bits);
  else
    snprintf(e.name, sizeof e.name, "(NumPy's '%c%d')", kind, bits / 8);
  return e;
}

static bool is_acceptable(const Element *wanted, const Element *found) {
  if (found->kind == 'V') // NumPy saves the bfloat16 of its extensions as plain bytes
    return found->size == 2 && !strcmp(wanted->name, "bf16");
  bool is_integer = found->kind == KIND_SIGNED || found->kind == KIND_UNSIGNED;
  return found->size == wanted->size &&
         (wanted->kind == KIND_SIGNLESS ? is_integer : found->kind == wanted->kind);
}

_Noreturn static void fail_short(const char *path, const NpyFile *npy, int64_t found) {
  mlirc_failf(path, "expected %" PRId64 " bytes of data for %s, but found %" PRId64,
              mlirc_element_count(&npy->type) * npy->stored_size, mlirc_type_text(&npy->type).text,
              found);
}

NpyFile mlirc_open_npy(const Request *request) {
  const char *path = request->source;
  NpyFile npy = {.file = fopen(path, "r")};
  if (!npy.file)
    mlirc_failf(path, "cannot open the file: %s", strerror(errno));
  static char header[LARGEST_HEADER + 1];
  read_header(path, npy.file, header);
  const char *description = value_of(path, header, "descr");
  if (!strchr("'\"", *description) || strlen(description) < 4)
    mlirc_failf(path, "expected an array of numbers, but found one of records");
  npy.is_big_endian = description[1] == '>';
  npy.is_fortran = *value_of(path, header, "fortran_order") == 'T';
  npy.stored_size = strtoll(description + 3, NULL, 10);
  npy.type.element = stored_element(description[2], npy.stored_size);
  parse_shape(path, value_of(path, header, "shape"), &npy.type);
  mlirc_require_type(request, &npy.type, is_acceptable(&request->type.element, &npy.type.element));
  npy.type.element = request->type.element;
  struct stat status;
  int64_t left = fstat(fileno(npy.file), &status) ? 0 : status.st_size - ftell(npy.file);
  if (S_ISREG(status.st_mode) && left < mlirc_element_count(&npy.type) * npy.stored_size)
    fail_short(path, &npy, left);
  return npy;
}

// Narrower elements, which are bf16, become the high bytes of an f32.
static void rearrange(const NpyFile *npy, const char *from, char *to) {
  const ArrayType *type = &npy->type;
  int64_t count = mlirc_element_count(type), size = type->element.size, stored = npy->stored_size;
  int64_t swap = npy->is_big_endian ? stored / (type->element.kind == KIND_COMPLEX ? 2 : 1) - 1 : 0;
  int64_t coordinates[MOST_DIMS] = {0};
  memset(to, 0, (size_t)(count * size));
  for (int64_t i = 0; i < count; i++, next_coordinates(type, coordinates)) {
    int64_t position = npy->is_fortran ? 0 : i;
    for (int dim = type->rank - 1; npy->is_fortran && dim >= 0; dim--)
      position = position * type->sizes[dim] + coordinates[dim];
    for (int64_t byte = 0; byte < stored; byte++)
      to[(i + 1) * size - stored + byte] = from[position * stored + (byte ^ swap)];
  }
}

void mlirc_read_npy(const Request *request, const NpyFile *npy, char *to) {
  const Element *element = &npy->type.element;
  int64_t count = mlirc_element_count(&npy->type);
  bool as_is = !npy->is_big_endian && !npy->is_fortran && npy->stored_size == element->size;
  char *data = as_is ? to : mlirc_allocate_elements(&npy->type);
  int64_t found = (int64_t)fread(data, 1, (size_t)(count * npy->stored_size), npy->file);
  if (found < count * npy->stored_size)
    fail_short(request->source, npy, found);
  fclose(npy->file);
  if (!as_is) {
    rearrange(npy, data, to);
    free(data);
  }
  for (int64_t i = 0; holds_integers(element) && element->bits < 8 * element->size && i < count;
       i++) {
    int64_t value = mlirc_load_number(element, to + i * element->size).integer;
    if (!mlirc_integer_fits(element, value))
      mlirc_failf(request->source, "%s expects values of %s, but found %" PRId64, request->role,
                  element->name, value);
  }
}

void mlirc_write_npy(FILE *out, const void *contents) {
  const Array *array = contents;
  const ArrayType *type = &array->type;
  const Element *element = &type->element;
  char header[sizeof(TypeText) + MOST_DIMS + 2UL * HEADER_ALIGNMENT], *at = header;
  at += sprintf(at, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                element->size == 1 ? '|' : '<',
                element->kind == KIND_SIGNLESS ? KIND_SIGNED : element->kind, (int)element->size);
  for (int dim = 0; dim < type->rank; dim++)
    at += sprintf(at, "%s%" PRId64, dim ? ", " : "", type->sizes[dim]);
  at += sprintf(at, type->rank == 1 ? ",), }" : "), }");
  enum { PREFIX = MAGIC_SIZE + 4 };
  int size =
      (int)(PREFIX + (at - header) + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT -
      PREFIX;
  fprintf(out, "%s%c%c%c%c%-*s\n", magic, 1, 0, size & 255, size >> 8, size - 1, header);
  int64_t count = mlirc_element_count(type);
  if (element->kind != KIND_BOOL)
    fwrite(array->values, (size_t)element->size, (size_t)count, out);
  for (int64_t i = 0; element->kind == KIND_BOOL && i < count;
       i++) // the other bits may be anything
    putc_unlocked(array->values[i] & 1, out);
}
