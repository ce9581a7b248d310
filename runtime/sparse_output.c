// sparse_tensor.print and sparse_tensor.out
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/sparse_storage.h"

static double real_at(const char *data, int64_t size) {
  return size == sizeof(float) ? *(const float *)data : *(const double *)data;
}

static void put_integer(FILE *file, const SparseFormat *format, const char *value) {
  int unused = 64 - (int)format->value_bits;
  uint64_t high = (uint64_t)number_at(value, format->value_size, 0) << unused;
  if (format->value_kind == VALUE_SIGNED)
    fprintf(file, "%" PRId64, (int64_t)high >> unused);
  else
    fprintf(file, "%" PRIu64, high >> unused);
}

static void print_value(const SparseFormat *format, const char *value) {
  int64_t half = format->value_size / 2;
  if (format->value_kind == VALUE_COMPLEX)
    printf("( %g, %g )", real_at(value, half), real_at(value + half, half));
  else if (format->value_kind == VALUE_REAL)
    printf("%g", real_at(value, format->value_size));
  else
    put_integer(stdout, format, value);
}

// Each batch level adds a pair of parentheses.
static void print_batches(const SparseTensor *tensor, int64_t buffer, int64_t level,
                          int64_t batch) {
  const SparseFormat *format = tensor->format;
  fputs("( ", stdout);
  if (level < format->batch_count) {
    for (int64_t i = 0, size = level_size(tensor, level); i < size; i++)
      print_batches(tensor, buffer, level + 1, batch * size + i);
  } else {
    BatchPart parts[2 * MOST_LEVELS + 1];
    mlirc_sparse_batch_parts(tensor, batch, parts);
    const char *data = tensor->buffers[buffer].data;
    int64_t size = mlirc_sparse_element_size(format, buffer);
    for (int64_t i = parts[buffer].span.begin; i < parts[buffer].span.end; i++) {
      fputs(i > parts[buffer].span.begin ? ", " : "", stdout);
      if (buffer + 1 == format->buffer_count)
        print_value(format, data + i * size);
      else
        printf("%" PRId64, number_at(data, size, i) - parts[buffer].base);
    }
  }
  fputs(level ? " )" : " )\n", stdout);
}

static int64_t largest_batch(const SparseTensor *tensor) {
  int64_t largest = 0;
  for (int64_t batch = 0; batch < mlirc_sparse_batches(tensor); batch++) {
    BatchPart parts[2 * MOST_LEVELS + 1];
    mlirc_sparse_batch_parts(tensor, batch, parts);
    Span values = parts[tensor->format->buffer_count - 1].span;
    largest = values.end - values.begin > largest ? values.end - values.begin : largest;
  }
  return largest;
}

void mlirc_sparse_print(const SparseTensor *tensor) {
  const SparseFormat *format = tensor->format;
  printf("---- Sparse Tensor ----\nnse = %" PRId64, largest_batch(tensor));
  for (int64_t dim = 0; dim < format->rank; dim++)
    printf("%s%" PRId64, dim ? ", " : "\ndim = ( ", dim_sizes(tensor)[dim]);
  for (int64_t level = 0; level < format->level_count; level++)
    printf("%s%" PRId64, level ? ", " : " )\nlvl = ( ", level_size(tensor, level));
  puts(" )");
  for (int64_t level = 0; level < format->level_count; level++) {
    const LevelLayout *layout = &format->levels[level];
    if (layout->positions != NO_BUFFER) {
      printf("pos[%" PRId64 "] : ", level);
      print_batches(tensor, layout->positions, 0, 0);
    }
    if (layout->coordinates != NO_BUFFER && !layout->offset) {
      printf("crd[%" PRId64 "] : ", level);
      print_batches(tensor, layout->coordinates, 0, 0);
    }
  }
  fputs("values : ", stdout);
  print_batches(tensor, format->buffer_count - 1, 0, 0);
  puts("----");
}

// ---- Files

typedef struct {
  const SparseFormat *format;
  FILE *file;
  int64_t count;
} Writer;

// With few digits if they read back as the same number.
static void put_real(FILE *file, const char *value, int64_t size) {
  bool is_float = size == sizeof(float);
  double real = real_at(value, size);
  char text[32];
  snprintf(text, sizeof text, "%.*g", is_float ? 6 : 15, real);
  if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == real)
    fputs(text, file);
  else
    fprintf(file, "%.*g", is_float ? 9 : 17, real);
}

static void write_entry(void *state, const int64_t *coordinates, const char *value) {
  Writer *writer = state;
  const SparseFormat *format = writer->format;
  writer->count++;
  if (!writer->file)
    return;
  for (int64_t dim = 0; dim < format->rank; dim++)
    fprintf(writer->file, "%" PRId64 " ", coordinates[dim] + 1);
  if (format->value_kind == VALUE_COMPLEX) {
    put_real(writer->file, value, format->value_size / 2);
    fputc(' ', writer->file);
    put_real(writer->file, value + format->value_size / 2, format->value_size / 2);
  } else if (format->value_kind == VALUE_REAL) {
    put_real(writer->file, value, format->value_size);
  } else {
    put_integer(writer->file, format, value);
  }
  fputc('\n', writer->file);
}

static void write_header(const SparseTensor *tensor, const Writer *writer, const char *path) {
  static const char *const fields[] = {"integer", "integer", "real", "complex"};
  const int64_t *sizes = dim_sizes(tensor);
  const char *extension = strrchr(path, '.');
  if (tensor->format->rank == 2 && extension && !strcasecmp(extension, ".mtx")) {
    fprintf(writer->file,
            "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
            fields[tensor->format->value_kind], sizes[0], sizes[1], writer->count);
    return;
  }
  fprintf(writer->file, "# extended FROSTT format\n%" PRId64 " %" PRId64 "\n", tensor->format->rank,
          writer->count);
  for (int64_t dim = 0; dim < tensor->format->rank; dim++)
    fprintf(writer->file, "%" PRId64 "%c", sizes[dim], dim + 1 < tensor->format->rank ? ' ' : '\n');
}

// As upstream does, this takes an empty name for the standard output.
void mlirc_sparse_write(const SparseTensor *tensor, const char *path) {
  Writer writer = {.format = tensor->format};
  Span first = mlirc_sparse_children(tensor, 0, (Span){0, 1});
  mlirc_sparse_walk(tensor, first, write_entry, &writer);
  writer.file = *path ? fopen(path, "w") : stdout;
  if (writer.file) {
    write_header(tensor, &writer, path);
    mlirc_sparse_walk(tensor, first, write_entry, &writer);
  }
  if (!writer.file || ferror(writer.file) || (*path && fclose(writer.file)))
    mlirc_failf(tensor->where, "cannot write '%s': %s", path, strerror(errno));
}
