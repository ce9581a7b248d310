// The ops of the llvm dialect that have no twin elsewhere: constants, aggregates, vectors, memory.
#include <llvm-c/Target.h>

#include "codegen/llvm.h"
#include "frontend/ir/verify.h"

static LLVMValueRef operand(Generator *g, const Op *op, int index) {
  return packed_value(g, op->operands.at[index]);
}

static void emit_constant(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_result(g, op);
  bind_result(g, op,
              op->code == OP_LLVM_CONSTANT ? llvm_constant(g, op_attr(op, "value"), type)
              : op->code == OP_LLVM_UNDEF  ? LLVMGetUndef(type)
              : op->code == OP_LLVM_POISON ? LLVMGetPoison(type)
                                           : LLVMConstNull(type));
}

static void emit_vscale(Generator *g, const Op *op) {
  bind_result(g, op, LLVMConstInt(llvm_result(g, op), 1, false));
}

static void emit_hint(Generator *g, const Op *op) {
  if (op->results.count)
    bind_result(g, op, operand(g, op, 0));
}

static void emit_freeze(Generator *g, const Op *op) {
  bind_result(g, op, LLVMBuildFreeze(g->b, operand(g, op, 0), ""));
}

static void emit_unreachable(Generator *g, const Op *op) {
  (void)op;
  LLVMBuildUnreachable(g->b);
}

static void emit_resume(Generator *g, const Op *op) { LLVMBuildResume(g->b, operand(g, op, 0)); }

static void emit_va_arg(Generator *g, const Op *op) {
  bind_result(g, op, LLVMBuildVAArg(g->b, operand(g, op, 0), llvm_result(g, op), ""));
}

// ---- Aggregates and vectors

// Where the member's parts start among the container's.
static int first_leaf(const Op *op) {
  const Type *type = operand_type(op, 0);
  int first = 0;
  FOR_EACH (index, op_ints(op, "position")) {
    for (int64_t i = 0; i < index; i++)
      first += leaf_count(member_type(type, i));
    type = member_type(type, index);
  }
  return first;
}

static void emit_extractvalue(Generator *g, const Op *op) {
  Parts parts = parts_of(g, op->operands.at[0]);
  if (parts.count > 1) {
    bind_parts(g, op_result(op), SLICE(parts, first_leaf(op), leaf_count(result_type(op))));
    return;
  }
  LLVMValueRef value = operand(g, op, 0);
  FOR_EACH (index, op_ints(op, "position"))
    value = LLVMBuildExtractValue(g->b, value, (unsigned)index, "");
  bind_result(g, op, value);
}

// LLVM-C inserts at one level only.
static LLVMValueRef insert_at(Generator *g, LLVMValueRef container, LLVMValueRef member,
                              Ints position) {
  if (!position.count)
    return member;
  unsigned index = (unsigned)position.at[0];
  if (position.count > 1)
    member =
        insert_at(g, LLVMBuildExtractValue(g->b, container, index, ""), member, DROP(position, 1));
  return LLVMBuildInsertValue(g->b, container, member, index, "");
}

// Whether the value only goes on to the next insertion.
static bool is_unfinished(const Value *container) {
  return defined_by(container, OP_LLVM_INSERTVALUE) && has_one_use(container) &&
         container->uses->user->code == OP_LLVM_INSERTVALUE && !use_index(container->uses) &&
         container->uses->user->block == container->op->block;
}

// LLVM keeps every constant that it makes, so a table is built from all its insertions at once.
// `chain` has the last one first.
static LLVMValueRef insert_constants(Generator *g, LLVMValueRef container, Ops chain) {
  Parts members = {0};
  while (member_type(result_type(chain.at[0]), members.count))
    PUSH(g->ctx, members, LLVMGetAggregateElement(container, (unsigned)members.count));
  for (int i = chain.count - 1; i >= 0; i--) {
    Ints position = op_ints(chain.at[i], "position");
    LLVMValueRef *member = &members.at[position.at[0]];
    *member = insert_at(g, *member, operand(g, chain.at[i], 1), DROP(position, 1));
  }
  return constant_aggregate(LLVMTypeOf(container), members);
}

