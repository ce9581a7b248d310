// The data that goes into an entry function and comes out of it.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "runtime/runtime.h"

enum { MOST_DIMS = 64, ANY_SIZE = -1 };

// The letters are NumPy's, but for the first.
typedef enum {
  KIND_SIGNLESS = 'x',
  KIND_BOOL = 'b',
  KIND_SIGNED = 'i',
  KIND_UNSIGNED = 'u',
  KIND_FLOAT = 'f',
  KIND_COMPLEX = 'c',
} ElementKind;

// A type that C lacks is held in the next that it has: i4 as i8, and bf16 or an f8 as f32.
typedef struct {
  char name[32]; // MLIR's
  ElementKind kind;
  int bits;     // of an integer
  int64_t size; // in memory
} Element;

typedef struct {
  int rank;
  int64_t sizes[MOST_DIMS];
  Element element;
} ArrayType;

// Reads `2x?xf32`, and gives where that ends; NULL if the text is no such thing.
const char *mlirc_parse_type(const char *text, ArrayType *type);

typedef struct {
  char text[MOST_DIMS * 21 + 64];
} TypeText;

TypeText mlirc_type_text(const ArrayType *type);

// Fails if the size in bytes would overflow.
int64_t mlirc_element_count(const ArrayType *type);

typedef struct {
  int64_t integer; // for an integer element, and `parts` for the others
  double parts[2];
} Number;

Number mlirc_load_number(const Element *element, const void *from);
void mlirc_store_number(const Element *element, Number number, void *to);
bool mlirc_integer_fits(const Element *element, int64_t value);

// With as many digits as it takes to read the same number back. `between` separates the parts of a
// complex number; if it is NULL, that is written as `1+2j`.
void mlirc_write_number(FILE *out, const Element *element, const void *from, const char *between);

static inline bool holds_integers(const Element *element) {
  return element->kind != KIND_FLOAT && element->kind != KIND_COMPLEX;
}

// Every element in row-major order or, if it is sparse, a list of entries.
typedef struct {
  ArrayType type;
  char *values;
  bool is_sparse;
  int64_t count, capacity;
  int64_t *coordinates; // `rank` for each entry
} Array;

void mlirc_add_entry(Array *array, const int64_t *coordinates, const void *value);

// These convert. The first leaves out zeros.
Array mlirc_entries_of(const Array *dense);
void mlirc_spread_entries(const Array *sparse, char *to);

void *mlirc_allocate_elements(const ArrayType *type);
void mlirc_free_array(const Array *array);

// Steps to the next coordinates in row-major order.
static inline void next_coordinates(const ArrayType *type, int64_t *coordinates) {
  for (int dim = type->rank - 1; dim >= 0 && ++coordinates[dim] == type->sizes[dim]; dim--)
    coordinates[dim] = 0;
}
