// Reading and writing the elements of memrefs.
#include "codegen/memref.h"
#include "frontend/dialect/memref.h"
#include "frontend/dialect/shaped.h"

static LLVMValueRef accessed_address(Generator *g, const Op *op) {
  return element_address(g, accessed_value(op), op_group(op, "indices"));
}

static LLVMValueRef describe_access(Generator *g, const Op *op, LLVMValueRef access) {
  unsigned stated = (unsigned)op_int(op, "alignment");
  LLVMSetAlignment(access,
                   stated ? stated : element_alignment(g, accessed_value(op)->type->element));
  if (op_int(op, "nontemporal")) {
    const char *kind = "nontemporal";
    LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(g->i32, 1, false));
    LLVMSetMetadata(access, LLVMGetMDKindIDInContext(g->llvm, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(g->llvm, LLVMMDNodeInContext2(g->llvm, &one, 1)));
  }
  return access;
}

void emit_load(Generator *g, const Op *op) {
  LLVMValueRef address = accessed_address(g, op);
  LLVMValueRef value = LLVMBuildLoad2(g->b, llvm_type(g, result_type(op)), address, "");
  bind_packed(g, op_result(op), describe_access(g, op, value));
}

void emit_store(Generator *g, const Op *op) {
  LLVMValueRef address = accessed_address(g, op);
  describe_access(g, op, LLVMBuildStore(g->b, packed_value(g, op->operands.at[0]), address));
}

// Legalization leaves only these kinds, on integers that fill their storage.
void emit_atomic_rmw(Generator *g, const Op *op) {
  static const LLVMAtomicRMWBinOp operations[] = {
      [ATOMIC_ADDI] = LLVMAtomicRMWBinOpAdd,    [ATOMIC_ANDI] = LLVMAtomicRMWBinOpAnd,
      [ATOMIC_ASSIGN] = LLVMAtomicRMWBinOpXchg, [ATOMIC_MAXS] = LLVMAtomicRMWBinOpMax,
      [ATOMIC_MAXU] = LLVMAtomicRMWBinOpUMax,   [ATOMIC_MINS] = LLVMAtomicRMWBinOpMin,
      [ATOMIC_MINU] = LLVMAtomicRMWBinOpUMin,   [ATOMIC_ORI] = LLVMAtomicRMWBinOpOr,
      [ATOMIC_XORI] = LLVMAtomicRMWBinOpXor};
  LLVMValueRef address = accessed_address(g, op), value = scalar(g, op_value(op, "value"));
  bind_packed(g, op_result(op),
              LLVMBuildAtomicRMW(g->b, operations[op_int(op, "kind")], address, value,
                                 LLVMAtomicOrderingAcquireRelease, false));
}

// Compares and swaps the element's whole storage, as an integer, until no other thread interferes.
void emit_generic_atomic_rmw(Generator *g, const Op *op) {
  const Type *type = result_type(op);
  const Block *body = op_body(op, 0);
  LLVMTypeRef word = LLVMIntTypeInContext(g->llvm, 8 * (unsigned)storage_size(type));
  LLVMTypeRef bits = LLVMIntTypeInContext(g->llvm, (unsigned)type->width);
  LLVMValueRef address = accessed_address(g, op), first = LLVMBuildLoad2(g->b, word, address, "");
  LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);
  LLVMBasicBlockRef before = LLVMGetInsertBlock(g->b), again = new_block(g), done = new_block(g);
  LLVMBuildBr(g->b, again);

  continue_in(g, again);
  LLVMValueRef seen = LLVMBuildPhi(g->b, word, "");
  LLVMValueRef old =
      LLVMBuildBitCast(g->b, LLVMBuildTrunc(g->b, seen, bits, ""), llvm_type(g, type), "");
  bind_packed(g, body->args.at[0], old);
  generate_body(g, body);
  LLVMValueRef updated = LLVMBuildBitCast(g->b, scalar(g, body->last->operands.at[0]), bits, "");
  LLVMValueRef outcome =
      LLVMBuildAtomicCmpXchg(g->b, address, seen, LLVMBuildZExt(g->b, updated, word, ""),
                             LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingMonotonic, false);
  LLVMBasicBlockRef from[] = {before, LLVMGetInsertBlock(g->b)};
  LLVMAddIncoming(seen, PARTS(first, LLVMBuildExtractValue(g->b, outcome, 0, "")).at, from, 2);
  LLVMBuildCondBr(g->b, LLVMBuildExtractValue(g->b, outcome, 1, ""), done, again);
  continue_in(g, done);
  bind_packed(g, op_result(op), old);
}

void emit_prefetch(Generator *g, const Op *op) {
  Parts args = PARTS(accessed_address(g, op));
  FOR_EACH (hint, NAMES("isWrite", "localityHint", "isDataCache"))
    PUSH(g->ctx, args, LLVMConstInt(g->i32, unsigned_value(op_attr(op, hint)), false));
  call_intrinsic(g, "llvm.prefetch", OVERLOADS(g->ptr), args);
}