static LLVMValueRef insert_chain(Generator *g, const Op *last) {
  Ops chain = {0};
  PUSH(g->ctx, chain, (Op *)last);
  while (is_unfinished(LAST(chain)->operands.at[0]))
    PUSH(g->ctx, chain, LAST(chain)->operands.at[0]->op);
  LLVMValueRef container = operand(g, LAST(chain), 0);
  bool is_constant = LLVMIsConstant(container);
  FOR_EACH (insert, chain)
    FOR_EACH (part, parts_of(g, insert->operands.at[1]))
      is_constant &= LLVMIsConstant(part) && op_ints(insert, "position").count;
  if (is_constant)
    return insert_constants(g, container, chain);
  for (int i = chain.count - 1; i >= 0; i--)
    container =
        insert_at(g, container, operand(g, chain.at[i], 1), op_ints(chain.at[i], "position"));
  return container;
}

static void emit_insertvalue(Generator *g, const Op *op) {
  if (leaf_count(result_type(op)) > 1) {
    Parts parts = COPY(g->ctx, parts_of(g, op->operands.at[0]));
    Parts member = parts_of(g, op->operands.at[1]);
    memcpy(parts.at + first_leaf(op), member.at, LIST_SIZE(member));
    bind_parts(g, op_result(op), parts);
  } else if (!is_unfinished(op_result(op))) {
    bind_result(g, op, insert_chain(g, op));
  }
}

static void emit_extractelement(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands);
  bind_result(g, op, LLVMBuildExtractElement(g->b, args.at[0], args.at[1], ""));
}

static void emit_insertelement(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands);
  bind_result(g, op, LLVMBuildInsertElement(g->b, args.at[0], args.at[1], args.at[2], ""));
}

static void emit_shufflevector(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands), lanes = {0};
  FOR_EACH (lane, op_ints(op, "mask")) {
    REQUIRE(op, lane >= -1 && lane < 2 * element_count(operand_type(op, 0)),
            "picks lane %lld, which its operands lack", (long long)lane);
    PUSH(g->ctx, lanes, lane < 0 ? LLVMGetPoison(g->i32) : LLVMConstInt(g->i32, (uint64_t)lane, 0));
  }
  LLVMValueRef mask = LLVMConstVector(lanes.at, (unsigned)lanes.count);
  bind_result(g, op, LLVMBuildShuffleVector(g->b, args.at[0], args.at[1], mask, ""));
}

// ---- Memory

static LLVMValueRef aligned(const Op *op, LLVMValueRef access) {
  if (op_int(op, "alignment"))
    LLVMSetAlignment(access, (unsigned)op_int(op, "alignment"));
  return access;
}

static void emit_alloca(Generator *g, const Op *op) {
  LLVMTypeRef type = llvm_type(g, op_attr(op, "elem_type")->type);
  LLVMValueRef slot = aligned(op, LLVMBuildArrayAlloca(g->b, type, operand(g, op, 0), ""));
  bind_result(g, op, LLVMBuildPointerCast(g->b, slot, llvm_result(g, op), ""));
}

static void emit_gep(Generator *g, const Op *op) {
  Value **dynamic = op_group(op, "indices").at;
  Parts indices = {0};
  FOR_EACH (index, op_ints(op, "rawConstantIndices"))
    PUSH(g->ctx, indices,
         index == GEP_DYNAMIC ? scalar(g, *dynamic++)
                              : LLVMConstInt(g->i32, (uint64_t)index, true));
  LLVMValueRef address = LLVMBuildGEPWithNoWrapFlags(
      g->b, llvm_type(g, op_attr(op, "elem_type")->type), operand(g, op, 0), indices.at,
      (unsigned)indices.count, "", (LLVMGEPNoWrapFlags)op_int(op, "noWrapFlags"));
  REQUIRE(op, LLVMTypeOf(address) == llvm_result(g, op),
          "expects a result in the address space of its base, and with the lanes of its operands");
  bind_result(g, op, address);
}

