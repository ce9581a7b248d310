// What codegen needs to know of the llvm dialect. The enumerations have upstream's numbers.
#pragma once

#include "frontend/ir/op.h"

typedef enum {
  LINKAGE_EXTERNAL,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_LINKONCE,
  LINKAGE_LINKONCE_ODR,
  LINKAGE_WEAK,
  LINKAGE_WEAK_ODR,
  LINKAGE_APPENDING,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_EXTERN_WEAK,
  LINKAGE_COMMON,
} Linkage;

typedef enum {
  ORDER_NOT_ATOMIC,
  ORDER_UNORDERED,
  ORDER_MONOTONIC,
  ORDER_ACQUIRE = 4,
  ORDER_RELEASE,
  ORDER_ACQUIRE_RELEASE,
  ORDER_SEQUENTIAL,
} AtomicOrdering;

// In `rawConstantIndices`, stands for the next operand.
#define GEP_DYNAMIC INT32_MIN

// Ranges of llvm_intrinsics.def.
#define FIRST_PLAIN_INTRINSIC OP_LLVM_INTR_ACOS
#define LAST_PLAIN_INTRINSIC OP_LLVM_INTR_TRAP
#define FIRST_HINT OP_LLVM_INTR_SSA_COPY
#define LAST_HINT OP_LLVM_INTR_DBG_LABEL

static inline bool is_aggregate(const Type *type) {
  return type->kind == TYPE_LLVM_ARRAY || type->kind == TYPE_LLVM_STRUCT;
}

// Whether the attribute or type is the one that mlirc keeps as this text.
static inline bool is_opaque_attr(const Attr *attr, const char *text) {
  return attr->kind == ATTR_OPAQUE && same_text(attr->bytes.at, text);
}

static inline bool is_opaque_type(const Type *type, const char *text) {
  return type->kind == TYPE_OPAQUE && same_text(type->name, text);
}

// NULL if an aggregate has no such member.
const Type *member_type(const Type *aggregate, int64_t index);

// Reports an error unless `value` can be a constant of `type`.
void require_llvm_constant(const Op *op, const Attr *value, const Type *type);

void require_llvm_alignment(const Op *op);

// The function type that a call or invoke uses, and its operands without an indirect callee.
const Type *called_type(const Op *call);
Values call_arguments(const Op *call);

// The number of an llvm.blocktag, or of the one that an llvm.blockaddress names.
int64_t block_tag_id(const Op *op);

// An attribute of a parameter or result, such as `llvm.noalias`.
typedef struct {
  const char *name; // without `llvm.`
  AttrKind kind;
  bool (*applies_to)(const Type *type); // NULL for any
  bool for_results;
} ParameterAttr;

// NULL if `name` is none of these.
const ParameterAttr *find_parameter_attr(const char *name);
void verify_parameter_attrs(const Op *function);
