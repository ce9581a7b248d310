// Matrix Market and FROSTT files, as an entry function's data.
#include <inttypes.h>

#include "runtime/program/formats.h"

Array mlirc_read_entries(const Request *request) {
  mlirc_failf(request->source, "this kind of file cannot be an input");
}

static void write_entries(FILE *out, const Array *array) {
  const ArrayType *type = &array->type;
  for (int64_t i = 0; i < array->count; i++) {
    for (int dim = 0; dim < type->rank; dim++)
      fprintf(out, "%" PRId64 " ", array->coordinates[i * type->rank + dim] + 1);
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
          field, type->sizes[0], type->sizes[1], array->count);
  write_entries(out, array);
}

void mlirc_write_tns(FILE *out, const void *contents) {
  const Array *array = contents;
  const ArrayType *type = &array->type;
  fprintf(out, "# extended FROSTT format\n%d %" PRId64 "\n", type->rank, array->count);
  for (int dim = 0; dim < type->rank; dim++)
    fprintf(out, "%" PRId64 "%c", type->sizes[dim], dim + 1 < type->rank ? ' ' : '\n');
  write_entries(out, array);
}
