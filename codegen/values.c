// Types, constants, and the parts of values.
#include "codegen/llvm.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"

static LLVMTypeRef float_llvm_type(const Generator *g, const Type *type) {
  static LLVMTypeRef (*const makers[])(LLVMContextRef) = {
      [FLOAT_F16] = LLVMHalfTypeInContext,    [FLOAT_BF16] = LLVMBFloatTypeInContext,
      [FLOAT_F32] = LLVMFloatTypeInContext,   [FLOAT_F64] = LLVMDoubleTypeInContext,
      [FLOAT_F80] = LLVMX86FP80TypeInContext, [FLOAT_F128] = LLVMFP128TypeInContext};
  ptrdiff_t kind = type->format - float_formats;
  return kind < COUNT_OF(makers) ? makers[kind](g->llvm)
                                 : LLVMIntTypeInContext(g->llvm, (unsigned)type->width);
}

// LLVM's time for an op grows faster than the width.
static LLVMTypeRef integer_llvm_type(const Generator *g, const Type *type) {
  enum { MOST_BITS = 65536 };
  if (!type->width || type->width > MOST_BITS)
    error_at(g->ctx, g->loc, "mlirc compiles integers of 1 to %d bits, but this is %s", MOST_BITS,
             type_text(type));
  return LLVMIntTypeInContext(g->llvm, (unsigned)type->width);
}

static LLVMTypeRef struct_of(const Generator *g, LLVMTypes members, bool packed) {
  return LLVMStructTypeInContext(g->llvm, members.at, (unsigned)members.count, packed);
}

static LLVMTypeRef vector_llvm_type(Generator *g, const Type *type) {
  if ((uint64_t)element_count(type) > MAX_VALUE_SCALARS)
    error_at(g->ctx, g->loc,
             "mlirc can pass, carry or store as one value only vectors of at most %d elements",
             MAX_VALUE_SCALARS);
  int rank = rank_of(type);
  LLVMTypeRef nested =
      LLVMVectorType(llvm_type(g, type->element), rank ? (unsigned)LAST(type->shape) : 1);
  for (int i = rank - 2; i >= 0; i--)
    nested = LLVMArrayType2(nested, (uint64_t)type->shape.at[i]);
  return nested;
}

static LLVMTypeRef descriptor_type(const Generator *g, const Type *type) {
  if (is_unranked(type))
    return struct_of(g, OVERLOADS(g->i64, g->ptr), false);
  LLVMTypeRef list = LLVMArrayType2(g->i64, (uint64_t)rank_of(type));
  LLVMTypes members = OVERLOADS(g->ptr, g->ptr, g->i64, list, list);
  return struct_of(g, SLICE(members, 0, rank_of(type) ? 5 : 3), false);
}

static LLVMTypeRef make_llvm_type(Generator *g, const Type *type) {
  LLVMTypes members = {0};
  switch (type->kind) {
  case TYPE_INTEGER:
  case TYPE_INDEX: return integer_llvm_type(g, type);
  case TYPE_FLOAT: return float_llvm_type(g, type);
  case TYPE_COMPLEX:
    return struct_of(g, OVERLOADS(llvm_type(g, type->element), llvm_type(g, type->element)), false);
  case TYPE_VECTOR: return vector_llvm_type(g, type);
  case TYPE_MEMREF: return descriptor_type(g, type);
  case TYPE_FUNCTION: return g->ptr;
  case TYPE_LLVM_PTR: return LLVMPointerTypeInContext(g->llvm, (unsigned)type->address_space);
  case TYPE_LLVM_ARRAY:
    return LLVMArrayType2(llvm_type(g, type->element), (uint64_t)type->shape.at[0]);
  case TYPE_LLVM_STRUCT:
    FOR_EACH (member, type->members)
      PUSH(g->ctx, members, llvm_type(g, member));
    return struct_of(g, members, type->flags & TYPE_PACKED);
  default: return is_opaque_type(type, "!llvm.token") ? LLVMTokenTypeInContext(g->llvm) : NULL;
  }
}

LLVMTypeRef llvm_type(Generator *g, const Type *type) {
  LLVMTypeRef known = map_get(&g->types, type);
  if (known)
    return known;
  known = make_llvm_type(g, type);
  if (!known)
    error_at(g->ctx, g->loc, "mlirc cannot compile values of type %s", type_text(type));
  map_put(&g->types, type, known);
  return known;
}

enum { MOST_LEAVES = 40 };

