// Moving one row between registers and a memref. LLVM packs the lanes of a vector bit against bit,
// while a memref gives each element whole bytes, so lanes such as i1 and i4 are widened on the way.
#include "codegen/vector_rows.h"
#include "frontend/dialect/vector.h"

static bool is_padded(const Type *element) {
  return element->width && element->width != 8 * storage_size(element);
}

static LLVMTypeRef integer_row(const Generator *g, const Type *vector, int64_t width) {
  return LLVMVectorType(LLVMIntTypeInContext(g->llvm, (unsigned)width),
                        (unsigned)row_length(vector));
}

static LLVMTypeRef stored_type(Generator *g, const Type *vector) {
  return is_padded(vector->element) ? integer_row(g, vector, 8 * storage_size(vector->element))
                                    : llvm_type(g, vector);
}

static LLVMValueRef stored_form(Generator *g, const Value *value) {
  const Type *type = value->type;
  if (!is_padded(type->element))
    return scalar(g, value);
  LLVMValueRef bits =
      LLVMBuildBitCast(g->b, scalar(g, value), integer_row(g, type, type->element->width), "");
  return LLVMBuildZExt(g->b, bits, stored_type(g, type), "");
}

static LLVMValueRef loaded_form(Generator *g, const Type *type, LLVMValueRef row) {
  if (!is_padded(type->element))
    return row;
  row = LLVMBuildTrunc(g->b, row, integer_row(g, type, type->element->width), "");
  return LLVMBuildBitCast(g->b, row, llvm_type(g, type), "");
}

static LLVMValueRef first_address(Generator *g, const Op *op) {
  return element_address(g, accessed_base(op), op_group(op, "indices"));
}

static unsigned alignment_of(Generator *g, const Op *op) {
  enum { LARGEST_USEFUL = 4096 };
  int64_t promised = op_int(op, "alignment");
  return promised ? (unsigned)MIN(promised, LARGEST_USEFUL)
                  : element_alignment(g, accessed_vector(op)->element);
}

static void describe_access(Generator *g, const Op *op, LLVMValueRef access) {
  static const char kind[] = "nontemporal";
  LLVMSetAlignment(access, alignment_of(g, op));
  if (!op_int(op, kind))
    return;
  LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(g->i32, 1, false));
  LLVMSetMetadata(access, LLVMGetMDKindIDInContext(g->llvm, kind, sizeof kind - 1),
                  LLVMMetadataAsValue(g->llvm, LLVMMDNodeInContext2(g->llvm, &one, 1)));
}

// Legalization leaves a load of several rows only where they follow each other.
void emit_vector_load(Generator *g, const Op *op) {
  const Type *type = vector_type(INTS(row_length(result_type(op))), result_type(op)->element);
  Parts rows = part_templates(g, result_type(op));
  LLVMValueRef address = first_address(g, op), length = int64(g, row_length(type));
  for (int i = 0; i < rows.count; i++) {
    if (i)
      address = LLVMBuildGEP2(g->b, llvm_type(g, type->element), address, &length, 1, "");
    LLVMValueRef row = LLVMBuildLoad2(g->b, stored_type(g, type), address, "");
    describe_access(g, op, row);
    rows.at[i] = loaded_form(g, type, row);
  }
  bind_parts(g, op_result(op), rows);
}

void emit_vector_store(Generator *g, const Op *op) {
  LLVMValueRef row = stored_form(g, op_value(op, "value"));
  describe_access(g, op, LLVMBuildStore(g->b, row, first_address(g, op)));
}

// The offsets are signed, and count along the memref's last dimension.
static LLVMValueRef lane_addresses(Generator *g, const Op *op) {
  const Value *base = accessed_base(op);
  Parts strides = descriptor_of(g, base).strides;
  LLVMValueRef offsets = scalar(g, op_value(op, "offsets"));
  if (strides.count && LAST(strides) != int64(g, 1)) {
    LLVMValueRef stride = splat_row(g, LAST(strides), lane_count(offsets));
    offsets = LLVMBuildIntCast2(g->b, offsets, LLVMTypeOf(stride), true, "");
    offsets = LLVMBuildMul(g->b, offsets, stride, "");
  }
  return LLVMBuildGEP2(g->b, llvm_type(g, base->type->element), first_address(g, op), &offsets, 1,
                       "");
}

void emit_vector_masked_access(Generator *g, const Op *op) {
  static const char *const intrinsics[OP_COUNT] = {
      [OP_VECTOR_MASKEDLOAD] = "llvm.masked.load",
      [OP_VECTOR_MASKEDSTORE] = "llvm.masked.store",
      [OP_VECTOR_GATHER] = "llvm.masked.gather",
      [OP_VECTOR_SCATTER] = "llvm.masked.scatter",
      [OP_VECTOR_EXPANDLOAD] = "llvm.masked.expandload",
      [OP_VECTOR_COMPRESSSTORE] = "llvm.masked.compressstore",
  };
  bool reads = op->results.count, is_indexed = find_slot(op->schema, "offsets") >= 0;
  bool is_packed = op->code == OP_VECTOR_EXPANDLOAD || op->code == OP_VECTOR_COMPRESSSTORE;
  LLVMValueRef place = is_indexed ? lane_addresses(g, op) : first_address(g, op);
  LLVMValueRef row = stored_form(g, op_value(op, reads ? "pass_thru" : "value"));
  LLVMValueRef mask = scalar(g, op_value(op, "mask"));
  LLVMTypes overloads = OVERLOADS(LLVMTypeOf(row), LLVMTypeOf(place));
  LLVMValueRef call =
      call_intrinsic(g, intrinsics[op->code], SLICE(overloads, 0, is_packed ? 1 : 2),
                     reads ? PARTS(place, mask, row) : PARTS(row, place, mask));
  LLVMAddCallSiteAttribute(call, reads ? 1 : 2, enum_attribute(g, "align", alignment_of(g, op)));
  if (reads)
    bind_parts(g, op_result(op), PARTS(loaded_form(g, result_type(op), call)));
}

// Both memrefs are static, so only the pointers carry over.
void emit_vector_type_cast(Generator *g, const Op *op) {
  Parts parts = part_templates(g, result_type(op));
  Descriptor source = descriptor_of(g, op->operands.at[0]);
  parts.at[0] = source.allocated;
  parts.at[1] = source.aligned;
  bind_parts(g, op_result(op), parts);
}
