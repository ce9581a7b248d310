// Attributes: the constant data of the IR. They are interned, so `==` compares them.
#pragma once

#include "frontend/ir/affine.h"

typedef LIST(const Attr *) Attrs;
typedef struct SparseEncoding SparseEncoding;

typedef struct {
  const char *name;
  const Attr *value;
} NamedAttr;

typedef LIST(NamedAttr) NamedAttrs;

#define ATTRS(...) LIST_OF(Attrs, const Attr *, __VA_ARGS__)
#define NAMED(...) LIST_OF(NamedAttrs, NamedAttr, __VA_ARGS__)

typedef struct {
  const char *name;
  int64_t value;
} EnumCase;

// An enumeration is stored either as a dialect attribute, `#arith.fastmath<fast>`, or as a plain
// integer. In both cases `Attr.integer` is its value.
typedef struct {
  const char *name;      // as op signatures refer to it
  const char *mnemonic;  // "arith.fastmath"; NULL if it is stored as an integer
  int width;             // of that integer
  bool is_flags;         // whether cases combine
  bool is_bare;          // `#dialect<mnemonic case>`, and no angle brackets in custom forms
  const char *separator; // of combined cases; ", " by default
  const EnumCase *cases; // ended by a case with no name; unions of flags come first
} EnumInfo;

#define ENUM_CASES(...) ((const EnumCase[]){__VA_ARGS__, {0}})

// Each kind uses the fields that its comment names.
typedef enum {
  ATTR_UNIT,
  ATTR_INTEGER,     // type, bytes, integer
  ATTR_FLOAT,       // type, bytes, real
  ATTR_STRING,      // bytes, and a type if one is written
  ATTR_TYPE,        // type
  ATTR_SYMBOL,      // bytes; elements are the nested names of @a::@b
  ATTR_ARRAY,       // elements
  ATTR_DICT,        // entries, in name order
  ATTR_DENSE_ARRAY, // type of the elements; ints holds integers, or the bits of floats
  ATTR_DENSE,       // type; bytes holds every element, or one for a splat
  ATTR_SPARSE,      // type; elements are two dense attributes: coordinates and values
  ATTR_AFFINE_MAP,  // dim_count, symbol_count, exprs
  ATTR_INTEGER_SET, // as a map; ints tells for each expr whether it is == 0 rather than >= 0
  ATTR_STRIDED,     // ints are the strides, integer is the offset
  ATTR_ENUM,        // enumeration, integer
  ATTR_ENCODING,    // sparse
  ATTR_OPAQUE,      // bytes is the text of an attribute that mlirc only passes on; maybe a type
} AttrKind;

BEGIN_UNPADDED
struct Attr {
  Context *ctx;
  AttrKind kind;
  int dim_count, symbol_count;
  int distinct_id; // tells apart attributes that are otherwise equal
  const Type *type;
  Bytes bytes;     // numbers are little-endian, in `attr_element_size` bytes each
  int64_t integer; // the low 64 bits, sign-extended unless the type is unsigned; true is -1
  double real;     // rounded, if the type is wider
  Ints ints;
  Attrs elements;
  NamedAttrs entries;
  AffineExprs exprs;
  const EnumInfo *enumeration;
  const SparseEncoding *sparse;
};
END_UNPADDED

const Attr *make_attr(Context *ctx, Attr attr);

const Attr *unit_attr(Context *ctx);
const Attr *bool_attr(Context *ctx, bool value);
const Attr *i32_attr(Context *ctx, int64_t value);
const Attr *i64_attr(Context *ctx, int64_t value);
const Attr *string_attr(Context *ctx, const char *text);
const Attr *symbol_attr(Context *ctx, const char *name);
const Attr *type_attr(const Type *type);
const Attr *array_attr(Context *ctx, Attrs elements);
const Attr *dict_attr(Context *ctx, NamedAttrs entries);
const Attr *i32_array_attr(Context *ctx, Ints values);
const Attr *i64_array_attr(Context *ctx, Ints values);
const Attr *enum_attr(Context *ctx, const EnumInfo *enumeration, int64_t value);

// `type` may be NULL.
const Attr *opaque_attr(Context *ctx, const char *text, const Type *type);

// `[1, 2]`: an array of i64 attributes, and back.
const Attr *int_list_attr(Context *ctx, Ints values);

// The integers in a dense array, an array of integer attributes or a dense attribute.
Ints attr_ints(const Attr *attr);

// These wrap or round `value` to the type, and give a splat for a shaped type.
const Attr *integer_attr(const Type *type, int64_t value);
const Attr *float_attr(const Type *type, double value);

// All bits clear, for a number or a shaped type of numbers.
const Attr *zero_attr(const Type *type);

// The number stored at `bytes`. A complex number is an array of its two parts.
const Attr *scalar_attr(const Type *type, const char *bytes);
void append_scalar(Text *bytes, const Attr *scalar);
size_t attr_element_size(const Type *element);
FloatBits float_bits(const Attr *attr);

// The value with its low `width` bits read as unsigned.
uint64_t unsigned_value(const Attr *integer);

const Attr *dense_attr(const Type *type, Bytes elements);
const Attr *splat_attr(const Type *type, const Attr *scalar);
const Attr *dense_element(const Attr *dense, int64_t index);
const char *element_bytes(const Attr *dense, int64_t index);

// A number that is not interned, for a look at many. It cannot be complex.
Attr peek_number(const Type *type, const char *bytes);
Attr peek_element(const Attr *dense, int64_t index);

const Attr *sparse_attr(const Type *type, const Attr *coordinates, const Attr *values, Loc loc);
bool is_splat(const Attr *attr);

// The one value of a splat; any other attribute itself.
const Attr *splat_value(const Attr *attr);

// The elements of a sparse attribute, spread out as a dense one; any other attribute itself.
const Attr *densify(const Attr *attr);

// Whether a number or all of a dense attribute has every bit clear, which -0.0 does not.
bool is_zero_attr(const Attr *attr);

// NULL if the name is absent.
const Attr *find_attr(NamedAttrs attrs, const char *name);
void sort_attrs(NamedAttrs attrs);
