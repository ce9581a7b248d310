// The llvm dialect's calls, attributes, exceptions and computed branches.
#include "codegen/control.h"
#include "codegen/llvm.h"
#include "frontend/ir/verify.h"

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void add_attribute(LLVMValueRef target, unsigned index, LLVMAttributeRef attribute) {
  (LLVMIsAFunction(target) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(target, index,
                                                                                 attribute);
}

void add_parameter_attrs(Generator *g, LLVMValueRef target, unsigned index, const Attr *dict) {
  FOR_EACH (entry, dict->entries) {
    const ParameterAttr *known = find_parameter_attr(entry.name);
    unsigned kind = known && known->kind == entry.value->kind ? attribute_kind(known->name) : 0;
    if (kind && known->kind == ATTR_TYPE)
      add_attribute(target, index,
                    LLVMCreateTypeAttribute(g->llvm, kind, llvm_type(g, entry.value->type)));
    else if (kind && (known->kind == ATTR_UNIT || entry.value->integer > 0))
      add_attribute(target, index,
                    LLVMCreateEnumAttribute(g->llvm, kind, (uint64_t)entry.value->integer));
  }
}

// Of what `passthrough` may list, the rest only allows optimizations or is for other targets.
static void add_passthrough(Generator *g, LLVMValueRef function, const Attr *item) {
  Names honoured =
      NAMES("presplitcoroutine", "noinline", "alwaysinline", "inlinehint", "nounwind", "noreturn",
            "cold", "hot", "naked", "returns_twice", "nobuiltin", "noredzone", "optsize", "minsize",
            "optnone", "null_pointer_is_valid", "strictfp", "noimplicitfloat");
  if (item->kind == ATTR_STRING && find_name(honoured, item->bytes.at) >= 0)
    add_function_attribute(g, function, item->bytes.at);
}

void add_llvm_attrs(Generator *g, const Op *op, LLVMValueRef target) {
  static const char *const flags[][2] = {
      {"no_inline", "noinline"}, {"always_inline", "alwaysinline"}, {"inline_hint", "inlinehint"},
      {"no_unwind", "nounwind"}, {"will_return", "willreturn"},     {"optimize_none", "optnone"}};
  for (int i = 0; i < COUNT_OF(flags); i++)
    if (op_attr(op, flags[i][0]))
      add_attribute(target, LLVMAttributeFunctionIndex, enum_attribute(g, flags[i][1], 0));
  if (op_attr(op, "CConv"))
    (LLVMIsAFunction(target) ? LLVMSetFunctionCallConv
                             : LLVMSetInstructionCallConv)(target, (unsigned)op_int(op, "CConv"));
  for (unsigned first = 0; first < 2; first++) {
    const Attr *dicts = op_attr(op, first ? "arg_attrs" : "res_attrs");
    for (int i = 0; dicts && i < dicts->elements.count; i++)
      add_parameter_attrs(g, target, first + (unsigned)i, dicts->elements.at[i]);
  }
  if (op->code == OP_LLVM_FUNC && op_attr(op, "passthrough"))
    FOR_EACH (item, op_attr(op, "passthrough")->elements)
      add_passthrough(g, target, item);
}

// The result's parts are taken apart where it exists: on the way to the normal successor.
static LLVMValueRef invoke(Generator *g, const Op *op, LLVMTypeRef type, LLVMValueRef callee,
                           Parts args) {
  LLVMBasicBlockRef returned = new_block(g), unwound = direct_edge(g, op, 1);
  LLVMValueRef call =
      LLVMBuildInvoke2(g->b, type, callee, args.at, (unsigned)args.count, returned, unwound, "");
  LLVMPositionBuilderAtEnd(g->b, returned);
  return call;
}

void emit_llvm_call(Generator *g, const Op *op) {
  REQUIRE(op, !op_attr(op, "op_bundle_tags"), "has operand bundles, which mlirc cannot compile");
  LLVMValueRef callee = op_attr(op, "callee")
                            ? map_get(&g->symbols, referenced_symbol(op, "callee"))
                            : scalar(g, op->operands.at[0]);
  LLVMTypeRef type = llvm_signature(g, called_type(op));
  Parts args = packed_values(g, call_arguments(op));
  LLVMValueRef call = op->code == OP_LLVM_INVOKE
                          ? invoke(g, op, type, callee, args)
                          : LLVMBuildCall2(g->b, type, callee, args.at, (unsigned)args.count, "");
  add_llvm_attrs(g, op, call);
  set_flags(op, call);
  if (op->code == OP_LLVM_CALL)
    LLVMSetTailCallKind(call, (LLVMTailCallKind)op_int(op, "TailCallKind"));
  bind_result(g, op, call);
  if (op->code == OP_LLVM_INVOKE)
    LLVMBuildBr(g->b, direct_edge(g, op, 0));
}

void emit_llvm_landingpad(Generator *g, const Op *op) {
  LLVMValueRef personality =
      map_get(&g->symbols, require_symbol(enclosing(op, FUNCTION), "personality", OP_LLVM_FUNC));
  LLVMValueRef pad = LLVMBuildLandingPad(g->b, llvm_result(g, op), personality, 0, "");
  FOR_EACH (clause, packed_values(g, op->operands)) {
    REQUIRE(op, LLVMIsConstant(clause), "expects its clauses to be constants");
    LLVMAddClause(pad, clause);
  }
  LLVMSetCleanup(pad, op_attr(op, "cleanup") != NULL);
  bind_result(g, op, pad);
}

// A block's address can only be branched to or compared, so it is the block's tag plus one, and
// the branch is a switch.
static LLVMValueRef block_number(Generator *g, const Op *op) {
  return int64(g, block_tag_id(op) + 1);
}

void emit_llvm_blockaddress(Generator *g, const Op *op) {
  bind_result(g, op, LLVMConstIntToPtr(block_number(g, op), llvm_result(g, op)));
}

void emit_llvm_indirectbr(Generator *g, const Op *op) {
  LLVMBasicBlockRef current = LLVMGetInsertBlock(g->b), nowhere = new_block(g);
  LLVMPositionBuilderAtEnd(g->b, nowhere);
  LLVMBuildUnreachable(g->b);
  LLVMPositionBuilderAtEnd(g->b, current);
  LLVMValueRef number = LLVMBuildPtrToInt(g->b, scalar(g, op->operands.at[0]), g->i64, "");
  LLVMValueRef branch = LLVMBuildSwitch(g->b, number, nowhere, (unsigned)op->successors.count);
  Map seen = scratch_map(g->ctx);
  for (int i = 0; i < op->successors.count; i++)
    FOR_EACH_OP (inner, op->successors.at[i])
      if (inner->code == OP_LLVM_BLOCKTAG && map_add(&seen, inner))
        LLVMAddCase(branch, block_number(g, inner), edge_to(g, op, i));
}