int count_leaves(const Type *type, int limit) {
  int64_t count = 0;
  if (type->kind == TYPE_LLVM_ARRAY)
    count = MIN(type->shape.at[0], limit + 1) * count_leaves(type->element, limit);
  for (int i = 0; type->kind == TYPE_LLVM_STRUCT && i < type->members.count && count <= limit; i++)
    count += count_leaves(type->members.at[i], limit);
  return (int)MIN(MAX(count, 1), limit + 1);
}

int leaf_count(const Type *type) {
  int count = count_leaves(type, MOST_LEAVES);
  return count <= MOST_LEAVES ? count : 1;
}

static bool has_many_parts(const Type *type) {
  return is_memref(type) || is_complex(type) || (is_vector(type) && rank_of(type) > 1) ||
         (is_aggregate(type) && count_leaves(type, MOST_LEAVES) <= MOST_LEAVES);
}

// 0 for a scalar or vector.
static unsigned member_count(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMStructTypeKind  ? LLVMCountStructElementTypes(type)
         : kind == LLVMArrayTypeKind ? (unsigned)LLVMGetArrayLength2(type)
                                     : 0;
}

static void add_leaves(Generator *g, LLVMValueRef value, Parts *parts) {
  unsigned count = member_count(LLVMTypeOf(value));
  if (!count)
    PUSH(g->ctx, *parts, value);
  for (unsigned i = 0; i < count; i++)
    add_leaves(g, LLVMBuildExtractValue(g->b, value, i, ""), parts);
}

Parts unpack(Generator *g, const Type *type, LLVMValueRef packed) {
  Parts parts = {0};
  if (has_many_parts(type))
    add_leaves(g, packed, &parts);
  else
    PUSH(g->ctx, parts, packed);
  return parts;
}

static LLVMValueRef take_leaves(Generator *g, LLVMValueRef aggregate, LLVMValueRef **next) {
  unsigned count = member_count(LLVMTypeOf(aggregate));
  if (!count)
    return *(*next)++;
  LLVMValueRef blank = aggregate;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef member = take_leaves(g, LLVMGetAggregateElement(blank, i), next);
    aggregate = LLVMBuildInsertValue(g->b, aggregate, member, i, "");
  }
  return aggregate;
}

LLVMValueRef pack(Generator *g, const Type *type, Parts parts) {
  return has_many_parts(type) ? take_leaves(g, LLVMGetPoison(llvm_type(g, type)), &parts.at)
                              : parts.at[0];
}

static void set_static_fields(Generator *g, const Type *type, Parts parts) {
  Strides layout;
  if (!is_memref(type) || is_unranked(type))
    return;
  if (!find_strides(type, &layout))
    layout = strides_of(with_dynamic_strides(type));
  Ints fields = INTS(layout.offset);
  APPEND(g->ctx, fields, type->shape);
  APPEND(g->ctx, fields, layout.strides);
  for (int i = 0; i < fields.count; i++)
    if (fields.at[i] != DYNAMIC)
      parts.at[2 + i] = int64(g, fields.at[i]);
}

Parts part_templates(Generator *g, const Type *type) {
  Parts parts = unpack(g, type, LLVMGetPoison(llvm_type(g, type)));
  set_static_fields(g, type, parts);
  return parts;
}

void bind_parts(Generator *g, const Value *value, Parts parts) {
  parts = COPY(g->ctx, parts);
  set_static_fields(g, value->type, parts);
  map_put(&g->values, value, arena_copy(&g->ctx->scratch, &parts, sizeof parts));
}

void bind_packed(Generator *g, const Value *value, LLVMValueRef packed) {
  bind_parts(g, value, unpack(g, value->type, packed));
}

Parts parts_of(Generator *g, const Value *value) {
  if (!map_get(&g->values, value) && constant_of(value))
    bind_packed(g, value, llvm_constant(g, constant_of(value), llvm_type(g, value->type)));
  return *(Parts *)map_get(&g->values, value);
}

Parts all_parts(Generator *g, Values values) {
  Parts parts = {0};
  FOR_EACH (value, values)
    APPEND(g->ctx, parts, parts_of(g, value));
  return parts;
}

LLVMValueRef packed_value(Generator *g, const Value *value) {
  return pack(g, value->type, parts_of(g, value));
}