static unsigned sync_scope(Generator *g, const Op *op) {
  const char *name = op_attr(op, "syncscope") ? op_text(op, "syncscope") : "";
  return LLVMGetSyncScopeID(g->llvm, name, strlen(name));
}

static LLVMAtomicOrdering ordering_of(const Op *op, const char *name) {
  return (LLVMAtomicOrdering)op_int(op, name);
}

// The byte offset of each part of a value.
static void add_offsets(Generator *g, const Type *type, uint64_t start, Ints *offsets) {
  if (leaf_count(type) == 1) {
    PUSH(g->ctx, *offsets, (int64_t)start);
    return;
  }
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(g->module);
  for (unsigned i = 0; member_type(type, i); i++)
    add_offsets(g, member_type(type, i),
                start + (type->element ? i * LLVMABISizeOfType(layout, llvm_type(g, type->element))
                                       : LLVMOffsetOfElement(layout, llvm_type(g, type), i)),
                offsets);
}

static void set_access_properties(Generator *g, const Op *op, LLVMValueRef access) {
  LLVMSetVolatile(access, op_attr(op, "volatile_") != NULL);
  if (op_attr(op, "ordering")) {
    LLVMSetOrdering(access, ordering_of(op, "ordering"));
    LLVMSetAtomicSyncScopeID(access, sync_scope(g, op));
  }
  if (op_attr(op, "nontemporal")) {
    LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(g->i32, 1, false));
    LLVMSetMetadata(access, LLVMGetMDKindIDInContext(g->llvm, "nontemporal", strlen("nontemporal")),
                    LLVMMetadataAsValue(g->llvm, LLVMMDNodeInContext2(g->llvm, &one, 1)));
  }
}

// A part at a time, since an aggregate would push the function off LLVM's fast instruction
// selector.
static void emit_access(Generator *g, const Op *op) {
  bool is_load = op->code == OP_LLVM_LOAD;
  const Value *value = is_load ? op_result(op) : op->operands.at[0];
  Parts parts = is_load ? part_templates(g, value->type) : parts_of(g, value);
  LLVMValueRef base = scalar(g, LAST(op->operands));
  int64_t alignment = op_int(op, "alignment");
  if (!alignment)
    alignment =
        LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(g->module), llvm_type(g, value->type));
  Ints offsets = {0};
  add_offsets(g, value->type, 0, &offsets);
  for (int i = 0; i < parts.count; i++) {
    LLVMValueRef offset = int64(g, offsets.at[i]);
    LLVMValueRef address =
        i ? LLVMBuildInBoundsGEP2(g->b, LLVMInt8TypeInContext(g->llvm), base, &offset, 1, "")
          : base;
    LLVMValueRef access = is_load ? LLVMBuildLoad2(g->b, LLVMTypeOf(parts.at[i]), address, "")
                                  : LLVMBuildStore(g->b, parts.at[i], address);
    int64_t known = alignment | offsets.at[i];
    LLVMSetAlignment(access, (unsigned)(known & -known));
    set_access_properties(g, op, access);
    if (is_load)
      parts.at[i] = access;
  }
  if (is_load)
    bind_parts(g, value, parts);
}

static void bind_atomic(Generator *g, const Op *op, LLVMValueRef access) {
  LLVMSetVolatile(access, op_attr(op, "volatile_") != NULL);
  bind_result(g, op, aligned(op, access));
}

static void emit_atomicrmw(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands);
  bind_atomic(g, op,
              LLVMBuildAtomicRMWSyncScope(g->b, (LLVMAtomicRMWBinOp)op_int(op, "bin_op"),
                                          args.at[0], args.at[1], ordering_of(op, "ordering"),
                                          sync_scope(g, op)));
}

