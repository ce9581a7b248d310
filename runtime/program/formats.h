// The forms in which an entry function's data is read and written.
#pragma once

#include "runtime/program/array.h"

// What is wanted of an input, and how messages name it.
typedef struct {
  const char *source; // a path or a literal
  const char *role;   // such as "argument 2 of 'main'"
  ArrayType type;
} Request;

// Fails unless `found` has the shape that is asked for, and its element is `acceptable`.
void mlirc_require_type(const Request *request, const ArrayType *found, bool acceptable);

// `3.5`, `1,2,3` or `2x2xf32=1,2,3,4`.
Array mlirc_read_literal(const Request *request);

// A .npy file is read in two steps, so that its data can go straight to where it is needed.
typedef struct {
  FILE *file;
  ArrayType type;
  int64_t stored_size; // of an element
  bool is_big_endian, is_fortran;
} NpyFile;

NpyFile mlirc_open_npy(const Request *request);
void mlirc_read_npy(const Request *request, const NpyFile *npy, char *to);

// Matrix Market or FROSTT.
Array mlirc_read_entries(const Request *request);

// The second parameter is an Array: dense for a .npy file, and sparse for the last two.
typedef void ArrayWriter(FILE *out, const void *array);
ArrayWriter mlirc_write_literal, mlirc_write_npy, mlirc_write_mtx, mlirc_write_tns;
