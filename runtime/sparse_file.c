#include "runtime/sparse_file.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/sparse_storage.h"

// Digits are read eight bytes at a time, even at the end.
enum { LONGEST_LINE = 1 << 18, BUFFER_SIZE = LONGEST_LINE + 8 };

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(const TensorFile *file,
                                                                 const char *pattern, ...) {
  char place[FILENAME_MAX + 32], message[256];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(message, sizeof message, pattern, arguments);
  va_end(arguments);
  snprintf(place, sizeof place, "%s:%" PRId64, file->path, file->line ? file->line : 1);
  mlirc_failf(place, "%s\n%s: note: the file is read here", message, file->where);
}

// ---- Lines. Each in the buffer ends with a line feed, which stops every scan.

static bool refill(TensorFile *file) {
  size_t kept = (size_t)(file->end - file->limit);
  memmove(file->buffer, file->limit, kept);
  size_t size = kept + fread(file->buffer + kept, 1, LONGEST_LINE - kept, file->stream);
  if (ferror(file->stream))
    fail(file, "cannot read the file: %s", strerror(errno));
  if (!file->line && !memchr(file->buffer, '\n', size) && size &&
      memchr(file->buffer, '\r', size - 1))
    fail(file, "the lines end with a carriage return alone; save the file with line feeds");
  if (size && size < LONGEST_LINE && file->buffer[size - 1] != '\n')
    file->buffer[size++] = '\n';
  char *last = memrchr(file->buffer, '\n', size);
  if (size && !last)
    fail(file, "a line is longer than %d bytes", LONGEST_LINE);
  file->at = file->buffer;
  file->end = file->buffer + size;
  file->limit = last ? last + 1 : file->end;
  return size;
}

static bool is_no_break_space(const char *at) { return at[0] == '\xC2' && at[1] == '\xA0'; }

static bool ends_word(const char *at) {
  return *at == ' ' || *at == '\n' || *at == '\t' || *at == '\r' || is_no_break_space(at);
}

static inline char *skip_blanks(char *at) {
  while (*at != '\n' && ends_word(at))
    at += 1 + is_no_break_space(at);
  return at;
}

// Moves to the first word of the next line that has one. It must stand at the start of a line.
static inline bool next_line(TensorFile *file, bool skips_comments) {
  while (file->at < file->limit || refill(file)) {
    if (!file->line++ && !strncmp(file->at, "\xEF\xBB\xBF", 3))
      file->at += 3;
    file->at = skip_blanks(file->at);
    if (*file->at != '\n' && !(skips_comments && (*file->at == '%' || *file->at == '#')))
      return true;
    file->at = (char *)rawmemchr(file->at, '\n') + 1;
  }
  return false;
}

static _Noreturn void expected(const TensorFile *file, const char *what) {
  int length = 0;
  while (length < 40 && !ends_word(file->at + length))
    length++;
  if (memchr(file->at, '\033', (size_t)length))
    fail(file, "this is a terminal's colour code; save the text without colours");
  if (memchr(file->at, 0, (size_t)length))
    fail(file, "this line has a zero byte; save the file as UTF-8 text");
  if (!length)
    fail(file, "expected %s, but the line ends", what);
  fail(file, "expected %s, but found '%.*s'", what, length, file->at);
}

static inline void end_line(TensorFile *file) {
  if (*file->at != '\n')
    expected(file, "the end of the line");
  file->at++;
}

// ---- Words. Each is read with the blanks after it.

static bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

// If eight digits come next, this gives their number: pairs are joined, then fours, then all.
static inline bool read_eight_digits(const char *at, uint64_t *number) {
  const uint64_t each = UINT64_MAX / UINT8_MAX;
  uint64_t digits;
  memcpy(&digits, at, sizeof digits);
  digits ^= each * '0';
  if ((digits | (digits + each * 6)) & each * 0xF0)
    return false;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  *number = (digits * 10000 + (digits >> 32)) & UINT32_MAX;
  return true;
}

