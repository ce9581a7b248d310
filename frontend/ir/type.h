// Types. They are interned, so `==` compares them.
#pragma once

#include "frontend/ir/float_format.h"
#include "frontend/ir/limits.h"
#include "frontend/support/diagnostic.h"

typedef struct Attr Attr;
typedef LIST(const Type *) Types;

#define TYPES(...) LIST_OF(Types, const Type *, __VA_ARGS__)

// A size, stride or offset that is known only at run time.
#define DYNAMIC INT64_MIN

typedef enum {
  TYPE_INTEGER,
  TYPE_INDEX,
  TYPE_FLOAT,
  TYPE_COMPLEX,
  TYPE_NONE,
  TYPE_VECTOR,
  TYPE_TENSOR,
  TYPE_MEMREF,
  TYPE_TUPLE,
  TYPE_FUNCTION,
  TYPE_LLVM_PTR,
  TYPE_LLVM_ARRAY,
  TYPE_LLVM_STRUCT,
  TYPE_LLVM_FUNC,
  TYPE_LLVM_VOID,
  TYPE_OPAQUE, // another dialect's type, kept as its text
} TypeKind;

typedef enum {
  TYPE_SIGNED = 1 << 0,
  TYPE_UNSIGNED = 1 << 1,
  TYPE_UNRANKED = 1 << 2,
  TYPE_PACKED = 1 << 3,
  TYPE_VARIADIC = 1 << 4,
} TypeFlags;

BEGIN_UNPADDED
struct Type {
  Context *ctx;
  TypeKind kind;
  TypeFlags flags;
  int width;                 // integer, index, float: bits
  int address_space;         // llvm.ptr
  const FloatFormat *format; // float
  const Type *element;       // complex, vector, tensor, memref, llvm.array
  Ints shape;                // vector, tensor, memref, llvm.array
  uint64_t scalable;         // vector: a bit for each scalable dimension
  const Attr *encoding;      // tensor
  const Attr *layout;        // memref: NULL, strides or an affine map
  const Attr *memory_space;  // memref
  Types members;             // tuple, llvm.struct
  Types inputs, results;     // function, llvm.func
  const char *name;          // a named llvm.struct; the text of an opaque type
};
END_UNPADDED

// Interns `type`. To vary a type, copy it, change the copy, and pass that.
const Type *make_type(Context *ctx, Type type);

const Type *integer_type(Context *ctx, int width);
const Type *index_type(Context *ctx);
const Type *float_type(Context *ctx, FloatKind kind);
const Type *complex_type(const Type *element);
const Type *pointer_type(Context *ctx);
const Type *vector_type(Ints shape, const Type *element);
const Type *tensor_type(Ints shape, const Type *element);
const Type *memref_type(Ints shape, const Type *element);
const Type *function_type(Context *ctx, Types inputs, Types results);

static inline const Type *bool_type(Context *ctx) { return integer_type(ctx, 1); }

static inline bool is_integer(const Type *type) { return type->kind == TYPE_INTEGER; }
static inline bool is_index(const Type *type) { return type->kind == TYPE_INDEX; }
static inline bool is_float(const Type *type) { return type->kind == TYPE_FLOAT; }
static inline bool is_complex(const Type *type) { return type->kind == TYPE_COMPLEX; }
static inline bool is_vector(const Type *type) { return type->kind == TYPE_VECTOR; }
static inline bool is_tensor(const Type *type) { return type->kind == TYPE_TENSOR; }
static inline bool is_memref(const Type *type) { return type->kind == TYPE_MEMREF; }
static inline bool is_pointer(const Type *type) { return type->kind == TYPE_LLVM_PTR; }
static inline bool is_unranked(const Type *type) { return type->flags & TYPE_UNRANKED; }
static inline bool is_integral(const Type *type) { return is_integer(type) || is_index(type); }
static inline bool is_bool(const Type *type) { return is_integer(type) && type->width == 1; }
static inline bool is_signless(const Type *type) { return is_integer(type) && !type->flags; }
static inline int rank_of(const Type *type) { return type->shape.count; }

static inline bool is_number_or_complex(const Type *type) {
  return is_integral(type) || is_float(type) || is_complex(type);
}

static inline bool is_shaped(const Type *type) {
  return is_vector(type) || is_tensor(type) || is_memref(type);
}

// The element of a shaped type; any other type itself.
static inline const Type *element_of(const Type *type) {
  return is_shaped(type) ? type->element : type;
}

// `type` with another element, or `element` itself if `type` is not shaped.
const Type *with_element(const Type *type, const Type *element);
const Type *with_shape(const Type *type, Ints shape);

bool has_static_shape(const Type *type);
int dynamic_dim_count(const Type *type);

// DYNAMIC if a size is, or if the product overflows.
int64_t shape_size(Ints shape);
static inline int64_t element_count(const Type *type) { return shape_size(type->shape); }

static inline bool sizes_compatible(int64_t a, int64_t b) {
  return a == b || a == DYNAMIC || b == DYNAMIC;
}

// Whether the two could have the same shape at run time.
bool shapes_compatible(const Type *a, const Type *b);

// Arithmetic on sizes, where DYNAMIC and overflow give DYNAMIC.
int64_t size_add(int64_t a, int64_t b);
int64_t size_multiply(int64_t a, int64_t b);

// The distance in bytes between two elements of this type in a buffer.
int64_t storage_size(const Type *type);
