// Intrinsics and inline assembly.
//
// An overloaded intrinsic has some of its types in its name. LLVM-C can neither tell which, nor
// check a signature or a constraint string, but LLVM's parser does all of that. So each new call
// is first given to it, as a one-line function.
#include <llvm-c/IRReader.h>

#include "codegen/llvm.h"
#include "frontend/ir/verify.h"

static void append_type(Text *text, const char *pattern, LLVMTypeRef type) {
  char *name = LLVMPrintTypeToString(type);
  text_format(text, "%s%s", pattern, name);
  LLVMDisposeMessage(name);
}

static void append_string(Text *text, const char *before, Bytes string) {
  text_format(text, "%s\"", before);
  for (size_t i = 0; i < string.size; i++)
    text_format(text, "\\%02x", (unsigned char)string.at[i]);
  text_format(text, "\"");
}

// `callee` is LLVM's text for it. The caller disposes of the module.
static LLVMModuleRef parse_trial_call(Generator *g, const Op *op, const Text *callee, Parts args,
                                      LLVMTypeRef result) {
  Text text = scratch_text(g->ctx);
  append_type(&text, "define void @trial() { call ", result);
  text_format(&text, " %s(", text_string(callee));
  for (int i = 0; i < args.count; i++) {
    LLVMTypeRef type = LLVMTypeOf(args.at[i]);
    append_type(&text, i ? ", " : "", type);
    text_format(&text, LLVMGetTypeKind(type) == LLVMTokenTypeKind ? " none" : " zeroinitializer");
  }
  text_format(&text, ") ret void }");
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text.at, text.size, "", true);
  LLVMModuleRef trial;
  char *message;
  LLVMBool discards_names = LLVMContextShouldDiscardValueNames(g->llvm);
  LLVMContextSetDiscardValueNames(g->llvm, false);
  bool failed = LLVMParseIRInContext2(g->llvm, buffer, &trial, &message);
  LLVMContextSetDiscardValueNames(g->llvm, discards_names);
  LLVMDisposeMemoryBuffer(buffer);
  if (failed) {
    const char *reason = strstr(message, "error: ");
    reason = reason ? reason + strlen("error: ") : message;
    op_error(op, "is refused by LLVM: %.*s", (int)strcspn(reason, "\n"), reason);
  }
  return trial;
}

static LLVMValueRef declare_intrinsic(Generator *g, const Op *op, const char *name, Parts args,
                                      LLVMTypeRef result) {
  LLVMTypeRef type = llvm_function_type(g, result, args);
  const char *key = intern(g->ctx, format(g->ctx, "%s %p", name, (void *)type));
  LLVMValueRef callee = map_get(&g->symbols, key);
  if (callee)
    return callee;
  Text text = scratch_text(g->ctx);
  append_string(&text, "@", (Bytes){name, strlen(name)});
  LLVMModuleRef trial = parse_trial_call(g, op, &text, args, result);
  LLVMValueRef found = LLVMGetLastFunction(trial);
  REQUIRE(op, LLVMGetIntrinsicID(found) && LLVMGlobalGetValueType(found) == type,
          "calls '%s', which LLVM does not have with these types", name);
  size_t length;
  const char *full_name = LLVMGetValueName2(found, &length);
  callee = LLVMGetNamedFunction(g->module, full_name);
  callee = callee ? callee : LLVMAddFunction(g->module, full_name, type);
  LLVMDisposeModule(trial);
  map_put(&g->symbols, key, callee);
  return callee;
}

static LLVMValueRef call_named(Generator *g, const Op *op, const char *name, Parts args,
                               LLVMTypeRef result) {
  LLVMValueRef callee = declare_intrinsic(g, op, name, args, result);
  LLVMValueRef call = LLVMBuildCall2(g->b, llvm_function_type(g, result, args), callee, args.at,
                                     (unsigned)args.count, "");
  add_llvm_attrs(g, op, call);
  set_flags(op, call);
  return call;
}

static const char *intrinsic_name(const Op *op) {
  const char *name = op_name(op) + strlen("llvm.intr.");
  bool is_vararg = op->code >= OP_LLVM_INTR_VASTART && op->code <= OP_LLVM_INTR_VACOPY;
  return format(op->ctx, is_vararg ? "llvm.va_%s" : "llvm.%s", name + (is_vararg ? 2 : 0));
}

// Scalable vectors have their least size here, so this cannot be checked earlier.
static void require_part_within(const Op *op) {
  int64_t position = op_int(op, "pos"), lanes = element_count(op_value(op, "part")->type);
  REQUIRE(op,
          position >= 0 && position % lanes == 0 &&
              position <= element_count(op_value(op, "whole")->type) - lanes,
          "expects a position within the vector that is a multiple of %lld", (long long)lanes);
}