static inline char *read_digits(char *at, uint64_t *number) {
  uint64_t value = *number;
  for (uint64_t eight; read_eight_digits(at, &eight); at += 8)
    value = value * 100000000 + eight;
  for (; is_digit(*at); at++)
    value = value * 10 + (uint64_t)(*at - '0');
  *number = value;
  return at;
}

static inline int64_t read_count(TensorFile *file, const char *what) {
  enum { MOST_DIGITS = 18 };
  uint64_t count = 0;
  char *end = read_digits(file->at, &count);
  if (end == file->at || end - file->at > MOST_DIGITS || !ends_word(end))
    expected(file, what);
  file->at = skip_blanks(end);
  return (int64_t)count;
}

// digits * 10^exponent, where one rounding in a wider type is sure to give the nearest double.
static inline bool scale_exactly(uint64_t digits, int64_t exponent, double *real) {
  static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
  _Static_assert(LDBL_MANT_DIG >= 64, "the digits and the powers must be exact");
  if (llabs(exponent) >= (int64_t)(sizeof powers / sizeof *powers))
    return false;
  long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
  *real = (double)wide;
  long double mirrored = 2 * wide - *real; // a double too, if `wide` is halfway between two
  return wide == *real || mirrored != (double)mirrored;
}

static int64_t truncated(double real) {
  return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : 0;
}

static inline double read_number(TensorFile *file, int64_t *integer) {
  enum { MOST_DIGITS = 19, MOST_EXPONENT_DIGITS = 4 };
  bool negative = *file->at == '-';
  uint64_t digits = 0, power = 0;
  char *first = file->at + (negative || *file->at == '+'), *point = read_digits(first, &digits);
  char *end = *point == '.' ? read_digits(point + 1, &digits) : point;
  int64_t exponent = *point == '.' ? point + 1 - end : 0, count = point - first - exponent;
  for (const char *zero = first; count > MOST_DIGITS && (*zero == '0' || *zero == '.'); zero++)
    count -= *zero == '0';
  bool is_simple = count && count <= MOST_DIGITS;
  if ((*end | ' ') == 'e') {
    char *sign = end + 1, *start = sign + (*sign == '-' || *sign == '+');
    end = read_digits(start, &power);
    is_simple &= end > start && end - start <= MOST_EXPONENT_DIGITS;
    exponent += !is_simple ? 0 : *sign == '-' ? -(int64_t)power : (int64_t)power;
  }
  double real;
  if (is_simple && ends_word(end) && scale_exactly(digits, exponent, &real))
    real *= 1 - 2 * negative;
  else if (*file->at == '\n' || (real = strtod(file->at, &end), !ends_word(end)))
    expected(file, "a number");
  *integer = end == point ? (int64_t)(negative ? -digits : digits) : truncated(real);
  file->at = skip_blanks(end);
  return real;
}

// Which of the words, in any letter case, comes next. `words` ends with NULL.
static int read_choice(TensorFile *file, const char *what, const char *const *words) {
  for (int i = 0; words[i]; i++) {
    size_t length = strlen(words[i]);
    if (!strncasecmp(file->at, words[i], length) && ends_word(file->at + length)) {
      file->at = skip_blanks(file->at + length);
      return i;
    }
  }
  expected(file, what);
}

#define READ_CHOICE(file, what, ...) read_choice(file, what, (const char *[]){__VA_ARGS__, NULL})

// ---- Headers

static void need_line(TensorFile *file, const char *what) {
  if (!next_line(file, true))
    fail(file, "the file ends before %s", what);
}

// The row that an array starts each column at.
static int64_t first_row(const TensorFile *file) {
  return file->symmetry == GENERAL ? 0 : file->column + (file->symmetry == SKEW_SYMMETRIC);
}