static void emit_cmpxchg(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands);
  LLVMValueRef exchange = LLVMBuildAtomicCmpXchgSyncScope(
      g->b, args.at[0], args.at[1], args.at[2], ordering_of(op, "success_ordering"),
      ordering_of(op, "failure_ordering"), sync_scope(g, op));
  LLVMSetWeak(exchange, op_attr(op, "weak") != NULL);
  bind_atomic(g, op, exchange);
}

static void emit_fence(Generator *g, const Op *op) {
  LLVMBuildFenceSyncScope(g->b, ordering_of(op, "ordering"), sync_scope(g, op), "");
}

Emitter *const llvm_emitters[OP_COUNT] = {
    [FIRST_PLAIN_INTRINSIC... LAST_PLAIN_INTRINSIC] = emit_plain_intrinsic,
    [FIRST_HINT... LAST_HINT] = emit_hint,
    [OP_LLVM_ADDRESSOF] = emit_llvm_address,
    [OP_LLVM_ALIAS] = emit_llvm_global,
    [OP_LLVM_ALLOCA] = emit_alloca,
    [OP_LLVM_ATOMICRMW] = emit_atomicrmw,
    [OP_LLVM_BLOCKADDRESS] = emit_llvm_blockaddress,
    [OP_LLVM_BLOCKTAG] = emit_hint,
    [OP_LLVM_CALL] = emit_llvm_call,
    [OP_LLVM_CALL_INTRINSIC] = emit_named_intrinsic,
    [OP_LLVM_CMPXCHG] = emit_cmpxchg,
    [OP_LLVM_COMDAT] = emit_hint,
    [OP_LLVM_CONSTANT] = emit_constant,
    [OP_LLVM_DSO_LOCAL_EQUIVALENT] = emit_llvm_address,
    [OP_LLVM_EXTRACTELEMENT] = emit_extractelement,
    [OP_LLVM_EXTRACTVALUE] = emit_extractvalue,
    [OP_LLVM_FENCE] = emit_fence,
    [OP_LLVM_FREEZE] = emit_freeze,
    [OP_LLVM_GEP] = emit_gep,
    [OP_LLVM_GLOBAL] = emit_llvm_global,
    [OP_LLVM_GLOBAL_CTORS] = emit_llvm_structors,
    [OP_LLVM_GLOBAL_DTORS] = emit_llvm_structors,
    [OP_LLVM_INDIRECTBR] = emit_llvm_indirectbr,
    [OP_LLVM_INLINE_ASM] = emit_inline_asm,
    [OP_LLVM_INSERTELEMENT] = emit_insertelement,
    [OP_LLVM_INSERTVALUE] = emit_insertvalue,
    [OP_LLVM_INTR_CORO_END] = emit_coro_end,
    [OP_LLVM_INTR_VP_STRIDED_LOAD] = emit_strided_access,
    [OP_LLVM_INTR_VP_STRIDED_STORE] = emit_strided_access,
    [OP_LLVM_INTR_VSCALE] = emit_vscale,
    [OP_LLVM_INVOKE] = emit_llvm_call,
    [OP_LLVM_LANDINGPAD] = emit_llvm_landingpad,
    [OP_LLVM_LINKER_OPTIONS] = emit_hint,
    [OP_LLVM_LOAD] = emit_access,
    [OP_LLVM_MODULE_FLAGS] = emit_hint,
    [OP_LLVM_NONE] = emit_constant,
    [OP_LLVM_POISON] = emit_constant,
    [OP_LLVM_RESUME] = emit_resume,
    [OP_LLVM_SHUFFLEVECTOR] = emit_shufflevector,
    [OP_LLVM_STORE] = emit_access,
    [OP_LLVM_UNDEF] = emit_constant,
    [OP_LLVM_UNREACHABLE] = emit_unreachable,
    [OP_LLVM_VA_ARG] = emit_va_arg,
    [OP_LLVM_ZERO] = emit_constant,
};
