// Matrix Market and FROSTT files, as an entry function's data.
#include <inttypes.h>
#include <string.h>

#include "runtime/program/formats.h"
#include "runtime/sparse_file.h"

_Static_assert((int)MOST_LEVELS <= MOST_DIMS, "an Array holds the sizes of any file");

static Number number_of(const Request *request, const FileEntry *entry) {
  const Element *element = &request->type.element;
  bool is_exact =
      (double)entry->integer == entry->real && mlirc_integer_fits(element, entry->integer);
  if (holds_integers(element) && !is_exact)
    mlirc_failf(request->source, "%s expects values of %s, but found %g", request->role,
                element->name, entry->real);
  return (Number){entry->integer, {entry->real, entry->imaginary}};
}

Array mlirc_read_entries(const Request *request) {
  TensorFile *file = mlirc_open_tensor_file(request->source, true, request->role);
  Array array = {.type = {.rank = (int)file->rank, .element = request->type.element},
                 .is_sparse = true};
  memcpy(array.type.sizes, file->sizes, (size_t)file->rank * sizeof *file->sizes);
  if (file->any_field && array.type.element.kind == KIND_COMPLEX) // FROSTT does not say
    file->field = FIELD_COMPLEX;
  bool loses_part = file->field == FIELD_COMPLEX && array.type.element.kind != KIND_COMPLEX;
  if (loses_part)
    strcpy(array.type.element.name, "complex<f64>");
  // A vector is saved as a matrix of one column or row.
  bool is_vector =
      request->type.rank == 1 && file->rank == 2 && (file->sizes[0] == 1 || file->sizes[1] == 1);
  int first_dim = is_vector && file->sizes[0] == 1;
  if (is_vector)
    array.type.sizes[0] = file->sizes[first_dim], array.type.rank = 1;
  mlirc_require_type(request, &array.type, !loses_part);
  bool lists_zeros = file->is_array;
  for (const FileEntry *entry; (entry = mlirc_next_entry(file));) {
    char value[2 * sizeof(double)];
    mlirc_store_number(&array.type.element, number_of(request, entry), value);
    if (!lists_zeros || entry->real != 0 || entry->imaginary != 0)
      mlirc_add_entry(&array, entry->coordinates + first_dim, value);
  }
  return array;
}

static void write_entries(FILE *out, const Array *array, bool adds_column) {
  const ArrayType *type = &array->type;
  for (int64_t i = 0; i < array->count; i++) {
    for (int dim = 0; dim < type->rank; dim++)
      fprintf(out, "%" PRId64 " ", array->coordinates[i * type->rank + dim] + 1);
    if (adds_column)
      fputs("1 ", out);
    mlirc_write_number(out, &type->element, array->values + i * type->element.size, " ");
    fputc('\n', out);
  }
}

void mlirc_write_mtx(FILE *out, const void *contents) {
  const Array *array = contents;
  const ArrayType *type = &array->type;
  const char *field = holds_integers(&type->element)     ? "integer"
                      : type->element.kind == KIND_FLOAT ? "real"
                                                         : "complex";
  fprintf(out,
          "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
          field, type->sizes[0], type->rank == 1 ? 1 : type->sizes[1], array->count);
  write_entries(out, array, type->rank == 1);
}

void mlirc_write_tns(FILE *out, const void *contents) {
  const Array *array = contents;
  const ArrayType *type = &array->type;
  fprintf(out, "# extended FROSTT format\n%d %" PRId64 "\n", type->rank, array->count);
  for (int dim = 0; dim < type->rank; dim++)
    fprintf(out, "%" PRId64 "%c", type->sizes[dim], dim + 1 < type->rank ? ' ' : '\n');
  write_entries(out, array, false);
}
