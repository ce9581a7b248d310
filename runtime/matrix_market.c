// Reads Matrix Market files in coordinate form. Of a symmetric one, only the listed entries are
// kept.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/sparse.h"

typedef struct {
  const char *path;
  FILE *file;
  char *line, *at;
  size_t capacity;
  int64_t line_number;
} Reader;

_Noreturn static void fail_at_line(const Reader *r, const char *message) {
  char where[FILENAME_MAX + 32];
  snprintf(where, sizeof where, "%s:%" PRId64, r->path, r->line_number);
  mlirc_fail(where, message);
}

static void skip_blanks(Reader *r) {
  for (;;) {
    size_t size = isspace((unsigned char)*r->at) ? 1
                  : !strncmp(r->at, "\u00A0", 2) ? 2
                  : !strncmp(r->at, "\uFEFF", 3) ? 3
                                                 : 0;
    if (!size)
      return;
    r->at += size;
  }
}

// Skips blank lines, and those that start with `comment`.
static bool next_line(Reader *r, char comment) {
  while (getline(&r->line, &r->capacity, r->file) >= 0) {
    r->line_number++;
    r->at = r->line;
    skip_blanks(r);
    if (*r->at && *r->at != comment)
      return true;
  }
  return false;
}

static bool take_word(Reader *r, const char *word) {
  skip_blanks(r);
  if (strncasecmp(r->at, word, strlen(word)) != 0)
    return false;
  r->at += strlen(word);
  return true;
}

static int64_t read_integer(Reader *r, int64_t lowest, int64_t highest, const char *complaint) {
  skip_blanks(r);
  const char *start = r->at;
  errno = 0;
  int64_t value = strtoll(start, &r->at, 10);
  if (r->at == start || *r->at == '.' || errno || value < lowest || value > highest)
    fail_at_line(r, complaint);
  return value;
}

static double read_real(Reader *r) {
  skip_blanks(r);
  const char *start = r->at;
  double value = strtod(start, &r->at);
  if (r->at == start)
    fail_at_line(r, "expected a value");
  return value;
}

static void expect_line_end(Reader *r) {
  skip_blanks(r);
  if (*r->at)
    fail_at_line(r, "expected the line to end here");
}

// VALUE_OTHER stands for a pattern, whose entries are all 1.
static ValueKind read_header(Reader *r, ValueKind wanted) {
  if (!next_line(r, '\0') || !take_word(r, "%%MatrixMarket") || !take_word(r, "matrix") ||
      !take_word(r, "coordinate"))
    fail_at_line(r, "expected '%%MatrixMarket matrix coordinate'");
  static const char *const fields[] = {[VALUE_INTEGER] = "integer",
                                       [VALUE_REAL] = "real",
                                       [VALUE_COMPLEX] = "complex",
                                       [VALUE_OTHER] = "pattern"};
  for (ValueKind kind = VALUE_INTEGER; kind <= VALUE_OTHER; kind++) {
    if (!take_word(r, fields[kind]))
      continue;
    if (kind != VALUE_OTHER && kind > wanted)
      fail_at_line(r, "the tensor's elements cannot hold this kind of value");
    return kind;
  }
  fail_at_line(r, "expected integer, real, complex or pattern");
}

static void read_entry(Reader *r, Entries *entries, ValueKind kind) {
  int64_t coordinates[2];
  for (int dim = 0; dim < 2; dim++)
    coordinates[dim] =
        read_integer(r, 1, entries->dim_sizes[dim], "expected a coordinate from 1 to the size") - 1;
  int64_t integer =
      kind == VALUE_INTEGER ? read_integer(r, INT64_MIN, INT64_MAX, "expected an integer") : 1;
  double wide[2] = {kind == VALUE_REAL || kind == VALUE_COMPLEX ? read_real(r) : (double)integer};
  wide[1] = kind == VALUE_COMPLEX ? read_real(r) : 0;
  expect_line_end(r);
  const SparseFormat *format = entries->format;
  float narrow[2] = {(float)wide[0], (float)wide[1]};
  bool is_narrow = format->value_size == (format->value_kind == VALUE_COMPLEX ? 8 : 4);
  mlirc_entries_add(entries, coordinates,
                    format->value_kind == VALUE_INTEGER ? (void *)&integer
                    : is_narrow                         ? (void *)narrow
                                                        : wide);
}

void mlirc_entries_read(Entries *entries, const char *path) {
  Reader r = {.path = path, .file = fopen(path, "r")};
  if (!r.file)
    mlirc_failf(path, "cannot open the file: %s", strerror(errno));
  ValueKind kind = read_header(&r, (ValueKind)entries->format->value_kind);
  if (!next_line(&r, '%') || entries->format->rank != 2)
    fail_at_line(&r, "expected the sizes of a matrix, and a tensor of rank 2 to hold it");
  for (int dim = 0; dim < 2; dim++) {
    int64_t size = read_integer(&r, 0, INT64_MAX, "expected a size");
    if (entries->dim_sizes[dim] != UNKNOWN_SIZE && entries->dim_sizes[dim] != size)
      fail_at_line(&r, "these sizes are not those of the tensor's type");
    entries->dim_sizes[dim] = size;
  }
  for (int64_t left = read_integer(&r, 0, INT64_MAX, "expected the number of entries"); left;
       left--) {
    if (!next_line(&r, '%'))
      fail_at_line(&r, "the file ends before its last entry");
    read_entry(&r, entries, kind);
  }
  if (next_line(&r, '%'))
    fail_at_line(&r, "the file has more entries than its header says");
  free(r.line);
  fclose(r.file);
}