static LLVMValueRef number_constant(Generator *g, const Attr *number, LLVMTypeRef type) {
  if (number->kind == ATTR_INTEGER && number->type->width <= 64)
    return is_bool(number->type) || number->type->flags & TYPE_UNSIGNED
               ? LLVMConstInt(type, unsigned_value(number), false)
               : LLVMConstInt(type, (uint64_t)number->integer, true);
  unsigned word_count = (unsigned)(number->bytes.size + 7) / 8;
  uint64_t *words = NEW_ARRAY(&g->ctx->scratch, uint64_t, word_count);
  memcpy(words, number->bytes.at, number->bytes.size);
  LLVMTypeRef bits = number->kind == ATTR_INTEGER
                         ? type
                         : LLVMIntTypeInContext(g->llvm, (unsigned)number->type->width);
  return LLVMConstBitCast(LLVMConstIntOfArbitraryPrecision(bits, word_count, words), type);
}

// Whole arrays of plain numbers go to LLVM as bytes.
static bool is_plain_array(Generator *g, const Attr *dense, LLVMTypeRef type) {
  const Type *element = dense->type->element;
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind && element->width >= 8 &&
         element->width <= 64 && element->width == 8 * storage_size(element) &&
         LLVMGetElementType(type) == llvm_type(g, element);
}

static LLVMValueRef plain_array(Generator *g, const Attr *dense, LLVMTypeRef type, int64_t *next) {
  size_t size = attr_element_size(dense->type->element), count = member_count(type);
  Text repeated = scratch_text(g->ctx);
  for (size_t i = 0; is_splat(dense) && i < count; i++)
    text_append(&repeated, dense->bytes.at, size);
  const char *bytes = is_splat(dense) ? repeated.at : dense->bytes.at + size * (size_t)*next;
  *next += (int64_t)count;
  return LLVMConstDataArray(LLVMGetElementType(type), bytes, size * count);
}

// Takes the elements from `*next` on, for however `type` nests them.
static LLVMValueRef elements_constant(Generator *g, const Attr *dense, LLVMTypeRef type,
                                      int64_t *next) {
  bool is_row = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
  if (!is_row && LLVMGetTypeKind(type) != LLVMArrayTypeKind)
    return llvm_constant(g, dense_element(dense, (*next)++), type);
  LLVMTypeRef inner = LLVMGetElementType(type);
  unsigned count = is_row ? LLVMGetVectorSize(type) : member_count(type);
  if (is_plain_array(g, dense, type))
    return plain_array(g, dense, type, next);
  LLVMValueRef *members = NEW_ARRAY(&g->ctx->scratch, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++)
    members[i] = i && is_splat(dense) ? members[0] : elements_constant(g, dense, inner, next);
  return is_row ? LLVMConstVector(members, count) : LLVMConstArray2(inner, members, count);
}

LLVMValueRef constant_aggregate(LLVMTypeRef type, Parts members) {
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind
             ? LLVMConstArray2(LLVMGetElementType(type), members.at, (uint64_t)members.count)
             : LLVMConstNamedStruct(type, members.at, (unsigned)members.count);
}

static LLVMValueRef listed_constant(Generator *g, Attrs attrs, LLVMTypeRef type) {
  bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
  Parts members = {0};
  FOR_EACH (attr, attrs)
    PUSH(g->ctx, members,
         llvm_constant(g, attr,
                       is_array ? LLVMGetElementType(type)
                                : LLVMStructGetTypeAtIndex(type, (unsigned)members.count)));
  return constant_aggregate(type, members);
}

LLVMValueRef llvm_constant(Generator *g, const Attr *attr, LLVMTypeRef type) {
  int64_t next = 0;
  attr = densify(attr);
  if (is_zero_attr(attr) || is_opaque_attr(attr, "#llvm.zero"))
    return LLVMConstNull(type);
  if (is_opaque_attr(attr, "#llvm.undef") || is_opaque_attr(attr, "#llvm.poison"))
    return LLVMGetUndef(type);
  switch (attr->kind) {
  case ATTR_INTEGER:
  case ATTR_FLOAT: return number_constant(g, attr, type);
  case ATTR_DENSE:
    if (is_splat(attr) &&
        (uint64_t)size_multiply(element_count(attr->type), storage_size(attr->type->element)) >
            MAX_SPREAD_BYTES)
      error_at(g->ctx, g->loc, "a repeated constant other than zero may take at most %d MiB",
               MAX_SPREAD_BYTES >> 20);
    return elements_constant(g, attr, type, &next);
  case ATTR_STRING:
    return LLVMConstStringInContext2(g->llvm, attr->bytes.at, attr->bytes.size, true);
  case ATTR_ARRAY: return listed_constant(g, attr->elements, type);
  default: error_at(g->ctx, g->loc, "mlirc cannot compile the constant %s", attr_text(attr));
  }
}