// The operands, and then the required attributes. A masked read may leave out its fill, and an
// alignment becomes an attribute of the address.
void emit_plain_intrinsic(Generator *g, const Op *op) {
  if (op->code == OP_LLVM_INTR_CORO_ID)
    add_function_attribute(g, g->function, "presplitcoroutine");
  if (op->code == OP_LLVM_INTR_VECTOR_EXTRACT || op->code == OP_LLVM_INTR_VECTOR_INSERT)
    require_part_within(op);
  Values operands = op->code == OP_LLVM_INTR_ASSUME ? op_group(op, "a") : op->operands;
  Parts args = packed_values(g, operands);
  if (find_slot(op->schema, "pass_thru") >= 0 && !op_value(op, "pass_thru"))
    PUSH(g->ctx, args, LLVMGetPoison(llvm_result(g, op)));
  FOR_EACH (slot, op->schema->attrs) {
    const Attr *attr = op_attr(op, slot.name);
    if (!slot.optional && !same_text(slot.name, "alignment"))
      PUSH(g->ctx, args, llvm_constant(g, attr, llvm_type(g, attr->type)));
  }
  LLVMValueRef call = call_named(g, op, intrinsic_name(op), args, llvm_result(g, op));
  if (find_attr_slot(op->schema, "alignment")) {
    require_llvm_alignment(op);
    LLVMSetInstrParamAlignment(call, 1 + (unsigned)find_slot(op->schema, "a"),
                               (unsigned)MAX(op_int(op, "alignment"), 1));
  }
  bind_result(g, op, call);
}

void emit_named_intrinsic(Generator *g, const Op *op) {
  const char *name = op_text(op, "intrin");
  REQUIRE(op, !op_attr(op, "op_bundle_tags") || same_text(name, "llvm.assume"),
          "has operand bundles, which mlirc cannot compile");
  Parts args = packed_values(g, op_group(op, "args"));
  bind_result(g, op, call_named(g, op, name, args, llvm_result(g, op)));
}

// Most of LLVM's targets lack these, so they become a gather or a scatter.
void emit_strided_access(Generator *g, const Op *op) {
  Parts args = all_parts(g, op->operands), steps = {0};
  int base = find_slot(op->schema, "a");
  for (int64_t lane = 0; lane < element_count(op_value(op, "mask")->type); lane++)
    PUSH(g->ctx, steps, int64(g, lane));
  LLVMValueRef lanes = LLVMConstVector(steps.at, (unsigned)steps.count);
  LLVMValueRef stride = LLVMBuildIntCast2(g->b, args.at[base + 1], g->i64, true, "");
  stride = LLVMBuildInsertElement(g->b, lanes, stride, steps.at[0], "");
  stride =
      LLVMBuildShuffleVector(g->b, stride, stride, LLVMConstNull(with_lanes(g->i32, lanes)), "");
  LLVMValueRef offsets = LLVMBuildMul(g->b, lanes, stride, "");
  args.at[base + 1] =
      LLVMBuildGEP2(g->b, LLVMInt8TypeInContext(g->llvm), args.at[base], &offsets, 1, "");
  args.at[1] = base ? args.at[0] : args.at[1];
  bind_result(g, op,
              call_named(g, op, base ? "llvm.vp.scatter" : "llvm.vp.gather", DROP(args, 1),
                         llvm_result(g, op)));
}

// LLVM's has no result. The op's tells whether this is a resumed part of the coroutine.
void emit_coro_end(Generator *g, const Op *op) {
  call_named(g, op, "llvm.coro.end", packed_values(g, op->operands),
             LLVMVoidTypeInContext(g->llvm));
  if (op_result(op)->uses)
    bind_result(
        g, op,
        LLVMBuildNot(
            g->b, call_named(g, op, "llvm.coro.is_in_ramp", (Parts){0}, llvm_result(g, op)), ""));
}

void emit_inline_asm(Generator *g, const Op *op) {
  Bytes code = op_attr(op, "asm_string")->bytes, constraints = op_attr(op, "constraints")->bytes;
  Parts args = packed_values(g, op->operands);
  Text text = scratch_text(g->ctx);
  append_string(&text, "asm \"\", ", constraints);
  LLVMDisposeModule(parse_trial_call(g, op, &text, args, llvm_result(g, op)));
  LLVMTypeRef type = llvm_function_type(g, llvm_result(g, op), args);
  LLVMValueRef callee = LLVMGetInlineAsm(type, code.at, code.size, constraints.at, constraints.size,
                                         op_attr(op, "has_side_effects") != NULL,
                                         op_attr(op, "is_align_stack") != NULL,
                                         (LLVMInlineAsmDialect)op_int(op, "asm_dialect"), false);
  LLVMValueRef call = LLVMBuildCall2(g->b, type, callee, args.at, (unsigned)args.count, "");
  const Attr *dicts = op_attr(op, "operand_attrs");
  for (int i = 0; dicts && i < dicts->elements.count; i++) {
    const Attr *pointee = find_attr(dicts->elements.at[i]->entries, "elementtype");
    if (pointee)
      add_parameter_attrs(g, call, 1 + (unsigned)i,
                          dict_attr(g->ctx, NAMED({"llvm.elementtype", pointee})));
  }
  bind_result(g, op, call);
}