static void read_matrix_market_header(TensorFile *file) {
  READ_CHOICE(file, "%%MatrixMarket", "%%MatrixMarket", "%MatrixMarket");
  READ_CHOICE(file, "'matrix'", "matrix");
  file->is_array = READ_CHOICE(file, "'coordinate' or 'array'", "coordinate", "array");
  file->field = (FileField)READ_CHOICE(file, "'real', 'integer', 'complex' or 'pattern'", "real",
                                       "integer", "complex", "pattern");
  file->symmetry =
      (Symmetry)READ_CHOICE(file, "'general', 'symmetric', 'skew-symmetric' or 'hermitian'",
                            "general", "symmetric", "skew-symmetric", "hermitian");
  if (file->is_array && file->field == FIELD_PATTERN)
    fail(file, "an array cannot be a pattern");
  end_line(file);
  need_line(file, "its sizes");
  file->rank = 2;
  int64_t rows = file->sizes[0] = read_count(file, "the number of rows");
  file->sizes[1] = read_count(file, "the number of columns");
  if (file->symmetry != GENERAL && rows != file->sizes[1])
    fail(file, "a matrix with a symmetry must be square");
  if (!file->is_array)
    file->count = read_count(file, "the number of entries");
  else if (__builtin_mul_overflow(rows, file->sizes[1], &file->count))
    fail(file, "the array is too large");
  else if (file->symmetry != GENERAL)
    file->count = (file->count - rows) / 2 + (file->symmetry == SKEW_SYMMETRIC ? 0 : rows);
  file->row = first_row(file);
  end_line(file);
}

static int64_t count_words(char *at) {
  int64_t count = 0;
  for (; *at != '\n'; at = skip_blanks(at), count++)
    while (!ends_word(at))
      at++;
  return count;
}

// Plain FROSTT has no header, so a first pass finds the count and the largest coordinates.
static void measure_frostt(TensorFile *file, int64_t rank) {
  file->rank = rank;
  do {
    for (int64_t dim = 0; dim < rank; dim++) {
      int64_t coordinate = read_count(file, "a coordinate");
      file->sizes[dim] = coordinate > file->sizes[dim] ? coordinate : file->sizes[dim];
    }
    file->count++;
    file->at = (char *)rawmemchr(file->at, '\n') + 1;
  } while (next_line(file, true));
  if (fseek(file->stream, 0, SEEK_SET))
    fail(file, "a FROSTT file with no header cannot come from a pipe");
  file->at = file->limit = file->end = file->buffer;
  file->line = 0;
}

static void read_frostt_header(TensorFile *file) {
  if (*file->at == '#' || *file->at == '%') {
    file->at = (char *)rawmemchr(file->at, '\n') + 1;
    need_line(file, "its rank");
  }
  int64_t words = count_words(file->at);
  if (words > 2 && words <= MOST_LEVELS + 1) {
    measure_frostt(file, words - 1);
    return;
  }
  file->rank = read_count(file, "%%MatrixMarket, or the rank of an extended FROSTT file");
  file->count = read_count(file, "the number of entries");
  if (*file->at != '\n' || file->rank < 1 || file->rank > MOST_LEVELS)
    fail(file, "expected %%%%MatrixMarket, or FROSTT's rank (1 to %d) and number of entries",
         MOST_LEVELS);
  end_line(file);
  need_line(file, "its sizes");
  for (int64_t dim = 0; dim < file->rank; dim++)
    file->sizes[dim] = read_count(file, "the size of a dimension");
  file->any_field = true;
  end_line(file);
}

TensorFile *mlirc_open_tensor_file(const char *path, bool mirror, const char *where) {
  TensorFile *file = mlirc_allocate(sizeof *file, BUFFER_SIZE, where);
  memset(file + 1, 0, BUFFER_SIZE);
  *file = (TensorFile){.path = path, .where = where, .mirrors = mirror, .stream = fopen(path, "r")};
  file->at = file->limit = file->end = file->buffer = (char *)(file + 1);
  if (!file->stream)
    mlirc_failf(where, "cannot open '%s': %s", path, strerror(errno));
  if (!next_line(file, false))
    fail(file, "the file is empty");
  if (*file->at == '%' && !strncasecmp(file->at + 1 + (file->at[1] == '%'), "MatrixMarket", 12))
    read_matrix_market_header(file);
  else
    read_frostt_header(file);
  return file;
}

// ---- Entries

