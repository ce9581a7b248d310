// Reading Matrix Market and extended FROSTT files entry by entry. A fault in one stops the program
// with the file's name and line.
#pragma once

#include <stdio.h>

#include "runtime/sparse.h"

typedef enum { FIELD_REAL, FIELD_INTEGER, FIELD_COMPLEX, FIELD_PATTERN } FileField;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

typedef struct {
  int64_t coordinates[MOST_LEVELS]; // from 0
  int64_t integer;                  // `real`, but exact if the file has an integer there
  double real, imaginary;
} FileEntry;

typedef struct {
  int64_t rank, sizes[MOST_LEVELS];
  int64_t count; // of the entries that are listed
  FileField field;
  Symmetry symmetry;
  bool is_array; // it lists every element, column by column

  // The rest is the reader's own.
  const char *path, *where;
  FILE *stream;
  char *buffer, *at, *limit, *end; // whole lines reach to `limit`
  int64_t line, taken, row, column;
  bool mirrors, owes_mirror, any_field;
  FileEntry entry;
} TensorFile;

// With `mirror`, a file that lists one triangle gives both. Messages also name `where`.
TensorFile *mlirc_open_tensor_file(const char *path, bool mirror, const char *where);

// NULL after the last; the file is then closed and freed.
const FileEntry *mlirc_next_entry(TensorFile *file);