static inline void read_coordinates(TensorFile *file, int64_t *coordinates) {
  if (file->is_array) {
    coordinates[0] = file->row;
    coordinates[1] = file->column;
    if (++file->row == file->sizes[0]) {
      file->column++;
      file->row = first_row(file);
    }
    return;
  }
  for (int64_t dim = 0; dim < file->rank; dim++) {
    coordinates[dim] = read_count(file, "a coordinate") - 1;
    if ((uint64_t)coordinates[dim] >= (uint64_t)file->sizes[dim])
      fail(file, "the coordinate %" PRId64 " is out of the range 1 to %" PRId64,
           coordinates[dim] + 1, file->sizes[dim]);
  }
}

static void mirror_entry(FileEntry *entry, Symmetry symmetry) {
  int64_t row = entry->coordinates[0];
  entry->coordinates[0] = entry->coordinates[1];
  entry->coordinates[1] = row;
  if (symmetry == SKEW_SYMMETRIC) {
    entry->integer = (int64_t)-(uint64_t)entry->integer;
    entry->real = -entry->real;
  }
  if (symmetry != SYMMETRIC)
    entry->imaginary = -entry->imaginary;
}

const FileEntry *mlirc_next_entry(TensorFile *file) {
  FileEntry *entry = &file->entry;
  if (file->owes_mirror) {
    file->owes_mirror = false;
    mirror_entry(entry, file->symmetry);
    return entry;
  }
  bool has_line = next_line(file, true);
  if (has_line == (file->taken == file->count))
    fail(file,
         has_line ? "there are more than the %" PRId64 " entries that the header says"
                  : "the file ends before all %" PRId64 " entries that the header says",
         file->count);
  if (!has_line) {
    fclose(file->stream);
    free(file);
    return NULL;
  }
  file->taken++;
  read_coordinates(file, entry->coordinates);
  int64_t unused;
  entry->integer = 1;
  entry->real = file->field == FIELD_PATTERN ? 1 : read_number(file, &entry->integer);
  entry->imaginary = file->field == FIELD_COMPLEX ? read_number(file, &unused) : 0;
  end_line(file);
  file->owes_mirror =
      file->mirrors && file->symmetry != GENERAL && entry->coordinates[0] != entry->coordinates[1];
  return entry;
}

// ---- sparse_tensor.new

static void take_sizes(SparseTensor *result, TensorFile *file) {
  const SparseFormat *format = result->format;
  if (file->rank != format->rank)
    fail(file, "the file has rank %" PRId64 ", but the tensor has rank %" PRId64, file->rank,
         format->rank);
  for (int64_t dim = 0; dim < format->rank; dim++) {
    int64_t *size = &dim_sizes(result)[dim];
    if (*size != UNKNOWN_SIZE && *size != file->sizes[dim])
      fail(file, "dimension %" PRId64 " has size %" PRId64 " here, but %" PRId64 " in the tensor",
           dim, file->sizes[dim], *size);
    *size = file->sizes[dim];
  }
  if (file->field == FIELD_COMPLEX && format->value_kind != VALUE_COMPLEX)
    fail(file, "the file has complex values, but the tensor does not");
  if (file->any_field && format->value_kind == VALUE_COMPLEX) // FROSTT does not say
    file->field = FIELD_COMPLEX;
}

void mlirc_sparse_read(SparseTensor *result, const char *path, int64_t mirrors) {
  const SparseFormat *format = result->format;
  TensorFile *file = mlirc_open_tensor_file(path, mirrors, result->where);
  take_sizes(result, file);
  Entries *entries = mlirc_entries_begin(result);
  bool drops_zeros = file->is_array, is_complex = format->value_kind == VALUE_COMPLEX;
  bool is_single = format->value_size == (is_complex ? 2 : 1) * (int64_t)sizeof(float);
  for (const FileEntry *entry; (entry = mlirc_next_entry(file));) {
    float singles[] = {(float)entry->real, (float)entry->imaginary};
    double doubles[] = {entry->real, entry->imaginary};
    int64_t integer = format->value_bits == 1 ? entry->real != 0 : entry->integer;
    const void *value = is_single ? (const void *)singles : doubles;
    if (!drops_zeros || entry->real != 0 || entry->imaginary != 0)
      mlirc_entries_add(entries, entry->coordinates,
                        format->value_kind < VALUE_REAL ? &integer : value);
  }
  mlirc_entries_end(entries);
}
